"""The `erase` verb."""

from collections.abc import Sequence
from pathlib import Path

from surefoot.console import confirm, one_line, out, out_json, say
from surefoot.errors import UsageError
from surefoot.results.table import ResultsTable, Row
from surefoot.runs import history
from surefoot.settings import Settings


def erase_home(settings: Settings, *, yes: bool, as_json: bool) -> bool:
    """Returns False if the user declined."""
    home = settings.home
    paths = history.files_of(home, history.HISTORY)
    places = ", ".join(dict.fromkeys(path.relative_to(home).parts[0] for path in paths))
    if paths and not (yes or confirm(f"Erase the history in {home} ({places}) for good?")):
        say("Nothing was erased.")
        return False
    count = history.erase_history(home)
    if as_json:
        out_json({"files": count})
    else:
        out(f"Files erased: {count:,}. Settings and corpora stay.")
    if settings.database_url:
        say("The shared database is unchanged. To erase tasks there, give their ids or --tasks.")
    return True


def erase_tasks(
    settings: Settings, task_ids: Sequence[str], tasks: Path | None, *, yes: bool, as_json: bool
) -> bool:
    """Returns False if the user declined."""
    table = settings.results()
    rows = _chosen(table, task_ids, tasks)
    chosen = list(dict.fromkeys(row.task_id for row in rows))
    named = one_line(", ".join(chosen), 200)
    if not (yes or confirm(f"Erase these tasks for good: {named}?")):
        say("Nothing was erased.")
        return False
    # Nothing records whose earlier edition these were. In a shared database they may be others'.
    earlier = [] if settings.database_url else table.superseded()
    for key in (*(row.key for row in rows), *earlier):
        history.erase_task(settings, table, key)
    table.store.scrub()
    history.erase_copies(settings.home)
    if as_json:
        out_json({"tasks": chosen})
    else:
        out(f"Tasks erased: {len(chosen):,}.")
    return True


def _chosen(table: ResultsTable, task_ids: Sequence[str], tasks: Path | None) -> list[Row]:
    """An id must be whole and must mean one question, since a wrong guess cannot be undone."""
    rows = table.rows()
    if tasks:
        path = str(tasks.resolve())
        rows = [it for it in rows if it.suite == path or it.suite.startswith(f"eval {path} (")]
        if not rows:
            raise UsageError(
                f"{table.profile} has no task from {tasks}. See `status`, or pass --model."
            )
    for task_id in task_ids:
        questions = {row.question for row in rows if row.task_id == task_id}
        if not questions:
            raise UsageError(
                f'{table.profile} has no task "{task_id}". See `status`, or pass --model.'
            )
        if len(questions) > 1 and not tasks:
            raise UsageError(f'Several lists have a task "{task_id}". Choose one with --tasks.')
    return [row for row in rows if not task_ids or row.task_id in task_ids]
