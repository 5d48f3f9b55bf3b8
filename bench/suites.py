"""The labelled suites. `pages` and `web` are served from loopback, behind a search."""

import html
import json
import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock
from urllib.parse import quote

from surefoot.results import Task
from surefoot.runs.tasks import read_entries
from surefoot.web import guard
from tests.standins.web import FakeWeb, document

REAL_FILES = ("reports", "sheets", "manuals", "languages")
OLDER = ("passages", "multihop", "tables", "arithmetic")
SUITES = (*REAL_FILES, *OLDER, "pages", "web")
PORT = int(os.environ.get("BENCH_PORT", 18471))
"""Addresses are in the prompts, and recorded replies are found by their prompt."""
DEFAULT_DATA = Path(__file__).resolve().parents[2] / "shared"
_HTML = {"Content-Type": "text/html; charset=utf-8"}


@dataclass(frozen=True)
class Case:
    suite: str
    task_id: str
    task: Task
    answers: list[str]
    page_url: str | None
    pages: list[int]
    """Those that hold the evidence."""


@contextmanager
def closed_web() -> Iterator[FakeWeb]:
    """A model may make up an outside address, and the live page would not be the labelled one."""
    connect = guard._Adapter._connect

    def to_loopback_only(adapter: guard._Adapter, host: str, port: int, **options) -> socket.socket:
        if host != "127.0.0.1" or options:
            raise OSError(f"{host} is outside the benchmark")
        return connect(adapter, host, port)

    with FakeWeb(port=PORT) as web, mock.patch.object(guard._Adapter, "_connect", to_loopback_only):
        yield web


def tasks_file(data: Path, suite: str) -> Path:
    if suite.endswith(".jsonl"):
        return Path(suite)
    if not (found := sorted(data.glob(f"*/{suite}/tasks.jsonl"))):
        raise SystemExit(f"No folder of {data} holds {suite}/tasks.jsonl.")
    return found[0]


def cases(data: Path, suite: str, web: FakeWeb) -> list[Case]:
    if suite == "web":
        return _on_the_web(cases(data, "multihop", web), web)
    path = tasks_file(data, suite)
    pages = {}
    labels = {line["task_id"]: line for line in _lines(path)}
    if suite == "pages":
        urls = {
            page["page"]: web.page(
                f"/{page['page']}", page["title"], (path.parent / page["page"]).read_text("utf-8")
            )
            for page in _lines(path.with_name("pages.jsonl"))
        }
        pages = {task_id: urls[line["page"]] for task_id, line in labels.items()}
    return [
        Case(
            path.stem if suite.endswith(".jsonl") else suite,
            entry.task_id,
            entry.assignment(path.parent).task(web=suite == "pages", budget=None),
            entry.answers or [],
            pages.get(entry.task_id),
            labels[entry.task_id].get("pages", []),
        )
        for entry in read_entries(path)
    ]


def _on_the_web(multihop: list[Case], web: FakeWeb) -> list[Case]:
    """Each paragraph is a page, on which the name of any other page is a link."""
    texts = {it.title: it.text for case in multihop for it in case.task.documents}
    paths = {title: f"/wiki/{quote(title, safe='')}" for title in texts}
    named = {html.escape(re.sub(r" \(.*\)$", "", title), False): title for title in texts}
    names = re.compile(rf"\b({'|'.join(map(re.escape, sorted(named, key=len)[::-1]))})(?!\w)")
    for title, text in texts.items():
        body = names.sub(
            lambda name: f'<a href="{paths[named[name[0]]]}">{name[0]}</a>',
            html.escape(text, False),
        )
        web.add(f"/wiki/{title}", document(title, f"<p>{body}</p>"), headers=_HTML)
        web.list(web.url(paths[title]), title, text)
    return [
        replace(
            case,
            suite="web",
            task_id=case.task_id.replace("multihop", "web"),
            task=Task(case.task.question, web=True),
        )
        for case in multihop
    ]


def half_of(every: list[Case], half: int | None) -> list[Case]:
    middle = len(every) // 2
    return {None: every, 1: every[:middle], 2: every[middle:]}[half]


def _lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]
