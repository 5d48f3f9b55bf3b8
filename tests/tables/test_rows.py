import pytest

from surefoot.tables.colours import colour_name

SALES = [("Ann", 10, 1), ("Bo", 25, 4), ("Cy", 7, 2)]


@pytest.mark.parametrize(
    "rows",
    [
        [*SALES, ("Total", 42, 7)],
        [("Total", 42, 7), *SALES],
        [*SALES, ("TOTAL (3 people)[a]", "42", "")],
        [*SALES, ("Gesamt", 42, 7)],
        [*SALES, ("", 42, "")],
        [*SALES, ("World", 42, 7)],
        [*SALES, ("All staff", 42, "")],
        [*SALES, ("合計", 42, "")],
        [*SALES, ("Razem", 42, "")],
        [*SALES, ("Total", 42, 7), ("Average", 14, 2.3)],
        [*SALES[:2], ("East total", 35, 5), SALES[2], ("West total", 7, 2), ("Total", 42, 7)],
        [SALES[0], ("Name", "Sales", "Units"), *SALES[1:]],
        [SALES[0], ("", "", ""), *SALES[1:]],
        [("Eastern",) * 3, *SALES],
    ],
)
def test_what_is_not_data_is_pointed_out_and_never_counted(load, rows):
    table = load(["Name", "Sales", "Units"], *rows)
    assert table.query("SELECT sum(sales), count(*) FROM T").rows == [["42", "3"]]
    assert table.description.startswith("T (3 rows)")
    assert "T leaves out" in table.description
    assert "T_all has every row" in table.notes("SELECT count(*) FROM T")
    assert table.query("SELECT * FROM T_all").total_rows == len(rows)


def test_a_word_alone_removes_no_row(load):
    table = load(["Name", "Sales", "Units"], *SALES, ("Total", "", ""))
    found = table.query("SELECT count(*) FROM T")
    assert found.rows == [["4"]] and "'Total' (row 4)" in found.doubts[0]


def test_a_total_stays_within_reach(load):
    table = load(["Name", "Sales", "Units"], *SALES, ("Total", 42, 7))
    assert table.column("SELECT sales FROM T_all WHERE row_kind = 'total'") == ["42"]
    assert "not data" in table.notes("SELECT sum(sales) FROM T_all")


@pytest.mark.parametrize(
    "rows",
    [
        [("Shell", "UK", 300), ("Total", "France", 200), ("BP", "UK", 250)],
        [("Shell", "UK", 300), ("BP", "UK", 250), ("Total", "France", 200)],
        [("Shell", "UK", 100), ("BP", "UK", 100), ("Total", "France", 200)],
        [("Shell", 2020, 300), ("Total", 2020, 200), ("BP", 2020, 250)],
        [("Elf", "France", 300), ("Total", "France", 200)],
    ],
)
def test_a_company_called_total_is_data_and_the_doubt_is_stated(load, rows):
    table = load(["Company", "Detail", "Revenue"], *rows)
    assert table.column("SELECT revenue FROM T WHERE company = 'Total'") == ["200"]
    assert "counts 'Total' as ordinary data" in table.notes("SELECT sum(revenue) FROM T")


def test_a_real_total_includes_the_company_called_total(load):
    table = load(
        ["Company", "Revenue"], ("Shell", 300), ("Total", 200), ("BP", 250), ("Total", 750)
    )
    assert table.column("SELECT sum(revenue) FROM T") == ["750"]


def test_a_title_that_begins_with_total_is_data_without_remark(load):
    table = load(["Film", "Year"], ("Alien", 1979), ("Total Recall", 1990), ("Mean Girls", 2004))
    assert table.query("SELECT * FROM T").total_rows == 3
    assert table.notes("SELECT * FROM T") == ""


def test_a_row_that_is_the_sum_by_chance_is_kept(load):
    table = load(["Name", "Score"], ("A", 6), ("B", 3), ("C", 2), ("D", 1))
    assert table.column("SELECT count(*) FROM T") == ["4"]
    assert "counts 'A' as ordinary data" in table.description


def test_a_total_of_rounded_shares_is_found(load):
    table = load(["Party", "Share"], *[(p, "33.3%") for p in "ABC"], ("Total", "100.0%"))
    assert table.column("SELECT count(*) FROM T") == ["3"]


def test_the_next_row_is_always_one_more(load):
    rows = [SALES[0], ("", "", ""), *SALES[1:]]
    table = load(["Name", "Sales", "Units"], *rows, row_numbers=[5, 6, 7, 8])
    after = "SELECT row_order + 1 FROM T WHERE name = 'Ann'"
    assert table.query(f"SELECT name, row_in_file FROM T WHERE row_order = ({after})").rows == [
        ["Bo", "7"]
    ]
    assert table.query("SELECT * FROM T").columns == ["name", "sales", "units"]


@pytest.mark.parametrize("heading", [lambda text: (text,) * 3, lambda text: (text, "", "")])
def test_rows_know_the_heading_above_them(load, heading):
    table = load(["Name", "Sales", "Units"], heading("East"), *SALES[:2], heading("West"), SALES[2])
    assert table.column("SELECT sum(sales) FROM T WHERE row_heading = 'east'") == ["35"]
    assert "'East', 'West'" in table.notes("SELECT count(*) FROM T")


def test_fills_can_be_queried_but_stay_out_of_the_schema(load):
    fills = [(0, 1, "#00B050"), (2, 1, "#c6efce"), (1, 0, "#FF0000")]
    table = load(["Name", "Sales", "Units"], *SALES, fills=fills)
    assert table.column("SELECT name FROM T WHERE sales_color = 'green'") == ["Ann", "Cy"]
    assert table.column("SELECT name FROM T WHERE name_hex = '#ff0000'") == ["Bo"]
    assert table.query("SELECT * FROM T").columns == ["name", "sales", "units"]
    assert "green (#00B050, #C6EFCE)" in table.description


def test_a_map_of_empty_coloured_cells_can_be_queried(load):
    table = load(["", ""], ("", ""), ("", ""), fills=[(1, 1, "#0000FF")], first_column=3)
    found = table.query("SELECT row_in_file, column_in_file FROM T_cells WHERE color = 'blue'")
    assert found.rows == [["2", "4"]]
    assert found.tables == [table.name]


def test_a_column_of_the_table_keeps_its_name_against_an_extra(load):
    table = load(["Row order", "A", "A text"], (9, "$1", "own"))
    assert table.query("SELECT row_order, row_order_2, a_text, a_text_2 FROM T").rows == [
        ["9", "1", "own", "$1"]
    ]


def test_the_usual_fills_have_their_usual_names():
    names = {"#FFFF00": "yellow", "#FFC000": "orange", "#4472C4": "blue", "#7030A0": "purple"}
    names |= {"#D9D9D9": "gray", "#FFFFFF": "white", "#000000": "black", "#FFC7CE": "red"}
    names |= {"#8B4513": "brown", "#FF69B4": "pink", "#00FFFF": "cyan", "#E2EFDA": "green"}
    assert {fill: colour_name(fill) for fill in names} == names
