"""Labelled tasks, split into what the agent gets and what only the scorer gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from surefoot.errors import UsageError
from surefoot.evaluation.scorers import Rule, exact_match, gaia_match
from surefoot.runs.tasks import Assignment, read_entries
from surefoot.settings import Settings

GAIA = "gaia"


@dataclass(frozen=True)
class Labelled:
    name: str
    assignments: list[Assignment]
    """All of the source's tasks, chosen or not."""
    labels: dict[str, list[str]]
    """The chosen tasks only, by id."""
    rule: Rule


def load(
    settings: Settings, source: str, level: int | None, limit: int | None, only: Sequence[str]
) -> Labelled:
    if limit is not None and limit < 1:
        raise UsageError("--limit must be at least 1.")
    if source == GAIA:
        return _gaia(settings, level, limit, only)
    if level is not None:
        raise UsageError("--level goes with `eval gaia`. A tasks file has no levels.")
    return _file(Path(source), limit, only)


def _file(path: Path, limit: int | None, only: Sequence[str]) -> Labelled:
    entries = {entry.task_id: entry for entry in read_entries(path)}
    assignments = [entry.assignment(path.parent) for entry in entries.values()]
    if leak := next((a for a in assignments if path.resolve() in map(Path.resolve, a.files)), None):
        raise UsageError(
            f'Task "{leak.task_id}" attaches {path} itself, which would show the agent the labels.'
        )
    labels = {}
    for task_id in _choose(list(entries), limit, only):
        if (answers := entries[task_id].answers) is None:
            raise UsageError(
                f'Task "{task_id}" of {path} has no `answers`. Add a list (empty for an'
                " unanswerable task), or use `run --tasks` to answer without scoring."
            )
        labels[task_id] = answers
    return Labelled(str(path.resolve()), assignments, labels, exact_match)


def _gaia(
    settings: Settings, level: int | None, limit: int | None, only: Sequence[str]
) -> Labelled:
    # The Hub's client is slow to import, and a tasks file has no use for it.
    from surefoot.course.assignments import gaia_assignments, gaia_task_ids
    from surefoot.course.gaia import gaia_tasks

    chosen = _choose(gaia_task_ids(settings, "validation", level), limit, only)
    labels = {task.question.task_id: [task.label] for task in gaia_tasks(settings, "validation")}
    assignments = gaia_assignments(settings, "validation", level, chosen)
    return Labelled(GAIA, assignments, {name: labels[name] for name in chosen}, gaia_match)


def _choose(ids: list[str], limit: int | None, only: Sequence[str]) -> list[str]:
    if unknown := set(only).difference(ids):
        raise UsageError(f'No task to evaluate has the id "{min(unknown)}".')
    return [task_id for task_id in ids if not only or task_id in only][:limit]
