"""What the results table needs of the database that holds it."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol

Values = Mapping[str, object]
MATERIAL_TABLE = """
CREATE TABLE material (key text, kind text, place text, PRIMARY KEY (key, kind, place));
INSERT INTO material SELECT key, 'unrecorded', '""'
    FROM (SELECT key FROM tasks UNION SELECT key FROM results UNION SELECT key FROM exchanges) old;
INSERT INTO material SELECT DISTINCT key, 'corpus', '""' FROM tasks WHERE suite = 'ask';
"""
"""Adds the record of what each task read. Of the tasks from before it, only those of `ask` could
have used a corpus."""


class Transaction(Protocol):
    """Placeholders in the SQL are written `:name`."""

    def execute(self, sql: str, values: Values = ..., /) -> Any: ...
    def executemany(self, sql: str, values: Iterable[Values], /) -> Any: ...


class Store(Protocol):
    keyed_tables: tuple[str, ...]
    """Every table that holds something of a task, under the task's key."""

    def transaction(self) -> AbstractContextManager[Transaction]: ...

    def claim(self, key: str) -> AbstractContextManager["Store | None"]:
        """Gives the store to write a task through, or None while someone else has claimed the
        task. A claim ends, at the latest, with the process that made it."""

    def scrub(self) -> None:
        """Removes what deleted rows leave behind in the files, as far as the database can."""
