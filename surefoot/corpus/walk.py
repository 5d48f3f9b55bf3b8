"""Which files under a path belong in the corpus."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

_SECRET = re.compile(
    r"id_(rsa|dsa|ecdsa|ed25519).*|surefoot\.yaml|.*\.(env|pem|key|p12|pfx|kdbx|tfvars|tfstate)"
    r"|(.*[-_.])?(secrets?|credentials?|passwords?|tokens?|api[-_]?keys?|service[-_]?account)"
    r"(\.(json|ya?ml|toml|ini|cfg|conf|txt|csv|xml))?|client_secret.*\.json",
    re.IGNORECASE,
)
_GENERATED = {"node_modules", "__pycache__", "site-packages", "__MACOSX"}


@dataclass
class Listing:
    """Paths are strings, since a `Path` for each of many files costs more than its `stat`."""

    files: list[str] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """(path, why)"""
    closed: list[tuple[str, str]] = field(default_factory=list)
    """(folder that could not be listed, why)"""
    folders: dict[str, str] = field(default_factory=dict)
    """Each folder's identity: its device, a colon and its inode."""


def why_private(name: str) -> str | None:
    if name.startswith("."):
        return "It is hidden."
    if name in _GENERATED:
        return "It holds installed or generated files."
    if _SECRET.fullmatch(name):
        return "Its name suggests a secret. To index it anyway, name it on its own."
    return None


def list_files(root: Path, ours: Collection[Path]) -> Listing:
    """`root` is never skipped, since the user named it. `ours` are the home and the cache."""
    if not root.is_dir():
        return Listing(files=[str(root)])
    listing = Listing()
    own_folders = {os.path.normcase(path.resolve()) for path in ours}
    waiting = [str(root)]
    while waiting:
        folder = waiting.pop()
        try:
            status = Path(folder).stat()
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
            reasons = [_why_skipped(entry, own_folders) for entry in entries]
        except OSError as error:
            listing.closed.append((folder, f"It cannot be listed: {error.strerror}."))
            continue
        listing.folders[folder] = f"{status.st_dev}:{status.st_ino}"
        for entry, reason in zip(entries, reasons, strict=True):
            if reason:
                listing.skipped.append((entry.path, reason))
            else:
                (waiting if entry.is_dir() else listing.files).append(entry.path)
    return listing


def _why_skipped(entry: os.DirEntry[str], own_folders: set[str]) -> str | None:
    if entry.is_symlink():
        return "It is a link. To index what it points to, name it on its own."
    if entry.is_dir():
        if os.path.normcase(entry.path) in own_folders:
            return "It is Surefoot's own folder."
    elif not entry.is_file():
        return "It is not an ordinary file."
    return why_private(entry.name)
