import csv
import datetime
import io
import zipfile

import openpyxl
import pytest

from surefoot.extraction.writers import replacing, write_csv, write_xlsx
from surefoot.results import Evidence, Place
from surefoot.results.fields import Cell, Field, FileRow

FIELDS = {
    "owner": Field(question="Who?"),
    "total": Field(type="number", question="How much?"),
    "date": Field(type="date", question="When?"),
}


def written(write, owner="Holm", file="a.pdf"):
    line = Evidence(text=owner, locator="a.pdf, page 3", place=Place(file="a.pdf", page=3))
    cells = {
        "owner": Cell(status="found", value=owner, evidence=[line]),
        "total": Cell(status="found", value=-12.5, unit="€"),
        "date": Cell(status="found", value="2021-05-03"),
    }
    doubtful = cells | {"date": Cell(status="unsure", guess=owner, reason="Why")}
    write(FIELDS, [FileRow(file=file, cells=it) for it in (cells, doubtful)], data := io.BytesIO())
    return data


def test_a_workbook_has_typed_cells_marks_doubts_and_quotes_its_sources():
    table, evidence = openpyxl.load_workbook(written(write_xlsx))
    assert list(table.values) == [
        ("file", "owner", "total", "total_unit", "date"),
        ("a.pdf", "Holm", -12.5, "€", datetime.datetime(2021, 5, 3)),
        ("a.pdf", "Holm", -12.5, "€", None),
    ]
    assert (table["E2"].fill.fill_type, table["E3"].fill.fill_type) == (None, "solid")
    rows = list(evidence.values)
    assert rows[1][:7] == ("a.pdf", "owner", "found", "Holm", None, "Holm", 3)
    assert rows[-1][1:5] == ("date", "unsure", None, "Holm")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-A1", "@SUM(1)", " =1", "\t=1", "=\x00\x1b1"])
def test_a_documents_text_never_becomes_a_formula(text):
    with zipfile.ZipFile(written(write_xlsx, text, text)) as book:
        assert not any(b"<f>" in book.read(name) for name in book.namelist())
    rows = list(csv.reader(io.StringIO(written(write_csv, text, text).getvalue().decode())))
    assert [it[0] for it in rows[1][:3]] == ["'", "'", "-"]


def test_a_write_that_breaks_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "table.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [it.read_text() for it in tmp_path.iterdir()] == ["earlier"]
