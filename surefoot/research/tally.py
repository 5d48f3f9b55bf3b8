"""Proposals counted by value. Routes that agree are strong support; samples of one are weak."""

import math
from dataclasses import dataclass

from surefoot.research.log import TWO_ROUTES, Attempt, Log, Proposal, attempts, verdicts
from surefoot.values.equality import agree, overlap, quantity

FURTHER_SAMPLE = 0.5
DECLINED = 0.5
"""What it counts against a value that a route saw its lines and found no answer."""
HOPELESS = 0.2
"""No support makes up for a lower chance of yes."""
_BY_STRENGTH = ("computed", "quoted", "perceived", "derived", None)


@dataclass(frozen=True)
class Candidate:
    best: Proposal
    """The best grounded of the proposals that give this value."""
    routes: list[str]
    support: float
    against: float
    """The support of its strongest rival, and of the routes that found no answer."""
    rejected: bool
    """Validation turned it down, and nothing has come to speak for it since."""

    refuted: bool
    """No further support would help."""

    @property
    def lead(self) -> float:
        return self.support - self.against

    @property
    def ready(self) -> bool:
        """What is not stated outright rests on agreement, and so must be well ahead."""
        is_ahead = self.support >= self.best.needs and self.lead >= (
            1 if self.best.needs > 1 else 0
        )
        return bool(self.best.basis) and is_ahead and not self.rejected


def tally(log: Log) -> list[Candidate]:
    """The best supported first. Ties go to the better grounded, then to the earlier."""
    groups: list[list[tuple[str, Proposal]]] = []
    for attempt in attempts(log):
        if proposal := attempt.proposal:
            same = (g for g in groups if all(agree(proposal.answer, it.answer) for _, it in g))
            if (group := next(same, None)) is None:
                groups.append(group := [])
            group.append((attempt.route, proposal))
    counted = [(group, _best(group), _support(group)) for group in groups]
    standing = [(it, _as_rival(it, s)) for _, it, s in counted if not _rejected(it, s, log)]
    candidates = []
    for group, best, support in counted:
        rivals = [s for it, s in standing if _contradicts(it, best)]
        doubters = {it.route for it in attempts(log) if _saw_and_declined(it, best)}
        candidates.append(
            Candidate(
                best,
                routes=list(dict.fromkeys(route for route, _ in group)),
                support=support,
                against=max(rivals, default=0) + DECLINED * len(doubters),
                rejected=_rejected(best, support, log),
                refuted=_rejected(best, math.inf, log),
            )
        )
    return sorted(candidates, key=lambda it: (-it.support, _BY_STRENGTH.index(it.best.basis)))


def has_a_contender(log: Log) -> bool:
    """Whether some grounded value could still pass."""
    return any(it.best.basis and not it.refuted for it in tally(log))


def leader(log: Log) -> Candidate | None:
    """The candidate that validation may see next."""
    return next((it for it in tally(log) if it.ready), None)


def _best(group: list[tuple[str, Proposal]]) -> Proposal:
    support = _support(group)
    # Of equals the latest, which has seen the most.
    return min(
        (proposal for _, proposal in reversed(group)),
        key=lambda it: (not it.basis, it.needs > support, _BY_STRENGTH.index(it.basis)),
    )


def _support(group: list[tuple[str, Proposal]]) -> float:
    by_route: dict[str, list[float]] = {}
    outputs = set()
    for route, proposal in group:
        # Citing one output twice is no second opinion.
        output = proposal.computation.output if proposal.computation else None
        if output is None or output not in outputs:
            by_route.setdefault(route, []).append(proposal.weight)
        outputs.add(output)
    # However often it is sampled, one route stays short of two.
    return sum(max(w) + FURTHER_SAMPLE * sum(sorted(w)[-2:-1]) for w in by_route.values())


def _as_rival(proposal: Proposal, support: float) -> float:
    """A small model sums badly in its head, and counts over lines worse still."""
    is_stated = proposal.basis == "computed" or (proposal.basis and proposal.needs <= 1)
    if is_stated or not quantity(proposal.answer):
        return support
    return support / (3 if proposal.lines else 2)


def _contradicts(rival: Proposal, proposal: Proposal) -> bool:
    # Asked who scored the most, a query often gives the score.
    is_beside = rival.computation and quantity(rival.answer) and not quantity(proposal.answer)
    # A query covers the whole table, and such a cell was picked from a part.
    is_narrower = proposal.computation and rival.basis == "quoted" and rival.needs == TWO_ROUTES
    return not (
        rival is proposal or is_beside or is_narrower or overlap(rival.answer, proposal.answer)
    )


def _rejected(best: Proposal, support: float, log: Log) -> bool:
    return any(
        not verdict.accepted
        and agree(verdict.answer, best.answer)
        and (support <= verdict.support or (verdict.chance or 0) < HOPELESS)
        and set(best.lines) <= set(verdict.lines)
        for verdict in verdicts(log)
    )


def _saw_and_declined(attempt: Attempt, proposal: Proposal) -> bool:
    looked_up = proposal.lines and not proposal.computation
    return bool(attempt.declined and looked_up) and set(proposal.lines) <= set(attempt.shown)
