"""Readings kept by content and model, so that a resumed run does not perceive anything twice."""

import hashlib
from pathlib import Path

from surefoot.home import write_atomically

FORMAT = 1


def memo_key(model: str, instruction: str, data: bytes) -> str:
    digest = hashlib.sha256(repr((model, instruction)).encode())
    digest.update(data)
    return digest.hexdigest()


class FolderMemo:
    """A file an entry. Safe to share between threads and processes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str, /) -> str | None:
        try:
            return self._path(key).read_bytes().decode()
        except (FileNotFoundError, UnicodeDecodeError):
            return None

    def __setitem__(self, key: str, value: str, /) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(self._path(key), value.encode(errors="replace"))

    def _path(self, key: str) -> Path:
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}.v{FORMAT}.txt"
