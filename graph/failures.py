"""One task's crash must not end a run or a server, so whatever it raises becomes its result."""

import logging

from surefoot.errors import SurefootError
from surefoot.results import Result

logger = logging.getLogger("surefoot")


def failure(error: Exception) -> Result:
    if isinstance(error, SurefootError):
        return Result.failure(error)
    logger.error("A task crashed", exc_info=error)
    reason = f"Surefoot itself failed ({type(error).__name__}: {error}). Please report it."
    return Result(status="failed", cause="bug", reason=reason)
