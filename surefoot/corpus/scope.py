"""Which of a corpus's files a search may use."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from surefoot.corpus.database import listed
from surefoot.errors import UsageError

Filter = Callable[[str, str], bool]
"""Says whether a file is wanted, given its path and the name that citations give it."""


@dataclass(frozen=True)
class Scope:
    only: frozenset[int] | None = None
    without: frozenset[int] = frozenset()

    def sql(self, source: str) -> str:
        """Conditions to add to a WHERE, given the expression for a source's id."""
        tests = [("IN", self.only), ("NOT IN", self.without or None)]
        return " ".join(
            f"AND {source} {test} (SELECT id FROM sources WHERE file IN {listed(ids)})"
            for test, ids in tests
            if ids is not None
        )


def scope_of(db: sqlite3.Connection, under: Sequence[str | Path]) -> Scope:
    if not under:
        return Scope()
    files = _files(db)
    wanted = _filter(files, under)
    return Scope(frozenset(id for id, path, name in files if wanted(path, name)))


def filter_of(db: sqlite3.Connection, under: Sequence[str | Path]) -> Filter:
    return _filter(_files(db), under) if under else lambda path, name: True


def is_within(path: str, folder: str, separator: str = os.sep) -> bool:
    return path == folder or path.startswith(folder.rstrip(separator) + separator)


def _files(db: sqlite3.Connection) -> list[tuple[int, str, str]]:
    rows = db.execute("SELECT id, path, name FROM files")
    return [(id, os.fsdecode(path), name) for id, path, name in rows]


def _filter(files: list[tuple[int, str, str]], under: Sequence[str | Path]) -> Filter:
    tests = [_test(files, str(folder)) for folder in under]
    return lambda path, name: any(test(path, name) for test in tests)


def _test(files: list[tuple[int, str, str]], folder: str) -> Filter:
    """A folder is named as on disk, or as citations show it."""
    if folder and "\0" not in folder:
        typed, cited = os.path.abspath(folder), Path(folder).as_posix()  # noqa: PTH100
        # Following a network path would make Windows sign in to whatever host a request names.
        on_disk = typed if typed.startswith("\\\\") else os.path.realpath(typed)
        tests: list[Filter] = [
            lambda path, name: is_within(path, on_disk),
            lambda path, name: is_within(name, cited, "/"),
        ]
        for test in tests:
            if any(test(path, name) for _, path, name in files):
                return test
    raise UsageError(f'Nothing under "{folder}" is indexed. See: surefoot index --list')
