"""Models that think whatever they are told, and servers with habits of their own."""

import json
import math

import pytest

from surefoot.models.schema import flat_schema
from surefoot.models.session import Prompt, Session
from surefoot.research.format_orders import Changes
from surefoot.research.planning import Outline
from surefoot.research.routes import agent_turn, figures, hop, query_form, search
from surefoot.stop import Stop
from surefoot.tools.toolbox import TOOLS
from tests.models.test_session import GOOD, ask
from tests.standins.ollama import CutOff, HttpStatus, Thinking, Tokens, in_turn

CHECK = Prompt("Yes or no?", "Lima?")


def longest(body):
    return body.get("max_tokens") or body["options"]["num_predict"]


@pytest.mark.parametrize("thinking", ['<think>{"city": "Quito"}?</think>\n\n', "Quito?</think>"])
def test_a_think_block_around_the_json_is_left_out(session, ollama, thinking):
    ollama.brain = in_turn(thinking + json.dumps(GOOD))
    assert ask(session).value.city == "Lima"
    assert len(ollama.requests) == 1


@pytest.mark.parametrize("spent", [CutOff("<think>Let me see"), Thinking()], ids=["block", "field"])
def test_thinking_that_spends_the_reply_gets_room_from_then_on(session, ollama, spent):
    ollama.brain = lambda body: spent if longest(body) < 1000 else Tokens([("Yes", math.log(0.9))])
    assert session.chance_of_yes("validate", CHECK) == pytest.approx(0.9)
    assert session.chance_of_yes("validate", CHECK) == pytest.approx(0.9)
    assert len(ollama.requests) == 3


def test_a_yes_inside_the_thinking_is_not_the_verdict(session, ollama):
    thought = [("<think>", 0), ("Yes", 0), ("</think>", 0), ("Yes", math.log(0.6))]
    ollama.brain = in_turn(Tokens(thought))
    assert session.chance_of_yes("validate", CHECK) == pytest.approx(0.6)


def test_log_probabilities_that_lack_a_token_are_not_used(session, ollama):
    ollama.brain = in_turn(Tokens([('{"city": "', 0), ("Li", None), ("m", None), ('a"}', 0)]))
    assert ask(session).confidence("city") is None


def test_a_403_for_log_probabilities_is_not_taken_for_a_bad_key(backends, ollama):
    refusal = HttpStatus(403, "You are not allowed to request logprobs from this model")
    ollama.brain = lambda body: refusal if body.get("logprobs") else "Yes"
    hosted = backends(model={"name": "m", "provider": "openai", "base_url": f"{ollama.url}/v1"})
    assert Session(hosted, 30, Stop()).chance_of_yes("validate", CHECK) == 1


def test_every_schema_keeps_its_order_on_a_server_that_sorts_keys():
    turn = agent_turn._schema(TOOLS)
    form = query_form._schema(("b", "a"), is_verdict=True)
    models = (Outline, Changes, figures.Calculation, form, hop.WebHop, search.Searches, turn)
    for schema in map(flat_schema, models):
        assert list(schema["properties"]) == sorted(schema["properties"])
    for action in flat_schema(turn)["properties"]["next"]["anyOf"]:
        assert min(action["properties"]) == next(iter(action["properties"])) == "action"
