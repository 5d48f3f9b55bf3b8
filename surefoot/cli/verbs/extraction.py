"""A table from many files."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

from surefoot.cli import flags
from surefoot.cli.setup import agent_for, settings_for

app = Typer()


@app.command()
def extract(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Files and folders.")],
    fields: Annotated[
        Path | None, Option(help="A YAML or JSON file that maps names to `type` and `question`.")
    ] = None,
    field: Annotated[
        list[str] | None, Option(metavar="NAME:TYPE:QUESTION", help="One field. Repeatable.")
    ] = None,
    out: Annotated[
        Path | None, Option("--out", "--output", "-o", help="An .xlsx, .csv or .jsonl file.")
    ] = None,
    effort: Annotated[
        Literal["low", "normal", "high"],
        Option(help="High reads all of a file before it says not_found."),
    ] = "normal",
    locale: Annotated[
        str | None, Option(help="How the files write dates and numbers, such as en_GB or de_DE.")
    ] = None,
    force: flags.Force = False,
    workers: Annotated[int, Option(min=1, max=64, help="Files worked on at once.")] = 1,
    model: flags.Model = None,
    yes: flags.Yes = False,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each file.")] = False,
) -> None:
    """Put the same questions to each of many files, and make a table of the answers."""
    from surefoot.cli import extraction

    settings = settings_for(model, locale)
    request = extraction.Request(paths, fields, field or [], out, effort, force, workers, as_json)
    raise Exit(extraction.extract(settings, agent_for(settings, yes), request))
