import socket
from contextlib import ExitStack

import pytest

from surefoot.models import address
from surefoot.models.connect import connect
from surefoot.settings import Settings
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
