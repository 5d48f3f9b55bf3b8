"""From paths to a task's attachments, and from those to sources. A path may be a folder."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from mimetypes import guess_type
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from surefoot.corpus.files import cited_name
from surefoot.corpus.tables import is_hidden
from surefoot.corpus.walk import list_files
from surefoot.errors import UnreadableFile
from surefoot.readers.files import MAX_FILE_BYTES, load_attachment
from surefoot.readers.formats import can_read
from surefoot.readers.parsed import Parsed, read_once
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.sources.source import Source, Unread

MAX_FOLDER_FILES = 10_000
MAX_FOLDER_BYTES = MAX_FILE_BYTES
NOTES_PER_ENDING = 3
ON_THEIR_OWN = "Pictures and recordings are read only when they are named on their own."


@dataclass(frozen=True)
class FolderFile(Attachment):
    """Its name begins with the folder's. If it cannot be read, the others still are."""

    trouble: str = ""


class Entry(NamedTuple):
    path: str
    name: str
    in_folder: bool = False
    trouble: str = ""


def attachments_of(paths: Iterable[Path]) -> tuple[Attachment, ...]:
    return tuple(loaded(entries_of(paths)))


def entries_of(paths: Iterable[Path]) -> list[Entry]:
    """Each file once, however many of the paths lead to it."""
    entries: dict[str, Entry] = {}
    for path in paths:
        root = os.path.realpath(path)
        if not path.is_dir():
            entries[root] = Entry(str(path), path.name)
            continue
        listing = list_files(Path(root), [])
        closed = [(folder + os.sep, why) for folder, why in listing.closed]
        found = [*((it, _why_not(it)) for it in listing.files), *listing.skipped, *closed]
        found = [it for it in sorted(found) if not is_hidden(it[0].replace(os.sep, "/"))]
        if not found:
            raise UnreadableFile(f"{path} holds no files. Check the path.")
        for file, why in found:
            entries.setdefault(file, Entry(file, cited_name(file, root), True, why))
    return list(entries.values())


def loaded(entries: Sequence[Entry]) -> Iterator[Attachment]:
    wanted = [it.path for it in entries if it.in_folder and not it.trouble]
    size = sum(map(_size, wanted))
    if len(wanted) > MAX_FOLDER_FILES or size > MAX_FOLDER_BYTES:
        raise UnreadableFile(
            f"The folder is over the limit of {MAX_FOLDER_FILES:,} files or"
            f" {MAX_FOLDER_BYTES // 10**6} MB. Add it to the corpus with: surefoot index FOLDER"
        )
    # A question that is put to each file reads the pictures too, so they come along if they fit.
    pictures = {it.path for it in entries if it.trouble == ON_THEIR_OWN and _is_picture(it.path)}
    if size + sum(map(_size, pictures)) > MAX_FOLDER_BYTES:
        pictures = set()
    for entry in entries:
        if not entry.in_folder:
            yield load_attachment(Path(entry.path))
            continue
        try:
            is_left = entry.trouble and entry.path not in pictures
            data = b"" if is_left else load_attachment(Path(entry.path)).data
            yield FolderFile(entry.name, data, entry.trouble)
        except UnreadableFile as error:
            yield FolderFile(entry.name, b"", str(error))


def read_all(
    files: Iterable[Attachment], perception: Perception, parsed: Parsed | None = None
) -> tuple[list[Source], list[str]]:
    """The sources, and notes on the files of a folder that were not read. The first source's
    `unread` names those files too."""
    sources: list[Source] = []
    unread: dict[str, list[Unread]] = {}
    names: Counter[str] = Counter()
    for file in perception.stop.watch(dict.fromkeys(files)):
        names[file.name] += 1
        try:
            if isinstance(file, FolderFile) and file.trouble:
                raise UnreadableFile(f"{file.name}: {file.trouble}")
            found = read_once(file, perception, parsed)
        except UnreadableFile as error:
            if not isinstance(file, FolderFile):
                raise
            ending = "/" if file.name.endswith("/") else PurePosixPath(file.name).suffix.lower()
            unread.setdefault(ending, []).append(Unread(name=file.name, message=str(error)))
            continue
        if (copy := names[file.name]) > 1:
            origins = [f"{copy}/{it.origin or it.title}" for it in found]
            found = [
                it.model_copy(update={"origin": at}) for it, at in zip(found, origins, strict=True)
            ]
        sources += found
    notes = []
    for ending, causes in unread.items():
        notes += [f"Not read: {it.message}" for it in causes[:NOTES_PER_ENDING]]
        if (more := len(causes) - NOTES_PER_ENDING) > 0:
            notes.append(f"Not read: {more:,} more like it ({ending or 'no ending'}).")
    if sources and unread:
        missed = [*sources[0].unread, *(it for causes in unread.values() for it in causes)]
        sources[0] = sources[0].model_copy(update={"unread": missed})
    return sources, notes


def _why_not(path: str) -> str:
    kind = guess_type(PurePosixPath(path).name)[0] or ""
    if kind.startswith(("image/", "audio/", "video/")) and not path.endswith((".ts", ".svg")):
        return ON_THEIR_OWN
    return "" if can_read(path) else "No reader takes this type of file."


def _is_picture(path: str) -> bool:
    return (guess_type(PurePosixPath(path).name)[0] or "").startswith("image/")


def _size(path: str) -> int:
    try:
        return Path(path).stat().st_size
    except OSError:
        return 0
