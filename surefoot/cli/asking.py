"""`ask` and `run`: a question or a list, worked through and reported."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from surefoot.cli.progress import work_through
from surefoot.cli.reports import show_result, show_status
from surefoot.console import one_line, out_json, say
from surefoot.errors import SurefootError
from surefoot.research.attachments import attachments_of
from surefoot.results import Agent
from surefoot.runs.batch import Batch, Options
from surefoot.runs.tasks import Assignment, checked_question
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
    """A question is asked anew each time, unless its last asking was cut short: that resumes."""
    checked_question(question)
    attachments_of(files)  # A mistyped name should not wait for a model to start.
    table = settings.results()
    nameless = Assignment("", question, files=tuple(files), corpus=corpus)
    # The defaults add nothing, so that a question cut short under an earlier release resumes.
    chosen = [options.corpus_name, *options.under, settings.locale]
    chosen += [options.effort] if options.effort != "normal" else []
    scope = [str((corpus, options.web, options.budget)), *filter(None, chosen)]
    task_id = f"ask-{nameless.key(*scope)[:8]}"
    assignment = Assignment(task_id, question, files=tuple(files), corpus=corpus)
    key = assignment.key(table.profile, options.variant)
    table.discard(key)
    batch = Batch(table, "ask", [assignment], options)
    try:
        work_through(batch, open_agent)
    except SurefootError:
        if table.result(key).status != "failed":
            raise
    result = table.result(key)
    if result.status == "pending":
        raise SurefootError("Another Surefoot is working on this very question.")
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
