import socket
import subprocess
import sys
import threading

import psutil
import pytest

from surefoot.errors import Cancelled, ToolError
from surefoot.sources.source import Table
from surefoot.stop import Stop
from surefoot.tables.database import Database, Limits

ENDLESS = "SELECT sum(hash(range)) FROM range(10000000000000)"


@pytest.fixture
def people(load):
    rows = [("Ann", "Paris", "1990–91", 30), ("Bo", "PARIS", "1991–92", 40)]
    return load(["Name", "Home City", "Season", "Age"], *rows, notes=["B2 has no stored value."])


@pytest.fixture
def bounded():
    made = []

    def bounded(**limits):
        made.append(Database(Limits(**limits)))
        made[-1].add("t1", Table(columns=["a"], rows=[[1], [2]]))
        return made[-1]

    yield bounded
    for database in made:
        database.close()


def still_works(database):
    return database.query("SELECT sum(a) FROM t1", Stop()).rows == [["3"]]


def test_values_come_back_as_clean_text(people):
    sql = "SELECT 6 / 2, 0.1::DOUBLE + 0.2, 1e-7, NULL, true, [1.50], TIMESTAMP '2001-02-03', -0e0"
    assert people.query(sql).rows == [
        ["3", "0.3", "0.0000001", "NULL", "true", "[1.5]", "2001-02-03", "0"]
    ]


def test_an_interval_keeps_its_years(people):
    assert people.column("SELECT age(DATE '2002-02-03', DATE '2001-02-03')") == ["1 year"]


def test_a_column_may_be_selected_twice(people):
    assert people.query("SELECT age, age FROM T ORDER BY 1 DESC;").rows == [["40"] * 2, ["30"] * 2]


def test_text_comparison_ignores_case_and_says_where_that_merges_values(people):
    assert people.column("SELECT count(*) FROM T WHERE home_city = 'paris'") == ["2"]
    assert people.column("SELECT name FROM T WHERE name LIKE 'a%'") == ["Ann"]
    assert "COLLATE C" in people.notes("SELECT count(DISTINCT home_city) FROM T")
    assert people.column("SELECT count(DISTINCT home_city COLLATE C) FROM T") == ["2"]


def test_a_filter_that_matches_nothing_is_shown_the_real_spelling(people):
    notes = people.notes("SELECT count(*) FROM T WHERE season = '1990-91'")
    assert "No season is exactly '1990-91'. Similar values: '1990–91'." in notes
    assert "exactly" not in people.notes("SELECT count(*) FROM T WHERE name IN ('ann')")


def test_the_readers_notes_are_passed_on(people):
    assert "B2 has no stored value." in people.description
    assert "B2 has no stored value." in people.notes("SELECT age FROM T")


@pytest.mark.parametrize(
    ("sql", "reads"),
    [
        ("SELECT count(*) FROM {t}", True),
        ("WITH a AS (FROM {t}), b AS (FROM a) SELECT (SELECT max(age) FROM b)", True),
        ("WITH {t} AS (SELECT age FROM {t}) FROM {t}", True),
        ("SELECT 42 AS {t} -- FROM {t}", False),
        ("WITH unread AS (FROM {t}) SELECT 42", False),
        ("WITH {t} AS (SELECT 42) FROM {t}", False),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 3) FROM n", False),
    ],
)
def test_only_tables_that_were_really_read_are_reported(people, sql, reads):
    assert people.query(sql.format(t=people.name)).tables == [people.name] * reads


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("SELECT #4 FROM T", "30"),
        ("SELECT d FROM T AS p(a, b, c, d)", "30"),
        ("SELECT p['age'] FROM T AS p", "30"),
        ("SELECT age.abs() FROM T", "30"),
        ("SELECT count(*) FROM T NATURAL JOIN (SELECT 30 AS age)", "1"),
        ("SELECT count(*) FROM T a JOIN T b USING (age)", "2"),
        ("SELECT count(*) FROM T PIVOT (count(*) FOR home_city IN ('Paris'))", "2"),
    ],
)
def test_columns_that_are_used_without_being_named_are_loaded_too(people, sql, value):
    assert people.column(sql)[0] == value


@pytest.mark.parametrize(
    ("sql", "advice"),
    [
        ("SELECT city FROM T", "home_city TEXT"),
        ('SELECT age FROM T WHERE name = "Ann"', "'single quotes'"),
        ("SELECT name FROM T WHERE age = '30 years'", "write numbers bare"),
        ("SELECT name, max(age) FROM T", "ORDER BY"),
        ("SELECT name FROM T WHERE age > '29.6'", "without quotes"),
        ("SELECT age / 0 FROM T", "NULLIF"),
        ("SHOW TABLES", "The tables are: t"),
        ("SELECT FROM WHERE", "one DuckDB SELECT"),
        ("SELECT * FROM people", "The tables are: t"),
        ("", "exactly one SELECT"),
        ("SELECT " + "(" * 3000 + "1" + ")" * 3000 + " +", "one DuckDB SELECT"),
    ],
    ids=lambda value: value[:30],
)
def test_an_error_says_what_to_write_instead(people, sql, advice):
    with pytest.raises(ToolError, match=advice):
        people.query(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM T",
        "SELECT 1; DELETE FROM T",
        "SELECT 1\x00; DELETE FROM T",
        "WITH gone AS (DELETE FROM T RETURNING *) SELECT * FROM gone",
        "WITH gone AS (DELETE FROM T RETURNING *) SELECT 1",
        "SET enable_external_access = true",
        "SELECT * FROM query('SELECT 1')",
        "SELECT * FROM enable_logging()",
    ],
)
def test_nothing_but_one_select_runs(people, sql):
    assert people.column("SELECT count(*) FROM T") == ["2"]
    with pytest.raises(ToolError):
        people.query(sql)
    assert people.column("SELECT count(*) FROM T") == ["2"]


def test_no_file_and_no_server_is_reached(people, tmp_path):
    secret = tmp_path / "secret.csv"
    secret.write_text("word\nswordfish\n")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.csv"
        for sql in [
            f"FROM '{secret}'",
            f"FROM read_text('{secret}')",
            f"DESCRIBE '{secret}'",
            f"COPY (SELECT 1) TO '{tmp_path / 'out.csv'}'",
            f"ATTACH '{tmp_path / 'out.db'}'",
            f"FROM read_csv('{url}')",
            f"FROM '{url}'",
        ]:
            with pytest.raises(ToolError) as refusal:
                people.query(sql)
            assert "swordfish" not in str(refusal.value)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert list(tmp_path.iterdir()) == [secret]


def test_duckdb_itself_is_locked_and_never_spills(database):
    names = ["enable_external_access", "lock_configuration", "temp_directory"]
    sql = "SELECT " + ", ".join(f"current_setting('{name}')" for name in names)
    assert database.query(sql, Stop()).rows == [["false", "true", ""]]


@pytest.mark.parametrize("sql", [ENDLESS, "SELECT sleep_ms(600000)"])
def test_an_endless_query_is_stopped(bounded, sql):
    database = bounded(seconds=1)
    with pytest.raises(ToolError, match="ran for over 1 s"):
        database.query(sql, Stop())
    assert still_works(database)


def test_a_memory_flood_is_stopped(bounded):
    database = bounded(megabytes=200)
    with pytest.raises(ToolError, match="over 200 MB"):
        database.query("SELECT len(range(400000000))", Stop())
    assert still_works(database)


def test_an_output_flood_is_cut_and_the_cut_is_stated(bounded):
    database = bounded(rows=5, characters=100)
    result = database.query("FROM range(50000)", Stop())
    assert (len(result.rows), result.total_rows) == (5, 50000)
    assert result.notes == ["Only the first 5 of 50000 rows are returned."]
    assert len(database.query("SELECT repeat('x', 40) FROM range(4)", Stop()).rows) == 2
    with pytest.raises(ToolError, match="over 100 characters"):
        database.query("SELECT repeat('x', 1000000)", Stop())
    assert still_works(database)


def test_a_cancelled_query_ends_and_close_leaves_no_process(bounded):
    before = set(psutil.Process().children())
    database, stop = bounded(), Stop()
    assert still_works(database)
    threading.Timer(0.2, stop.cancel).start()
    with pytest.raises(Cancelled):
        database.query(ENDLESS, stop)
    assert still_works(database)
    database.close()
    assert set(psutil.Process().children()) <= before


def test_adding_another_table_under_a_name_replaces_it(bounded):
    database = bounded()
    assert still_works(database)
    database.add("t1", Table(columns=["a"], rows=[[5]]))
    assert database.query("SELECT sum(a) FROM t1", Stop()).rows == [["5"]]


def test_describing_needs_neither_a_child_nor_the_engines():
    script = """
import sys, psutil
import surefoot.sandbox.python
from surefoot.tables.database import Database, Table
database = Database()
database.add("t1", Table(columns=["a"], rows=[[1]]))
engines = {"duckdb", "wasmtime"} & {*sys.modules}
print(database.describe("t1")[0], psutil.Process().children(), engines)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "t1 (1 row): a INTEGER [] set()\n"
