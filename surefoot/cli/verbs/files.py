"""Files as the agent gets them."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from surefoot.cli import flags
from surefoot.cli.setup import settings_for
from surefoot.console import out

app = Typer()


@app.command()
def read(file: Path, model: flags.Model = None, yes: flags.Yes = False) -> None:
    """Print the whole text of a file as the agent gets it."""
    from surefoot.cli.perception import lazy_perception
    from surefoot.readers import files, formats, render

    with lazy_perception(settings_for(model), yes=yes) as perception:
        out(render.render(formats.read(files.load_attachment(file), perception)))


@app.command()
def sql(
    query: Annotated[str | None, Argument(help="One SELECT over t1, t2 and so on.")] = None,
    file: Annotated[list[Path] | None, Option(help="A file or a folder. Repeatable.")] = None,
    locale: flags.Locale = None,
    model: flags.Model = None,
    yes: flags.Yes = False,
    as_json: flags.Json = False,
) -> None:
    """Query the tables in files as the agent gets them. With no query, list them."""
    from surefoot.cli import sql as tables
    from surefoot.cli.perception import lazy_perception

    settings = settings_for(model, locale)
    with lazy_perception(settings, yes=yes) as perception:
        tables.sql(settings, query, file or [], perception, as_json=as_json)
