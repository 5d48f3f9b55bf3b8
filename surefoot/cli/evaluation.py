"""`eval`: run labelled tasks, then score them."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from surefoot.cli.progress import work_through
from surefoot.console import out, out_json, say
from surefoot.errors import UsageError
from surefoot.evaluation.labelled import load
from surefoot.evaluation.page import evaluation_page
from surefoot.evaluation.report import Outcome, describe, tally
from surefoot.evaluation.scorers import Rule
from surefoot.home import write_atomically
from surefoot.models import specialists
from surefoot.results import Agent
from surefoot.runs.batch import Batch, Options
from surefoot.settings import Settings


def evaluate(
    settings: Settings,
    open_agent: Callable[[], AbstractContextManager[Agent]],
    source: str,
    *,
    level: int | None,
    limit: int | None,
    options: Options,
    as_json: bool,
    html: Path | None,
) -> bool:
    """Returns False if a task failed, or if another run is still working on one."""
    labelled = load(settings, source, level, limit, options.only)
    variant = _variant(settings, options)
    table = settings.results()
    # A second try at only the abstentions would flatter the figures.
    options = replace(options, only=list(labelled.labels), skip_abstained=True, variant=variant)
    suite = f"eval {labelled.name} ({variant})"
    batch = Batch(table, suite, labelled.assignments, options)
    if options.force:
        with open_agent() as agent:
            # The table keeps an old answer over a new abstention, which would flatter them too.
            for row in batch.rows():
                table.discard(row.key)
                agent.forget(row.key)
            batch = Batch(table, suite, labelled.assignments, options)
            work_through(batch, lambda: nullcontext(agent))
    elif batch.to_do:
        work_through(batch, open_agent)

    scored = [(r, Outcome(r.task_id, labelled.labels[r.task_id], r.result)) for r in batch.rows()]
    report = tally([outcome for _, outcome in scored], labelled.rule)
    if as_json:
        run = {"source": labelled.name, "model": settings.profile, "settings": variant}
        results = [_summary(outcome, labelled.rule) for _, outcome in scored]
        out_json(run | report.model_dump() | {"results": results})
    else:
        for name, figures in [("Model", settings.profile), *describe(report)]:
            out(f"{name:<13}{figures}")
    if html:
        title = f"Evaluation of {source}" + (f", level {level}" if level else "")
        tasks = [(row, outcome, table.exchanges(row.key)) for row, outcome in scored]
        setting = f"{settings.profile} · {variant}"
        _write(html, evaluation_page(title, setting, report, tasks, labelled.rule))
    if unfinished := report.failed + report.pending:
        say(f"Not finished: {unfinished} of {report.tasks} tasks. The same command resumes them.")
    return not unfinished


def _variant(settings: Settings, options: Options) -> str:
    """Names the settings, other than the models, that change results. It is never empty, which
    keeps these results apart from those of `run`."""
    parts = {
        "num_ctx": settings.num_ctx,
        "budget": "default" if options.budget is None else options.budget,
        "web": {None: "default", True: "on", False: "off"}[options.web],
        "specialists": "on" if specialists.in_use(settings) else "off",
        "whisper": settings.whisper_model,
    }
    parts |= {"effort": options.effort} if options.effort != "normal" else {}
    parts |= {"locale": settings.locale} if settings.locale else {}
    return " ".join(
        [*(f"{name}={value}" for name, value in parts.items()), options.variant]
    ).strip()


def _summary(outcome: Outcome, rule: Rule) -> dict[str, object]:
    shown = {"answer", "status", "reason", "cause", "basis", "best_guess", "cost", "usage"}
    return {
        "task_id": outcome.task_id,
        "mark": outcome.mark(rule),
        "answers": list(outcome.labels),
        **outcome.result.model_dump(include=shown),
    }


def _write(path: Path, page: str) -> None:
    try:
        write_atomically(path, page.encode())
    except OSError as error:
        raise UsageError(
            f"Cannot write {path}: {error.strerror}. The results are kept, so choose another path."
        ) from error
    say(f"Wrote {path}")
