"""The real agent, talking to a scripted model over HTTP."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from graph.agent import open_agent
from surefoot.results import Document, Task
from surefoot.settings import Settings
from tests.standins.ollama import FakeOllama

ROOT = Path(__file__).parents[2]


@contextmanager
def scripted(brain, *, capabilities=("completion",), context_length=16384, **settings):
    with (
        FakeOllama(brain, capabilities=capabilities, context_length=context_length) as server,
        open_agent(Settings(ollama_host=server.url, **settings)) as agent,
    ):
        yield agent, server


def task(question, *texts, **fields):
    return Task(question, tuple(Document(text=text) for text in texts), **fields)


def answer(brain, asked, **settings):
    with scripted(brain, **settings) as (agent, _):
        return agent.answer(asked)


def operations(result):
    return [step.operation for step in result.trace]


def command(*arguments):
    return [sys.executable, str(ROOT / "runner.py"), *map(str, arguments)]


def surefoot(*arguments, timeout=120):
    return subprocess.run(
        command(*arguments),
        capture_output=True,
        encoding="utf-8",
        stdin=subprocess.DEVNULL,
        timeout=timeout,
    )
