"""`check`'s probes of the packages, the home and the sandbox."""

import importlib
import platform
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing

from surefoot.course.checks.findings import INSTALL, REINSTALL, Finding, Shortfall, examine
from surefoot.errors import SurefootError, UsageError
from surefoot.home import private_folder
from surefoot.results.table import ResultsTable
from surefoot.settings import Settings
from surefoot.stop import Stop

PACKAGES = (
    "av",
    "bs4",
    "ddgs",
    "duckdb",
    "huggingface_hub",
    "langchain_ollama",
    "langgraph.checkpoint.sqlite",
    "lxml.etree",
    "openpyxl",
    "PIL.Image",
    "pypdfium2",
    "python_calamine",
    "sqlglot",
    "wasmtime",
    "xlrd",
    "youtube_transcript_api",
)
"""These load only when a task needs them, so a broken one would show only hours into a run."""
_AMPLE_BYTES = 10**9


def installation_findings(settings: Settings) -> Iterator[Finding]:
    yield examine("dependencies", _dependencies)
    yield examine("home", lambda: _home(settings))
    yield examine("sandbox", lambda: _sandbox(settings))


def _dependencies() -> str:
    broken = []
    for name in PACKAGES:
        try:
            importlib.import_module(name)
        except (ImportError, OSError) as error:
            broken.append(f"{name} does not load ({error}).")
    if broken:
        raise SurefootError(f"{' '.join(broken)} {REINSTALL}")
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
    except sqlite3.OperationalError as error:
        raise SurefootError(
            "This Python's SQLite has no full-text search. Use `uv sync --managed-python`."
        ) from error
    return f"Python {platform.python_version()}, and {len(PACKAGES)} packages that load."


def _home(settings: Settings) -> str:
    home = private_folder(settings.home)
    try:
        tempfile.TemporaryFile(dir=home).close()
        ResultsTable(home, settings.profile).rows()
    except OSError as error:
        raise UsageError(
            f"Cannot write to {home}: {error.strerror}. Set SUREFOOT_HOME to a folder of yours."
        ) from error
    free = shutil.disk_usage(home).free
    if free < _AMPLE_BYTES:
        raise Shortfall(
            f"{home} has only {free // 10**6} MB free. Make room, or set SUREFOOT_HOME."
        )
    return f"{home}, with {free / 10**9:.0f} GB free."


def _sandbox(settings: Settings) -> str:
    from surefoot.sandbox import libraries
    from surefoot.sandbox.python import run_python

    names = ", ".join(dict.fromkeys(["sympy", *libraries.installed()]))
    ran = run_python(f"import {names}\nprint(sum(range(101)))", (), settings.cache, Stop())
    if ran.output.strip() != "5050":
        raise SurefootError(
            f"Python in the sandbox gave {ran.error or ran.output!r} for a sum. {REINSTALL}"
        )
    if "chess" not in libraries.installed():
        raise Shortfall(f"Python runs in it, but the `chess` extra is missing. {INSTALL}")
    return f"Python ran in it, imported {names}, and got a sum right."
