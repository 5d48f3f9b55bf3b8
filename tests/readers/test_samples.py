"""Real files from the evaluation data, which lies beside the checkout and is not part of it."""

import csv
import json
import unicodedata
from pathlib import Path

import lxml.html
import openpyxl
import pytest

from surefoot.readers.render import render

DATA = Path(__file__).parents[3] / "shared" / "data"
PERCEIVED = (".png", ".wav", ".mp3", ".m4a", "_scan.pdf")

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="The evaluation data is absent.")


def letters(cell):
    text = unicodedata.normalize("NFC", "" if cell is None else str(cell))
    return "".join(c for c in text if c.isprintable() and not c.isspace())


def test_every_attachment_yields_its_expected_text(read_all):
    lines = (DATA / "attachments" / "expected.jsonl").read_text(encoding="utf-8").splitlines()
    samples = [s for s in map(json.loads, lines) if not s["file"].endswith(PERCEIVED)]
    assert samples
    for sample in samples:
        sources = read_all(sample["file"], (DATA / "attachments" / sample["file"]).read_bytes())
        text = " ".join(render(sources).split())
        assert [part for part in sample["must_contain"] if part not in text] == [], sample["file"]


@pytest.mark.parametrize("path", sorted(DATA.glob("tables/files/*")), ids=lambda path: path.name)
def test_every_table_has_its_header_and_all_its_cells(read_one, path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8", newline="") as file:
            expected = list(csv.reader(file))
    else:
        expected = openpyxl.load_workbook(path).active.values
    (table,) = read_one(path.name, path.read_bytes()).blocks
    found = [table.columns, *table.rows]
    assert [[*map(letters, row)] for row in found] == [[*map(letters, row)] for row in expected]


@pytest.mark.parametrize("path", sorted(DATA.glob("pages/files/*")), ids=lambda path: path.name)
def test_every_pages_table_has_its_header_and_all_its_cells(read_one, path):
    (marked,) = lxml.html.fromstring(path.read_text(encoding="utf-8")).find_class("wikitable")
    unseen = "contains(translate(@style, ' ', ''), 'display:none') or @class='sortkey'"
    furniture = "contains(@class, 'Inline-Template') or starts-with(@class, 'geo-nondefault')"
    for node in marked.xpath(f".//*[{unseen} or {furniture} or @class='geo-multi-punct']"):
        node.drop_tree()
    rows = [
        [letters(cell.text_content()) for cell in row.xpath("td|th")]
        for row in marked.xpath("tr|*/tr")
    ]
    header, *body = [row for row in rows if any(row)]
    source = read_one(path.name, path.read_bytes())
    (table,) = [
        table
        for table in source.tables
        if len(header) <= len(table.columns)
        and all(name in letters("".join(table.columns)) for name in header)
    ]
    second_header_rows = len(body) - len(table.rows)
    assert second_header_rows in (0, 1)
    for name in body[0] if second_header_rows else []:
        assert name in letters("".join(table.columns))
    for expected, row in zip(body[second_header_rows:], table.rows, strict=True):
        assert set(expected) - {""} <= {letters(cell).replace("^", "") for cell in row}
