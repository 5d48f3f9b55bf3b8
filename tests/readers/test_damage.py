"""Damaged files are read or refused by name. SUREFOOT_FUZZ sets how many of each are tried."""

import os
import re
from copy import deepcopy
from functools import cache
from random import Random

import pytest
from lxml import etree

from surefoot.errors import UnreadableFile
from surefoot.readers.render import render
from tests.readers.samples import (
    BOXED_XLS,
    COMMENTED_PPT,
    DOC,
    FORM_DOC,
    MSG,
    ODT_PARTS,
    PPT,
    RTF,
    mail,
    word,
    zipped,
)
from tests.readers.test_pdf import GRID, Table, drawn, ships

ROUNDS = int(os.environ.get("SUREFOOT_FUZZ", 40))
NUMBERS = [b"0", b"-1", b"99999", b"2147483647", b"1e308", b""]


def pdf(style):
    def draw(canvas):
        table = Table(ships(4), style=style)
        table.wrapOn(canvas, 500, 500)
        table.drawOn(canvas, 50, 500)

    return drawn(draw, pageCompression=0, invariant=1)


def letter():
    message = mail(a_csv=b"x,y\nk,1", b_rtf=RTF)
    message.set_boundary("part")
    return bytes(message)


SAMPLES = {
    "a.rtf": RTF,
    "a.doc": DOC,
    "form.doc": FORM_DOC,
    "a.ppt": PPT,
    "comments.ppt": COMMENTED_PPT,
    "a.xls": BOXED_XLS,
    "a.msg": MSG,
    "a.eml": letter(),
    "a.odt": ODT_PARTS,
    "a.docx": word(
        '<p><pPr><numPr><ilvl val="0"/><numId val="1"/></numPr></pPr><r><t>x</t><sym char="61"/>'
        '</r></p><tbl><tr><trPr><gridBefore val="1"/></trPr><tc><tcPr><gridSpan val="2"/></tcPr>'
        "<p><r><t>1</t></r></p></tc><tc/></tr></tbl>",
        numbering='<abstractNum abstractNumId="0"><lvl ilvl="0"><start val="1"/>'
        '<numFmt val="upperRoman"/><lvlText val="%1"/></lvl></abstractNum>'
        '<num numId="1"><abstractNumId val="0"/></num>',
    ),
    "a.html": b"<ol start=2 type=a><li><s>1<sup>2</sup></s></ol><math><mi>x</mi></math><table>"
    b"<tr><th colspan=2>a<th>b<tr><td rowspan=2>$<td>(1<td>)<tr><td>2<td></table>",
    "a.md": b"1. ~~a~~ <sup>2</sup> [b](https://example.org)\n\n|a|b|\n|-|-|\n|1|2|3|\n",
    "a.xml": b'<r><a n="1"><b>2</b><b>3</b></a><a n="2"><b>4</b></a><p>x <i>y</i></p></r>',
    "ruled.pdf": pdf(GRID),
    "bare.pdf": pdf([]),
}


@cache
def spans(data):
    """Of what is not padding, and of numbers."""
    places = [found.span() for found in re.finditer(rb"[^\0\xff]{1,40}", data)]
    return places, [found.span() for found in re.finditer(rb"\d+", data)] or places


def rearranged(xml, random):
    """Still well formed, so that it gets past the XML parser."""
    nodes = [*(root := etree.fromstring(xml)).iter()]
    for _ in range(random.randint(1, 4)):
        node, other = random.choices(nodes, k=2)
        change = random.randrange(4)
        if change == 0:
            node.append(deepcopy(other))
        elif change == 1:
            node.tag = other.tag
        elif node.attrib:
            node.set(random.choice(node.keys()), random.choice(NUMBERS))
        else:
            node.clear()
    return etree.tostring(root)


def damaged(data, random):
    if isinstance(data, dict):
        name = random.choice([*data, *[max(data, key=lambda part: len(data[part]))] * 3])
        return zipped(data | {name: damaged(data[name].encode(), random)})
    if data.endswith(b">") and b"<ol" not in data and random.random() < 0.9:
        return rearranged(data, random)
    places, numbers = spans(data)
    for _ in range(random.randint(1, 4)):
        (start, end), (left, right) = random.choice(places), random.choice(numbers)
        at = random.randint(start, end)
        choices = [
            data[:at] + random.randbytes(1) + data[at + 1 :],
            data[:at] + b"\xff\xff\xff\x7f" + data[at + 4 :],
            data[:left] + random.choice(NUMBERS) + data[right:],
            data[:left] + random.choice(NUMBERS) + data[right:],
            random.choice([data[:at], data[:start] + data[end:], data[:end] + data[start:]]),
        ]
        # An OLE file whose sectors have shifted never reaches its parser.
        data = random.choice(choices[:2] if data.startswith(MSG[:4]) else choices)
    return data


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_a_short_reading_or_a_plain_refusal(read_all, monkeypatch, name):
    monkeypatch.setattr("surefoot.readers.media.image.see", lambda *_: [])
    for seed in range(ROUNDS):
        try:
            sources = read_all(name, damaged(SAMPLES[name], Random(seed)))
        except UnreadableFile as error:
            assert name in str(error) and "free memory" not in str(error), seed
        else:
            assert len(render(sources).encode()) < 10**7, seed
            assert all(source.id for source in sources), seed


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.rtf", rb"{\rtf1" + b"{" * 10_000, "nested too deeply"),
        ("a.eml", b"Subject: x" + b"\nContent-Type: text/plain" * 10_001, "too large"),
        ("a.eml", b"Content-Type: text/plain" + b";" * 100_000, "too long"),
        (
            "a.odt",
            zipped({"content.xml": ODT_PARTS["content.xml"].replace('d="2"', 'd="999999999"')}),
            "too large",
        ),
    ],
    ids=["rtf", "parts", "header", "odt"],
)
def test_a_small_file_cannot_ask_for_a_vast_reading(read_all, name, data, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read_all(name, data)
