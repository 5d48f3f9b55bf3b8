"""What one of `check`'s probes found."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from surefoot.errors import SurefootError

REINSTALL = "Run `uv sync --reinstall` in a clone, or install Surefoot again."
INSTALL = "In a clone, `uv sync --extra course` installs all that the course needs."


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["ok", "warning", "failed", "skipped"]
    """A warning means that a run would lose some tasks or much time, or could not be submitted."""
    detail: str
    """For a warning or a failure, the cause and then the fix."""


class Shortfall(SurefootError):
    """A probe raises this to give a warning rather than a failure."""


def examine(name: str, probe: Callable[[], str]) -> Finding:
    """Runs a probe. Each imports what it tries, so a broken package fails only its own line."""
    try:
        return Finding(name, "ok", probe())
    except Shortfall as error:
        return Finding(name, "warning", str(error))
    except SurefootError as error:
        return Finding(name, "failed", str(error))
    except ImportError as error:
        return Finding(name, "failed", f"A package does not load: {error}. {REINSTALL}")
