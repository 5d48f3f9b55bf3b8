"""What changes with the effort, and what a scored test gets when there is no answer."""

import pytest

from surefoot.results import Task
from tests.standins.agent import answer, operations, scripted, task
from tests.standins.brains import Seen, faithful, form, lying, plan, saying, script, yes
from tests.standins.ollama import FakeOllama, Thinking
from tests.standins.scholar import reading

PERU = "What is the capital of Peru?"
THINKER = ("completion", "thinking")


def test_more_effort_buys_more_attempts_and_never_a_laxer_check():
    results = [
        answer(lying(), task(PERU, "Lima lies by the sea.", effort=effort))
        for effort in ("low", "normal", "high")
    ]
    assert [it.answer for it in results] == [None] * 3
    silent = [
        answer(script(), task(PERU, "Lima lies by the sea.", effort=effort)).usage.calls
        for effort in ("low", "high")
    ]
    assert silent[0] < silent[1]


@pytest.mark.parametrize(
    ("effort", "capabilities", "thoughts"),
    [("normal", THINKER, []), ("high", THINKER, ["Read"]), ("high", ("completion",), [])],
)
def test_only_high_effort_lets_a_thinking_model_think_and_only_once(effort, capabilities, thoughts):
    with scripted(script(), capabilities=capabilities) as (agent, server):
        assert agent.answer(task(PERU, "Peru is large.", effort=effort)).status == "abstained"
    assert [Seen(body).job for body in server.requests if body["think"]] == thoughts


def test_thinking_that_never_ends_gives_way_to_a_plain_reply():
    thought = []

    def brain(body):
        if body["think"]:
            thought.append(True)
            return Thinking()
        return faithful(body) if thought else saying(Seen(body), "")

    asked = task(PERU, "Lima is the capital of Peru.", effort="high")
    assert answer(brain, asked, capabilities=THINKER).answer == "Lima" and thought


def test_a_last_guess_is_formatted_like_an_answer_and_never_becomes_one():
    brain = script(Guess="Answer: Lima.", Changes=form("in capitals", "upper case"), Check=yes(1))
    result = answer(
        brain, task(f"{PERU} Write it in capitals.", "Lima is the capital of Peru.", benchmark=True)
    )
    assert (result.answer, result.best_guess, result.cause) == (None, "LIMA", "no_evidence")
    assert operations(result)[-2:] == ["guess", "stop"]


def test_with_nothing_to_go_on_there_is_no_guess():
    assert answer(script(Guess="Lima"), Task(PERU)).best_guess is None


@pytest.mark.parametrize(
    ("line", "said", "scored", "plain"),
    [
        ("It met at the harbour.", "the harbour", "harbour", "the harbour"),
        ("It met at The Hague.", "The Hague", "The Hague", "The Hague"),
        ("It met at St. Ives.", "St. Ives", "Saint Ives", "St. Ives"),
        ("It met at J. K. Roos.", "J. K. Roos", "J. K. Roos", "J. K. Roos"),
    ],
)
def test_gaias_format_rules_hold_for_its_tasks_alone(line, said, scored, plain):
    finds = script(Skim=reading(".+", said), Outline=plan("name"), Check=yes(1))

    def brain(body):
        spelt = said.replace("St.", "Saint").replace("J. K.", "Jan Karel")
        return finds(body) if Seen(body).job else spelt

    for benchmark, expected in ((True, scored), (False, plain)):
        assert (
            answer(brain, task("Where was it that it met?", line, benchmark=benchmark)).answer
            == expected
        )


def test_one_role_can_go_to_a_hosted_model():
    with FakeOllama(faithful) as hosted:
        spec = {"name": "large", "provider": "openai", "base_url": f"{hosted.url}/v1"}
        asked = task(PERU, "Lima is the capital of Peru.")
        assert answer(script(), asked, roles={"research": spec}).status == "abstained"
        assert answer(script(Check=yes(1)), asked, roles={"research": spec}).answer == "Lima"
