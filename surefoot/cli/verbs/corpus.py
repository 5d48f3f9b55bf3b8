"""The index of the user's own documents."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from surefoot.cli import flags
from surefoot.cli.setup import settings_for
from surefoot.errors import UsageError

app = Typer()


@app.command()
def index(
    paths: Annotated[list[Path] | None, Argument()] = None,
    name: flags.CorpusName = None,
    listing: Annotated[bool, Option("--list", help="Show what is in, and what is not.")] = False,
    forget: Annotated[
        bool, Option("--forget", help="Take these paths out of the corpus and of stored results.")
    ] = False,
    model: flags.Model = None,
    yes: flags.Yes = False,
    as_json: flags.Json = False,
) -> None:
    """Add files and folders to the corpus, or bring them up to date."""
    from surefoot.cli import corpus as commands
    from surefoot.cli.perception import lazy_perception

    if listing and forget:
        raise UsageError("Give --forget or --list, not both. Nothing was forgotten.")
    settings = settings_for(model)
    if listing:
        commands.listing(settings, name, paths or [], as_json=as_json)
    elif not paths:
        raise UsageError("Name the files or folders, or give --list.")
    elif forget:
        commands.forget(settings, name, paths, as_json=as_json)
    else:
        with lazy_perception(settings, yes=yes) as perception:
            done = commands.index(settings, name, paths, perception, yes=yes, as_json=as_json)
        raise Exit(0 if done else 1)


@app.command()
def search(
    query: str,
    limit: Annotated[int, Option(min=1, max=1000, help="How many passages.")] = 10,
    name: flags.CorpusName = None,
    under: flags.Under = None,
    as_json: flags.Json = False,
) -> None:
    """Search the corpus."""
    from surefoot.cli import corpus as commands

    commands.search(
        settings_for(None), name, query, under=under or [], limit=limit, as_json=as_json
    )
