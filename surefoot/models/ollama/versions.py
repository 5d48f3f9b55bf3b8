"""Which release of Ollama a model needs, and what to tell a user whose Ollama is too old."""

import re
import sys

from surefoot.console import one_line
from surefoot.errors import ModelUnavailable

INSTALLER = "https://ollama.com/download"
OLDEST_VERSION = "0.21.1"
"""Earlier ones ignore a schema when thinking is off."""
_GEMMA_VERSION = "0.30.5"
_NEWER_GEMMA = re.compile(r"gemma4:(12b.*|.*-qat)", re.IGNORECASE)
"""These tags keep their projector in a file of its own. For such a model, a release before 0.30
falls back to a llama.cpp that does not know Gemma 4."""
_OLDER_GEMMA = "gemma4:e4b"


def is_older(version: str, than: str = OLDEST_VERSION) -> bool:
    """A build from source calls itself 0.0.0, and is taken to be new."""
    found, needed = ([int(n) for n in re.findall(r"\d+", it)[:3]] for it in (version, than))
    return [0, 0, 0] < found < needed


def can_load(version: str, tag: str) -> bool:
    return not (_NEWER_GEMMA.fullmatch(tag) and is_older(version, _GEMMA_VERSION))


def require_version_for(tag: str, version: str, which: str, *, here: bool) -> None:
    """`which` names the Ollama that has `version`, and `here` says that it is on this machine."""
    if not can_load(version, tag):
        raise ModelUnavailable(
            f"{tag} needs Ollama {_GEMMA_VERSION} or later, and {which} is version"
            f" {one_line(version, 40)}. {how_to_update(here=here)}\nOr keep this version, and"
            f" use an earlier build of Gemma 4, which is larger: --model {_OLDER_GEMMA}"
        )


def how_to_update(*, here: bool) -> str:
    """It may end with a command on a line of its own, so nothing may follow on that line."""
    if not here:
        return f"Update Ollama on that machine, or its Docker image: {INSTALLER}"
    if sys.platform == "win32":
        shell, command = " in PowerShell", "irm https://ollama.com/install.ps1 | iex"
    else:
        shell, command = "", "curl -fsSL https://ollama.com/install.sh | sh"
    return f"To install a current Ollama, run this{shell}, then try again:\n    {command}"
