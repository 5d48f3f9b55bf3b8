"""Files that were read before, by their content, so that the next question does not parse them."""

import hashlib
import threading
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Protocol

from pydantic import TypeAdapter

from surefoot.home import write_atomically
from surefoot.models.session import Session
from surefoot.readers.formats import read
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.sources.source import Source

FORMAT = 1
SMALL_BYTES = 20_000
"""A smaller file is parsed about as quickly as it is fetched."""
FOLDER_BYTES = 1_000_000_000
MEMORY_BYTES = 40_000_000
"""The total size, before parsing, of the files that are kept in memory."""
_SOURCES = TypeAdapter(list[Source])


class Parsed(Protocol):
    def get(self, key: str) -> list[Source] | None: ...
    def put(self, key: str, sources: list[Source], size: int) -> None: ...


class InMemory:
    """Keeps the files that were parsed last."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[list[Source], int]] = {}
        self._lock = threading.Lock()

    def get(self, key: str) -> list[Source] | None:
        return self._kept.get(key, (None, 0))[0]

    def put(self, key: str, sources: list[Source], size: int) -> None:
        with self._lock:
            self._kept[key] = sources, size
            while sum(size for _, size in self._kept.values()) > MEMORY_BYTES:
                del self._kept[next(iter(self._kept))]


class InFolder:
    """Keeps parsed files on disk, where processes may share them. The oldest are dropped first."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._is_trimmed = False

    def get(self, key: str) -> list[Source] | None:
        with suppress(OSError, ValueError):
            return _SOURCES.validate_json(self._path(key).read_bytes())
        return None

    def put(self, key: str, sources: list[Source], size: int) -> None:
        # A full disk costs the next question some time, and this one nothing.
        with suppress(OSError):
            self._trim()
            write_atomically(self._path(key), _SOURCES.dump_json(sources))

    def _trim(self) -> None:
        if self._is_trimmed:
            return
        self._is_trimmed, total = True, 0
        for path in sorted(self._folder.glob("*.json"), key=lambda it: -it.stat().st_mtime):
            if (total := total + path.stat().st_size) > FOLDER_BYTES:
                path.unlink()

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.v{FORMAT}.json"


def read_once(file: Attachment, perception: Perception, parsed: Parsed | None) -> list[Source]:
    """What a model saw or heard is not kept here, since that depends on the model."""
    if parsed is None or len(file.data) < SMALL_BYTES:
        return read(file, perception)
    digest = hashlib.sha256(repr((_readers(), file.name)).encode())
    digest.update(file.data)
    if known := parsed.get(key := digest.hexdigest()):
        return known
    asked = []

    def models() -> Session:
        asked.append(True)
        return perception.models()

    sources = read(file, replace(perception, models=models))
    if not asked:
        parsed.put(key, sources, len(file.data))
    return sources


@cache
def _readers() -> list[tuple[int, int]]:
    """A stamp that changes with the readers' code, so that an upgrade reads every file afresh."""
    stats = (path.stat() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return [(it.st_size, it.st_mtime_ns) for it in stats]
