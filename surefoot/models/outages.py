"""Waiting for a model server that is overloaded or restarting."""

import random
import time
from collections.abc import Callable
from itertools import count
from typing import TypeVar

from surefoot.console import say
from surefoot.errors import DeadlineExceeded, ModelUnavailable
from surefoot.stop import Stop

PATIENCE_SECONDS = 300.0
"""Long enough to restart a server and load a large model, and shorter than the time that the
service allows a question."""
FIRST_PAUSE = 0.1
QUIET_TRIES = 2
"""These pass without a message. llama.cpp often closes a kept connection just as it is reused."""
LONGEST_PAUSE = 15.0
LONGEST_ASKED_PAUSE = 60.0

T = TypeVar("T")


class ServerBusy(ModelUnavailable):
    """The server is overloaded or restarting, so the same request may work later."""

    def __init__(self, message: str, retry_after: str = "") -> None:
        """`retry_after` is the header of that name, if the server sent one."""
        super().__init__(message)
        self.asked_pause = int(retry_after) if retry_after.isdecimal() else 0


def wait_out(call: Callable[[], T], stop: Stop) -> T:
    """Repeats `call` while it raises `ServerBusy`, and raises `ModelUnavailable` in the end."""
    pause, began = FIRST_PAUSE, 0.0
    for tries in count(1):
        try:
            return call()
        except ServerBusy as error:
            busy = error
        if tries == 1:
            began = time.monotonic()
        if tries == QUIET_TRIES + 1:
            say(f"{busy} Waiting for it, for up to {PATIENCE_SECONDS / 60:g} minutes.")
        if time.monotonic() - began >= PATIENCE_SECONDS:
            break
        # Tasks that were refused together should not all come back together.
        spread = pause * random.uniform(0.75, 1)
        try:
            stop.sleep(max(spread, min(busy.asked_pause, LONGEST_ASKED_PAUSE)))
        except DeadlineExceeded:
            # Reported as a deadline, the outage would fail one waiting task after another.
            break
        pause = min(2 * pause, LONGEST_PAUSE)
    raise ModelUnavailable(
        f"{busy} It did not recover in {time.monotonic() - began:.0f} s. Look at the server, then"
        " run again."
    ) from busy
