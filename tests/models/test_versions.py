"""The default model on an Ollama that is too old for it."""

import re

import pytest

from surefoot.errors import ModelUnavailable
from surefoot.models.ollama import versions
from surefoot.settings import DEFAULT_MODEL
from tests.standins.agent import ROOT


@pytest.fixture(autouse=True)
def old(ollama):
    ollama.version, ollama.models = "0.24.0", set()
    ollama.library = {name: [500] for name in (DEFAULT_MODEL, "gemma4:e4b", "other:1")}


def test_nothing_is_downloaded_and_the_tag_that_is_offered_instead_loads(backends, ollama):
    with pytest.raises(ModelUnavailable, match=r"0\.30\.5 or later.*version 0\.24\.0") as raised:
        backends(yes=True)
    assert not ollama.pulls
    offered = re.search(r"--model (\S+)$", str(raised.value))[1]
    backends(model=offered, yes=True)
    assert [name for name, _ in ollama.loads] == ["gemma4:e4b"]


def test_no_other_model_is_downloaded_first(backends, ollama):
    with pytest.raises(ModelUnavailable, match=DEFAULT_MODEL):
        backends(model="other:1", roles={"vision": DEFAULT_MODEL}, yes=True)
    assert not ollama.pulls


@pytest.mark.parametrize("role", ["research", "vision"])
def test_a_model_that_is_there_but_does_not_load_gets_the_same_advice(backends, ollama, role):
    ollama.models = {DEFAULT_MODEL, "other:1"}
    with pytest.raises(ModelUnavailable, match=r"0\.30\.5 or later"):
        backends(model="other:1", roles={role: DEFAULT_MODEL})


@pytest.mark.parametrize("version", ["0.30.5", "0.40.16-rc0", "1.0.0"])
def test_a_current_ollama_pulls_and_loads_it(backends, ollama, version):
    ollama.version = version
    backends()
    assert [name for name, _ in ollama.loads] == [DEFAULT_MODEL]


@pytest.mark.parametrize(
    ("platform", "command"),
    [
        ("win32", "irm https://ollama.com/install.ps1 | iex"),
        ("darwin", "curl -fsSL https://ollama.com/install.sh | sh"),
        ("linux", "curl -fsSL https://ollama.com/install.sh | sh"),
    ],
)
def test_the_line_that_installs_ollama_is_this_systems(platform, command):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ModelUnavailable) as raised:
        patch.setattr("sys.platform", platform)
        versions.require_version_for(DEFAULT_MODEL, "0.24.0", "it", here=True)
    assert command in map(str.strip, str(raised.value).splitlines())


def test_no_line_is_given_for_another_machine():
    with pytest.raises(ModelUnavailable, match="on that machine") as raised:
        versions.require_version_for(DEFAULT_MODEL, "0.24.0", "it", here=False)
    assert "install." not in str(raised.value)


@pytest.mark.parametrize("name", ["compose.yaml", "Dockerfile"])
def test_the_ollama_that_docker_gets_loads_the_default_model(backends, ollama, name):
    recipe = (ROOT / "deploy" / name).read_text("utf-8")
    [ollama.version] = re.findall(r"ollama/ollama:(\S+)", recipe)
    assert backends()["plan"].name == DEFAULT_MODEL
