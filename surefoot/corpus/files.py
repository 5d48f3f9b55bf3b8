"""What the index knows of each file, and of the paths that it was given."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from surefoot.corpus.chunks import Chunk
from surefoot.corpus.database import connect, set_chunks
from surefoot.corpus.schema import OUTDATED
from surefoot.corpus.scope import is_within
from surefoot.errors import ServiceUnavailable
from surefoot.home import private_folder
from surefoot.sources.source import Source

UNDER = "(path = ? OR path > ? AND path < ?)"
RootState = Literal["indexed", "forgotten", "inferred"]
"""A root is a path that the user named. The nearest root at or above a file decides whether the
file belongs to the corpus. Format 1 stored no roots, so its roots are `inferred` from citations."""
FORGOTTEN = "It was taken out with --forget. To index it again, name it on its own."


class Known(NamedTuple):
    id: int
    path: str
    name: str
    """What citations call the file."""
    stamp: str
    digest: str
    notes: str
    has_columns: int
    """The format in which `tables.store` has its tables as they were last read, 0 or `OUTDATED`."""


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    from filelock import FileLock, Timeout

    lock = FileLock(private_folder(path.parents[1], path.parent.name) / "index.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise ServiceUnavailable("Another `index` is running. Wait for it to end.") from error
    try:
        with connect(path) as db:
            yield db
            db.commit()
    finally:
        lock.release()


def bounds(root: str) -> tuple[bytes, bytes, bytes]:
    """The parameters of `UNDER`."""
    stem, separator = os.fsencode(root.rstrip(os.sep)), ord(os.sep)
    return stem, stem + bytes([separator]), stem + bytes([separator + 1])


def known(db: sqlite3.Connection, where: str = "1", values: Sequence[object] = ()) -> list[Known]:
    rows = db.execute(f"SELECT {', '.join(Known._fields)} FROM files WHERE {where}", values)
    return [Known(id, os.fsdecode(path), *rest) for id, path, *rest in rows]


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def cited_name(path: str, root: str) -> str:
    """The path as citations show it, starting with the name of the indexed folder."""
    below = path[len(os.path.dirname(root)) :]  # noqa: PTH120
    return os.fsencode(below).decode(errors="replace").replace(os.sep, "/").lstrip("/")


def put(
    db: sqlite3.Connection,
    path: str,
    name: str,
    stamp: str,
    digest: str,
    chunks: Iterable[Chunk],
    notes: list[str],
) -> None:
    """Stores a file's chunks. Its tables serve for totals only after `keep_columns`."""
    key = os.fsencode(path)
    [id] = db.execute("SELECT id FROM files WHERE path = ?", [key]).fetchone() or [None]
    row = id, key, stamp, digest, json.dumps(notes), name
    added = db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, 0)", row)
    set_chunks(db, added.lastrowid or 0, chunks)
    if id:
        from surefoot.tables import store

        store.drop(db, id)


def untyped(db: sqlite3.Connection) -> list[Known]:
    from surefoot.tables import store

    return known(db, "has_columns NOT IN (?, ?)", [store.FORMAT, OUTDATED])


def keep_columns(db: sqlite3.Connection, file: int) -> None:
    """Stores the file's tables again, typed and by column, for totals over many files."""
    from surefoot.tables import store

    tables = """SELECT json FROM sources WHERE file = ? AND instr(json, '"kind":"table"')"""
    # The write comes first, so that nobody changes the file's chunks while they are read.
    if db.execute("UPDATE files SET has_columns = ? WHERE id = ?", (store.FORMAT, file)).rowcount:
        rows = db.execute(tables, [file]).fetchall()
        store.keep(db, file, (Source.model_validate_json(stored) for [stored] in rows))


def remove(db: sqlite3.Connection, file: int) -> None:
    from surefoot.tables import store

    set_chunks(db, file, [])
    store.drop(db, file)
    db.execute("DELETE FROM files WHERE id = ?", [file])


def roots(db: sqlite3.Connection) -> dict[str, RootState]:
    """A folder comes before those in it."""
    rows = db.execute("SELECT path, state FROM roots ORDER BY path")
    return {os.fsdecode(path): state for path, state in rows}


def nearest_root(path: str, roots: Container[str]) -> str:
    """One of `roots` must be `path` or a folder above it."""
    while path not in roots:
        path = os.path.dirname(path)  # noqa: PTH120
    return path


def add_root(db: sqlite3.Connection, root: str) -> None:
    """`root` replaces the roots under it, except in the folders that stay forgotten."""
    rows = db.execute(f"SELECT path, state FROM roots WHERE {UNDER}", bounds(root))
    before = {at: state for path, state in rows if (at := os.fsdecode(path)) != root}
    forgotten = [at for at, state in before.items() if state == "forgotten"]
    replaced = [at for at in before if not any(is_within(at, folder) for folder in forgotten)]
    db.executemany("DELETE FROM roots WHERE path = ?", ([os.fsencode(at)] for at in replaced))
    db.execute("REPLACE INTO roots VALUES (?, 'indexed')", [os.fsencode(root)])
