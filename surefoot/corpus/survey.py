"""The corpus's files as they are on disk now, for a question that must cover them all."""

import os
import sqlite3
import stat
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from surefoot.corpus import files
from surefoot.corpus.mounts import unmounted
from surefoot.corpus.scope import Filter, is_within
from surefoot.corpus.walk import list_files

_UNREACHABLE = "Its folder cannot be reached. Connect the disk, or take it out with --forget."
_NOT_INDEXED = "It is not indexed. Run `index` on its folder again."


class CorpusFile(NamedTuple):
    id: int | None
    """None if the file is new, or `index` could not read it."""
    path: str
    name: str
    is_fresh: bool
    """Whether the index holds its text and its tables as they are now."""
    problem: str = ""
    """Why the file cannot, or must not, be read."""


@dataclass
class Survey:
    files: list[CorpusFile] = field(default_factory=list)
    """Deleted and forgotten files are left out."""
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """The name of each path that `index` skips without opening it, and the reason."""


def survey(db: sqlite3.Connection, ours: Collection[Path], wanted: Filter) -> Survey:
    known = {file.path: file for file in files.known(db)}
    roots = files.roots(db)
    found: dict[str, CorpusFile] = {}
    skipped: dict[str, tuple[str, str]] = {}
    unreachable: list[str] = []

    for root, state in roots.items():
        if state == "forgotten":
            continue
        if not os.path.exists(root):  # noqa: PTH110
            # A file that was named on its own has simply been deleted, if its folder is there.
            if not (root in known and Path(root).parent.is_dir()):
                unreachable.append(root)
            continue
        listing = list_files(Path(root), ours)
        unreachable += unmounted(db, root, listing)
        problem = _NOT_INDEXED if state == "inferred" else ""
        for path, why in [*((path, problem) for path in listing.files), *listing.closed]:
            if path not in known and files.nearest_root(path, roots) == root:
                found[path] = CorpusFile(None, path, files.cited_name(path, root), False, why)
        for path, why in listing.skipped:
            if path not in known and files.nearest_root(path, roots) == root:
                skipped[path] = files.cited_name(path, root), why
    found |= {file.path: file for file in _still_there(known.values(), unreachable)}
    return Survey(
        [file for _, file in sorted(found.items()) if wanted(file.path, file.name)],
        [it for path, it in sorted(skipped.items()) if wanted(path, it[0])],
    )


def _still_there(known: Collection[files.Known], unreachable: list[str]) -> Iterator[CorpusFile]:
    for file in known:
        try:
            status = os.lstat(file.path)
        except OSError as error:
            is_missing = isinstance(error, FileNotFoundError | NotADirectoryError)
            if not is_missing or any(is_within(file.path, it) for it in unreachable):
                yield CorpusFile(file.id, file.path, file.name, False, _UNREACHABLE)
            continue
        if stat.S_ISREG(status.st_mode):
            is_fresh = file.has_columns > 0 and files.stamp_of(status) == file.stamp
            yield CorpusFile(file.id, file.path, file.name, is_fresh)
