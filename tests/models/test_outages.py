"""A model server that is overloaded or restarting. Pauses are added up instead of slept."""

from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from surefoot.errors import BadReply, Cancelled, ModelUnavailable
from surefoot.models import outages
from surefoot.models.session import Session
from surefoot.stop import Stop
from tests.models.test_session import GOOD, ask
from tests.standins.ollama import ErrorLine, FakeOllama, HangUp, HttpStatus, in_turn

BUSY = HttpStatus(503, "server busy, please try again")


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(Stop, "sleep", lambda _, seconds: slept.append(seconds))
    monkeypatch.setattr(outages, "time", SimpleNamespace(monotonic=lambda: sum(slept)))
    return slept


@pytest.mark.parametrize(
    "fault",
    [
        HttpStatus(429, "Too many tokens a minute"),
        HttpStatus(502, "<html>Bad Gateway</html>"),
        BUSY,
        HttpStatus(504, ""),
        HttpStatus(500, "llm server loading model"),
        ErrorLine("Loading model"),
        HangUp(),
    ],
    ids=repr,
)
def test_minutes_of_outage_cost_the_task_nothing(session, ollama, pauses, capsys, fault):
    ollama.brain = lambda _: fault if sum(pauses) < 200 else GOOD
    assert ask(session).value.city == "Lima"
    assert all(body == ollama.requests[0] for body in ollama.requests)
    assert len(ollama.requests) < 30 and sum(pauses) < 220
    assert session.take_usage().calls == 1
    assert capsys.readouterr().err.count("Waiting for it") == 1


def test_one_dropped_connection_is_retried_at_once_and_without_a_word(
    session, ollama, pauses, capsys
):
    ollama.brain = in_turn(HangUp(), GOOD)
    assert ask(session).value.city == "Lima"
    assert sum(pauses) <= 0.1 and not capsys.readouterr().err


def test_an_outage_that_does_not_end_stops_the_run_and_names_its_cause(session, ollama, pauses):
    ollama.brain = in_turn(BUSY)
    with pytest.raises(ModelUnavailable, match=r"503, server busy.*did not recover") as raised:
        ask(session)
    assert raised.value.failure == "model_down"
    assert 300 <= sum(pauses) < 320


def test_a_server_that_restarts_on_its_port_is_waited_for(session, ollama, monkeypatch):
    ollama.close()
    restarted = []
    with ExitStack() as stack:

        def restart(*_):
            server = FakeOllama(in_turn(GOOD), port=urlsplit(ollama.url).port)
            restarted.append(stack.enter_context(server))

        monkeypatch.setattr(Stop, "sleep", restart)
        assert ask(session).value.city == "Lima"
    assert len(restarted[0].requests) == 1


def test_a_server_that_was_never_there_is_not_waited_for(connect_to, ollama, pauses):
    ollama.close()
    with pytest.raises(ModelUnavailable, match=r"No Ollama answers|does not answer"):
        connect_to()
    assert not pauses


def test_a_server_that_is_still_starting_is_waited_for(connect_to, ollama, pauses):
    ollama.outage = [HttpStatus(503, "Loading model")] * 4
    assert connect_to()["plan"].name == "m"
    assert len(pauses) == 4


def test_a_model_that_cannot_be_loaded_is_not_taken_for_one_that_is_loading(
    session, ollama, pauses
):
    ollama.brain = in_turn(HttpStatus(500, "error loading model: the file is damaged"))
    with pytest.raises(BadReply, match="damaged"):
        ask(session)
    assert sum(pauses) < 5


@pytest.mark.parametrize(("asked", "waited"), [("7", 7), ("9999", 60), ("Fri, 1 Jan 2027", 0.1)])
def test_the_pause_that_a_server_asks_for_is_kept(backends, on_v1, ollama, pauses, asked, waited):
    ollama.brain = in_turn(HttpStatus(429, "Slow down", retry_after=asked), GOOD)
    ask(Session(backends(model=on_v1()), 30, Stop()))
    assert pauses == [pytest.approx(waited, abs=0.05)]


def test_cancelling_ends_the_wait(models, ollama, monkeypatch):
    stop = Stop()
    monkeypatch.setattr(outages, "say", lambda _: stop.cancel())
    ollama.brain = in_turn(BUSY)
    with pytest.raises(Cancelled):
        ask(Session(models, 30, stop))
    assert len(ollama.requests) == outages.QUIET_TRIES + 1


def test_a_deadline_that_passes_during_the_wait_is_blamed_on_the_server():
    def refuse():
        raise outages.ServerBusy("It is busy.")

    with pytest.raises(ModelUnavailable, match="It is busy"):
        outages.wait_out(refuse, Stop(0.01))
