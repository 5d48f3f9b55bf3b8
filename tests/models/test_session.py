"""A session over each kind of backend, against a server that misbehaves."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from surefoot.errors import (
    BadReply,
    Cancelled,
    DeadlineExceeded,
    ModelError,
    ModelUnavailable,
    PromptTooLong,
    RunOn,
)
from surefoot.models.backend import Media
from surefoot.models.session import ATTEMPTS, Prompt, Session
from surefoot.stop import Stop
from tests.standins.ollama import (
    CutOff,
    ErrorLine,
    HttpStatus,
    NoDone,
    Stall,
    Tokens,
    Trickle,
    count_tokens,
    in_turn,
)

GOOD = {"city": "Lima"}


class Capital(BaseModel):
    city: str


def ask(session, question="Peru?"):
    return session.ask("plan", Prompt("Name the capital.", question), Capital, 50)


@pytest.mark.parametrize(
    "fault",
    [
        CutOff('{"city": "Li'),
        {"town": "Lima"},
        "Sure! It is Lima.",
        "",
        ErrorLine(),
        NoDone({"city": "Quito"}),
        HttpStatus(500),
    ],
    ids=repr,
)
def test_a_bad_reply_is_asked_for_again(session, ollama, fault):
    ollama.brain = in_turn(fault, GOOD)
    assert ask(session).value.city == "Lima"
    first, second = ollama.requests
    server_stumbled = isinstance(fault, ErrorLine | NoDone | HttpStatus)
    assert (first == second) is server_stumbled
    assert session.take_usage().calls == 2


def test_a_fenced_reply_needs_no_second_call(session, ollama):
    ollama.brain = in_turn('```json\n{"city": "Lima"}\n```')
    assert ask(session).value.city == "Lima"
    assert len(ollama.requests) == 1


def test_retries_are_bounded_and_the_last_cause_is_named(session, ollama):
    ollama.brain = in_turn(HttpStatus(500, "the runner died"))
    with pytest.raises(BadReply, match="the runner died"):
        ask(session)
    assert len(ollama.requests) == ATTEMPTS


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (HttpStatus(400, "invalid grammar"), ModelError),
        (HttpStatus(400, "This model's maximum context length is 4096"), PromptTooLong),
        (HttpStatus(401, "unauthorized"), ModelUnavailable),
        (HttpStatus(402, "You have depleted your credits"), ModelUnavailable),
        (HttpStatus(404, "model not found"), ModelUnavailable),
        (HttpStatus(500, "model requires more system memory"), ModelUnavailable),
    ],
)
def test_a_refusal_that_would_recur_is_not_retried(session, ollama, fault, error):
    ollama.brain = in_turn(fault)
    with pytest.raises(ModelError, match=fault.message) as raised:
        ask(session)
    assert raised.type is error
    assert len(ollama.requests) == 1


@pytest.mark.parametrize("fault", [Trickle(), Stall()], ids=["trickle", "stall"])
def test_the_deadline_covers_the_whole_reply(models, ollama, fault):
    ollama.brain = in_turn(fault)
    with pytest.raises(DeadlineExceeded, match="SUREFOOT_CALL_DEADLINE"):
        ask(Session(models, 0.2, Stop()))


def test_cancelling_ends_a_call_that_is_waiting(models, ollama):
    stop = Stop()
    ollama.brain = lambda _: stop.cancel() or Stall()
    with pytest.raises(Cancelled):
        ask(Session(models, 30, stop))


def test_the_tokens_of_every_attempt_are_counted(session, ollama):
    ollama.brain = in_turn(Tokens([("no", 0), ("pe", 0)]), Tokens([('{"city": "Lima"}', 0)]))
    ask(session)
    usage = session.take_usage()
    assert usage.prompt_tokens == 2 * count_tokens(ollama.requests[0]["messages"])
    assert usage.completion_tokens == 3
    assert session.take_usage().calls == 0


def test_confidence_comes_from_the_tokens_of_the_value_and_its_end(session, ollama):
    ollama.brain = in_turn(
        Tokens([('{"city": "', -9), ("Li", -0.5), ("ma", -0.25), ('"', -1), ("}", -9)])
    )
    assert ask(session).confidence("city") == pytest.approx(math.exp(-1.75))


@pytest.mark.parametrize(
    "loop", ["and so on, " * 10_000, "".join(f"row {n} is 0; " for n in range(9999))]
)
def test_a_reply_that_loops_is_stopped_while_it_streams(session, ollama, loop):
    # Left to finish, it would outlast the session's deadline.
    ollama.brain = in_turn(Trickle(loop, pause=0.0005))
    with pytest.raises(RunOn):
        session.write("research", Prompt("Reason.", "Peru?"), 50)
    assert len(ollama.requests) == 1


def test_an_overlong_prompt_is_never_sent(session, ollama):
    with pytest.raises(PromptTooLong):
        ask(session, "word " * 20_000)
    assert not ollama.requests


def test_half_a_surrogate_pair_does_not_sink_a_question(session, ollama):
    ollama.brain = in_turn(GOOD)
    assert ask(session, "Peru\ud83d?").value.city == "Lima"


def test_calls_run_at_once_and_keep_their_own_replies(models, ollama):
    together = threading.Barrier(16, timeout=20)

    def echo(body):
        together.wait()
        return {"city": body["messages"][-1]["content"]}

    ollama.brain = echo
    cities = [f"city {number}" for number in range(16)]
    with ThreadPoolExecutor(16) as pool:
        replies = pool.map(lambda city: ask(Session(models, 30, Stop()), city), cities)
    assert [reply.value.city for reply in replies] == cities


@pytest.mark.parametrize(
    ("reply", "is_kept"),
    [("1.0 " * 5000, False), ("".join(f"| {n} | 0.00 | 0.00 | paid |\n" for n in range(60)), True)],
    ids=["loop", "table"],
)
def test_a_picture_reading_is_stopped_only_if_it_is_stuck(connect_to, ollama, reply, is_kept):
    ollama.capabilities = ("completion", "vision")
    ollama.brain = in_turn(Trickle(reply, pause=0))
    reading = Session(connect_to(), 30, Stop()).perceive("Copy.", Media("vision", b"PNG"), 4096)
    assert (reading.text, reading.cut_off) == ((reply, False) if is_kept else ("", True))
