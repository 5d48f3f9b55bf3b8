import socket
from contextlib import ExitStack

import pytest

from surefoot.models import address
from surefoot.models.connect import connect
from surefoot.models.session import Session
from surefoot.settings import Settings
from surefoot.stop import Stop
from tests.standins.ollama import FakeOllama


@pytest.fixture
def dead_url():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{unused.getsockname()[1]}"


@pytest.fixture(autouse=True)
def no_real_ollama(isolated, monkeypatch, tmp_path, dead_url):
    monkeypatch.setattr(address, "DEFAULT_OLLAMA", dead_url)
    monkeypatch.setenv("SUREFOOT_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def ollama():
    with FakeOllama(lambda _: "hello") as server:
        yield server


@pytest.fixture
def backends(ollama):
    """Connects to `ollama` with these settings, until the test ends."""
    with ExitStack() as stack:
        yield lambda yes=False, **values: stack.enter_context(
            connect(Settings(**{"ollama_host": ollama.url} | values), yes=yes)
        )


@pytest.fixture
def on_v1(ollama):
    """A model on `ollama`, reached through OpenAI's protocol."""
    spec = {"provider": "openai", "base_url": f"{ollama.url}/v1", "capabilities": ["vision"]}
    return lambda name="m": {"name": name, **spec}


@pytest.fixture(params=["ollama", "openai"])
def connect_to(request, backends, on_v1):
    """Connects to a model on `ollama`, by each protocol in turn."""
    return lambda name="m": backends(model=name if request.param == "ollama" else on_v1(name))


@pytest.fixture
def models(connect_to):
    return connect_to()


@pytest.fixture
def session(models):
    return Session(models, 30, Stop())
