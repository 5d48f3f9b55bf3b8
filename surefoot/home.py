"""Where Surefoot keeps things."""

import os
import tempfile
from pathlib import Path

import platformdirs

from surefoot.errors import UsageError

_ROOT = Path(__file__).resolve().parent.parent
CHECKOUT = _ROOT if (_ROOT / "langgraph.json").is_file() else None
"""The clone that this code runs from, or None for an installed copy."""


def default_home() -> Path:
    return CHECKOUT / ".local" if CHECKOUT else platformdirs.user_data_path("surefoot", False)


def default_cache() -> Path:
    return platformdirs.user_cache_path("surefoot", False)


def private_folder(home: Path, *parts: str) -> Path:
    """The home or a folder in it, created closed to other users and ignored by Git."""
    folder = home.joinpath(*parts)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (home / ".gitignore").exists():
            home.chmod(0o700)
            (home / ".gitignore").write_text("*\n", encoding="utf-8")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"Cannot write to {folder}: {error.strerror}. Set SUREFOOT_HOME to a folder of yours."
        ) from error
    return folder


def write_atomically(path: Path, data: bytes) -> None:
    """A reader, or a run after a kill, finds the old file or the new one, never a part."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as part:
            part.write(data)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
