"""What the harness does for a model that errs, repeats itself or doubts."""

import pytest

from surefoot.results import Attachment, Task
from tests.standins.agent import answer, scripted, task
from tests.standins.brains import Seen, guessing, plan, saying, turn

FIGS = Task("Al has 17 figs and buys 25. How many has he now?")
MEDALS = Task(
    "How many teams won gold?",
    files=(Attachment("medals.csv", b"team,gold\nPeru,2\nMali,1\nChad,0"),),
)


def offered(body):
    actions = body["format"]["properties"]["action"]["anyOf"]
    return {action["properties"]["tool"]["const"] for action in actions}


def stubborn(habit, way_out):
    """Follows its habit for as long as the schema lets it."""

    def brain(body):
        seen = Seen(body)
        if seen.schema != "Turn":
            return saying(seen, "yes")
        step = habit(seen)
        return step if step["action"]["tool"] in offered(body) else way_out

    return brain


def test_a_model_that_keeps_running_the_same_code_is_made_to_move_on():
    brain = stubborn(
        lambda _: turn("python_interpreter", code="print(17 + 25),", lines=[]),
        turn("final_answer", answer="42", lines=[1], inference=""),
    )
    with scripted(brain) as (agent, server):
        result = agent.answer(FIGS)
    assert (result.answer, result.basis) == ("42", "computed")
    assert "None" not in Seen(server.requests[-1]).text
    assert "repeated python_interpreter" in Seen(server.requests[-2]).text


def test_a_model_that_keeps_giving_a_refused_answer_is_made_to_use_a_tool():
    brain = stubborn(
        lambda _: turn("final_answer", answer="2", lines=[2], inference=""),
        turn("query_table", sql="SELECT count(*) FROM t1 WHERE gold > 0"),
    )
    result = answer(brain, MEDALS)
    assert (result.answer, result.basis) == ("2", "computed")


@pytest.mark.parametrize(
    ("asked", "call", "cause"),
    [
        (MEDALS, turn("query_table", sql="SELECT silver FROM t1"), '"silver" not found'),
        (FIGS, turn("python_interpreter", code="print(17)\nprint(figs)", lines=[]), "NameError"),
    ],
)
def test_later_turns_are_reminded_of_why_a_call_failed(asked, call, cause):
    result = answer(lambda body: call if Seen(body).schema == "Turn" else {}, asked)
    assert cause in result.trace[2].summary.partition("-> failed: ")[2]


@pytest.mark.parametrize(("probability", "expected"), [(0.95, "42"), (0.6, None)])
def test_code_that_the_validator_only_half_approves_gives_no_answer(probability, expected):
    def brain(body):
        seen = Seen(body)
        if seen.schema == "Review":
            return guessing(saying(seen, "42"), "accepted", probability)
        if seen.schema == "Turn" and not seen.lines:
            return turn("python_interpreter", code="print(17 + 25)", lines=[])
        return saying(seen, "42", [1])

    assert answer(brain, FIGS).answer == expected


@pytest.mark.parametrize(("facts", "shown"), [(["capital"], False), (["land", "capital"], True)])
def test_a_far_weaker_line_is_left_out_of_the_first_reading_of_a_single_fact(facts, shown):
    def brain(body):
        return plan(facts=facts) if Seen(body).schema == "Plan" else saying(Seen(body), "")

    with scripted(brain) as (agent, server):
        agent.answer(
            task("What is the capital of Peru?", "Lima is the capital of Peru.", "Peru is dry.")
        )
    readings = [Seen(body).text for body in server.requests if Seen(body).schema == "Reading"]
    assert ("dry" in readings[0]) == shown and "dry" in readings[-1]


@pytest.mark.parametrize(
    ("question", "code", "said", "expected"),
    [
        ("Two share 150 figs. How many has each?", "print(150 / 2)", "75.0", "75"),
        ("Two share 200 figs. How many has each?", "print(200 / 2)", "100.0", "100"),
        ("Add 0.1 to 0.2.", "print(0.1 + 0.2)", "0.30000000000000004", "0.3"),
        ("Add 0.1 to 0.2.", "print(0.1 + 0.2)", "0.3", "0.3"),
        ("Divide 1 by 3.", "print(1 / 3)", "0.3333333333333333", "0.3333333333333333"),
        ("Halve 150, to two decimal places.", "print(150 / 2)", "75.0", "75.00"),
        ("Which is later, version 1.9 or 2.0?", "print(max(1.9, 2.0))", "2.0", "2.0"),
    ],
)
def test_a_computed_number_is_written_as_people_write_it(question, code, said, expected):
    def brain(body):
        seen = Seen(body)
        if seen.schema == "Turn" and not seen.lines:
            return turn("python_interpreter", code=code, lines=[])
        return saying(seen, said, [1])

    assert answer(brain, Task(question)).answer == expected
