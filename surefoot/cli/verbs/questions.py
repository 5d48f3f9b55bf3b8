"""Asking, and looking at what came of it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from surefoot.cli import flags
from surefoot.cli.setup import agent_for, chosen_tasks, page_path, settings_for
from surefoot.console import out, out_json

app = Typer()


@app.command()
def ask(
    question: str,
    file: Annotated[list[Path] | None, Option(help="A file or a folder. Repeatable.")] = None,
    corpus: Annotated[bool, Option("--corpus", help="Answer from what `index` holds.")] = False,
    name: flags.CorpusName = None,
    under: flags.Under = None,
    web: flags.Web = None,
    effort: flags.Effort = "normal",
    locale: flags.Locale = None,
    budget: flags.Budget = None,
    model: flags.Model = None,
    yes: flags.Yes = False,
    as_json: flags.Json = False,
) -> None:
    """Answer one question."""
    from surefoot.cli import asking
    from surefoot.runs.batch import Options

    settings, folders = settings_for(model, locale), tuple(str(it.absolute()) for it in under or ())
    options = Options(web=web, budget=budget, effort=effort, corpus_name=name, under=folders)
    corpus = corpus or name is not None or bool(under)
    agent = agent_for(settings, yes)
    raise Exit(
        asking.ask(
            settings, agent, question, file or [], corpus=corpus, options=options, as_json=as_json
        )
    )


@app.command()
def run(
    tasks: flags.Tasks = None,
    gaia: flags.Gaia = None,
    level: flags.Level = None,
    task_id: flags.TaskIds = None,
    force: flags.Force = False,
    skip_abstained: Annotated[
        bool, Option("--skip-abstained", help="Do not try these again.")
    ] = False,
    workers: flags.Workers = 1,
    web: flags.Web = None,
    effort: flags.Effort = "normal",
    locale: flags.Locale = None,
    budget: flags.Budget = None,
    model: flags.Model = None,
    yes: flags.Yes = False,
    as_json: flags.Json = False,
) -> None:
    """Work through the remaining tasks: the course's, a file's or GAIA's."""
    from surefoot.cli import asking
    from surefoot.runs.batch import Options

    settings = settings_for(model, locale)
    suite, assignments, only = chosen_tasks(settings, tasks, gaia, level, task_id or [])
    options = Options(only, force, skip_abstained, workers, web, budget, effort=effort)
    raise Exit(
        asking.run(settings, agent_for(settings, yes), suite, assignments, options, as_json=as_json)
    )


@app.command()
def status(
    tasks: flags.Tasks = None, model: flags.Model = None, as_json: flags.Json = False
) -> None:
    """Show each task's state."""
    from surefoot.cli.reports import listed_rows, show_status

    settings = settings_for(model)
    table = settings.results()
    suite = str(tasks.resolve()) if tasks else None
    if tasks and suite:
        from surefoot.runs.batch import enrol
        from surefoot.runs.tasks import read_assignments

        enrol(table, suite, read_assignments(tasks))
    show_status(listed_rows(table, suite), as_json=as_json)


@app.command()
def explain(
    task_id: Annotated[str, Argument(metavar="ID", help="A task's id, or the start of it.")],
    html: Annotated[bool, Option("--html", help="Write a page, with the prompts as sent.")] = False,
    output: flags.Output = None,
    model: flags.Model = None,
    as_json: flags.Json = False,
) -> None:
    """Show one task's plan, decisions, evidence and rejections."""
    from surefoot.cli.reports import as_record, find_row, show_explanation

    settings = settings_for(model)
    table = settings.results()
    row = find_row(table, task_id)
    if html or output:
        from surefoot.evaluation.page import task_page

        path = output or page_path(settings, f"task-{row.key[:12]}")
        path.write_text(task_page(row, table.exchanges(row.key)), encoding="utf-8")
        out(str(path))
    elif as_json:
        out_json(as_record(row))
    else:
        show_explanation(row)


@app.command("eval")
def evaluate(
    source: Annotated[str, Argument(metavar="FILE", help="Labelled tasks, or `gaia`.")],
    limit: Annotated[int | None, Option(min=1, help="Only the first so many tasks.")] = None,
    level: flags.Level = None,
    html: Annotated[bool, Option("--html", help="Also write a page.")] = False,
    output: flags.Output = None,
    force: flags.Force = False,
    workers: flags.Workers = 1,
    web: flags.Web = None,
    effort: flags.Effort = "normal",
    locale: flags.Locale = None,
    budget: flags.Budget = None,
    model: flags.Model = None,
    yes: flags.Yes = False,
    as_json: flags.Json = False,
) -> None:
    """Run and score labelled tasks."""
    from surefoot.cli import evaluation as command
    from surefoot.runs.batch import Options

    settings = settings_for(model, locale)
    finished = command.evaluate(
        settings,
        agent_for(settings, yes),
        source,
        level=level,
        limit=limit,
        options=Options(force=force, workers=workers, web=web, budget=budget, effort=effort),
        as_json=as_json,
        html=output or (page_path(settings, "eval") if html else None),
    )
    raise Exit(0 if finished else 1)
