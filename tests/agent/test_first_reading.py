"""The first reading offers what the answer needs, since a confident reply ends the search."""

import pytest

from surefoot.results import Document, Task
from tests.standins.agent import scripted, task
from tests.standins.brains import Seen, plan, saying

MILLS = ("Roos Mill is a windmill in Holm.", "Dale Mill is a windmill in Ness.")


def first_reading(asked, answer_type, reply="", lines=()):
    def brain(body):
        seen = Seen(body)
        return plan(answer_type) if seen.schema == "Plan" else saying(seen, reply, lines)

    with scripted(brain) as (agent, server):
        result = agent.answer(asked)
    body = next(body for body in server.requests if Seen(body).schema == "Reading")
    choices = set(body["format"]["properties"]["answer"]["enum"]) - {"unknown", "more work"}
    return Seen(body), choices, result


def test_a_yes_or_no_question_is_settled_by_the_first_reading():
    asked = task("Are Roos Mill and Dale Mill both windmills?", *MILLS)
    _, choices, result = first_reading(asked, "yes_no", "yes", [1, 2])
    assert choices == {"yes", "no"}
    assert (result.answer, result.basis, result.usage.calls) == ("yes", "derived", 3)


@pytest.mark.parametrize(
    ("question", "answer_type", "verdicts"),
    [
        ("Is Roos Mill in Holm or in Ness?", "yes_no", {"yes", "no"}),
        ("Is there a windmill called Roos Mill? Name its town.", "name", {"yes", "no"}),
        ("True or false: Roos Mill is a windmill.", "yes_no", {"true", "false"}),
        ("Where is Roos Mill?", "yes_no", set()),
    ],
)
def test_spans_stay_on_offer_unless_only_a_verdict_will_do(question, answer_type, verdicts):
    _, choices, _ = first_reading(task(question, *MILLS), answer_type)
    assert "Holm" in choices
    assert choices & {"yes", "no", "true", "false"} == verdicts


def test_both_sides_of_a_comparison_are_on_view():
    aside = "to a family that traded in grain, timber, salt and wool along the whole of the coast"
    documents = (
        Document(title="Anna Roos", text=f"Anna Roos was born first {aside}. " * 12),
        Document(title="Dale", text="A potter of Ness (1802 to 1871)."),
        Document(title="Weather", text="It rains in the dale. " * 60),
    )
    asked = Task("Who was born first, Anna Roos or Dale?", documents)
    seen, _, _ = first_reading(asked, "name")
    assert "A potter of Ness (1802 to 1871)." in seen.lines.values()


def test_a_name_leads_to_the_source_with_that_bare_title_among_namesakes():
    documents = (
        Document(title="Roos Mill", text="The builder of Roos Mill was Tom Dale."),
        Document(title="Tom Dale (film)", text="A comedy of 1994."),
        Document(title="Tom Dale", text="A native of Ness."),
    )
    seen, _, _ = first_reading(Task("Where was Roos Mill's builder born?", documents), "name")
    assert "A native of Ness." in seen.lines.values()
    assert "A comedy of 1994." not in seen.lines.values()
