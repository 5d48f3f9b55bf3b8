"""`ask` and `run`: a question or a list, worked through and reported."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from surefoot.cli.progress import work_through
from surefoot.cli.reports import show_result, show_status
from surefoot.console import one_line, out_json, say
from surefoot.corpus.names import checked_name
from surefoot.errors import SurefootError
from surefoot.results import Agent
from surefoot.results.table import ASK
from surefoot.runs.batch import Batch, Options
from surefoot.runs.tasks import Assignment, LoadedFiles, checked_question
from surefoot.settings import Settings

OpenAgent = Callable[[], AbstractContextManager[Agent]]
_EXIT_CODES = {"answered": 0, "abstained": 3, "failed": 1}


def ask(
    settings: Settings,
    open_agent: OpenAgent,
    question: str,
    files: Sequence[Path],
    *,
    corpus: bool,
    options: Options,
    as_json: bool,
) -> int:
    """Returns the exit code. No stored answer is reused, but an interrupted question resumes."""
    checked_question(question)
    # The files are read first, so that a mistyped name does not wait for a model to start.
    unnamed = Assignment("", question, files=tuple(files), corpus=corpus, loaded=LoadedFiles(files))
    table = settings.results()
    # Default options add nothing to the id, so that ids from earlier releases stay the same.
    chosen = [options.corpus_name, *options.under, settings.locale]
    chosen += [options.effort] if options.effort != "normal" else []
    scope = [str((corpus, options.web, options.budget)), *filter(None, chosen)]
    task_id = f"ask-{unnamed.key(*scope)[:8]}"
    assignment = replace(unnamed, task_id=task_id)
    if corpus:
        options = replace(options, corpus_name=checked_name(settings, options.corpus_name))
    key = assignment.key(table.profile, options.variant)
    table.discard(key)
    batch = Batch(table, ASK, [assignment], options)
    try:
        work_through(batch, open_agent)
    except SurefootError:
        if table.result(key).status != "failed":
            raise
    result = table.result(key)
    if result.status == "pending":
        raise SurefootError("Another Surefoot is working on the same question. Wait for it to end.")
    if as_json:
        out_json(result.model_dump(mode="json"))
    elif result.status == "failed":
        say(one_line(result.reason))
    else:
        show_result(result)
        say(f"\nTo see how: explain {task_id}")
    return 2 if result.cause == "input" else _EXIT_CODES[result.status]


def run(
    settings: Settings,
    open_agent: OpenAgent,
    suite: str,
    assignments: Sequence[Assignment],
    options: Options,
    *,
    as_json: bool,
) -> int:
    batch = Batch(settings.results(), suite, assignments, options)
    work_through(batch, open_agent)
    rows = batch.rows()
    show_status(rows, as_json=as_json)
    if failed := sum(row.result.status == "failed" for row in rows):
        say(f"{failed} failed. The same command resumes from where each stopped.")
    return 1 if failed else 0
