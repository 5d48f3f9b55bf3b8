import pytest

from tests.standins.brains import faithful
from tests.standins.ollama import FakeOllama
from tests.standins.web import FakeWeb


@pytest.fixture
def model(monkeypatch):
    """With it comes an empty web, so a page can come only from what was stored."""
    with FakeOllama(faithful) as server, FakeWeb() as web:
        for name, value in (web.environment() | {"OLLAMA_HOST": server.url}).items():
            monkeypatch.setenv(name, value)
        yield server
