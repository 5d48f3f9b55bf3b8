import json

import pytest

from surefoot.cli import corpus as commands
from surefoot.corpus.index import Corpus
from surefoot.errors import ModelError
from surefoot.readers.perception import Perception
from surefoot.settings import Settings
from surefoot.stop import Stop


@pytest.fixture
def settings(isolated, tmp_path):
    return Settings(cache=tmp_path / "cache", corpus={"by_meaning": False})


@pytest.fixture
def perception(settings):
    def no_model():
        raise ModelError("The model broke.")

    return Perception(settings, no_model, {}, Stop())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs"


@pytest.fixture
def write(folder):
    def write(name, text):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = text if isinstance(text, str) else "\n".join(map(json.dumps, text))
        path.write_text(lines, encoding="utf-8")
        return path

    return write


@pytest.fixture
def index(settings, perception, folder, capsys):
    """Runs the verb, and gives its report with `ok` added."""

    def index(*paths, name=None, yes=False, settings=settings):
        capsys.readouterr()
        ok = commands.index(settings, name, paths or [folder], perception, yes=yes, as_json=True)
        return json.loads(capsys.readouterr().out) | {"ok": ok}

    return index


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def corpus(settings, warnings):
    return Corpus(settings, warn=warnings.append)


@pytest.fixture
def origins(corpus):
    return lambda query: [source.origin for source in corpus.search(query, 10)]
