"""The `surefoot` command: its groups of verbs, and how an error ends it."""

import gc
import io
import os
import sys

from typer import Typer

from surefoot.cli.verbs import corpus, course, extraction, files, history, questions, serving
from surefoot.console import say
from surefoot.errors import SurefootError, UsageError

app = Typer(
    help="Answers exact-match questions with evidence that code has checked, or abstains.\n\n"
    "`--all` alone means `run`. Exit codes: 0 done, 1 failed, 2 usage, 3 `ask` abstained.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in (questions, extraction, files, corpus, history, course, serving):
    app.add_typer(group.app)


def main() -> None:
    # Starting is faster without pydantic's search for plugins, and with fewer garbage collections.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "true")
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        # Windows would otherwise write a pipe in a code page that lacks most letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = sys.argv[1:]
    if "--all" in arguments and (arguments[0] == "run" or arguments[0].startswith("-")):
        arguments = [
            "run",
            *(word for word in arguments[arguments[0] == "run" :] if word != "--all"),
        ]
    try:
        app(arguments, prog_name="surefoot")
    except (SurefootError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        # Saves Python a last garbage collection over everything that was imported.
        gc.freeze()
