"""Bringing the index up to date with the files on disk."""

import json
import os
import sqlite3
import stat
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from surefoot.console import plain
from surefoot.corpus import files, mounts
from surefoot.corpus.chunks import Chunk
from surefoot.corpus.schema import OUTDATED
from surefoot.corpus.scope import is_within
from surefoot.corpus.walk import Listing, list_files
from surefoot.errors import ModelError, ServiceUnavailable, UnreadableFile, UsageError
from surefoot.readers.files import load_attachment
from surefoot.results import Attachment
from surefoot.settings import Settings

COMMIT_SECONDS = 1.0
"""A kill loses at most this much finished work, and the file in hand."""
_UNMOUNTED = "Its disk seems not to be connected. Mount it, or take the folder out with --forget."

Reader = Callable[[Attachment, str], tuple[list[Chunk], list[str]]]
"""Turns a file, with the name that citations give it, into chunks and notes on what was left
out."""
Progress = Callable[[int, int, str], None]
"""(files done, files in all, what is going on)"""


class Remark(NamedTuple):
    path: str
    reason: str


@dataclass
class Report:
    added: int = 0
    changed: int = 0
    deleted: int = 0
    unchanged: int = 0
    passages: int = 0
    """The number in the whole corpus."""
    by_meaning: int = 0
    """Of those, how many can be found by meaning."""
    warnings: list[str] = field(default_factory=list)
    skipped: list[Remark] = field(default_factory=list)
    partial: list[Remark] = field(default_factory=list)
    failed: list[Remark] = field(default_factory=list)
    """Paths that may work on another run. What the index held of them is kept."""


def update(
    db: sqlite3.Connection,
    settings: Settings,
    roots: Sequence[Path],
    *,
    read: Reader,
    can_read: Callable[[str], bool],
    progress: Progress,
) -> Report:
    """`roots` are what `existing` gives."""
    run = _Run(db, read, can_read, progress)
    for root in roots:
        files.add_root(db, str(root))
    db.commit()
    states = files.roots(db)
    for root in roots:
        listing = list_files(root, [settings.home, settings.cache])
        run.update_root(root, _without_forgotten(listing, states))
    for root in roots:
        db.execute(f"DELETE FROM left_out WHERE {files.UNDER}", files.bounds(str(root)))
    for kind, remarks in (("skipped", run.report.skipped), ("failed", run.report.failed)):
        rows = ((os.fsencode(path), kind, plain(reason)) for path, reason in remarks)
        db.executemany("REPLACE INTO left_out VALUES (?, ?, ?)", rows)
    run.report.passages = db.execute("SELECT count(*) FROM sources").fetchone()[0]
    db.commit()
    # Typing tables takes as long as all the rest, so the words are made searchable first.
    run.type_tables()
    db.commit()
    return run.report


def _without_forgotten(listing: Listing, roots: dict[str, files.RootState]) -> Listing:
    """A forgotten path is listed as skipped, and nothing in it is listed at all."""
    forgotten = {root for root, state in roots.items() if state == "forgotten"}
    if not forgotten:
        return listing

    def stays(path: str) -> bool:
        return files.nearest_root(path, roots) not in forgotten

    found = sorted(forgotten.intersection([*listing.files, *listing.folders]))
    return Listing(
        files=list(filter(stays, listing.files)),
        skipped=[
            *(it for it in listing.skipped if stays(it[0])),
            *((it, files.FORGOTTEN) for it in found),
        ],
        closed=[it for it in listing.closed if stays(it[0])],
        folders={path: identity for path, identity in listing.folders.items() if stays(path)},
    )


class _Run:
    def __init__(
        self,
        db: sqlite3.Connection,
        read: Reader,
        can_read: Callable[[str], bool],
        progress: Progress,
    ) -> None:
        self._db, self._read, self._can_read, self._progress = db, read, can_read, progress
        self._committed = time.monotonic()
        self._seen: set[str] = set()
        self.report = Report()

    def update_root(self, root: Path, listing: Listing) -> None:
        known = {it.path: it for it in files.known(self._db, files.UNDER, files.bounds(str(root)))}
        away = mounts.unmounted(self._db, str(root), listing)
        mounts.remember_folders(self._db, str(root), listing, away)
        self.report.failed += [Remark(folder, _UNMOUNTED) for folder in away]
        known = {at: it for at, it in known.items() if not any(is_within(at, f) for f in away)}
        listed = [at for at in listing.files if not any(is_within(at, f) for f in away)]
        named_before = self._remove_missing(known, listed)
        self.report.skipped += [Remark(*s) for s in listing.skipped if s[0] not in named_before]
        self.report.failed += map(Remark._make, listing.closed)
        paths = [path for path in (*listed, *named_before) if path not in self._seen]
        self._seen.update(paths)
        for done, path in enumerate(paths):
            self._take(path, files.cited_name(path, str(root)), known.get(path), (done, len(paths)))
            self._commit_now_and_then()

    def type_tables(self) -> None:
        waiting = files.untyped(self._db)
        for done, file in enumerate(waiting):
            self._progress(done, len(waiting), "Preparing tables for totals")
            files.keep_columns(self._db, file.id)
            self._commit_now_and_then()

    def _commit_now_and_then(self) -> None:
        if time.monotonic() - self._committed > COMMIT_SECONDS:
            self._db.commit()
            self._committed = time.monotonic()

    def _remove_missing(self, known: dict[str, files.Known], listed: list[str]) -> list[str]:
        """Returns the files that the walk passed over but that an earlier run was told to take."""
        still_there = []
        for path in sorted(known.keys() - set(listed)):
            try:
                is_file = stat.S_ISREG(os.lstat(path).st_mode)
            except (FileNotFoundError, NotADirectoryError):
                is_file = False
            except OSError:
                continue
            if is_file:
                still_there.append(path)
            else:
                files.remove(self._db, known[path].id)
                self.report.deleted += 1
        return still_there

    def _take(
        self, path: str, name: str, known: files.Known | None, place: tuple[int, int]
    ) -> None:
        try:
            status = os.stat(path)  # noqa: PTH116
        except OSError as error:
            self.report.failed.append(Remark(path, f"It cannot be opened: {error.strerror}."))
            return
        stamp = files.stamp_of(status)
        if known and known.stamp == stamp and known.has_columns != OUTDATED:
            self._keep(path, known)
        elif not self._can_read(name):
            self.report.skipped.append(Remark(path, "No reader takes this type of file."))
        else:
            self._progress(*place, name)
            try:
                self._load(path, name, known, stamp, place)
            except (ModelError, ServiceUnavailable) as error:
                self.report.failed.append(Remark(path, str(error)))
            except UnreadableFile as error:
                self._give_up(path, known, error)

    def _load(
        self, path: str, name: str, known: files.Known | None, stamp: str, place: tuple[int, int]
    ) -> None:
        data = load_attachment(Path(path)).data
        digest = files.digest_of(data)
        is_same = known is not None and known.digest == digest
        if known and is_same and known.has_columns != OUTDATED:
            self._db.execute("UPDATE files SET stamp = ? WHERE id = ?", (stamp, known.id))
            self._keep(path, known)
            return
        chunks, notes = self._read(Attachment(name.rpartition("/")[2], data), name)
        if not chunks:
            raise UnreadableFile(" ".join(["It holds no text.", *notes]))
        files.put(self._db, path, name, stamp, digest, self._counted(chunks, name, place), notes)
        self.report.unchanged += is_same
        self.report.changed += known is not None and not is_same
        self.report.added += known is None
        self.report.partial += [Remark(path, note) for note in notes]

    def _counted(self, chunks: list[Chunk], name: str, place: tuple[int, int]) -> Iterator[Chunk]:
        for done, chunk in enumerate(chunks, 1):
            if done % 1000 == 0:
                self._progress(*place, f"{name}: passage {done:,} of {len(chunks):,}")
            yield chunk

    def _keep(self, path: str, known: files.Known) -> None:
        self.report.unchanged += 1
        if known.notes != "[]":
            self.report.partial += [Remark(path, note) for note in json.loads(known.notes)]

    def _give_up(self, path: str, known: files.Known | None, error: UnreadableFile) -> None:
        if not os.access(path, os.R_OK) or isinstance(error.__cause__, PermissionError):
            self.report.failed.append(Remark(path, str(error)))
            return
        self.report.skipped.append(Remark(path, str(error)))
        if known:
            # The file no longer says what the index would cite it for.
            files.remove(self._db, known.id)
            self.report.deleted += 1


def existing(path: Path, home: Path) -> Path:
    try:
        root = Path(os.path.realpath(path, strict=True))
    except OSError as error:
        raise UsageError(
            f"Cannot find {path}: {error.strerror}. The index is as it was."
            " To take a path out of it, run: surefoot index --forget PATH"
        ) from error
    if root == home.resolve():
        raise UsageError(f"{path} is Surefoot's own folder. Name a folder of your documents.")
    return root
