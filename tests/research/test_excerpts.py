"""What a prompt shows of long material."""

import pytest

from surefoot.sources.excerpts import excerpt
from surefoot.sources.library import Library
from surefoot.sources.source import Passage, Source
from surefoot.stop import Stop
from tests.standins.agent import answer, task
from tests.standins.brains import plan, script, yes


def shown(pages, question, tokens):
    blocks = [
        Passage(text=text, where=f"page {n}") for n, page in enumerate(pages, 1) for text in page
    ]
    library = Library(None, Stop())
    ids = library.add([Source(title="report.pdf", blocks=blocks)])
    return excerpt(library, ids, library.rank(question, ids).refs, tokens).text(numbered=False)


def test_a_running_foot_does_not_crowd_out_the_evidence():
    pages = [["Nothing happened.", f"{n + 3} Tarn Mill yearly report"] for n in range(60)]
    pages[40].insert(0, "The miller is called Roos, as this long sentence has to report.")
    text = shown(pages, "Who wrote the Tarn Mill yearly report?", 200)
    assert "Roos" in text


def test_lines_that_differ_in_a_figure_are_no_running_foot():
    pages = [["Nothing happened."] * 20 + [f"Sacks milled: {n}"] for n in (7, 30, 12)]
    text = shown(pages, "Sacks milled?", 100)
    assert all(f"Sacks milled: {n}" in text for n in (7, 30, 12))


@pytest.mark.parametrize("sentence", ["Мельница стоит у реки.", "تقع الطاحونة قرب النهر."])
def test_another_alphabet_is_shown_about_as_much_as_english(sentence):
    def lines(text):
        return shown([[f"{text} ({n})" for n in range(200)]], text, 300).count("(")

    assert lines(sentence) > 0.6 * lines("The mill stands by the river.")


def test_a_difference_that_also_stands_in_a_line_is_worked_out_from_both_lines():
    brain = script(
        Outline=plan("number"),
        Skim="Clerk A wrote 120 letters, and Clerk B wrote 109. Answer: 11",
        Check=yes(0.7),
        Varies=yes(1),
        Program="```python\nprint(120 - 109)\n```",
    )
    asked = task("How many more did Clerk A write than Clerk B?", "Clerk A 120\n\nClerk B 109 11")
    result = answer(brain, asked)
    assert (result.answer, result.basis) == ("11", "computed")
