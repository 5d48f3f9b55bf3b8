"""The files that make a table's rows. Each is loaded only at its turn."""

import hashlib
import os
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from surefoot.corpus.files import cited_name
from surefoot.corpus.tables import is_hidden
from surefoot.corpus.walk import list_files
from surefoot.errors import UnreadableFile, UsageError
from surefoot.readers.files import load_attachment
from surefoot.readers.formats import can_read
from surefoot.results import Attachment

MAX_FILES = 100_000


@dataclass(frozen=True, slots=True)
class Listed:
    name: str
    """What its row is called."""
    content: str | Attachment
    """Its full path, if it is on disk."""
    trouble: str = ""
    """Why it is not read."""

    def load(self) -> Attachment:
        if self.trouble:
            raise UnreadableFile(f"{self.name}: {self.trouble}")
        if isinstance(self.content, Attachment):
            return self.content
        return replace(load_attachment(Path(self.content)), name=self.name.rpartition("/")[2])


def listed(
    given: Iterable[Path | Attachment], *, but: Collection[Path] = (), ours: Collection[Path] = ()
) -> list[Listed]:
    """Each file once. In a folder, the files `but` and the folders `ours` are passed over."""
    items = list(given)
    passed_over = {os.path.realpath(path) for path in but}
    found: dict[object, Listed] = {}
    for number, item in enumerate(items):
        if isinstance(item, Attachment):
            found[number] = Listed(item.name, item)
            continue
        root = os.path.realpath(item)
        if not item.exists():
            raise UsageError(f"{item} does not exist. Check the path.")
        if not item.is_dir():
            found[root] = Listed(cited_name(str(item.absolute()), str(item.absolute())), root)
            continue
        inside = [it for it in _inside(root, ours) if it.content not in passed_over]
        if not inside:
            raise UsageError(f"{item} holds no files. Check the path.")
        for file in inside:
            below = file.name.partition("/")[2] or file.name
            found.setdefault(file.content, replace(file, name=below) if len(items) == 1 else file)
    if not found:
        raise UsageError("Give at least one file.")
    if len(found) > MAX_FILES:
        raise UsageError(f"There are {len(found):,} files, and the limit is {MAX_FILES:,}.")
    return named_apart(list(found.values()))


def digest(file: Attachment) -> str:
    return hashlib.sha256(file.data).hexdigest()


def _inside(root: str, ours: Collection[Path]) -> list[Listed]:
    """A file that cannot be read has a row too, so that none goes missing unnoticed."""
    listing = list_files(Path(root), ours)
    files = [
        (it, "" if can_read(it) else "No reader takes this type of file.") for it in listing.files
    ]
    left_out = [it for it in listing.skipped if Path(it[0]).is_symlink() or Path(it[0]).is_file()]
    return [
        Listed(cited_name(path, root), path, why.replace("To index it", "To read it"))
        for path, why in sorted([*files, *left_out, *listing.closed])
        if not is_hidden(path.replace(os.sep, "/")) and not _is_litter(path)
    ]


def _is_litter(path: str) -> bool:
    """What Windows leaves in a folder of pictures."""
    return Path(path).name.lower() in ("thumbs.db", "desktop.ini")


def named_apart(files: list[Listed]) -> list[Listed]:
    """Files of one name get their full paths or, having none, a number in front."""
    counts = Counter(it.name for it in files)

    def apart(number: int, file: Listed) -> str:
        if isinstance(file.content, Attachment):
            return f"{number}/{file.name}"
        return os.fsencode(file.content).decode(errors="replace").replace(os.sep, "/")

    return [
        replace(it, name=apart(n, it)) if counts[it.name] > 1 else it
        for n, it in enumerate(files, 1)
    ]
