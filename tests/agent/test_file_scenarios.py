"""Invented self-contained tasks and tasks with attachments, through the real graph and tools."""

import io
import re

import pytest
from openpyxl import Workbook
from PIL import Image

from surefoot.results import Attachment, Task
from tests.standins import media
from tests.standins.agent import answer
from tests.standins.brains import lying
from tests.standins.scholar import OUTPUT, START, Scholar, call, final

SENSES = ("completion", "vision", "audio")


def solve(question, scholar, *files, **options):
    asked = Task(question, files=tuple(Attachment(*file) for file in files), benchmark=True)
    result = answer(scholar, asked, **options)
    assert result.status == "answered", (result.reason, [step.summary for step in result.trace])
    return result


def python(code):
    return call("python_interpreter", code=code)


def test_reversed_text():
    scholar = Scholar(
        (r"Question: (.*)", python(r"print('\1'[::-1])")),
        (r"\n\[\d+\] Name the opposite of cold", final("hot", "It asks for an opposite.")),
        check=lambda text: "hot" if "opposite of cold" in text else "",
    )
    result = solve("Name the opposite of cold. One word will do."[::-1], scholar)
    assert (result.answer, result.basis) == ("hot", "derived")


def test_a_table_in_the_question_checked_exhaustively():
    code = (
        r"rows = dict(zip('pqr', ['\1'.split(), '\2'.split(), '\3'.split()]))\n"
        r"print(', '.join(x for n, x in enumerate(rows) if rows[x][n] != x))"
    )
    scholar = Scholar(
        (r"p: (.*)\nq: (.*)\nr: (.*)", python(code)), (OUTPUT, final()), check=r"output:\n(.*)"
    )
    question = "Rows of x#y over p q r:\np: q p r\nq: p q q\nr: r r p\nList each x with x#x not x."
    result = solve(question, scholar)
    assert (result.answer, result.basis) == ("p, r", "computed")


def test_a_list_to_classify_and_sort():
    def birds(text):
        return ",".join(re.findall("wren|heron|crow", text.rpartition("Question: ")[2]))

    scholar = Scholar(
        (r"(wren), otter, (heron), pike, (crow)", final(r"\1,\2,\3", "These are birds.")),
        check=birds,
    )
    question = "I saw: wren, otter, heron, pike, crow. List the birds in alphabetical order."
    assert solve(question, scholar).answer == "crow, heron, wren"


def test_a_word_problem_after_an_error_that_the_model_mends():
    scholar = Scholar(
        (r"(\d+) figs at \$([\d.]+\d)", python(r"print(\1 * price)")),
        (r"(?s)(\d+) figs at \$([\d.]+\d).*NameError", python(r"print(\1 * \2)")),
        (OUTPUT, final()),
        check=r"17 \* 2.5.*(42.5)",
    )
    assert solve("Al buys 17 figs at $2.5. The cost, to two decimals?", scholar).answer == "42.50"


def test_speech_in_a_recording():
    scholar = Scholar(
        (r"pages (\d+), (\d+) and (\d+)", final(r"\1,\2,\3")),
        check=r"pages (.*\d)",
        perceive=lambda body: "Read pages 132, 9 and 45." if body["messages"][-1]["images"] else "",
    )
    question = "Which pages are set? Give a comma-separated list in ascending order."
    result = solve(question, scholar, ("memo.wav", media.wav((2, 440))), capabilities=SENSES)
    assert (result.answer, result.basis) == ("9, 45, 132", "perceived")


def test_a_move_from_an_image_after_a_further_question():
    def look(body):
        asked_again = "Where is each piece" in body["messages"][-1]["content"]
        return "White rook a1, black king h8 behind its pawns." if asked_again else "A chess board."

    scholar = Scholar(
        (
            r"(?s)image (\d): board.png.*A chess board",
            call("ask_image", image=1, question="Where is each piece?"),
        ),
        (r"rook (\w)1, black king \w(\d)", final(r"R\1\2#", "A back-rank mate.")),
        check=lambda text: "Ra8#" if "rook a1" in text else "",
        perceive=look,
    )
    result = solve(
        "Which move wins?",
        scholar,
        ("board.png", media.saved(Image.effect_noise((64, 64), 50))),
        capabilities=SENSES,
    )
    assert (result.answer, result.basis) == ("Ra8#", "derived")


def test_an_attached_program_is_run_not_guessed():
    program = (
        b"total = sum(n * n for n in range(12))\nif __name__ == '__main__':\n    print(total)\n"
    )
    scholar = Scholar(
        (r"Files:\n(\S+)", python(r"import runpy; _ = runpy.run_path('\1', run_name='__main__')")),
        (OUTPUT, final()),
        check=r"range\(12\).*output:\n(\d+)",
    )
    assert solve("What does it print?", scholar, ("sums.py", program)).answer == "506"


def test_a_workbook_is_summed_whole_and_without_its_total_row():
    book = Workbook()
    for row in [["Sales"], [], ["Item", "Kind", "Takings"], *[["Pie", "food", "$1,200.25"]] * 300]:
        book.active.append(row)
    book.active.append(["Tea", "drink", "$5.00"])
    book.active.append(["Total", "", "$360,080.00"])
    book.save(buffer := io.BytesIO())
    scholar = Scholar(
        (
            r"(t\d) \(\d+ rows.*takings",
            call("query_table", sql=r"SELECT sum(takings) FROM \1 WHERE kind != 'drink'"),
        ),
        (OUTPUT, final()),
        check=r"sum\(takings\).*\n(360075)",
    )
    question = "What were the takings, drinks aside, in USD with two decimal places?"
    result = solve(question, scholar, ("sales.xlsx", buffer.getvalue()))
    assert result.answer == "360075.00" and "sales.xlsx" in result.evidence[-1].locator


def test_the_run_goes_on_after_code_and_sql_that_are_refused():
    scholar = Scholar(
        (START, python("print('x' * 10**10)")),
        (r"python_interpreter.* -> failed", call("query_table", sql="DROP TABLE t1")),
        (r"DROP.* -> failed", call("query_table", sql="SELECT max(age) FROM t1")),
        (OUTPUT, final()),
        check=r"max\(age\).*(41)",
    )
    assert solve("The highest age?", scholar, ("a.csv", b"name,age\nAl,9\nBo,41\n")).answer == "41"


@pytest.mark.parametrize("name", ["a.pdf", "a.xlsx", "a.png", "a.mp3", "a.xyz"])
def test_a_file_that_cannot_be_read_fails_the_task_by_name(name):
    asked = Task("What does it say?", files=(Attachment(name, b"\x00\x01\xfe junk"),))
    result = answer(lying(), asked)
    assert (result.status, result.cause, result.usage.calls) == ("failed", "file", 0)
    assert name in result.reason
