"""Telling a disk that is not mounted from files that were deleted."""

import os
import sqlite3
from pathlib import Path

from surefoot.corpus import files
from surefoot.corpus.scope import is_within
from surefoot.corpus.walk import Listing

_CLUTTER = ("desktop.ini", "thumbs.db")
"""Windows's file manager leaves these in a folder. Those of other systems are hidden files."""


def unmounted(db: sqlite3.Connection, root: str, listing: Listing) -> list[str]:
    """The folders under `root` whose indexed files are missing because their disk is."""
    before = _identities(db, root)
    found: list[str] = []
    for folder, was in before.items():
        now = listing.folders.get(folder)
        if now == was or any(is_within(folder, above) for above in found):
            continue
        if not _all_missing(db, folder):
            continue
        if now is None:
            # macOS and Linux desktops remove the mount point along with the disk.
            if _device(before.get(str(Path(folder).parent), was)) != _device(was):
                found.append(folder)
        # A new folder with new documents on the same disk has simply replaced the old one.
        elif _device(now) != _device(was) or not _has_documents(folder, listing):
            found.append(folder)
    return found


def remember_folders(db: sqlite3.Connection, root: str, listing: Listing, away: list[str]) -> None:
    """Records each folder's identity, except under the `away` folders, which keep their own."""
    before = _identities(db, root)
    for folder, identity in listing.folders.items():
        if before.get(folder) != identity and not any(is_within(folder, it) for it in away):
            db.execute("REPLACE INTO folders VALUES (?, ?)", (os.fsencode(folder), identity))


def _identities(db: sqlite3.Connection, root: str) -> dict[str, str]:
    """As the last `index` found them. A folder comes before those in it."""
    sql = f"SELECT path, identity FROM folders WHERE {files.UNDER} ORDER BY path"
    return {os.fsdecode(path): identity for path, identity in db.execute(sql, files.bounds(root))}


def _device(identity: str) -> str:
    return identity.partition(":")[0]


def _is_document(path: str) -> bool:
    return Path(path).name.lower() not in _CLUTTER


def _has_documents(folder: str, listing: Listing) -> bool:
    return any(is_within(path, folder) and _is_document(path) for path in listing.files)


def _all_missing(db: sqlite3.Connection, folder: str) -> bool:
    known = files.known(db, files.UNDER, files.bounds(folder))
    paths = [file.path for file in known if _is_document(file.path)]
    return bool(paths) and not any(map(os.path.lexists, paths))
