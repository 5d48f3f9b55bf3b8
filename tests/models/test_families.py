"""Models that users are likely to choose, each with the habits that are reported of it."""

import json
from math import log

import pytest

from surefoot.models.session import Prompt, Session
from surefoot.settings import DEFAULT_MODEL
from surefoot.stop import Stop
from tests.models.test_session import GOOD, ask
from tests.standins.ollama import Tokens, in_turn
from tests.standins.server import LoopbackServer, Response, as_json

CHECK = Prompt("Yes or no?", "Lima?")
always_thinking = pytest.mark.parametrize("name", ["gpt-oss:20b", "qwen3:4b"])


@pytest.fixture
def session(connect_to, name):
    return Session(connect_to(name), 30, Stop())


@always_thinking
def test_a_model_that_always_thinks_follows_a_schema(session, ollama):
    ollama.brain = in_turn(GOOD)
    assert ask(session).value.city == "Lima"


@always_thinking
@pytest.mark.parametrize(("word", "chance"), [("Yes", 0.8), ("No", 0.2)])
def test_a_model_that_always_thinks_gives_its_verdict(session, ollama, word, chance):
    ollama.brain = in_turn(Tokens([(word, log(0.8))]))
    assert session.chance_of_yes("validate", CHECK) == pytest.approx(chance)


@always_thinking
@pytest.mark.parametrize(("until", "text"), [("", "Lima.\nIt is large."), ("\n", "Lima.")])
def test_thinking_is_never_taken_for_the_text_of_a_reply(session, ollama, until, text):
    ollama.brain = in_turn("Lima.\nIt is large.")
    assert session.write("research", Prompt("Name the capital.", "Peru?"), 10, until=until) == text


def test_qwen_is_spared_its_thinking_where_a_schema_can_prevent_it(backends, ollama):
    ollama.brain = in_turn(GOOD)
    ask(Session(backends(model="qwen3:4b"), 30, Stop()))
    assert [body["think"] for body in ollama.requests] == [False]


@pytest.mark.parametrize(("name", "trials"), [(DEFAULT_MODEL, 0), ("unheard-of", 1)])
def test_a_model_that_obeys_is_left_with_its_thinking_off(backends, ollama, name, trials):
    ollama.capabilities = ("completion", "thinking")
    Session(backends(model=name), 30, Stop()).write("research", CHECK, 10)
    assert [body["think"] for body in ollama.requests] == [False]
    assert (len(ollama.trials), len(ollama.loads)) == (trials, 1)


@pytest.mark.parametrize("name", ["qwen3.6:27b"])
def test_a_models_own_presence_penalty_does_not_stop_it_quoting(session, ollama):
    ollama.brain = in_turn("Ingrid Halvorsen")
    prompt = Prompt("Name the designer.", "Ingrid Halvorsen designed it.")
    assert session.write("research", prompt, 10) == "Ingrid Halvorsen"


def test_the_default_model_is_loaded_once_and_mapped_from_disk(backends, ollama):
    Session(backends(), 30, Stop()).write("research", CHECK, 10)
    assert ollama.loads == [(DEFAULT_MODEL, {"num_ctx": 16384, "use_mmap": True})]


def reasoning_model(thinking_tokens, when_spent):
    """OpenAI's service with a reasoning model, whose thinking shows only in the usage."""

    def respond(call):
        if call.path != "/v1/chat/completions":
            return Response(status=404)
        body = call.json()
        for field in {"max_tokens", "temperature", "logprobs", "stop"} & set(body):
            return as_json({"error": {"message": f"Unsupported parameter: '{field}'"}}, 400)
        if "top_logprobs" in body:
            return as_json({"error": {"message": "This needs log-probabilities."}}, 400)
        spent = min(thinking_tokens, body["max_completion_tokens"])
        choice = {"delta": {"content": "Yes"}, "finish_reason": "stop"}
        if spent == body["max_completion_tokens"]:
            if when_spent == "refuses":
                message = "Could not finish the message because max_tokens was reached."
                return as_json({"error": {"message": message}}, 400)
            choice = {"delta": {"content": ""}, "finish_reason": "length"}
        details = {"completion_tokens_details": {"reasoning_tokens": spent}}
        event = {"choices": [choice], "usage": {"completion_tokens": spent, **details}}
        return Response(f"data: {json.dumps(event)}\n\n".encode())

    return LoopbackServer(respond)


@pytest.mark.parametrize("when_spent", ["says nothing", "refuses"])
@pytest.mark.parametrize(("thinking_tokens", "chance"), [(300, 1), (10**6, None)])
def test_hidden_reasoning_gets_room_and_a_verdict_that_never_comes_is_none(
    backends, when_spent, thinking_tokens, chance
):
    with reasoning_model(thinking_tokens, when_spent) as server:
        model = {"name": "gpt-5", "provider": "openai", "base_url": f"{server.url}/v1"}
        session = Session(backends(model=model), 30, Stop())
        assert session.chance_of_yes("validate", CHECK) == chance
