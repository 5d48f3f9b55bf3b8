"""The part of web research that takes no judgement: search, fetch the best hits, follow links."""

import datetime
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import TypeVar
from urllib.parse import urldefrag

from surefoot.errors import ToolError
from surefoot.research.case import Case
from surefoot.sources.source import Source
from surefoot.tools.addresses import named_in
from surefoot.tools.tool import Kind
from surefoot.tools.visit_webpage import last_day
from surefoot.tools.web_search import extract, search
from surefoot.values.matching import find
from surefoot.web.browser import Hit
from surefoot.web.guard import Unreachable

PAGES = 5
LINKS = 3
LEADING_LINES = 4
EXTRACTS = 12
J = TypeVar("J")
T = TypeVar("T")


@dataclass
class Gathered:
    opened: dict[str, Kind] = field(default_factory=dict)
    visited: list[str] = field(default_factory=list)
    unreachable: str = ""
    """Why a connection failed."""


def gather(queries: Sequence[str], case: Case, *, as_of: str, papers: bool = False) -> Gathered:
    found, date = Gathered(), _asked_date(as_of, case)
    hits = _hits(queries, papers, case)
    _open([*named_in(case.task.question), *hits], PAGES, date, found, case)
    _open(_linked(queries, found, case), LINKS, date, found, case)
    # An extract is of today's page, so it is of no use for a past date.
    extracts = [] if date else list(map(extract, hits.values()))
    found.opened |= dict.fromkeys(case.library.add(extracts[:EXTRACTS]), "snippet")
    return found


def _asked_date(as_of: str, case: Case) -> datetime.date | None:
    """Only in a year that the question names."""
    with suppress(ToolError):
        return last_day(as_of) if as_of[:4] in case.task.question else None
    return None


def _hits(queries: Sequence[str], papers: bool, case: Case) -> dict[str, Hit]:
    """Each query's best first."""
    case.browser()  # It is made on first use, and the threads must share one.
    jobs = [(query, True) for query in queries[-1:] if papers] + [(it, False) for it in queries]
    outcomes = _at_once(lambda job: search(*job, case), jobs)
    lists = [it for it in outcomes if not isinstance(it, ToolError)]
    return {hit.url: hit for hit in chain.from_iterable(zip_longest(*lists)) if hit}


def _open(
    urls: Iterable[str], most: int, date: datetime.date | None, found: Gathered, case: Case
) -> None:
    browser, task = case.browser(), case.task

    def visit(url: str) -> list[Source]:
        return browser.visit(
            url, case.perception, date=date, benchmark=task.benchmark, question=task.question
        )

    done = {*found.visited, *(url for it in case.searches for url in it.visited)}
    chosen = [url for url in dict.fromkeys(urls) if f"{date or ''} {url}" not in done][:most]
    found.visited += [f"{date or ''} {url}" for url in chosen]
    for outcome in _at_once(visit, chosen):
        if isinstance(outcome, Unreachable):
            found.unreachable = str(outcome)
        elif not isinstance(outcome, ToolError):
            found.opened |= dict.fromkeys(case.library.add(outcome), "page")


def _linked(queries: Sequence[str], found: Gathered, case: Case) -> list[str]:
    """Where the best lines link to: the likeliest next hop."""
    library, pages = case.library, list(dict.fromkeys([*case.ids("page"), *found.opened]))
    ranked = library.rank(" ".join([case.task.question, *queries]), pages).refs
    best = [ref for ref in ranked if library.line(ref).kind == "text"][:LEADING_LINES]
    return [
        urldefrag(link.url).url
        for ref in best
        for link in library.source(ref[0]).links
        # A footnote's mark is in many a line, and a link on its own is a menu's.
        if 3 < len(link.text) < len(library.line(ref).text)
        and link.text in library.line(ref).text
        and find(link.text, library.line(ref).text)
    ]


def _at_once(job: Callable[[J], T], items: Sequence[J]) -> list[T | ToolError]:
    def attempt(item: J) -> T | ToolError:
        try:
            return job(item)
        except ToolError as error:
            return error

    with ThreadPoolExecutor(PAGES) as pool:
        return list(pool.map(attempt, items))
