"""Opening the index, and how a file's chunks get in and out of it."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from surefoot.corpus.chunks import Chunk
from surefoot.corpus.schema import FORMAT, PART_BITS, format_of, migrate
from surefoot.corpus.windows import windows_of
from surefoot.corpus.words import words_of
from surefoot.errors import ServiceUnavailable, UsageError
from surefoot.sources.source import Source


@contextmanager
def connect(path: Path, patience: float = 30) -> Iterator[sqlite3.Connection]:
    """Opens the index, migrating it if it is old. Uncommitted changes are dropped on leaving."""
    try:
        with closing(sqlite3.connect(path, timeout=patience)) as db:
            found = format_of(db)
            if not 0 <= found <= FORMAT:
                raise UsageError(
                    f"Another version of Surefoot made the index in {path.parent}."
                    " Delete that folder and run `index` again."
                )
            if found < FORMAT:
                db.execute("PRAGMA journal_mode = WAL")
                migrate(db)
            db.execute("PRAGMA synchronous = NORMAL")
            yield db
    except sqlite3.DatabaseError as error:
        raise ServiceUnavailable(
            f"The index in {path.parent} cannot be used: {error}."
            " If it is damaged, delete that folder and run `index` again."
        ) from error


def listed(ids: Iterable[int]) -> str:
    """The ids as an SQL list for `IN`, since there may be too many to pass as parameters."""
    return f"({','.join(map(str, ids))})"


def mark_changed(db: sqlite3.Connection) -> None:
    """Makes processes that hold the vectors in memory load them again."""
    db.execute("UPDATE state SET edition = randomblob(16)")


def stored_source(db: sqlite3.Connection, id: int) -> str:
    return str(db.execute("SELECT json FROM sources WHERE id = ?", [id]).fetchone()[0])


def set_chunks(db: sqlite3.Connection, file: int, chunks: Iterable[Chunk]) -> None:
    """Chunks that the file already has stay as they are, so a small edit is a small write."""
    mark_changed(db)
    stale = dict(db.execute("SELECT key, id FROM sources WHERE file = ?", [file]))
    kept: set[bytes] = set()
    added = []
    for chunk in chunks:
        key = hashlib.sha256(chunk.source.encode()).digest()[:16]
        # A passage that is said twice is one hit, but a table that stands twice counts twice.
        while chunk.table and key in kept:
            key = hashlib.sha256(key).digest()[:16]
        if key not in kept and stale.pop(key, None) is None:
            added.append(_add(db, file, key, chunk))
        kept.add(key)
    gone = sorted(stale.values())
    if added:
        _hand_on_vectors(db, gone, added)
    for table in ("words", "vectors"):
        db.executemany(f"DELETE FROM {table} WHERE rowid >= ? AND rowid < ?", map(_span, gone))
    db.executemany("DELETE FROM signs WHERE source = ?", ([id] for id in gone))
    db.executemany("DELETE FROM sources WHERE id = ?", ([id] for id in gone))


def _add(db: sqlite3.Connection, file: int, key: bytes, chunk: Chunk) -> int:
    added = db.execute("INSERT INTO sources VALUES (NULL, ?, ?, ?)", (file, key, chunk.source))
    id = added.lastrowid or 0
    for rowid, text in enumerate(chunk.texts, id << PART_BITS):
        db.execute(
            "INSERT INTO words (rowid, terms) VALUES (?, ?)", (rowid, " ".join(words_of(text)))
        )
    return id


def _hand_on_vectors(db: sqlite3.Connection, gone: list[int], added: list[int]) -> None:
    """Gives a passage that has only moved its old vectors, so that a line put in at the top of a
    file does not cost embedding all of the file again."""

    def meaning(id: int) -> tuple[str, ...]:
        return tuple(windows_of(Source.model_validate_json(stored_source(db, id))))

    has_vectors = "SELECT 1 FROM signs WHERE source = ?"
    owners = {meaning(id): id for id in gone if db.execute(has_vectors, [id]).fetchall()}
    for new in added:
        if owners and (old := owners.pop(meaning(new), None)):
            db.execute("UPDATE signs SET source = ? WHERE source = ?", (new, old))
            move = "UPDATE vectors SET id = id + ? WHERE id >= ? AND id < ?"
            db.execute(move, ((new - old) << PART_BITS, *_span(old)))


def _span(source: int) -> tuple[int, int]:
    return source << PART_BITS, (source + 1) << PART_BITS
