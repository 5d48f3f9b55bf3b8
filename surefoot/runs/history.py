"""Erasing what a home holds of past questions."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from surefoot import graph_loader
from surefoot.errors import ServiceUnavailable
from surefoot.results.sqlite import has_running_task
from surefoot.results.table import ResultsTable
from surefoot.settings import Settings

_DIGEST = r"[0-9a-f]{16}"
_ANY = ""
COPIES = {"parsed": _ANY, "transcripts": _DIGEST, "pages": r"^(task-[0-9a-f]+|eval)\.html$"}
"""Folders with copies of the user's material that cannot be told apart by file or by task, and
that Surefoot can make again. Each has a pattern for the names of Surefoot's own files, because the
home may be a folder in which the user keeps other things."""
HISTORY = {
    "": r"^(results\.sqlite(-wal|-shm)?|questions\.json)$",
    **COPIES,
    "checkpoints": _DIGEST,
    "web": _DIGEST,
    "attachments": _ANY,
    "gaia": r"^(validation|test)\.parquet$",
    "submissions": r"^[\d-]+\.json$",
    "logs": r"^ollama-.*\.log$",
}
"""Everything in a home but its settings and corpora."""
_INTERRUPTED_WRITE = r"^tmp\w+\.part$"


def files_of(home: Path, folders: dict[str, str]) -> list[Path]:
    return [
        path
        for folder, pattern in folders.items()
        for path in sorted(home.glob(f"{folder}/**/*" if folder else "*"))
        if path.is_file() and re.search(f"{pattern}|{_INTERRUPTED_WRITE}", path.name)
    ]


def erase_history(home: Path) -> int:
    """Returns the number of files deleted. No database is opened, so a damaged one goes too."""
    if has_running_task(home):
        raise ServiceUnavailable("A question is being worked on. Stop it, then erase again.")
    return _delete(files_of(home, HISTORY))


def erase_copies(home: Path) -> None:
    _delete(files_of(home, COPIES))


def erase_task(settings: Settings, table: ResultsTable, key: str) -> None:
    with without_checkpoint(settings, table, key) as claimed:
        claimed.erase(key)


@contextmanager
def without_checkpoint(settings: Settings, table: ResultsTable, key: str) -> Iterator[ResultsTable]:
    """Claims a task and deletes its checkpoint. Gives the table to change the task through."""
    with table.claim(key) as claimed:
        if not claimed:
            raise ServiceUnavailable(
                "A question that must be erased is still being worked on."
                " Stop it or let it end, then run this again."
            )
        graph_loader.forget(settings, key)
        yield claimed


def _delete(paths: list[Path]) -> int:
    for path in paths:
        path.unlink(missing_ok=True)
    return len(paths)
