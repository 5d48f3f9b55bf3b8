import re
from datetime import date
from decimal import Decimal

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.tables.names import sql_names


@pytest.fixture(scope="session")
def column(load):
    return lambda *cells: load(["id", "x"], *[(f"r{n}", cell) for n, cell in enumerate(cells)])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "12", "1,234,567"], "1234 12 1234567"),
        (["$5", "$1,200.50", "7", "-$2", "$(3)", "($4.00)"], "5 1200.5 7 -2 -3 -4"),
        (["12%", "7.5 %", "0", "−3%"], "12 7.5 0 -3"),
        (["(300)", "200", "+4", "–1"], "-300 200 4 -1"),
        (["1.234,5", "2.000", "7"], "1234.5 2000 7"),
        (["1.234", "2.5"], "1.234 2.5"),
        (["1,234", "0,125"], "1.234 0.125"),
        (["1\u00a0234,5 €", "12 €"], "1234.5 12"),
        (["1'234.5", "12,34,567"], "1234.5 1234567"),
        (["17[a]", "18 [12]", "19*", "20†", "3."], "17 18 19 20 3"),
        (["5 kg", "7.5kg"], "5 7.5"),
        (["1 mile", "2 miles"], "1 2"),
        (["1,200 ft (366 m)", "900 ft (274 m)"], "1200 900"),
        (["$1.5 billion", "$900 million", "$5"], "1500000000 900000000 5"),
        (["1st", "22nd (q)", "3"], "1 22 3"),
        (["1.5e-3", "2E+05", ".5"], "0.0015 200000 0.5"),
        ([3.0, 0.1 + 0.2, 7, "1,000"], "3 0.3 7 1000"),
        ([1.234, "2,5", "3,75"], "1.234 2.5 3.75"),
        ([1.234, "2,5 €", "3,75 €"], "1.234 2.5 3.75"),
        ([123456789012345678, 1], "123456789012345678 1"),
        (["3 March 2001", "Mar. 4th, 2001", "2001/3/5"], "2001-03-03 2001-03-04 2001-03-05"),
        (["Sunday, 4 March 2001[a]", "5-Mar-2001"], "2001-03-04 2001-03-05"),
        (["△200", "▲1,500", "75.10-", "5-", "４５", "١٢"], "-200 -1500 -75.1 -5 45 12"),
        (["12,- €", "3,50 €", "1,2 Mio. €"], "12 3.5 1200000"),
        (["$5M", "$1.5k", "$2m", "$3B", "$500"], "5000000 1500 2000000 3000000000 500"),
        (["1.2万", "3億", "800"], "12000 300000000 800"),
        (["1.5K", "2M", "700"], "1500 2000000 700"),
        (["5K", "10K"], "5 10"),
        (["5m", "100m"], "5 100"),
        (["1,200円", "300円"], "1200 300"),
        (["09", "100", "25"], "9 100 25"),
        (["3 × 10⁵", "8 x 10^-2", "10^3"], "300000 0.08 1000"),
        (["20.00 CR", "7.50 DR", "1,000.00Dr"], "20 -7.5 -1000"),
        (["20.00", "7.50 CR"], "20 -7.5"),
        (["$7", "(34 )"], "7 -34"),
        (["1990", "1991", "1992-"], "1990 1991 NULL"),
        (["1", "2", "3B"], "1 2 NULL"),
        (["2024年10月9日", "2024년 2월 15일"], "2024-10-09 2024-02-15"),
        (["3. März 2001", "4. Okt. 2001"], "2001-03-03 2001-10-04"),
        (["1er août 2001", "4 févr. 2001"], "2001-08-01 2001-02-04"),
        (["5 марта 2001 г.", "6 мая 2001 г."], "2001-03-05 2001-05-06"),
        (["01/02/2024", "13/02/2024"], "2024-02-01 2024-02-13"),
        (["01/02/2024", "02/13/2024"], "2024-01-02 2024-02-13"),
    ],
)
def test_numbers_and_dates_are_read_as_people_write_them(column, cells, values):
    table = column(*cells)
    assert table.column("SELECT x FROM T") == values.split()
    assert "x TEXT" not in table.description


def test_the_schema_shows_what_a_scale_word_became(column):
    schema = column("$10.8 billion", "$900 million").description.splitlines()[0]
    assert "(in $, '$10.8 billion' is 10800000000)" in schema


def test_times_with_offsets_are_compared_as_instants(column):
    table = column("2024-01-02T12:00:00+05:30", "2024-01-02T03:00:00-0400")
    assert table.column("SELECT x FROM T") == ["2024-01-02 06:30:00", "2024-01-02 07:00:00"]
    assert "in UTC" in table.description


def test_times_of_day_are_kept(column):
    table = column("2024-01-02T03:04:05", "1/13/2024 1:45 PM")
    assert table.column("SELECT x FROM T") == ["2024-01-02 03:04:05", "2024-01-13 13:45:00"]


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "120", "345"],
        ["02134", "10001", "501"],
        ["1B", "2B", "3B"],
        [*map(str, range(30)), *(f"PC {n}" for n in range(10))],
        ["12345678901234567890123", "5"],
        ["5 kg", "3 lb"],
        ["$5", "€6", "7", "8", "9"],
        ["3 May", "4 May"],
        ["3A", "4A"],
        ["1990s", "2000s"],
        ["1.2.10", "1.3.11"],
        ["10-2-11", "9-3-10"],
        ["(1999)", "(2001)"],
        ["192.168.1.1", "10.1.1.2"],
        ["1990–91", "1991–92"],
    ],
)
def test_codes_and_mixed_units_stay_text(column, cells):
    table = column(*cells)
    assert "x TEXT" in table.description
    assert table.column("SELECT x FROM T") == cells


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["(18)", "3"], "'(18)' is read as -18"),
        (["5.00 CR", "2.00 DR"], "'2.00 DR' is read as a negative amount"),
        (["1", "2", "DNF"], "x is NULL in 1 row with no plain number: 'DNF'. See x_text"),
        (["5%", "6%", "0.5"], "no plain number in %: '0.5'"),
        (["1.5", "2.25", "11,2"], "no plain number: '11,2'"),
        (["1", "—", "n/a"], "'n/a', '—' is read as NULL"),
        (["2024-02-01", "2024-02-02", "2024-02-30"], "no plain date: '2024-02-30'"),
    ],
)
def test_the_model_is_told_of_unread_cells_wherever_the_column_is_used(column, cells, note):
    table = column(*cells)
    assert note in table.description
    assert note in table.notes("SELECT max(x) FROM T")
    assert note in table.notes("SELECT * FROM T")
    assert note not in table.notes("SELECT id FROM T")
    assert table.column("SELECT x_text FROM T") == cells


@pytest.mark.parametrize(
    "cells", [["1.234", "2.5"], ["1,234", "1,234,567"], [1.234, 2.345], ["01/02/2024", "13/2/2024"]]
)
def test_what_the_column_settles_needs_no_note(column, cells):
    assert column(*cells).notes("SELECT x FROM T") == ""


def test_arithmetic_on_money_is_exact(column):
    assert column(*[0.1] * 1000).column("SELECT sum(x) FROM T") == ["100"]
    table = column("$1.50", "$2.25")
    assert table.query("SELECT median(x), avg(x), sum(x) / 3 FROM T").rows == [
        ["1.875", "1.875", "1.25"]
    ]
    digits = str(123456789012312**2)
    squared = column("1234567890123.12").column("SELECT x * x FROM T")
    assert squared == [f"{digits[:-4]}.{digits[-4:]}"]


@pytest.mark.parametrize(
    ("cells", "extra", "values"),
    [
        (["10:01", "9:59.5", "1:00:00"], "x_seconds", ["601", "599.5", "3600"]),
        (["Oct 2", "April 30", "Jan 1, 2013"], "x_order", ["1002", "430", "20130101"]),
        (["1745 m 5,725 ft", "950 m 3,117 ft"], "x_number", ["1745", "950"]),
        (["(5)", "7", "20 (1)"], "x_number", ["-5", "7", "20"]),
        (["1 May 1990", "2 May 1991", "June 1845"], "x_year", ["1990", "1991", "1845"]),
    ],
)
def test_cells_without_a_type_can_still_be_measured(column, cells, extra, values):
    table = column(*cells)
    assert extra in table.description
    assert table.column(f"SELECT {extra} FROM T") == values


@pytest.mark.parametrize(("header", "seconds"), [("Hours worked", "56700"), ("Lap time", "945")])
def test_a_header_says_whether_a_time_is_in_hours_or_in_minutes(load, header, seconds):
    table = load(["Day", header], ("Mon", "7:30"), ("Tue", "8:15"))
    found = table.query(f"SELECT sum({header.lower().replace(' ', '_')}_seconds) FROM T")
    assert (found.rows, found.doubts) == ([[seconds]], [])


@pytest.mark.parametrize(
    ("header", "value"), [("Due date", "2024-01-31"), ("Sales to date", "45322")]
)
def test_a_count_of_days_under_a_header_that_names_a_date_is_one(load, header, value):
    assert load([header], [45322]).column("FROM T") == [value]


def test_what_programs_write_for_a_missing_value_is_null_until_a_query_names_it(column):
    table = column("Oslo", "NA", "null", "None")
    found = table.query("SELECT count(x) FROM T")
    assert found.rows == [["2"]] and "'NA' (x, row 2)" in found.warnings[0]
    assert table.column("SELECT id FROM T WHERE x = 'NA'") == ["r1"]
    assert column("EU", "NA", "APAC").column("SELECT count(x) FROM T") == ["3"]


def test_true_and_false_can_be_counted_and_compared_in_any_spelling(column):
    table = column("True", "FALSE", "", "true")
    assert table.column("SELECT sum(x) FROM T") == ["2"]
    assert table.column("SELECT count(*) FROM T WHERE x = 1 AND x = 'True' AND x") == ["2"]


def test_sorting_figures_as_text_draws_a_warning(column):
    assert "x_seconds" in column("10:01", "9:59").notes("SELECT id FROM T ORDER BY x LIMIT 1")


def test_a_footnote_mark_does_not_hide_a_name(column):
    table = column("Paris[a]", "Rome", "New\nYork ")
    assert table.column("SELECT x_text FROM T WHERE x IN ('paris', 'new york')") == [
        "Paris[a]",
        "New York",
    ]
    assert column("a[0]", "a[1]").column("SELECT x FROM T") == ["a[0]", "a[1]"]


@settings(max_examples=30)
@given(
    st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=1, max_size=8),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "${}", "{} €", "{}%", "{}[b]", "{} km"]),
)
def test_any_amount_survives_any_notation(column, amounts, marks, pattern):
    spelled = [f"{amount:,.2f}".translate(str.maketrans(",.", marks)) for amount in amounts]
    read = column(*map(pattern.format, spelled)).column("SELECT x FROM T_all")
    assert list(map(Decimal, read)) == amounts


@settings(max_examples=20)
@given(
    st.lists(st.dates(date(1000, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(["%d %B %Y", "%b %d, %Y", "%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y"]),
)
def test_any_date_survives_the_usual_spellings(column, days, spelling):
    read = column(*[day.strftime(spelling) for day in days]).column("SELECT x FROM T")
    assert read == [day.isoformat() for day in days]


_CELLS = st.text("0129.,-e$%() \n\x00'/:Ta٣²", max_size=7) | st.floats() | st.integers() | st.text()


@settings(max_examples=60)
@given(st.lists(st.text(max_size=5), min_size=2, max_size=2), st.lists(st.tuples(_CELLS, _CELLS)))
def test_any_table_loads_with_every_row_and_its_text(load, headers, rows):
    table = load(headers, *rows)
    assert table.description.startswith("T (")
    assert table.query("SELECT * FROM T_all").total_rows == len(rows)
    texts = table.column("SELECT coalesce(text, '') FROM T_cells")
    for cell, text in zip([cell for row in rows for cell in row], texts, strict=True):
        assert not isinstance(cell, str) or text == " ".join(cell.split())


def test_names_are_plain_and_show_the_header_only_where_it_says_more(load):
    headers = ["Unit Price", "Año", "2004", "", "%", "Name", "name", "name_2", "Order", '"; DROP']
    assert load(headers, ["a"] * 10).description.splitlines()[0] == (
        'T (1 row): unit_price TEXT, ano TEXT ("Año"), col_2004 TEXT ("2004"), col4 TEXT,'
        ' pct TEXT ("%"), name TEXT, name_3 TEXT ("name"), name_2 TEXT, order_col TEXT ("Order"),'
        ' drop TEXT (""; DROP")'
    )


def test_no_keyword_of_duckdb_gives_a_name_that_needs_quotes():
    with duckdb.connect() as plain:
        words = [word for (word,) in plain.execute("FROM duckdb_keywords() SELECT #1").fetchall()]
        for name in sql_names(set(words)):
            assert re.fullmatch(r"[a-z][a-z0-9_]*", name)
            sql = f'SELECT {name}, {name} + 1 FROM (SELECT 7 AS "{name}") WHERE {name} = 7'
            assert plain.execute(sql).fetchall() == [(7, 8)], name
