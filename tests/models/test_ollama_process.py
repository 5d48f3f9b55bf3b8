"""Finding and starting Ollama, with a script in the program's place."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from surefoot.errors import ModelUnavailable, UsageError
from surefoot.models import address
from surefoot.models.backend import Request
from surefoot.models.connect import connect
from surefoot.models.ollama import install
from surefoot.models.session import Prompt, Session
from surefoot.settings import Settings
from surefoot.stop import Stop
from tests.standins.server import LoopbackServer, Response

ROOT = Path(__file__).parents[2]
posix_only = pytest.mark.skipif(os.name != "posix", reason="the stand-in is a shell script")
SERVE = """
import os, subprocess, sys, time
from tests.standins.ollama import FakeOllama
runner = subprocess.Popen(["/bin/sleep", "120"])
facts = {"pids": [os.getpid(), runner.pid, os.getppid()], "program": sys.argv[2], **os.environ}
with FakeOllama(lambda _: facts, port=int(os.environ["OLLAMA_HOST"].split(":")[1])) as server:
    server.version = sys.argv[1]
    time.sleep(120)
"""
USE = """
import sys, time
from surefoot.models.ollama import process
from surefoot.settings import Settings
with process.start(process.ollama_on_path(), Settings()):
    print(flush=True)
    time.sleep(120)
"""


def write_program(folder, version="0.40.0", script=None):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "serve.py").write_text(SERVE)
    script = (
        script or f'PYTHONPATH="{ROOT}" exec "{sys.executable}" "{folder}/serve.py" {version} "$0"'
    )
    (folder / "ollama").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "ollama").chmod(0o755)


def facts_of(models):
    return json.loads(models["plan"].complete(Request([("user", "Who?")], 10), Stop()).text)


def survivors(pids, seconds=20):
    def alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + seconds
    while any(map(alive, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return list(filter(alive, pids))


@pytest.fixture(autouse=True)
def path(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(install, "CHANNEL", (tmp_path / "no-channel").as_uri())
    return tmp_path / "bin"


def test_an_ollama_at_the_default_address_is_used(monkeypatch, ollama):
    monkeypatch.setattr(address, "DEFAULT_OLLAMA", ollama.url)
    with connect(Settings()) as models:
        assert models["plan"].complete(Request([("user", "Hi")], 10), Stop()).text == "hello"


def test_a_silent_ollama_host_is_reported_and_nothing_is_started(path, dead_url):
    write_program(path)
    with (
        pytest.raises(ModelUnavailable, match=f"No Ollama answers at {dead_url}"),
        connect(Settings(ollama_host=dead_url)),
    ):
        pass


def test_another_program_at_ollama_host_is_not_taken_for_ollama(backends):
    with (
        LoopbackServer(lambda _: Response(b"<html>")) as other,
        pytest.raises(ModelUnavailable, match="No Ollama answers"),
    ):
        backends(ollama_host=other.url)


def test_an_outdated_ollama_host_is_refused(backends, ollama):
    ollama.version = "0.21.0"
    with pytest.raises(ModelUnavailable, match=r"0\.21\.1 or later"):
        backends()
    ollama.version = "0.21.1-rc2"
    assert backends(model="m")


def test_no_ollama_is_installed_for_a_model_that_it_could_not_load(capsys):
    with (
        pytest.raises(ModelUnavailable, match=r"(?s)0\.30\.5 or later.*install\..*gemma4:e4b$"),
        connect(Settings(), yes=True),
    ):
        pass
    assert not capsys.readouterr().err and not Settings().cache.exists()


def test_a_failed_install_names_the_other_way():
    with (
        pytest.raises(ModelUnavailable, match=r"Cannot install Ollama.*ollama\.com/download"),
        connect(Settings(model="m")),
    ):
        pass
    assert not install.installed_copy(Settings().cache)


@posix_only
def test_a_started_ollama_is_private_announced_and_gone_afterwards(path, monkeypatch, capsys):
    write_program(path)
    monkeypatch.setenv("OLLAMA_ORIGINS", "*")
    settings = Settings()
    with connect(settings) as models:
        facts = facts_of(models)
    assert facts["OLLAMA_HOST"].startswith("127.0.0.1:")
    assert facts["OLLAMA_NO_CLOUD"] == "1"
    assert "OLLAMA_ORIGINS" not in facts
    assert facts["LLAMA_ARG_CACHE_RAM"] == "1024"
    assert Path(facts["OLLAMA_MODELS"]).parent == settings.cache
    [log] = (settings.home / "logs").iterdir()
    assert str(log) in capsys.readouterr().err
    assert not survivors(facts["pids"])


@posix_only
def test_one_surefoot_ending_leaves_the_other_working(path):
    write_program(path)
    with connect(Settings()) as lasting:
        with connect(Settings()) as brief:
            ended = facts_of(brief)["pids"]
        assert not survivors(ended)
        assert facts_of(lasting)["pids"] != ended


@posix_only
def test_nothing_outlives_a_kill_of_surefoots_whole_group(path):
    write_program(path)
    with subprocess.Popen(
        [sys.executable, "-c", USE], cwd=ROOT, stdout=subprocess.PIPE, start_new_session=True
    ) as surefoot:
        surefoot.stdout.readline()
        family = [child.pid for child in psutil.Process(surefoot.pid).children(recursive=True)]
        os.killpg(surefoot.pid, signal.SIGKILL)
    assert len(family) == 3
    assert not survivors(family)


@posix_only
def test_outdated_ollamas_give_way_to_the_private_copy(path, monkeypatch, ollama):
    ollama.version = "0.9.0"
    monkeypatch.setattr(address, "DEFAULT_OLLAMA", ollama.url)
    write_program(path, "0.20.7")
    prefix = install.private_prefix(Settings().cache)
    write_program(prefix / "bin")
    (prefix / "complete").touch()
    with connect(Settings()) as models:
        assert Path(facts_of(models)["program"]).is_relative_to(prefix)


@posix_only
def test_an_ollama_that_dies_at_once_is_quoted(path):
    write_program(path, script="echo 'Error: no libgomp' >&2; exit 1")
    with pytest.raises(ModelUnavailable, match="no libgomp"), connect(Settings()):
        pass


@posix_only
def test_a_started_ollama_that_has_died_is_not_waited_for(path):
    write_program(path)
    with connect(Settings()) as models:
        pids = facts_of(models)["pids"]
        for pid in pids[:2]:
            psutil.Process(pid).kill()
        assert not survivors(pids)
        with pytest.raises(ModelUnavailable, match=r"has ended.*ollama-.*\.log"):
            Session(models, 30, Stop(20)).write("plan", Prompt("Say hello.", "Hi"), 10)


@posix_only
def test_a_started_ollama_runs_no_cloud_model(path):
    write_program(path)
    with pytest.raises(UsageError, match="cloud"), connect(Settings(model="big:cloud")):
        pass
