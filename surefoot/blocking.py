"""Blocking work that can be given up on."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from surefoot.stop import Stop

T = TypeVar("T")


def within(seconds: float, stop: Stop, work: Callable[[], T]) -> T:
    """Raises `TimeoutError`. A socket's time-out bounds one read, and no name lookup at all."""
    stop.check()
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
            future.set_exception(error)

    until = time.monotonic() + seconds
    threading.Thread(target=run, daemon=True).start()
    while not wait([future], timeout=0.05).done:
        stop.check()
        if time.monotonic() > until:
            raise TimeoutError
    return future.result()
