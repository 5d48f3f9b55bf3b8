"""One step of a question: a job, fitted to the window, whose record is added to the log."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from surefoot.errors import PromptTooLong
from surefoot.research.case import Case
from surefoot.research.log import AnyEntry, Log
from surefoot.results import Usage

SHARES = (1.0, 0.5, 0.2, 0.05)
E = TypeVar("E", bound=AnyEntry)


def take_step(case: Case, log: Log, job: Callable[[Case], E]) -> tuple[E, Case]:
    """The record, and the case with it. A prompt is fitted by showing less, never by cutting."""
    started = time.perf_counter()
    for share in SHARES:
        try:
            entry = job(replace(case, log=log, share=share))
            break
        except PromptTooLong:
            if share == SHARES[-1]:
                raise
    usage = case.models.take_usage() + Usage(seconds=time.perf_counter() - started)
    stamps = {"usage": usage, "notices": list(case.notices)}
    stamped: E = entry.model_copy(update=stamps)  # type: ignore[assignment]
    return stamped, replace(case, log=[*log, stamped])
