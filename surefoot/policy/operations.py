"""What an operation declares, and what came of each attempt at one."""

from dataclasses import dataclass
from typing import Literal

Goal = Literal["evidence", "candidate", "verdict", "guess"]
News = Literal["evidence", "lead", "none"]
"""A lead is something not seen before, such as a new page, from which nothing is noted yet."""

TOKENS_A_UNIT = 400
WRITTEN_WEIGHT = 4
"""On a CPU, writing a token takes about as long as reading four."""
MODEL_CALL = 2
"""For a short request."""
LOCAL_SEARCH = 1
SPECIALIST = 1
WEB_CALL = 4


def cost_of(sent: int, written: int) -> int:
    """A request's tokens, in units of the budget."""
    return -(-(sent + WRITTEN_WEIGHT * written) // TOKENS_A_UNIT)


@dataclass(frozen=True)
class Operation:
    name: str
    goal: Goal
    cost: int
    """The most that it can cost."""
    prior: float
    """The chance that it reaches its goal."""
    patience: int = 1
    """Tries with nothing new to go on, after which it can gain nothing."""
    unlocks: "Operation | None" = None
    """The best that becomes possible if it succeeds."""
    is_wanted: bool = False
    """It gives the second opinion that the judge asks for, so its first try is no failure."""


@dataclass(frozen=True)
class Outcome:
    operation: str
    success: bool | None
    """Whether it gave a candidate that still stands. None if it sought none."""
    news: News = "none"
