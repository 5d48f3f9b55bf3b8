import pytest

from tests.standins.brains import faithful
from tests.standins.ollama import FakeOllama


@pytest.fixture
def ollama(monkeypatch):
    with FakeOllama(faithful) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        yield server
