"""What an operation declares, and what is recorded of each attempt at one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

Goal = Literal["evidence", "answered", "grounded", "supported"]
Progress = Literal["evidence", "lead", "barren"]
"""A lead is something not seen before, such as a new page, from which nothing is noted yet."""

MODEL_CALL = 2
LOCAL_SEARCH = 1
SPECIALIST = 1
WEB_CALL = 4


@dataclass(frozen=True)
class Operation:
    name: str
    family: str
    """Operations of one family share their outcomes."""
    cost: int
    """The most that it can cost."""
    gains: Mapping[Goal, float] = field(default_factory=dict)
    """The prior chance of reaching each goal."""
    needs: frozenset[str] = frozenset()
    """Conditions that must hold."""
    unlocks: frozenset[str] = frozenset()
    """Conditions that hold if it succeeds."""
    chance: float = 0.0
    """The prior chance that it succeeds."""


class Attempt(BaseModel):
    family: str
    progress: Progress
    reached: list[Goal] = []
