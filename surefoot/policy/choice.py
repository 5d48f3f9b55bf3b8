"""Picks the next operation. Pure arithmetic, after Feedback-Greedy Agentic Orchestration
(A. Majumdar), with patience added so that long chains survive dead ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from surefoot.policy.operations import Attempt, Goal, Operation
from surefoot.results import Decision, Score

NU = 4
"""The prior counts as this many attempts."""
LAMBDA = 0.1
GAMMA = 0.9
WEIGHTS: dict[Goal, float] = {"evidence": 0.2, "answered": 0.2, "grounded": 0.3, "supported": 0.5}
PATIENCE = 6
"""Barren steps in a row that end a family."""
STRIKES = {"barren": Fraction(1), "lead": Fraction(1, 3)}
DOCUMENT_BUDGET = 30
RESEARCH_BUDGET = 200
"""With the web or attachments."""


@dataclass(frozen=True)
class Situation:
    conditions: frozenset[str]
    met: frozenset[Goal]
    attempts: Sequence[Attempt]
    budget: int
    spent: int

    @property
    def left(self) -> int:
        return self.budget - self.spent


def decide(operations: Sequence[Operation], situation: Situation) -> Decision:
    """Ties go to the operation listed first."""
    scores = sorted(
        (
            _score(operation, operations, situation)
            for operation in operations
            if operation.needs <= situation.conditions
            and _affordable(operation, operations, situation.left)
        ),
        key=lambda score: -score.total,
    )
    if scores and scores[0].total > 0:
        return Decision(chosen=scores[0], runners_up=scores[1:4], budget_left=situation.left)
    return Decision(chosen=None, runners_up=scores[:3], budget_left=situation.left)


def out_of_budget(operations: Sequence[Operation], situation: Situation) -> bool:
    """Whether something admissible was passed over only for its cost."""
    return any(
        operation.needs <= situation.conditions
        and _patience(operation, situation) > 0
        and not _affordable(operation, operations, situation.left)
        for operation in operations
    )


def _affordable(operation: Operation, operations: Sequence[Operation], left: int) -> bool:
    """A candidate is worthless unchecked, so the check's cost is always held back."""
    reserve = max((o.cost for o in operations if "supported" in o.gains), default=0)
    return operation.cost + (0 if "supported" in operation.gains else reserve) <= left


def _score(operation: Operation, operations: Sequence[Operation], situation: Situation) -> Score:
    gain = _gain(operation, situation)
    cost = LAMBDA * operation.cost / situation.budget
    then = situation.conditions | operation.unlocks
    unlocked = [
        _gain(other, situation)
        for other in operations
        if other.needs <= then
        and not other.needs <= situation.conditions
        and _affordable(other, operations, situation.left - operation.cost)
    ]
    successes = [attempt.progress == "evidence" for attempt in _family(operation, situation)]
    chance = _blend(operation.chance, successes) * _patience(operation, situation)
    lookahead = GAMMA * chance * max(unlocked, default=0.0)
    return Score(
        operation=operation.name,
        total=round(gain - cost + lookahead, 6),
        gain=round(gain, 6),
        cost=round(cost, 6),
        lookahead=round(lookahead, 6),
    )


def _gain(operation: Operation, situation: Situation) -> float:
    family = _family(operation, situation)
    expected = sum(
        WEIGHTS[goal] * _blend(prior, [goal in attempt.reached for attempt in family])
        for goal, prior in operation.gains.items()
        if goal not in situation.met
    )
    return expected * _patience(operation, situation)


def _blend(prior: float, outcomes: Sequence[bool]) -> float:
    return (NU * prior + sum(outcomes)) / (NU + len(outcomes))


def _patience(operation: Operation, situation: Situation) -> float:
    strikes = Fraction(0)
    for attempt in _family(operation, situation):
        strikes = (
            strikes + STRIKES[attempt.progress] if attempt.progress in STRIKES else Fraction(0)
        )
    return max(0.0, float(1 - strikes / PATIENCE))


def _family(operation: Operation, situation: Situation) -> list[Attempt]:
    return [attempt for attempt in situation.attempts if attempt.family == operation.family]
