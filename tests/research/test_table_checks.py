"""No route turns a guess about a table into an answer."""

import pytest

from surefoot.research.attachments import attachments_of
from surefoot.results import Attachment, Task
from tests.standins.agent import answer, task
from tests.standins.brains import discerning, plan, script, yes
from tests.standins.scholar import reading, scholar

RENTS = Attachment("rents.csv", b"place,rent,rooms\nShop,1.800,2\nStore,950,1\nOffice,2.400,5\n")
GIFTS = Attachment("gifts.csv", b"donor,gift\nAl,100\nBo,12-15\nCy,300\n")


def ask(file, query, read="Answer: unknown", kind="number", **more):
    brain = script(Outline=plan(kind), Query=query, Read=read, Skim=read, Check=discerning)
    return answer(brain, Task("What of the rent or gift?", files=(file,), **more))


def test_an_answer_that_depends_on_a_reading_is_withheld_until_a_locale_settles_it():
    result = ask(RENTS, "SELECT sum(rent) FROM t1")
    assert (result.status, result.cause) == ("abstained", "ambiguous")
    assert "'1.800' (rent, rents.csv, row 2)" in result.reason and "--locale" in result.reason
    assert result.looked_at == ["rents.csv"]
    assert ask(RENTS, "SELECT sum(rent) FROM t1", locale="de_DE").answer == "5150"


def test_an_answer_that_does_not_depend_on_it_says_nothing():
    result = ask(RENTS, "SELECT sum(rooms) FROM t1")
    assert (result.answer, result.warnings) == ("8", [])
    assert [row.cells["rent"] for row in result.rows] == ["1.800", "950", "2.400"]


@pytest.mark.parametrize("query", ["SELECT place FROM t1 ORDER BY rent DESC LIMIT 1", "no query"])
def test_reading_the_rows_as_text_is_no_way_round(query):
    result = ask(RENTS, query, "Answer: Office", "name")
    assert (result.status, result.cause) == ("abstained", "ambiguous")


def test_leaving_a_cell_out_by_hand_is_no_way_round():
    queries = iter(["SELECT sum(gift) FROM t1"])
    result = ask(GIFTS, lambda _: next(queries, "SELECT sum(gift) FROM t1 WHERE donor != 'Bo'"))
    assert result.cause == "ambiguous" and "'12-15'" in result.reason


def test_an_odd_cell_does_not_keep_the_rest_from_being_read():
    assert ask(GIFTS, "no query", "Answer: Cy", "name").answer == "Cy"


def test_a_skipped_word_is_a_warning_of_the_answer():
    file = Attachment("a.csv", b"donor,gift\nAl,100\nBo,pending\nCy,300\n")
    result = ask(file, "SELECT sum(gift) FROM t1")
    assert result.answer == "400" and "'pending' (gift, a.csv, row 3)" in result.warnings[0]


def test_figures_from_the_text_of_some_files_are_not_the_total_of_a_folder(tmp_path):
    for n in range(60):
        text = f"Invoice {n} from the quay. The amount due is 10 euros. Pay it within the month."
        (tmp_path / f"{n}.txt").write_text(text)
    brain = script(
        Outline=plan("number"),
        Program="print(sum([10, 10, 10, 10]))",
        Read="The amount due is 10 euros.\nAnswer: 40",
        Check=yes(0.99),
    )
    result = answer(brain, Task("What is the total amount due?", files=attachments_of([tmp_path])))
    assert result.cause == "ambiguous" and "leaves out" in result.reason


def test_a_quoted_line_comes_with_its_passage():
    brain = scholar(check="Roos", Skim=reading(r"built by (Anna Roos)", r"\1"))
    text = (
        "The mill is old. It is red. It was built by Anna Roos. She sold grain. She died in 1850."
    )
    [evidence] = answer(brain, task("Who built the mill?", text)).evidence
    assert evidence.passage == text
