from math import log

import pytest

from surefoot.models.session import Prompt, Session
from surefoot.stop import Stop
from tests.standins.ollama import HttpStatus, Tokens, Trickle, in_turn

CHECK = Prompt("Yes or no?", "Lima?")


@pytest.mark.parametrize(
    ("reply", "chance"),
    [
        (Tokens([("\n", -3), ("Yes", log(0.8)), (".", -1)]), 0.8),
        (Tokens([("No", log(0.9))]), 0.1),
        (Tokens([("No", log(0.55))], {"The": 0.3, "Not": 0.1, "Yes": 0.05}), 0.05),
        (Tokens([("No", log(0.55))], {"The": 0.4}), 0),
        (Tokens([("Yes", log(0.3))], {"The": 0.29, "Based": 0.28, "No": 0.01}), 0.3),
        (Tokens([("Yes", log(0.5))], {" yes": 0.2, "YES": 0.1, "Yesterday": 0.1}), 0.8),
        (Tokens([("Y", log(0.6)), ("es", log(0.5))]), 0.3),
        (Tokens([("Yes,", log(0.6))]), 0.6),
        (Tokens([("No", log(0.35))], {"Yes": 0.33, "yes": 0.32}), 0.49),
        (Tokens([("The", log(0.6))], {"Yes": 0.4}), None),
    ],
)
def test_only_probability_on_a_yes_counts_as_yes(session, ollama, reply, chance):
    ollama.brain = in_turn(reply)
    assert session.chance_of_yes("validate", CHECK) == pytest.approx(chance)
    assert len(ollama.requests) == 1


@pytest.mark.parametrize(
    ("replies", "chance"),
    [
        (["Yes", "yes."], 1),
        (["Yes", "No", "Yes"], 2 / 3),
        (["No", "No"], 0),
        (["No", "Yes", "Yes"], 0.49),
        (["Perhaps"], None),
        (["Yes", "Nothing"], None),
        ([Trickle("Let me see. " * 999, pause=0)], None),
    ],
)
def test_without_log_probabilities_the_chance_is_a_share_of_samples(
    session, ollama, replies, chance
):
    ollama.brain = in_turn(*replies)
    assert session.chance_of_yes("validate", CHECK) == pytest.approx(chance)
    assert len(ollama.requests) == len(replies)


def test_a_server_that_refuses_the_likeliest_tokens_still_gives_its_own(backends, on_v1, ollama):
    refusal = HttpStatus(400, "Unknown field: top_logprobs")
    ollama.brain = lambda body: refusal if "top_logprobs" in body else Tokens([("Yes", log(0.7))])
    session = Session(backends(model=on_v1()), 30, Stop())
    assert session.chance_of_yes("validate", CHECK) == pytest.approx(0.7)
