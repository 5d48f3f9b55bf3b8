"""The index's tables, and how a file's chunks get in and out of them."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from surefoot.corpus.chunks import Chunk
from surefoot.corpus.words import words_of
from surefoot.errors import ServiceUnavailable, UsageError

FORMAT = 1
"""Raise it when the tables, `Source` or `words_of` change."""
PART_BITS = 24
"""A row of `words` has its source's id above this many bits, and its own number below."""

SCHEMA = f"""
BEGIN;
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path BLOB UNIQUE NOT NULL, stamp TEXT, digest TEXT, notes TEXT
);
CREATE TABLE folders (path BLOB PRIMARY KEY, identity TEXT NOT NULL);
CREATE TABLE sources (
    id INTEGER PRIMARY KEY, file INTEGER NOT NULL, key BLOB NOT NULL, json TEXT NOT NULL
);
CREATE INDEX sources_by_file ON sources (file);
CREATE VIRTUAL TABLE words USING fts5 (terms, tokenize = 'porter ascii');
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def database_path(home: Path) -> Path:
    return home / "corpus" / "index.sqlite"


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """What is not committed is dropped on the way out."""
    try:
        with closing(sqlite3.connect(path, timeout=30)) as db:
            if format_of(db) not in (0, FORMAT):
                raise UsageError(
                    f"Another version of Surefoot made the index in {path.parent}."
                    " Delete that folder and run `index` again."
                )
            yield db
    except sqlite3.DatabaseError as error:
        raise ServiceUnavailable(
            f"The index in {path.parent} cannot be used: {error}."
            " If it is damaged, delete that folder and run `index` again."
        ) from error


def format_of(db: sqlite3.Connection) -> int:
    """0 until the tables are there."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def set_chunks(db: sqlite3.Connection, file: int, chunks: Iterable[Chunk]) -> None:
    """Chunks that the file already has stay as they are, so a small edit is a small write."""
    stale = dict(db.execute("SELECT key, id FROM sources WHERE file = ?", [file]))
    kept: set[bytes] = set()
    for chunk in chunks:
        key = hashlib.sha256(chunk.source.encode()).digest()[:16]
        if key not in kept and stale.pop(key, None) is None:
            _add(db, file, key, chunk)
        kept.add(key)
    gone = sorted(stale.values())
    spans = ((id << PART_BITS, (id + 1) << PART_BITS) for id in gone)
    db.executemany("DELETE FROM words WHERE rowid >= ? AND rowid < ?", spans)
    db.executemany("DELETE FROM sources WHERE id = ?", ([id] for id in gone))


def _add(db: sqlite3.Connection, file: int, key: bytes, chunk: Chunk) -> None:
    added = db.execute("INSERT INTO sources VALUES (NULL, ?, ?, ?)", (file, key, chunk.source))
    for rowid, text in enumerate(chunk.texts, (added.lastrowid or 0) << PART_BITS):
        db.execute(
            "INSERT INTO words (rowid, terms) VALUES (?, ?)", (rowid, " ".join(words_of(text)))
        )
