"""Erasing what is stored of past questions."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from surefoot.cli import flags
from surefoot.cli.setup import settings_for
from surefoot.errors import UsageError

app = Typer()


@app.command()
def erase(
    task_ids: Annotated[
        list[str] | None, Argument(metavar="[ID]...", help="Only these tasks.")
    ] = None,
    tasks: Annotated[Path | None, Option("--tasks", help="Only this file's tasks.")] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Erase without being asked.")] = False,
    model: flags.Model = None,
    as_json: flags.Json = False,
) -> None:
    """Erase results, prompts, checkpoints, transcripts and downloads. Corpora stay."""
    from surefoot.cli import erasing

    settings = settings_for(model)
    if task_ids or tasks:
        done = erasing.erase_tasks(settings, task_ids or [], tasks, yes=yes, as_json=as_json)
    elif model:
        raise UsageError(
            "--model goes with ids or --tasks. Without them, every model's history is erased."
        )
    else:
        done = erasing.erase_home(settings, yes=yes, as_json=as_json)
    raise Exit(0 if done else 1)
