"""Invented self-contained tasks and tasks with attachments, through the real graph and tools."""

import io
import re
from base64 import b64decode

import pytest
from openpyxl import Workbook
from PIL import Image

from surefoot.results import Attachment, Task
from tests.standins import media
from tests.standins.agent import answer
from tests.standins.brains import discerning, form, lying, plan, script, yes
from tests.standins.scholar import call, final, reading, scholar

SENSES = ("completion", "vision", "audio")
ALONE = {"Sorting": "puzzle", "Check": discerning, "Remembers": "puzzle"}


def solve(question, brain, *files, **options):
    asked = Task(question, files=tuple(Attachment(*file) for file in files), benchmark=True)
    result = answer(brain, asked, **options)
    assert result.status == "answered", (
        result.reason,
        " ; ".join(f"{step.operation}: {step.summary[:40]} {step.cost}" for step in result.trace),
    )
    return result


def test_reversed_text():
    brain = script(Outline=plan(), Read="Answer: hot", **ALONE)
    result = solve("Name the opposite of cold. One word will do."[::-1], brain)
    assert (result.answer, result.basis) == ("hot", "derived")


def test_a_table_in_the_question_checked_exhaustively():
    code = (
        "rows = dict(zip('pqr', ['q p r'.split(), 'p q q'.split(), 'r r p'.split()]))\n"
        "print(', '.join(x for n, x in enumerate(rows) if rows[x][n] != x))"
    )
    brain = script(Outline=plan("list"), Program=code, Read="Answer: p, r", **ALONE)
    question = "Rows of x#y over p q r:\np: q p r\nq: p q q\nr: r r p\nList each x with x#x not x."
    result = solve(question, brain)
    assert result.answer == "p, r"


def test_a_list_to_classify_and_sort():
    brain = script(
        Outline=plan("list"),
        Changes=form("in alphabetical order", "ascending"),
        Read="Answer: wren,heron,crow",
        **ALONE,
    )
    question = "I saw: wren, otter, heron, pike, crow. List the birds in alphabetical order."
    assert solve(question, brain).answer == "crow, heron, wren"


def test_a_word_problem_after_an_error_that_the_model_mends():
    brain = script(
        Outline=plan("number", write="to two decimals"),
        Changes=form("to two decimals", "2 decimals"),
        Program=lambda seen: "print(17 * 2.5)" if "NameError" in seen.text else "print(17 * price)",
        Read="Answer: $42.50",
        **ALONE,
    )
    assert solve("Al buys 17 figs at $2.5. The cost, to two decimals?", brain).answer == "42.50"


def test_speech_in_a_recording():
    def hear(body):
        is_silence = not any(b64decode(body["messages"][-1]["images"][0])[44:])
        return "" if is_silence else "Read pages 132, 9 and 45."

    brain = scholar(
        check=r"pages 132",
        perceive=hear,
        Outline=plan("list"),
        Changes=form("in ascending order", "ascending"),
        Skim=reading(r"pages (\d+), (\d+) and (\d+)", r"\1, \2, \3"),
    )
    question = "Which pages are set? Give a comma-separated list in ascending order."
    result = solve(question, brain, ("memo.wav", media.wav((2, 440))), capabilities=SENSES)
    assert (result.answer, result.basis) == ("9, 45, 132", "perceived")


def test_a_move_from_an_image_after_a_further_question():
    def look(body):
        asked_again = "Where is each piece" in body["messages"][-1]["content"]
        return "White rook a1, black king h8 behind its pawns." if asked_again else "A chess board."

    position = r"rook (\w)1, black king \w(\d)"
    brain = scholar(
        (r"image 1: board.png", call("ask_image", image=1, question="Where is each piece?")),
        (position, final(r"R\1\2#")),
        check="rook a1",
        perceive=look,
        Read=reading(position, r"R\1\2#"),
    )
    board = ("board.png", media.saved(Image.effect_noise((64, 64), 50)))
    result = solve("Which move wins?", brain, board, capabilities=SENSES)
    assert (result.answer, result.basis) == ("Ra8#", "derived")


def test_an_attached_program_is_run_not_guessed():
    program = (
        b"total = sum(n * n for n in range(12)) / 1\nif __name__ == '__main__':\n  print(total)"
    )

    def run_it(seen):
        name = re.search(r"Scripts in the folder: (\S+)\. ", seen.text)[1]
        return f"import runpy; _ = runpy.run_path('{name}', run_name='__main__')"

    brain = script(Program=run_it, Read="Answer: 385", Check=yes(1))
    assert solve("What does it print?", brain, ("sums.py", program)).answer == "506.0"


def test_a_workbook_is_summed_whole_and_without_its_total_row():
    book = Workbook()
    for row in [["Sales"], [], ["Item", "Kind", "Takings"], *[["Pie", "food", "$1,200.25"]] * 300]:
        book.active.append(row)
    book.active.append(["Tea", "drink", "$5.00"])
    book.active.append(["Total", "", "$360,080.00"])
    book.save(buffer := io.BytesIO())
    brain = script(
        Outline=plan("number", "USD", "with two decimal places"),
        Changes=form("with two decimal places", "2 decimals"),
        Query="```sql\nSELECT sum(takings) FROM t1 WHERE kind != 'drink'\n```",
        Check=yes(1),
    )
    question = "What were the takings, drinks aside, in USD with two decimal places?"
    result = solve(question, brain, ("sales.xlsx", buffer.getvalue()))
    assert result.answer == "360075.00" and "sales.xlsx" in result.evidence[-1].locator


def test_the_run_goes_on_after_sql_that_is_refused():
    brain = script(
        Query=lambda seen: (
            "SELECT max(age) FROM t1" if "went wrong" in seen.text else "DROP TABLE t1"
        ),
        Read=reading(r"Bo \| (\d+)"),
        Check=yes(1),
    )
    assert solve("The highest age?", brain, ("a.csv", b"name,age\nAl,9\nBo,41\n")).answer == "41"


@pytest.mark.parametrize("name", ["a.pdf", "a.xlsx", "a.png", "a.mp3", "a.xyz"])
def test_a_file_that_cannot_be_read_fails_the_task_by_name(name):
    asked = Task("What does it say?", files=(Attachment(name, b"\x00\x01\xfe junk"),))
    result = answer(lying(), asked)
    assert (result.status, result.cause, result.usage.calls) == ("failed", "file", 0)
    assert name in result.reason
