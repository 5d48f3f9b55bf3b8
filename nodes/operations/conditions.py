"""The preconditions of operations, each measured by code."""

from collections.abc import Iterable
from dataclasses import replace

from nodes.context import Work
from surefoot.evidence import questions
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
    beyond = beyond_extraction(work, ranking)
    holds = {
        "matching text": bool(ranking.refs),
        "unread text": bool(unread),
        "crowd": len({(key, desk.library.line((key, n)).block) for key, n in unread}) > CROWD,
        "graded text": bool(notebook.graded),
        "poor match": has_text and ranking.coverage < POOR_COVERAGE and len(notebook.queries) == 1,
        "reranked text": bool(notebook.reranked) and "rerank" in notebook.done,
        "extract": notebook.extract is not None,
        "extractable": not beyond,
        "not extractable": bool(beyond),
        "second source": bool(desk.ids("second")),
        "something to try": _something_to_try(work, unread),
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
    prose = [ref for ref in ranking.refs if _is_prose(ref, work)]
    refs = list(dict.fromkeys([*desk.notebook.reranked, *prose]))
    # The reranker's best may be any distance down the word ranking.
    return replace(ranking, refs=refs, leaders=ranking.leaders + bool(desk.notebook.reranked))


def beyond_extraction(work: Work, ranking: Ranking) -> str | None:
    """Why no span of the prose can be the answer."""
    question, desk = work.task.question, work.desk
    if not desk.ids("given", "second") and not work.task.corpus:
        return "question comes with no documents"
    if questions.asks_yes_or_no(question) and " or " not in question:
        return "question asks for yes or no"
    if questions.asks_for_calculation(question):
        return "question needs a calculation"
    if desk.tables() and (not ranking.refs or questions.asks_for_aggregate(question)):
        return "question needs a query over a table"
    return None


def is_plain_text(work: Work) -> bool:
    """Whether the task has nothing to work on but the text that it came with."""
    task, desk = work.task, work.desk
    return bool(desk.ids("given", "second")) and not (
        task.web or task.files or task.corpus or desk.tables()
    )


def _is_prose(ref: LineRef, work: Work) -> bool:
    is_code = work.desk.library.source(ref[0]).title.endswith(".py")
    return work.desk.library.line(ref).kind == "text" and not is_code


def _something_to_try(work: Work, unread: list[LineRef]) -> bool:
    """Over plain text that has been read, a turn is worth its long prompt only if the question
    needs more than reading."""
    notebook, question = work.desk.notebook, work.task.question
    if not is_plain_text(work):
        return notebook.stalls < STALLS
    needs_more = (
        len(notebook.needs) > 1
        or notebook.beyond_reading
        or bool(work.plan.work)
        or work.plan.answer_type in ("list", "yes_no")
        or questions.asks_yes_or_no(question)
        or questions.asks_for_calculation(question)
        or questions.asks_for_transformation(question)
        or len(work.desk.fit(unread, work.room)) < len(unread)
        or not any(name.startswith("read_") for name in notebook.done)
    )
    return needs_more and notebook.stalls < STALLS_OVER_TEXT
