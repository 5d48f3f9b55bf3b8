"""The preconditions of operations, each measured by code."""

from collections.abc import Iterable

from nodes.context import Work
from surefoot.evidence.ranking import LineRef, Ranking

POOR_COVERAGE = 0.4
CROWD = 12
"""Matching passages that deep reading left out, beyond which grading pays."""
STALLS_OVER_TEXT = 2
STALLS = 6


def untried(name: str) -> str:
    return f"{name} is untried"


def conditions(work: Work, names: Iterable[str]) -> set[str]:
    desk, notebook = work.desk, work.desk.notebook
    ranking = best_text(work)
    unread = [ref for ref in ranking.refs if not desk.is_shown(ref)]
    has_text = work.task.corpus or any(
        desk.library.index(key).paragraphs
        for key in desk.ids("given")
        if not desk.library.source(key).tables
    )
    holds = {
        "matching text": bool(ranking.refs),
        "unread text": bool(unread),
        "crowd": len({(key, desk.library.line((key, n)).block) for key, n in unread}) > CROWD,
        "graded text": bool(notebook.graded),
        "poor match": has_text and ranking.coverage < POOR_COVERAGE and len(notebook.queries) == 1,
        "second source": bool(desk.ids("second")),
        "something to try": _something_to_try(work),
    }
    held = {name for name, true in holds.items() if true}
    return held | {untried(name) for name in names if name not in notebook.done}


def best_text(work: Work) -> Ranking:
    """The first source's lines for the latest query, or none if the best is a row or code:
    those are for the agent's tools."""
    desk = work.desk
    ranking = desk.rank(desk.notebook.queries[-1], desk.ids("given"))
    if ranking.refs and not _is_prose(ranking.refs[0], work):
        return Ranking([], 1.0)
    return Ranking([ref for ref in ranking.refs if _is_prose(ref, work)], ranking.coverage)


def is_plain_text(work: Work) -> bool:
    """Whether the task has nothing to work on but the text that it came with."""
    task, desk = work.task, work.desk
    return bool(desk.ids("given", "second")) and not (
        task.web or task.files or task.corpus or desk.tables()
    )


def _is_prose(ref: LineRef, work: Work) -> bool:
    is_code = work.desk.library.source(ref[0]).title.endswith(".py")
    return work.desk.library.line(ref).kind == "text" and not is_code


def _something_to_try(work: Work) -> bool:
    return work.desk.notebook.stalls < (STALLS_OVER_TEXT if is_plain_text(work) else STALLS)
