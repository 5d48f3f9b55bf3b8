import random

import pytest

from surefoot.errors import UsageError
from surefoot.sources.source import Table
from surefoot.stop import Stop
from surefoot.tables.database import Database
from surefoot.tables.reading import plain_number
from surefoot.tables.typed import member_of

SUM = "SELECT sum(x) FROM T"
TOP = "SELECT id FROM T ORDER BY x DESC LIMIT 1"


@pytest.fixture(scope="session")
def column(load):
    def column(*cells, **more):
        return load(["id", "x"], *[(f"r{n}", cell) for n, cell in enumerate(cells)], **more)

    return column


def is_silent(found):
    return not found.doubts and not found.warnings


@pytest.mark.parametrize(
    ("cells", "depends", "does_not", "named"),
    [
        (["1.800", "950", "2.400"], TOP, "SELECT x FROM T WHERE id = 'r1'", "be 1.8 or 1800"),
        (["1.800", "2.400"], SUM, TOP, "--locale"),
        (["2,375", "1,125"], SUM, TOP, "2375 or 2.375"),
        (
            ["03/04/2024", "04/03/2024"],
            TOP,
            "SELECT max(year(x)) FROM T",
            "'03/04/2024' (x, row 1)",
        ),
        (["13/02/2024", "02/14/2024", "01/03/2024"], TOP, "SELECT count(x) FROM T", "one way"),
        (["2024-03-01T01:00+05:00"], "SELECT month(x) FROM T", "SELECT year(x) FROM T", "offsets"),
        (["5-Mar-01", "6-Mar-45"], TOP, "SELECT max(month(x)) FROM T", "century"),
        (
            ["7:30", "8:15"],
            "SELECT sum(x_seconds) FROM T",
            TOP.replace("x ", "x_seconds "),
            "(h:mm)",
        ),
        (["12,400", "2,375"], SUM, TOP, "12400 or 12.4"),
        (["10", "about 50", "300"], SUM, TOP, "'about 50' (x, row 2)"),
        (["10", "12-15", "300"], "SELECT count(*) FROM T WHERE x = 13", TOP, "'12-15'"),
        (["10", "over 50", "300"], TOP, "SELECT sum(x) FROM T WHERE id != 'r1'", "'over 50'"),
        (["10", "twelve", "300"], SUM, "SELECT count(*) FROM T", "'twelve'"),
        (["10", "5 lb", "300"], TOP, "SELECT id FROM T", "'5 lb'"),
        ([10, "#DIV/0!"], SUM, "SELECT x FROM T WHERE id = 'r0'", "'#DIV/0!'"),
        (["=B2*C2", "=B3*C3"], SUM, "SELECT count(*) FROM T", "spreadsheet program"),
        ([10, "[struck out: 40]"], SUM, "SELECT count(*) FROM T", "struck out"),
        (["1 May 1990", "2 May 1991", "June 1991"], TOP, "SELECT min(x) FROM T", "'June 1991'"),
        (["1", "2", "3-4"], "SELECT sum(x_number) FROM T", "SELECT x_text FROM T", "'3-4'"),
        (
            ["1.800", "2.400"],
            "SELECT sum(replace(x_text, '.', '')::INT) FROM T",
            "SELECT x_text FROM T",
            "'1.800'",
        ),
        (
            ["€5", "£7", "€9"],
            "SELECT sum(x_number) FROM T",
            "SELECT sum(x_number) FROM T WHERE x LIKE '€%'",
            "different currencies",
        ),
        (
            ["open", "open.", "shut"],
            "SELECT count(*) FROM T WHERE x = 'open'",
            "SELECT count(*) FROM T WHERE x = 'shut'",
            "'open.'",
        ),
    ],
)
def test_a_doubt_is_raised_only_if_the_result_depends_on_it(
    column, cells, depends, does_not, named
):
    table = column(*cells)
    assert named in " ".join(table.query(depends).doubts)
    assert is_silent(table.query(does_not))


def test_a_test_of_another_reading_leaves_the_table_as_it_was(column):
    table = column("1.800", "2.400")
    assert [table.column(SUM), table.column(SUM)] == [["4.2"], ["4.2"]]


@pytest.mark.parametrize("word", ["pending", "n/a", "Bye"])
def test_a_word_in_place_of_a_figure_is_skipped_with_a_warning(column, word):
    found = column("10", word, "30").query(SUM)
    assert (found.rows, found.doubts) == ([["40"]], [])
    assert found.warnings == [f"Left out for holding no number: '{word}' (x, row 2)."]


@pytest.mark.parametrize(
    ("rows", "more", "total"),
    [
        ([("1.800", "4,50"), ("950", "2,80")], {}, "2750"),
        ([("1.800", "4.50"), ("2.400", "2.80")], {}, "4.2"),
        ([("2,375", "a"), ("1,125", "b")], {"separator": ";"}, "3.5"),
        ([("2,375", "a"), ("1,125", "b")], {"separator": ","}, "3500"),
        ([("$2,375", "a"), ("$1,125", "b")], {}, "3500"),
        ([("1.125 kg", "4,50"), ("2.375 kg", "2,80")], {"formatted": {0: [0, 1]}}, "3.5"),
        ([("2,375", "1,2"), ("1,125", "3"), ("500", "4")], {"separator": ","}, "4000"),
    ],
)
def test_the_rest_of_the_file_settles_a_column(load, rows, more, total):
    found = load(["x", "y"], *rows, **more).query(SUM)
    assert found.rows == [[total]] and is_silent(found)


def test_a_total_that_adds_up_in_one_reading_settles_a_column(load):
    found = load(["x", "y"], ("1.800", "a"), ("950", "b"), ("2.750", "Summe")).query(SUM)
    assert (found.rows, found.doubts) == ([["2750"]], [])


@pytest.mark.parametrize(
    ("prose", "is_in_doubt"),
    [("The weights of the crates are below.", False), ("Hier stehen die Gewichte.", True)],
)
def test_the_language_around_a_table_says_what_its_commas_are(
    database, tables_in, prose, is_in_doubt
):
    page = f"<p>{prose}<table><tr><th>id<th>x<tr><td>a<td>12,400<tr><td>b<td>2,375</table>"
    database.add("t9003", *tables_in("a.html", page))
    found = database.query("SELECT sum(x) FROM t9003", Stop())
    assert (found.rows, bool(found.doubts)) == ([["14775"]], is_in_doubt)


@pytest.mark.parametrize(
    ("row", "choices"),
    [
        (("1.800", "a"), {"1.8": "en_US", "1800": "de_DE"}),
        (("03/04/2024", "a"), {"2024-03-04": "en_US", "2024-04-03": "en_GB"}),
        (
            ("1.800", "03/04/2024"),
            {
                "1.8 and 2024-03-04": "en_US",
                "1.8 and 2024-04-03": "en_GB",
                "1800 and 2024-04-03": "de_DE",
            },
        ),
    ],
)
def test_each_choice_is_a_value_with_a_locale_that_gives_it(load, row, choices):
    found = load(["x", "y"], row).query("SELECT x FROM T")
    [doubt] = found.unsettled
    assert dict(found.unsettled[0].choices) == choices
    assert "--locale" in doubt.advice and "locale" not in doubt.message
    for label, locale in found.unsettled[0].choices:
        database = Database(locale=locale)
        database.add("t1", Table(columns=["x", "y"], rows=[list(row)]))
        [value] = database.stack("t1").data("x")
        assert plain_number(value) == label.split(" and ")[0] and not database.doubts("t1")


def test_a_doubt_that_no_locale_settles_offers_none(column):
    found = column("10", "about 50", "30").query(SUM)
    assert found.doubts and not found.unsettled[0].choices and "locale" not in found.doubts[0]


@pytest.mark.parametrize(
    ("header", "units"), [("Currency", ["USD", "JPY", "USD"]), ("Unit", ["kg", "lb", "kg"])]
)
def test_figures_whose_unit_has_a_column_are_added_only_within_one(load, header, units):
    table = load(["id", "x", header], *zip("abc", [30, 1000, 500], units, strict=True))
    name = header.lower()
    assert f"{units[0]} (row 1), {units[1]} (row 2)" in table.query(SUM).doubts[0]
    assert table.query(TOP).doubts
    found = table.query(f"{SUM} WHERE {name} = '{units[0]}'")
    assert found.rows == [["530"]] and is_silent(found)
    assert is_silent(table.query(f"SELECT {name}, sum(x) FROM T GROUP BY 1"))


def test_a_currency_says_nothing_of_a_count_or_of_an_amount_that_names_its_own(load):
    rows = [(2, 30, "USD", 30), (5, 1000, "JPY", 7)]
    table = load(["Items", "Amount", "Currency", "Amount (USD)"], *rows)
    assert is_silent(table.query("SELECT sum(items), sum(amount_usd) FROM T"))


def test_a_number_spelled_from_its_cells_format_is_no_evidence(load):
    table = load(["x", "y"], ("1.800", "12.5%"), ("950", "7.25%"), formatted={1: [0, 1]})
    assert table.query(SUM).doubts


def test_another_table_in_the_file_settles_a_column_and_one_in_another_file_does_not(database):
    dates = Table(columns=["x"], rows=[["03/04/2024"]])
    proof = Table(columns=["y"], rows=[["23/04/2024"]])
    for n, (file, day) in enumerate([("a.xlsx", "2024-04-03"), ("b.xlsx", "2024-03-04")]):
        database.add("t9001", [member_of(dates, file)])
        database.add("t9002", [member_of(proof, "a.xlsx")])
        found = database.query("SELECT x FROM t9001", Stop())
        assert (found.rows, len(found.doubts)) == ([[day]], n)


@pytest.mark.parametrize(
    ("locale", "row"),
    [("de-DE", ["1800", "2024-04-03"]), ("en_US", ["1.8", "2024-03-04"])],
)
def test_a_locale_settles_what_the_file_does_not_show(locale, row):
    database = Database(locale=locale)
    database.add("t1", Table(columns=["x", "d"], rows=[["1.800", "03/04/2024"]]))
    database.add("t2", Table(columns=["x", "d"], rows=[["1.5", "23/04/2024"]]))
    found = database.query("FROM t1 UNION ALL FROM t2", Stop())
    database.close()
    assert found.rows == [row, ["1.5", "2024-04-23"]] and is_silent(found)


def test_an_unknown_locale_is_refused():
    with pytest.raises(UsageError, match="de_DE"):
        Database(locale="german")


@pytest.mark.parametrize(
    "last", [("Grand total", 99), ("Total", 45), ("Company", 42), ("Median", 10)]
)
def test_a_row_that_only_label_or_only_arithmetic_calls_a_total_is_in_doubt(load, last):
    table = load(["id", "x"], ("Ann", 10), ("Bo", 25), ("Cy", 7), last)
    assert f"'{last[0]}' (row 4)" in table.query(SUM).doubts[0]
    assert is_silent(table.query("SELECT min(x) FROM T"))
    assert is_silent(table.query(f"SELECT x FROM T WHERE id = '{last[0]}'"))


@pytest.mark.parametrize(
    "rows",
    [
        [("Good", "", 10), ("Fine", "", 30), ("Average", "", 20), ("Poor", "", 7)],
        [("A", "Kids", 40), ("B", "Cars", 60), ("Total Care", "All ages", 100), ("C", "Vans", 5)],
        [("A", "Al", 24), ("B", "Bo", 36), ("C", "Cy", 63), ("D", "Di", 123)],
        [("Blur", "", 3), ("Suede", "", 5), ("All Saints", "", 4)],
    ],
)
def test_a_row_that_agrees_by_chance_is_data(load, rows):
    found = load(["id", "who", "x"], *rows).query(SUM)
    assert (found.rows, found.doubts) == ([[str(sum(row[2] for row in rows))]], [])


def test_no_row_of_a_common_category_is_taken_for_a_total(load):
    chance = random.Random(0)
    rows = [
        (chance.choice(["All ages", "Kids"]), *chance.choices(range(9), k=2)) for _ in range(500)
    ]
    assert load(["who", "x", "y"], *rows).column("SELECT count(*) FROM T") == ["500"]


def test_a_total_of_durations_is_found(load):
    table = load(["Title", "Time"], ("A", "3:30"), ("B", "4:45"), ("Total length:", "8:15"))
    assert table.column("SELECT count(*) FROM T") == ["2"]


def test_a_value_that_was_split_at_the_separator_is_in_doubt(load):
    table = load(["id", "x", ""], ("a", "1", "200"), ("b", "30", ""), split_rows=[0])
    assert "row 1" in table.query(SUM).doubts[0]


def test_a_very_wide_table_is_described_by_the_columns_that_the_question_names(load):
    table = load([f"gene {n}" for n in range(3000)], range(3000), range(1, 3001))
    assert table.column("SELECT sum(gene_2999) FROM T") == ["5999"]
    schema = table.database.describe(table.name, "What is the sum for gene 2718?")[0]
    assert "gene_2718 " in schema and schema.endswith("and 2940 more columns")


def test_hundreds_of_columns_stay_side_by_side(load):
    rows = [[f"{n + row}" for n in range(250)] for row in (1000, 5000)]
    assert load([f"c{n}" for n in range(250)], *rows).query("FROM T").rows == rows
