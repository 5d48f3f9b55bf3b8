"""Results in a SQLite file, which any number of threads and processes may share."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from surefoot.errors import SurefootError, UsageError
from surefoot.home import private_folder
from surefoot.results.store import MATERIAL_TABLE

FORMAT_VERSION = 3
"""Raise it, and add a step, whenever a result gains a field: older releases would refuse that
result as damaged."""
_FILE = "results.sqlite"
_FIRST_TABLES = """
CREATE TABLE tasks (
    profile TEXT, suite TEXT, task_id TEXT, key TEXT NOT NULL, question TEXT NOT NULL,
    PRIMARY KEY (profile, suite, task_id));
CREATE TABLE results (key TEXT PRIMARY KEY, result TEXT NOT NULL);
CREATE TABLE exchanges (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL,
    settled INTEGER NOT NULL DEFAULT 0, exchange TEXT NOT NULL);
CREATE INDEX exchanges_by_key ON exchanges (key);
"""
_STEPS = (_FIRST_TABLES, "", MATERIAL_TABLE)
"""The statements that lead to each format from the one before. Format 2 changed no table."""


class SqliteFile:
    keyed_tables: tuple[str, ...] = ("tasks", "results", "exchanges", "material")

    def __init__(self, home: Path) -> None:
        self._home = home
        self._path = private_folder(home) / _FILE
        with FileLock(home / "results.lock"), self.transaction() as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise UsageError(f"{self._path} was written by a newer Surefoot. Upgrade this one.")
            if version < FORMAT_VERSION:
                database.executescript(
                    f"PRAGMA journal_mode = WAL; BEGIN; {''.join(_STEPS[version:])}"
                    f" PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
                )

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                database.execute("PRAGMA synchronous = NORMAL")
                # A damaged row must not make the whole query fail.
                database.text_factory = lambda data: data.decode(errors="replace")
                yield database
        except sqlite3.DatabaseError as error:
            raise SurefootError(
                f"Cannot use {self._path}: {error}. Check the disk, or move the file aside."
            ) from error

    @contextmanager
    def claim(self, key: str) -> Iterator[Self | None]:
        with _locked(private_folder(self._home, "locks") / f"{key}.lock") as is_ours:
            yield self if is_ours else None

    def scrub(self) -> None:
        with self.transaction() as database:
            database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")


def has_results(home: Path) -> bool:
    return (home / _FILE).exists()


def has_running_task(home: Path) -> bool:
    for path in home.glob("locks/*.lock"):
        with _locked(path) as is_ours:
            if not is_ours:
                return True
    return False


@contextmanager
def _locked(path: Path) -> Iterator[bool]:
    """Gives False at once if someone else holds the lock."""
    lock = FileLock(path, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()
