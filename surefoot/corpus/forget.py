"""Taking files out of the index, and leaving no trace there of what they said."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from surefoot.corpus import files
from surefoot.corpus.scope import is_within
from surefoot.errors import UsageError


class Forgotten(NamedTuple):
    roots: list[str]
    """The full paths that the user named."""
    known: list[files.Known]
    """The indexed files under them."""
    inner_roots: list[str]
    """The paths under them that `index` was given. Citations start with the name of one of these
    or of a folder above, even if the file itself has since left the index."""
    other_names: list[str]
    """What citations call the files that stay."""


@contextmanager
def forgetting(database: Path, paths: Sequence[Path]) -> Iterator[Forgotten]:
    """The index changes only if the block ends without an error. So a caller that fails to erase
    its own copies of the files can be run again, and still learns which files they were."""
    if not database.exists():
        raise _unknown(paths[0])
    roots = [os.path.realpath(path) for path in paths]
    with files.writing(database) as db:
        for path, root in zip(paths, roots, strict=True):
            if not _is_known(db, root):
                raise _unknown(path)
        under = {it.id: it for at in roots for it in files.known(db, files.UNDER, files.bounds(at))}
        others = [file.name for file in files.known(db) if file.id not in under]
        inner = [it for it in files.roots(db) if any(is_within(it, root) for root in roots)]
        yield Forgotten(roots, list(under.values()), inner, others)
        for file in under:
            files.remove(db, file)
        for root in roots:
            _mark_forgotten(db, root)
        _scrub(db)


def _unknown(path: Path) -> UsageError:
    return UsageError(
        f"Nothing under {path} is indexed. Check the path."
        " To erase stored results that quote it, run: surefoot erase"
    )


def _is_known(db: sqlite3.Connection, root: str) -> bool:
    return any(
        db.execute(f"SELECT 1 FROM {table} WHERE {files.UNDER}", files.bounds(root)).fetchall()
        for table in ("files", "left_out", "roots", "folders")
    )


def _mark_forgotten(db: sqlite3.Connection, root: str) -> None:
    """Paths under `root` that were forgotten earlier keep their own marks, so that naming `root`
    again does not bring them back."""
    for table in ("left_out", "folders"):
        db.execute(f"DELETE FROM {table} WHERE {files.UNDER}", files.bounds(root))
    db.execute(
        f"DELETE FROM roots WHERE state != 'forgotten' AND {files.UNDER}", files.bounds(root)
    )
    db.execute("REPLACE INTO roots VALUES (?, 'forgotten')", [os.fsencode(root)])
    db.execute(
        "INSERT INTO left_out VALUES (?, 'skipped', ?)", (os.fsencode(root), files.FORGOTTEN)
    )


def _scrub(db: sqlite3.Connection) -> None:
    """Deleted text lingers in the word index's old segments, in free pages and in the log."""
    db.execute("INSERT INTO words (words) VALUES ('optimize')")
    db.commit()
    db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
