"""`showcase`: a folder to publish as a static Space, holding the code and nothing private."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from dotenv import dotenv_values

from surefoot.console import out, say
from surefoot.errors import SurefootError, UsageError
from surefoot.home import CHECKOUT
from surefoot.settings import Settings, load_settings, settings_folder

_FILES = (
    "runner.py",
    "state.py",
    "pyproject.toml",
    "langgraph.json",
    "LICENSE",
    "README.md",
    "surefoot/corpus/kb.jsonl",
)
_FOLDERS = {
    "graph": {".py"},
    "nodes": {".py"},
    "surefoot": {".py", ".html", ".css", ".js", ".svg", ".ogg", ".typed"},
    "docs": {".md", ".png", ".svg"},
}
"""Only what is named here is published, so a file of an unforeseen kind stays behind."""
_KEY_SHAPES = re.compile(
    rb"\b(?:hf_[A-Za-z0-9]{30,}|sk-[\w-]{32,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|lsv2_\w{30,}"
    rb"|AKIA[A-Z0-9]{16})|-----BEGIN [A-Z ]*PRIVATE KEY-----"
)
_SECRET_NAME = re.compile(r"(?:TOKEN|KEYS?|SECRET|PASSWORD)$", re.IGNORECASE)
_SHORTEST_SECRET = 12
"""A shorter value, such as `changeme`, may well occur in the code by chance."""


def stage(folder: Path) -> None:
    if CHECKOUT is None:
        raise UsageError("`showcase` publishes the code of a clone. Run it from one.")
    settings = load_settings()
    files = _publishable(CHECKOUT, settings.home)
    _refuse_secrets(files, settings)
    try:
        if folder.exists() and any(folder.iterdir()):
            raise UsageError(
                f"{folder} is not empty, and all that it holds would be published."
                " Name a new folder."
            )
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
    except OSError as error:
        raise UsageError(f"Cannot write to {folder}: {error.strerror}.") from error
    space = settings.space_id or "NAME/surefoot"
    say(f"Staged {len(files)} files in {folder}. Nothing was uploaded. To publish them:")
    out(f"uv run hf repos create {space} --type space --space-sdk static --public --exist-ok")
    out(f'uv run hf upload {space} "{folder}" . --type space')


def _publishable(root: Path, home: Path) -> dict[str, bytes]:
    root, home = root.resolve(), home.resolve()
    if root.is_relative_to(home):
        raise UsageError(f"The code is inside the home, {home}. Set SUREFOOT_HOME to another.")
    files = {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in _candidates(root)
        # Symbolic links are left out, since one could lead to a private file.
        if path.is_file() and path.resolve() == path and not path.is_relative_to(home)
    }
    template = root / "deploy" / "showcase"
    front_matter = (template / "README.md").read_bytes()
    return files | {
        "README.md": front_matter + b"\n" + files.get("README.md", b""),
        "index.html": (template / "index.html").read_bytes(),
    }


def _candidates(root: Path) -> Iterator[Path]:
    yield from (root / name for name in _FILES)
    for name, endings in _FOLDERS.items():
        for path in sorted((root / name).rglob("*")):
            hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
            if path.suffix in endings and not hidden:
                yield path


def _refuse_secrets(files: dict[str, bytes], settings: Settings) -> None:
    values = [key.get_secret_value() for key in [settings.hf_token, *settings.api_keys] if key]
    dotenv = dotenv_values(settings_folder() / ".env", encoding="utf-8-sig")
    for name, value in [*os.environ.items(), *dotenv.items()]:
        if value and _SECRET_NAME.search(name):
            values.append(value)
    secrets = [os.fsencode(value) for value in values if len(value) >= _SHORTEST_SECRET]
    for name, data in files.items():
        if _KEY_SHAPES.search(data) or any(secret in data for secret in secrets):
            raise SurefootError(
                f"{name} holds what looks like a token or key, so nothing was staged."
                " Move the secret to .env, and try again."
            )
