"""The Agents Course and GAIA."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option, Typer

from surefoot.cli import flags
from surefoot.cli.setup import settings_for
from surefoot.cli.verbs.questions import run

app = Typer()


@app.command()
def check(
    quick: Annotated[
        bool, Option("--quick", help="Skip the sample tasks, which take minutes on a CPU.")
    ] = False,
    model: flags.Model = None,
    yes: flags.Yes = False,
    as_json: flags.Json = False,
) -> None:
    """Try the model and all else that a course run needs, and say how to mend what fails."""
    from surefoot.cli.check import show_findings
    from surefoot.course.checks.all_checks import findings

    found = findings(settings_for(model), yes=yes, quick=quick)
    raise Exit(0 if show_findings(found, as_json=as_json) else 1)


@app.command()
def test(
    effort: flags.Effort = "normal",
    model: flags.Model = None,
    yes: flags.Yes = False,
    as_json: flags.Json = False,
) -> None:
    """Try one random task of the course."""
    from surefoot.course.assignments import random_task_id

    run(
        task_id=[random_task_id(settings_for(model))],
        force=True,
        effort=effort,
        model=model,
        yes=yes,
        as_json=as_json,
    )


@app.command()
def submit(
    yes: Annotated[bool, Option("--yes", "-y", help="Send without being asked.")] = False,
    include_guesses: flags.Guesses = False,
    username: Annotated[str | None, Option(help="Default: HF_USERNAME.")] = None,
    agent_code: Annotated[
        str | None, Option(help="Your code's URL. Default: from SPACE_ID.")
    ] = None,
    model: flags.Model = None,
    as_json: flags.Json = False,
) -> None:
    """Send the course's answers to be scored."""
    from surefoot.course import submit as submission

    submission.submit(
        settings_for(model),
        yes=yes,
        include_guesses=include_guesses,
        username=username,
        agent_code=agent_code,
        as_json=as_json,
    )


@app.command()
def export(
    output: flags.Output = None, include_guesses: flags.Guesses = False, model: flags.Model = None
) -> None:
    """Write the answers to GAIA's test split as the leaderboard's JSON Lines."""
    from surefoot.course import export as leaderboard

    leaderboard.export(settings_for(model), output, include_guesses=include_guesses)


@app.command()
def showcase(folder: Path) -> None:
    """Stage the code and a static page for a public Space, without anything private."""
    from surefoot.course.showcase import stage

    stage(folder)
