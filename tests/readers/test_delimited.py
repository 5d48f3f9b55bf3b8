import csv
from collections import Counter
from io import StringIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.errors import UnreadableFile
from surefoot.readers.sheets.grid import Grid, blocks_of
from surefoot.sources.source import Table

CLEAN = "name,city,amount\nAnn,Oslo,12\nBob,Rome,7\nCy,Bern,30\n"
ROWS = [["Ann", "Oslo", "12"], ["Bob", "Rome", "7"], ["Cy", "Bern", "30"]]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", ",\n", "\n\n", "\n,,\n")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        f"```csv\n{CLEAN}```\n",
        "Sales report\n" + CLEAN,
        "Sales report,,\n,,\n" + CLEAN,
        "Sales, by city\n\n" + CLEAN.replace(",", ";"),
        "Exported,2024-01-05\nBy,Ann\n\n" + CLEAN,
        CLEAN.replace("Bob", "\nBob"),
        CLEAN + "\nSource: the port office\n",
    ],
)
def test_a_table_is_the_same_however_it_was_saved(read_one, text):
    (table,) = read_one("a.csv", text).tables
    assert (table.columns, table.rows, table.notes) == (["name", "city", "amount"], ROWS, [])


def test_titles_and_footnotes_stay_as_text_and_rows_keep_their_numbers(read_one):
    title, table, footnote = read_one("a.csv", f"Sales\n\n{CLEAN}\nIn euros only\n").blocks
    assert (title.text, table.title, footnote.text) == ("Sales", "Sales", "In euros only")
    assert table.row_numbers == [4, 5, 6]


def test_a_cell_that_is_guarded_against_excel_is_what_excel_shows(read_one):
    (table,) = read_one("a.csv", 'code,n\n="00124",="1.5"\n"=""007""",2').tables
    assert table.rows == [["00124", "1.5"], ["007", "2"]]


def test_decimal_commas_are_not_separators(read_one):
    (table,) = read_one("a.csv", "1,5;2,5\n3,5;4,5\n").tables
    assert table.rows == [["1,5", "2,5"], ["3,5", "4,5"]]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Ann,12\nBob,7\nCy,30", ["", ""]),
        ("Ann,1990\nBob,1985\nCy,2001", ["", ""]),
        ("Ann,1990,3\nBob,85,4\nCy,7,9", ["", "", ""]),
        ("city,2023,2024\nOslo,12,14\nRome,7,9", ["city", "2023", "2024"]),
        ("team,1,2,3\nOslo,0,4,1\nRome,7,0,2", ["team", "1", "2", "3"]),
        (",amount\n0,12\n1,7", ["", "amount"]),
        ("name\nAnn\nBob", ["name"]),
        ("name,mass\n,(kg)\nAnn,12\nBob,7", ["name", "mass (kg)"]),
        (
            ",Men,,Women,\nclub,won,lost,won,lost\nA,1,2,3,4\nB,5,6,7,8",
            ["club", "Men won", "Men lost", "Women won", "Women lost"],
        ),
    ],
)
def test_a_header_is_told_from_data(read_one, text, columns):
    (table,) = read_one("a.csv", text).tables
    assert table.columns == columns


def test_a_header_alone_is_a_table_with_no_rows(read_one):
    (table,) = read_one("a.csv", "name,amount\n").tables
    assert (table.columns, table.rows, table.notes) == (["name", "amount"], [], [])


def test_a_first_row_with_no_figures_is_not_taken_for_units(read_one):
    (table,) = read_one("a.csv", "name,city,n\n,Oslo,pending\nBob,Rome,7\nCy,Bern,3").tables
    assert table.rows[0] == ["", "Oslo", "pending"]


def test_ragged_rows_are_kept_and_pointed_out(read_one):
    (table,) = read_one("a.csv", "name,amount\nAnn,1,200\nBob\nCy,30").tables
    assert table.rows == [["Ann", "1", "200"], ["Bob", "", ""], ["Cy", "30", ""]]
    assert [note[-2:] for note in table.notes] == ["3.", "2."]


def test_a_second_table_is_its_own_but_a_group_of_rows_is_not(read_one):
    first, second = read_one("a.csv", f"{CLEAN}\nStock\nitem,count\nRope,4\nTar,9\n").tables
    assert (first.rows, second.title, second.columns) == (ROWS, "Stock", ["item", "count"])
    (table,) = read_one("a.csv", f"{CLEAN}\nAbroad\nDi,Lima,4\nEd,Kyiv,9\n").tables
    assert len(table.rows) == 6


def test_a_stray_quote_swallows_no_rows(read_one):
    (table,) = read_one("a.csv", 'name,n\n"Weird Al" Yankovic,1\n"Bob,2\nCy,3\n').tables
    assert table.rows == [['"Weird Al" Yankovic', "1"], ['"Bob', "2"], ["Cy", "3"]]
    with pytest.raises(UnreadableFile, match="line 2: a quotation mark"):
        read_one("a.csv", 'name,n\n"Lee, Bob,2\nCy,3\n')


def test_quoted_cells_come_back_as_written(read_one):
    rows = [
        ["id", "text"],
        ["007", 'a "b", c'],
        ["1,234", "two\nlines; more"],
        ["3", "x" * 200_000],
    ]
    csv.writer(file := StringIO()).writerows(rows)
    (table,) = read_one("a.csv", file.getvalue()).tables
    assert [table.columns, *table.rows] == rows


@given(st.data())
def test_no_cell_of_any_grid_is_lost(data):
    cell = st.sampled_from(["", "", "", "word", "two words", "number"])
    width = data.draw(st.integers(1, 7))
    row = st.lists(cell, min_size=width, max_size=width) | st.just([""] * width)
    shape = data.draw(st.lists(row, min_size=1, max_size=12))
    rows = [
        [kind and f"{'' if kind == 'number' else kind}9{r:02}{c}0" for c, kind in enumerate(kinds)]
        for r, kinds in enumerate(shape)
    ]
    seen = Counter()
    for block in blocks_of(Grid(rows)):
        is_table = isinstance(block, Table)
        texts = [*block.columns, *(c for r in block.rows for c in r)] if is_table else [block.text]
        seen.update(" ".join(texts).split())
    assert all(seen[cell.split()[-1]] for row in rows for cell in row if cell)


@pytest.mark.parametrize("row", ["Di,Lima,pending", "Di,Lima,not yet known"])
def test_a_blank_row_does_not_end_a_table(read_one, row):
    (table,) = read_one("a.csv", f"{CLEAN}\n{row}\nEd,Kyiv,9\nFay,Riga,4\n").tables
    assert len(table.rows) == 6


@pytest.mark.parametrize("second", ["2024\nname,city,amount", "name,town,visits"])
def test_a_new_header_ends_a_table_without_a_blank_row(read_one, second):
    tables = read_one("a.csv", f"2023\n{CLEAN}{second}\nEd,Kyiv,9\nFay,Riga,4\n").tables
    assert [len(table.rows) for table in tables] == [3, 2]


def test_the_pages_of_a_report_are_one_table(read_one):
    assert len(read_one("a.csv", f"Sales\n{CLEAN}Sales\n{CLEAN}Page 3\n{CLEAN}").tables) == 1


def test_a_cell_that_repeats_its_header_in_every_row_starts_no_table(read_one):
    rows = "".join(f"{n},Report\n" for n in (1, 2, 3, 4, "NC", 5, 6))
    assert len(read_one("a.csv", f"Round,Report\n{rows}").tables) == 1


def test_only_a_split_that_may_have_moved_a_figure_is_marked(read_one):
    text = "name,n,note\nAl,1,200,\nBo,2,late, again\nCy,3,\nDi,4,\nEd,5,\n"
    assert read_one("a.csv", text).tables[0].split_rows == [0]


@pytest.mark.parametrize("header", ["Euros,,Half {}\n,in,out", "Euros,in,out\n,(H1 {0}),(H1 {0})"])
def test_a_header_that_is_set_apart_from_its_figures_starts_a_table(read_one, header):
    text = "".join(f"{header.format(year)}\n\nNorth,1,2\nSouth,3,4\n\n" for year in (2023, 2022))
    assert [len(table.rows) for table in read_one("a.csv", text).tables] == [2, 2]
