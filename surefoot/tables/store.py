"""Typed tables in SQLite, a row for each column: a sum reads one column and types nothing."""

import json
import sqlite3
import weakref
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from surefoot.errors import ToolError
from surefoot.sources.source import Source
from surefoot.tables.names import keys_of
from surefoot.tables.typed import Member, TypedTable, Vectors, type_table

FORMAT = 2
"""Raise it when typing changes. Files that were stored under another are typed again."""

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS typed_files (file INTEGER PRIMARY KEY, format INTEGER NOT NULL)",
    "CREATE TABLE IF NOT EXISTS typed_tables (id INTEGER PRIMARY KEY AUTOINCREMENT,"
    " file INTEGER NOT NULL, origin TEXT, place TEXT, headers TEXT, summary TEXT)",
    "CREATE INDEX IF NOT EXISTS typed_tables_by_file ON typed_tables (file)",
    "CREATE TABLE IF NOT EXISTS typed_vectors (id INTEGER, key TEXT, lines BLOB, UNIQUE (id, key))",
)


def keep(db: sqlite3.Connection, file: int, sources: Iterable[Source]) -> None:
    """Types and stores the file's tables, in place of any that it had. The caller commits."""
    drop(db, file)
    db.execute("INSERT INTO typed_files VALUES (?, ?)", (file, FORMAT))
    for source in sources:
        for table in source.tables:
            typed, vectors = type_table(table)
            origin, headers = source.origin or source.title, json.dumps(table.columns)
            row = (file, origin, table.where, headers, typed.model_dump_json(exclude_defaults=True))
            id = db.execute("INSERT INTO typed_tables VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
            rows = ((id, key, lines.encode(errors="replace")) for key, lines in vectors.items())
            db.executemany("INSERT INTO typed_vectors VALUES (?, ?, ?)", rows)


def drop(db: sqlite3.Connection, file: int) -> None:
    for statement in _SCHEMA:
        db.execute(statement)
    ids = "SELECT id FROM typed_tables WHERE file = ?"
    db.execute(f"DELETE FROM typed_vectors WHERE id IN ({ids})", [file])
    db.execute("DELETE FROM typed_tables WHERE file = ?", [file])
    db.execute("DELETE FROM typed_files WHERE file = ?", [file])


def stored(path: Path, files: Iterable[int]) -> Mapping[int, list[Member]]:
    """The stored tables of each of these files that was typed under the present format."""
    reader = _Reader(path)
    if not reader.db.execute("SELECT 1 FROM sqlite_master WHERE name = 'typed_files'").fetchall():
        return {}
    kept = {
        file
        for (file,) in reader.db.execute("SELECT file FROM typed_files WHERE format = ?", [FORMAT])
    }
    members: dict[int, list[Member]] = {file: [] for file in files if file in kept}
    for id, file, origin, where, headers, summary in reader.db.execute(
        "SELECT * FROM typed_tables ORDER BY id"
    ).fetchall():
        if file in members:
            keys = keys_of(tuple(json.loads(headers)))
            members[file].append(Member(origin, where, keys, partial(reader.load, id, summary)))
    return members


class _Reader:
    """A connection that stays open while any table that it loads is in use."""

    def __init__(self, path: Path) -> None:
        self.db = sqlite3.connect(path, timeout=30, check_same_thread=False)
        weakref.finalize(self, self.db.close)

    def load(self, id: int, summary: str) -> tuple[TypedTable, Vectors]:
        return TypedTable.model_validate_json(summary), partial(self._vector, id)

    def _vector(self, id: int, key: str) -> str:
        sql = "SELECT lines FROM typed_vectors WHERE id = ? AND key = ?"
        for (lines,) in self.db.execute(sql, (id, key)).fetchall():
            return bytes(lines).decode()
        raise ToolError("The corpus changed while it was being read. Ask again.")
