from contextlib import contextmanager

import pytest

from surefoot.errors import UsageError
from surefoot.models.connect import PROVIDERS, connect
from surefoot.settings import ModelSpec
from tests.standins.media import Perceiver


@contextmanager
def open_backends(specs, settings, yes):
    yield [Perceiver("hello", name=spec.name) for spec in specs]


def test_a_provider_is_one_module_and_one_line_in_the_table(settings, monkeypatch):
    settings.model = ModelSpec.model_construct(name="mine", provider="new")
    with pytest.raises(UsageError, match=r'no provider "new".*ollama'), connect(settings):
        pass
    monkeypatch.setitem(PROVIDERS, "new", __name__)
    with connect(settings) as models:
        assert {backend.name for backend in models.values()} == {"mine"}
