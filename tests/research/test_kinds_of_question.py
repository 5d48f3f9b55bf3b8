"""Questions that name a page, want a table or an essay, or are about a picture."""

from io import BytesIO

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from surefoot.results import Attachment, Task
from tests.standins.agent import answer, scripted, task
from tests.standins.brains import Seen, discerning, faithful, plan, query_form, script, yes
from tests.standins.scholar import reading

LOADS = Attachment(
    "loads.csv",
    "\n".join(
        ["port,tons", *(f"{['Oslo', 'Ribe', 'Tarn'][n % 3]},{n}" for n in range(600))]
    ).encode(),
)


def test_an_essay_gets_the_best_passages_after_one_call():
    asked = task("Why did the mill close?", "The mill closed after a flood.", "Bees like clay.")
    result = answer(script(Outline=plan("essay")), asked)
    assert (result.cause, result.usage.calls) == ("no_short_answer", 1)
    assert result.evidence[0].text == "The mill closed after a flood."


def test_a_breakdown_is_an_answer_with_its_query():
    sql = "SELECT port, count(*) AS loads FROM t1 GROUP BY port ORDER BY port"
    result = answer(
        script(Outline=plan("table"), Query=sql), Task("Loads by port?", files=(LOADS,))
    )
    assert result.table.rows == [["Oslo", "200"], ["Ribe", "200"], ["Tarn", "200"]]
    assert any(sql in it.text for it in result.evidence)


def test_a_form_and_a_query_that_agree_end_it_and_the_result_lists_its_checks():
    brain = script(
        Outline=plan("number"),
        Query="SELECT max(tons) FROM t1 WHERE port = 'Oslo'",
        QueryForm=query_form("max", "tons", where=[("port", "=", "Oslo")]),
    )
    result = answer(brain, Task("What was the heaviest load in Oslo?", files=(LOADS,)))
    assert result.answer == "597" and "2 separately written computations agree" in result.checks


def test_a_page_that_the_question_names_is_shown():
    canvas = Canvas(pdf := BytesIO())
    for n in range(1, 200):
        canvas.drawString(
            72, 500, f"Berth {n + 400} is kept for {'ferries' if n == 14 else 'tugs'}."
        )
        canvas.showPage()
    canvas.save()
    file = Attachment("berths.pdf", pdf.getvalue())
    brain = script(Outline=plan(page=14), Skim=reading(r"kept for (ferries)"), Check=yes(1))
    result = answer(brain, Task("What is named on page 14?", files=(file,)))
    assert (result.answer, result.evidence[0].place.page) == ("ferries", 14)


def test_a_question_about_a_picture_that_was_not_read_abstains():
    canvas = Canvas(pdf := BytesIO())
    for n in range(9):
        canvas.drawString(72, 780 - 14 * n, f"Old flag {n} of the club is red, not the one below.")
    canvas.drawImage(ImageReader(Image.effect_noise((300, 200), 50)), 72, 300)
    canvas.save()
    file = Attachment("flags.pdf", pdf.getvalue())
    brain = script(Outline=plan(picture=True), Skim=reading(r"is (red)"), Check=yes(1))
    result = answer(brain, Task("What colour is the flag?", files=(file,)))
    assert (result.answer, result.cause) == (None, "beyond_model")


@pytest.mark.parametrize(
    ("question", "text", "own"),
    [
        ("Где собирается комитет?", "Комитет собирается в Шотландии.", "Шотландии"),
        ("¿Dónde se reúne el comité?", "El comité se reúne en Escocia.", "Escocia"),
    ],
)
def test_an_answer_is_in_the_language_of_its_source(question, text, own):
    translated = {"Skim": "Answer: Scotland", "Read": "Answer: Scotland", "Check": discerning}
    assert answer(script(**translated), task(question, text)).cause == "ungrounded"
    assert answer(script(**translated, Copied={"answer": own}), task(question, text)).answer == own


def test_no_prompt_lists_all_the_files_of_a_large_folder():
    files = [Attachment(f"note-{n}.txt", b"Clause %d is void." % n) for n in range(600)]
    files.append(Attachment("peru.txt", b"Lima is the capital of Peru."))
    with scripted(faithful, context_length=4096) as (agent, server):
        result = agent.answer(Task("What is the capital of Peru?", files=tuple(files)))
    assert result.answer == "Lima"
    assert max(len(Seen(body).text) for body in server.requests) < 4000


@pytest.mark.parametrize(
    ("question", "sql", "form", "then", "expected"),
    [
        (
            "Is the heaviest load from Oslo?",
            "SELECT (SELECT port FROM t1 ORDER BY tons DESC LIMIT 1) = 'Oslo'",
            query_form("with highest", "port", "tons"),
            {"is": "=", "value": "Oslo"},
            "no",
        ),
        (
            "Do most loads weigh over 100 tons?",
            "SELECT count(tons > 100) / count(*) > 0.5 FROM t1",
            query_form("percent of rows", "tons", where=[("tons", ">", 100)]),
            {"is": ">", "value": 50},
            "yes",
        ),
    ],
)
def test_a_form_confirms_a_yes_or_a_no(question, sql, form, then, expected):
    queries = iter([sql])
    brain = script(
        Outline=plan("yes_no"), Query=lambda _: next(queries, ""), QueryForm=form | {"yes_if": then}
    )
    assert answer(brain, Task(question, files=(LOADS,))).answer == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [("sie kommt aus einem Tal in Schottland", "einem Tal in Schottland"), ("aus Wales", None)],
)
def test_a_copy_with_words_added_is_cut_to_the_sources_own(said, expected):
    asked = task("Woher stammt die Glocke?", "Die Glocke stammt von einem Tal in Schottland.")
    assert (
        answer(script(Skim="Answer: Scotland", Copied={"answer": said}, Check=yes(1)), asked).answer
        == expected
    )
