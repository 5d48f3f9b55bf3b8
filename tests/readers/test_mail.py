import struct

import pytest
from compressed_rtf import compress

from surefoot.errors import UnreadableFile
from surefoot.readers import package
from surefoot.sources.lines import lines_of
from tests.readers.samples import MSG, compound, mail, outlook, zipped


def said(source):
    return [line.text for line in lines_of(source)]


def test_a_mail_gives_its_headers_its_text_and_each_attachment(read_all):
    message = mail(a_csv=b"x,y\nk,1", b_zip=zipped({"c.txt": "Hello"}), d_pdf=b"no", e=mail("Hi."))
    body, table, text, forwarded = read_all("m.eml", bytes(message))
    assert said(body) == [
        "Subject: Délivery",
        "From: Ann <ann@example.org>",
        "Attachments: a.csv, b.zip, d.pdf, e",
        "48 chairs cost €1,920.",
    ]
    assert (body.blocks[0].where, body.blocks[-1].where) == ("headers", "body, line 1")
    assert (table.origin, table.tables[0].rows) == ("m.eml/a.csv", [["k", "1"]])
    assert (text.origin, said(forwarded)[-1]) == ("m.eml/b.zip/c.txt", "Hi.")
    (note,) = body.notes
    assert "m.eml/d.pdf is corrupt" in note


def test_html_is_preferred_and_its_pictures_cost_no_model_call(read_one):
    message = mail("It costs 40 55.")
    message.add_alternative("<p>It costs <s>40</s> 55 zł.", subtype="html", charset="iso-8859-2")
    message.get_payload()[1].add_related(b"\x89PNG", "image", "png", cid="<logo>")
    source = read_one("m.eml", bytes(message))
    assert said(source)[2:] == ["It costs [struck out: 40] 55 zł."]
    assert len(source.pictures) == 1 and source.notes == ["Pictures in its text were not read."]


def test_an_outlook_mail_reads_like_any_other(read_all):
    body, table, forwarded = read_all("m.msg", MSG)
    assert said(body) == [
        "Subject: Délivery",
        "From: Ann <ann@example.org>",
        "Cc: Bob",
        "Date: Mon, 04 Mar 2024 09:15:00 +0000",
        "Attachments: a.csv, Order",
        "48 chairs cost €1,920.",
    ]
    assert (table.tables[0].rows, said(forwarded)) == ([["k", "1"]], ["Send chairs."])


@pytest.mark.parametrize(
    "rtf",
    [
        rb"{\rtf1 Fee {\strike 40} 55\par}",
        rb"{\rtf1\fromhtml1{\*\htmltag64 <p>}\htmlrtf {\b \htmlrtf0 Fee {\*\htmltag84 <s>}40"
        rb"{\*\htmltag92 </s>} 55\htmlrtf x}\htmlrtf0 }",
    ],
    ids=["rich text", "wrapped HTML"],
)
def test_outlooks_compressed_text_is_read(read_one, rtf):
    data = compound(outlook({0x1009: compress(rtf), 0x1000: "Fee 40 55"}))
    assert said(read_one("m.msg", data)) == ["Fee [struck out: 40] 55"]


@pytest.mark.parametrize("is_html", [False, True])
def test_what_a_reply_quotes_is_marked(read_one, is_html):
    message = mail("> It costs 300. It has 40 seats.\nIt costs 340.")
    if is_html:
        page = "<blockquote>It costs 300. It has 40 seats.</blockquote>It costs 340."
        message.add_alternative(page, subtype="html")
    assert said(read_one("m.eml", bytes(message)))[2:] == [
        "[quoted: It costs 300.]",
        "[quoted: It has 40 seats.]",
        "It costs 340.",
    ]


def test_each_mail_of_a_mailbox_is_a_source(read_all):
    start = b"From ann@example.org Tue Mar  5 10:00:00 2024\n"
    box = start + b"Subject: One\n\n>From here on.\n\n" + start + bytes(mail(a_csv=b"x,y\nk,1"))
    first, second, table = read_all("in.mbox", box)
    assert (said(first)[-1], said(second)[-1]) == ("From here on.", "48 chairs cost €1,920.")
    assert table.origin == "in.mbox/2.eml/a.csv"


@pytest.mark.parametrize(
    ("locale", "text", "page"), [(1031, "öäü", "cp1252"), (1049, "да", "cp1251")]
)
def test_outlooks_narrow_text_is_in_the_code_page_of_its_locale(read_one, locale, text, page):
    subject = {"__substg1.0_0037001E": text.encode(page)}
    data = compound(outlook({0x3FF1: locale, 0x3FDE: 65001}, **subject))
    assert said(read_one("m.msg", data)) == [f"Subject: {text}"]


def test_a_meeting_gives_its_start_and_its_place(read_one):
    entries = struct.pack("<IHHIHH", 0x8208, 6, 0, 0x820D, 6, 1)
    names = {"__nameid_version1.0": {"__substg1.0_00030102": entries}}
    data = compound(outlook({0x8000: "The quay", 0x8001: 133540173000000000}, **names))
    assert said(read_one("m.msg", data)) == [
        "Start: Mon, 04 Mar 2024 09:15:00 +0000",
        "Location: The quay",
    ]


def test_attachments_count_towards_the_limits_of_archives(read_all, monkeypatch):
    message = mail()
    for _ in range(4):
        message = mail(inner=message)
    with pytest.raises(UnreadableFile, match="nests archives or mail"):
        read_all("m.eml", bytes(message))
    monkeypatch.setattr(package, "MAX_UNPACKED_BYTES", 10_000)
    inner = zipped({"a.txt": "a" * 6000})
    with pytest.raises(UnreadableFile, match="too large"):
        read_all("m.eml", bytes(mail(a_zip=inner, b_docx=inner)))


def test_encrypted_mail_says_so(read_all):
    with pytest.raises(UnreadableFile, match="encrypted"):
        read_all("m.eml", "Subject: x\nContent-Type: application/pkcs7-mime\n\nabc")
