"""Trying a read again after a fault that may pass."""

import time
from collections.abc import Callable
from typing import TypeVar

from surefoot.errors import ServiceUnavailable

TRIES = 5
_LONGEST_PAUSE = 60

T = TypeVar("T")


class PassingFault(ServiceUnavailable):
    """Throttling, a server error, a time-out or a Space that is waking up."""

    def __init__(self, message: str, retry_after: str = "") -> None:
        super().__init__(message)
        self.asked_pause = int(retry_after) if retry_after.isdecimal() else 0


def with_backoff(read: Callable[[], T], pace: float, tries: int = TRIES) -> T:
    """Pauses 2, 4, 8 and 16 seconds times `pace`, or longer if the server asks."""
    for attempt in range(1, tries):
        try:
            return read()
        except PassingFault as fault:
            time.sleep(pace * min(max(2**attempt, fault.asked_pause), _LONGEST_PAUSE))
    return read()
