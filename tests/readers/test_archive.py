import struct

import pytest

from surefoot.errors import UnreadableFile
from surefoot.readers import limits, package
from surefoot.readers.sheets import delimited


def test_each_member_is_a_source_and_an_unreadable_one_is_named(read_all, zipped):
    inner = zipped({"b.csv": "x,y\nk,1"})
    members = {"../../a.txt": "Hello", "d/in.zip": inner, "bad.pdf": "no", "__MACOSX/._a": "\0"}
    text, table = read_all("all.zip", zipped(members))
    assert (text.title, text.origin) == ("a.txt", "all.zip/a.txt")
    assert (table.origin, table.tables[0].rows) == ("all.zip/d/in.zip/b.csv", [["k", "1"]])
    (note,) = text.notes
    assert "all.zip/bad.pdf is corrupt" in note
    assert [it.name for it in text.unread] == ["all.zip/bad.pdf"]


def test_an_encrypted_archive_says_so(read_all, zipped):
    data = bytearray(zipped({"a.txt": "Hello"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(UnreadableFile, match="encrypted"):
        read_all("a.zip", bytes(data))


def test_deep_nesting_is_refused(read_all, zipped):
    data = zipped({"a.txt": "Hello"})
    for _ in range(4):
        data = zipped({"in.zip": data})
    with pytest.raises(UnreadableFile, match="nests archives"):
        read_all("a.zip", data)


@pytest.mark.parametrize("name", ["a.zip", "a.xlsx", "a.docx", "a.pptx", "a.epub"])
def test_a_file_that_unpacks_past_the_limit_is_refused(read_all, zipped, monkeypatch, name):
    monkeypatch.setattr(package, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(UnreadableFile, match="too large"):
        read_all(name, zipped({"a.txt": "a" * 10_001}))


@pytest.mark.parametrize("ending", ["zip", "docx"])
def test_the_limit_covers_all_inner_archives_together(read_all, zipped, monkeypatch, ending):
    monkeypatch.setattr(package, "MAX_UNPACKED_BYTES", 10_000)
    inner = zipped({"a.txt": "a" * 6000})
    with pytest.raises(UnreadableFile, match="too large"):
        read_all("a.zip", zipped({f"1.{ending}": inner, f"2.{ending}": inner}))


@pytest.mark.parametrize("name", ["a.zip", "a.xlsx"])
def test_an_understated_size_does_not_pass_the_limit(read_all, zipped, name):
    data = bytearray(zipped({"a.txt": "a" * 100_000}))
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, 10)
    with pytest.raises(UnreadableFile, match="corrupt"):
        read_all(name, bytes(data))


@pytest.mark.parametrize(
    ("limit", "ending"), [("MAX_TEXT_BYTES", "txt"), ("MAX_PACKED_DATA_BYTES", "csv")]
)
def test_too_much_text_is_refused_by_its_stated_size(read_all, zipped, monkeypatch, limit, ending):
    monkeypatch.setattr(limits, limit, 10_000)
    monkeypatch.setattr(package.Package, "unpack", lambda *_: pytest.fail("It was unpacked."))
    with pytest.raises(UnreadableFile, match="over 10,000 bytes"):
        read_all("a.zip", zipped({f"{n}.{ending}": "a" * 6000 for n in range(2)}))


@pytest.mark.parametrize(("limit", "ending"), [("MAX_CELLS", "csv"), ("MAX_LINES", "txt")])
def test_the_members_of_an_archive_share_its_limits(read_all, zipped, monkeypatch, limit, ending):
    monkeypatch.setattr(limits, limit, 100)
    assert read_all("a.zip", zipped({f"0.{ending}": "a,1\n\n" * 30}))
    with pytest.raises(UnreadableFile, match="too large"):
        read_all("a.zip", zipped({f"{n}.{ending}": '"a",1\n\n' * 30 for n in range(4)}))


def test_too_many_cells_in_an_archive_are_refused_before_any_is_read(read_all, zipped, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    monkeypatch.setattr(delimited, "read_delimited", lambda *_: pytest.fail("It was read."))
    with pytest.raises(UnreadableFile, match="over 100 cells"):
        read_all("a.zip", zipped({f"{n}.csv": "a,1\n" * 30 for n in range(2)}))


@pytest.mark.parametrize("name", ["a.xlsx", "a.zip", "a.docx"])
def test_a_corrupt_file_is_refused_in_plain_words(read_all, name):
    with pytest.raises(UnreadableFile) as refusal:
        read_all(name, "damaged")
    assert str(refusal.value).startswith(f"{name} is corrupt") and "Zip" not in str(refusal.value)


def test_a_book_is_read_in_the_order_of_its_spine(read_one, zipped):
    members = {
        "META-INF/container.xml": '<c><rootfile full-path="b/i.opf"/></c>',
        "b/i.opf": "<p><metadata><title>Tides</title></metadata>"
        '<manifest><item id="a" href="a.xhtml"/>'
        '<item id="z" href="z%20z.xhtml"/></manifest><spine><itemref idref="z"/>'
        '<itemref idref="a"/><itemref idref="gone"/></spine></p>',
        "b/a.xhtml": '<?xml version="1.0"?><html>'
        "<head><title/></head><body><p>Ebb</p></body></html>",
        "b/z z.xhtml": "<h1>Flood</h1>",
    }
    source = read_one("a.epub", zipped(members))
    assert [(b.where, b.text) for b in source.blocks] == [
        ("section 1", "Flood"),
        ("section 2", "Ebb"),
    ]
    assert (source.title, source.notes) == ("Tides", ["Section 3 is missing from the file."])
    members["META-INF/encryption.xml"] = '<e><CipherReference URI="b/a.xhtml"/></e>'
    with pytest.raises(UnreadableFile, match="DRM"):
        read_one("a.epub", zipped(members))
