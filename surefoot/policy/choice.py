"""Picks the next operation, or stops. Pure arithmetic, after Feedback-Greedy Agentic
Orchestration (A. Majumdar), with patience added so that long chains survive dead ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from surefoot.policy.effort import LEVELS, Level
from surefoot.policy.operations import Goal, Operation, Outcome
from surefoot.results import Decision, Score

NU = 2
"""The prior counts as this many attempts."""
LAMBDA = 1.4
"""What spending the whole budget is worth, in the units of `WEIGHTS`."""
GAMMA = 0.5
"""The share of the next step's gain that counts for the step that makes it possible."""
WEIGHTS: dict[Goal, float] = {"evidence": 0.5, "candidate": 0.6, "verdict": 1.0, "guess": 1e-6}
"""A guess comes after all else, and spends only what would be left over."""


@dataclass(frozen=True)
class Situation:
    outcomes: Sequence[Outcome]
    budget: int
    spent: int
    reserve: int
    """The cost of validation, without which a candidate is worthless."""
    level: Level = LEVELS["normal"]

    @property
    def left(self) -> int:
        return self.budget - self.spent


def decide(operations: Sequence[Operation], situation: Situation) -> Decision:
    """Ties go to the operation listed first."""
    scores = sorted(
        (_score(it, situation) for it in operations if _affordable(it, situation)),
        key=lambda score: -score.total,
    )
    if scores and scores[0].total > 0:
        return Decision(chosen=scores[0], runners_up=scores[1:4], budget_left=situation.left)
    return Decision(chosen=None, runners_up=scores[:3], budget_left=situation.left)


def out_of_budget(operations: Sequence[Operation], situation: Situation) -> bool:
    """Whether something worth doing was passed over only for its cost."""
    return any(
        _score(it, situation).total > 0 and not _affordable(it, situation)
        for it in operations
        if it.goal != "guess"
    )


def _affordable(operation: Operation, situation: Situation) -> bool:
    reserve = 0 if operation.goal in ("verdict", "guess") else situation.reserve
    return operation.cost + reserve <= situation.left


def _score(operation: Operation, situation: Situation) -> Score:
    # Where attempts at a candidate have failed, the next is less likely to succeed. A search is no
    # less likely for the searches before it, so only its patience ends it.
    tried = _on_the_same_material(situation.outcomes) if operation.goal == "candidate" else []
    chance = (NU * operation.prior + sum(tried)) / (NU + len(tried))
    strikes = max(_strikes(operation, situation.outcomes) - operation.is_wanted, Fraction(0))
    # A route that gets one try would give the same reply to another, whatever the effort.
    patience = operation.patience + situation.level.patience * (operation.patience > 1)
    if operation.goal == "candidate":
        chance *= situation.level.resample ** int(strikes) * (strikes < patience)
    else:
        chance *= max(0.0, float(1 - strikes / patience))
    gain = WEIGHTS[operation.goal] * chance
    # A small budget limits what can be done, and does not make each step dearer.
    cost = LAMBDA * operation.cost / max(situation.budget, LEVELS["normal"].budget)
    cost *= operation.goal != "guess"
    then = operation.unlocks
    lookahead = GAMMA * chance * WEIGHTS[then.goal] * then.prior if then else 0.0
    return Score(
        operation=operation.name,
        total=round(gain - cost + lookahead, 6),
        gain=round(gain, 6),
        cost=round(cost, 6),
        lookahead=round(lookahead, 6),
    )


def _on_the_same_material(outcomes: Sequence[Outcome]) -> list[bool]:
    start = max((n + 1 for n, it in enumerate(outcomes) if it.news != "none"), default=0)
    return [it.success for it in outcomes[start:] if it.success is not None]


def _strikes(operation: Operation, outcomes: Sequence[Outcome]) -> Fraction:
    """How many tries an operation has used up. New evidence resets the count. Opening a new page
    resets it for the routes that read. A search counts that as a third of a try, so that it cannot
    open pages for ever."""
    strikes = Fraction(0)
    for outcome in outcomes:
        if outcome.news == "evidence" or (outcome.news == "lead" and operation.goal != "evidence"):
            strikes = Fraction(0)
        elif outcome.operation == operation.name:
            strikes += Fraction(1, 3) if outcome.news == "lead" else 1
    return strikes
