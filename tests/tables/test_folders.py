"""Many files as one table: through `sql`, and through the whole agent."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from openpyxl import Workbook

from surefoot.cli import corpus as commands
from surefoot.cli import sql as sql_verb
from surefoot.cli.perception import lazy_perception
from surefoot.corpus.names import database_path
from surefoot.errors import UnreadableFile
from surefoot.research import attachments
from surefoot.research.attachments import attachments_of
from surefoot.results import Attachment, Task
from tests.readers.samples import zipped
from tests.standins.agent import answer
from tests.standins.brains import plan, script, yes

SUM = "SELECT sum(amount) FROM t1"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "sales").mkdir()
    for n in range(36):
        (folder / f"{n:02}.csv").write_text(f"shop,amount\nQuay {n},4\nSquare,6\nTotal,10\n")
    return folder


@pytest.fixture
def sql(settings, capsys):
    def run(query, *paths):
        capsys.readouterr()
        with lazy_perception(settings, yes=False) as perception:
            sql_verb.sql(settings, query, paths, perception, as_json=True)
        reply = json.loads(capsys.readouterr().out)
        return reply["rows"], " ".join(reply["warnings"])

    return run


@pytest.fixture
def index(settings):
    def run(folder):
        with lazy_perception(settings, yes=False) as perception:
            commands.index(settings, None, [folder], perception, yes=False, as_json=True)

    return run


def ask(query=SUM, read="Answer: unknown", question="What is the total amount?", **task):
    brain = script(Outline=plan("number"), Query=query, Read=read, Skim=read, Check=yes(0.99))
    return answer(brain, Task(question, **task))


def test_files_with_the_same_columns_are_one_table_however_each_is_written(folder, sql):
    (folder / "2025").mkdir()
    (folder / "2025" / "de.csv").write_text("Amount;Shop\n1.000,50;Kai\n")
    (folder / "~$open.xlsx").write_text("lock")
    book = Workbook()
    for sheet in (book.active, book.create_sheet("Feb")):
        sheet.append(["shop", "amount"])
        sheet.append([sheet.title, 100])
    book.save(folder / "book.xlsx")
    rows, warnings = sql(SUM, folder, folder / "00.csv")
    assert rows == [["1560.5"]] and warnings.startswith("Left out as totals of other rows")
    assert sql("SELECT file, sheet FROM t1 WHERE amount > 6", folder)[0] == [
        ["sales/2025/de.csv", "NULL"],
        ["sales/book.xlsx", "Sheet"],
        ["sales/book.xlsx", "Feb"],
    ]


def test_without_a_query_the_tables_are_listed(folder, sql):
    [(name, origin, schema, notes)], _ = sql(None, folder)
    assert (name, schema) == ("t1", "t1 (72 rows): shop TEXT, amount INTEGER, file TEXT")
    assert "and 32 more" in origin and "leaves out 36 total rows" in notes


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("36.xlsx", "damaged", "36.xlsx is corrupt"),
        ("copy.csv", "shop,amount\nQuay 7,4\nSquare,6\n", "copy.csv repeats rows of sales/07.csv"),
        ("36.zip", "damaged", "36.zip is corrupt"),
        ("36.csv", "shop,sum\nQuay,5\n", "much the same columns: sales/36.csv"),
        ("36.csv", "shop,amount\nQuay,about 5\n", "'about 5' (amount, sales/36.csv, row 2)"),
        ("tokens.csv", "shop,amount\nQuay,5\n", "tokens.csv"),
    ],
)
def test_a_total_that_may_leave_rows_out_is_no_answer(folder, name, text, said):
    (folder / name).write_text(text)
    result = ask(files=attachments_of([folder]))
    assert (result.status, result.cause) == ("abstained", "ambiguous") and said in result.reason


def test_what_cannot_hold_such_rows_does_not_stop_a_total(folder):
    (folder / "photo.jpg").write_bytes(b"x")
    (folder / "staff.csv").write_text("name,role,age\nAl,cook,30\n")
    result = ask(files=attachments_of([folder]))
    assert result.answer == "360" and "photo.jpg" in result.warnings[0]
    assert (len(result.rows), result.more_rows) == (50, 22)
    last = result.rows[-1]
    assert (last.file, last.row, last.cells) == (
        "sales/24.csv",
        3,
        {"shop": "Square", "amount": "6"},
    )


def test_files_in_different_currencies_are_not_added(tmp_path, sql):
    for name, cell in (("a.csv", "$5"), ("b.csv", "€7")):
        (tmp_path / name).write_text(f"shop,amount\nQuay,{cell}\n")
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    assert "different currencies" in sql(SUM, *paths)[1]
    assert sql(f"{SUM} WHERE file = 'b.csv'", *paths) == ([["7"]], "")


@pytest.fixture
def files(tmp_path):
    def write(**texts):
        for name, text in texts.items():
            (tmp_path / f"{name}.csv").write_text(text.replace(" ", "\n"))
        return [tmp_path / f"{name}.csv" for name in texts]

    return write


def test_files_with_a_column_more_or_less_stack_by_name(files, sql):
    paths = files(
        north="shop,amount,tax Quay,4,1 Mill,5,2",
        south="tax,note,shop,amount 3,late,Kiln,20",
        west="shop,amount,tax,staff Pier,100,4,2",
    )
    assert sql(SUM, *paths) == ([["129"]], "")
    rows, warnings = sql("SELECT count(note) FROM t1", *paths[:2])
    assert rows == [["1"]] and "no column note in north.csv" in warnings
    assert "If it has another name" in sql("SELECT sum(staff) FROM t1", *paths)[1]


def test_two_shared_names_join_only_files_that_are_named_alike(files, sql):
    texts = ["id,name 1,Al", "id,name,price 2,Tar,3"]
    assert len(sql(None, *files(people=texts[0], goods=texts[1]))[0]) == 2
    assert len(sql(None, *files(jan=texts[0], feb=texts[1]))[0]) == 1


@pytest.mark.parametrize(
    ("second", "is_repeat"),
    [("b,2 c,5 a,1", True), ("a,1 b,2 c,5 d,9", True), ("b,2 c,5 d,9", True), ("a,1 d,9", False)],
    ids=["copy", "cumulative", "overlapping", "one row alike"],
)
def test_rows_that_two_files_share_are_in_doubt(files, sql, second, is_repeat):
    paths = files(one="shop,amount a,1 b,2 c,5", two=f"shop,amount {second}")
    assert ("counted twice" in sql(SUM, *paths)[1]) == is_repeat
    assert "counted twice" not in sql("SELECT max(amount) FROM t1", *paths)[1]


def test_an_unread_file_inside_an_indexed_archive_stops_a_total(folder, index):
    (folder / "more.zip").write_bytes(zipped({"a.txt": "Hello", "b.xlsx": "damaged"}))
    index(folder)
    result = ask(question="What is the total amount of every shop?", corpus=True)
    assert result.cause == "ambiguous" and "b.xlsx is corrupt" in result.reason


def test_a_sheet_that_an_earlier_release_indexed_is_read_again(tmp_path, index, settings):
    (folder := tmp_path / "budget").mkdir()
    (folder / "a.csv").write_text("shop,amount\nCoast,3\n  Quay,1\n  Mill,2\nKiln,7\n")
    index(folder)
    with closing(sqlite3.connect(database_path(settings, None))) as db, db:
        db.execute("UPDATE sources SET key = x'00', json = json_remove(json, '$.blocks[0].levels')")
        db.execute("UPDATE typed_files SET format = 1")
        db.execute("UPDATE files SET has_columns = 1")
        db.execute("PRAGMA user_version = 2")
    for _ in range(2):
        assert ask(question="What is the total amount of every shop?", corpus=True).answer == "10"
        index(folder)


def test_one_files_figure_is_not_quoted_as_the_total_of_all(folder):
    result = ask("no query", "Answer: 10", files=attachments_of([folder]))
    assert (result.status, result.best_guess) == ("abstained", None)


def test_a_folder_over_the_limit_is_refused(folder, monkeypatch):
    monkeypatch.setattr(attachments, "MAX_FOLDER_FILES", 35)
    with pytest.raises(UnreadableFile, match="surefoot index"):
        attachments_of([folder])


def test_two_files_of_one_name_both_count():
    files = [Attachment("a.csv", b"shop,amount\nQuay,%d\n" % n) for n in (4, 9, 9)]
    assert ask(files=tuple(files)).answer == "13"


def test_a_total_over_the_corpus_covers_every_file_as_it_is_now(folder, index):
    index(folder)
    asked = {"question": "What is the total amount of every shop?", "corpus": True}
    assert ask(**asked).answer == "360"
    (folder / "35.csv").write_text("shop,amount\nQuay,1000\n")
    (folder / "new.csv").write_text("shop,amount\nQuay,7\n")
    (folder / "00.csv").unlink()
    assert ask(**asked).answer == "1347"
    (folder / "new.xlsx").write_text("damaged")
    result = ask(**asked)
    assert result.cause == "ambiguous" and "new.xlsx" in result.reason


def test_only_what_has_changed_since_it_was_indexed_is_read_again(folder, index, sql, monkeypatch):
    index(folder)
    (folder / "35.csv").write_text("shop,amount\nQuay,1000\n")
    opened, load = [], attachments.load_attachment
    monkeypatch.setattr(attachments, "load_attachment", lambda it: opened.append(it) or load(it))
    assert sql(SUM, folder)[0] == [["1350"]]
    assert [Path(it).name for it in opened] == ["35.csv"]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT sum(n) FROM T WHERE team = 'a'", [2, 5]),
        ("SELECT name FROM T ORDER BY n DESC LIMIT 1", [4]),
        ("SELECT name FROM T WHERE n = (SELECT min(n) FROM T)", [2]),
        ("SELECT team FROM T GROUP BY team ORDER BY count(*) DESC LIMIT 1", [2, 5]),
        (
            "SELECT (SELECT n FROM T WHERE name = 'Bo') - (SELECT n FROM T WHERE name = 'Al')",
            [2, 4],
        ),
        ("WITH big AS (SELECT * FROM T WHERE n > 1) SELECT count(*) FROM big", [4, 5]),
        ("SELECT y.name FROM T x JOIN T y ON y.n = x.n + 1 WHERE x.name = 'Al'", [2, 5]),
        ("SELECT count(DISTINCT team) FROM T", [2, 4, 5]),
    ],
)
def test_a_result_knows_the_rows_behind_it(load, query, rows):
    cells = [("Al", "a", 1), ("", "", ""), ("Bo", "b", 9), ("Cy", "a", 2)]
    table = load(["name", "team", "n"], *cells, row_numbers=[2, 3, 4, 5])
    found, more = table.rows_behind(query)
    assert ([row.row for row in found], more) == (rows, 0)
