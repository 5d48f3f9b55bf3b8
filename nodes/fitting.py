"""Fitting prompts to the window by showing less, never by cutting."""

from collections.abc import Callable
from typing import TypeVar

from nodes.context import Context, Work
from state import TaskState
from surefoot.errors import PromptTooLong
from surefoot.evidence.desk import Desk

T = TypeVar("T")


def fitted(state: TaskState, context: Context, job: Callable[[Work], T]) -> tuple[T, Work]:
    """Runs `job` with less and less room until its prompt fits."""

    def attempt(share: float) -> tuple[T, Work]:
        work = context.work(Desk(state.notebook, context.library), state.plan, state.spent, share)
        return job(work), work

    for share in (1.0, 0.5, 0.2):
        try:
            return attempt(share)
        except PromptTooLong:
            continue
    return attempt(0.05)
