"""What is accepted. Pure functions of the log, with one rule for each basis.

- `quoted`, `perceived`: it stands in the cited lines, and the validator says yes beside them.
- `computed`: two separately written computations give it, and one of them passed its audit.
- `derived`: it is reached twice from cited premises, which the validator confirms.

Under each rule a value must have more attempts behind it than any grounded rival.
"""

from dataclasses import dataclass
from typing import Literal

from surefoot.research.log import Log, Proposal, Proposed, Reason, Verdict, records
from surefoot.results import Basis
from surefoot.values.equality import agree, agree_in_value, overlap

Opinion = Literal["any", "computation", "reading"]
NEEDED: dict[Basis, int] = {"computed": 2, "quoted": 1, "perceived": 1, "derived": 2}
"""Attempts that must give a value, by its basis. The best basis comes first."""


@dataclass(frozen=True)
class Candidate:
    best: Proposal
    """The best grounded of the proposals that give this value."""
    opinions: int
    """How many attempts gave it."""
    reason: Reason | None = None
    """What keeps it from validation. None if nothing does."""
    why: str = ""
    """The same, in words."""


def candidates(log: Log) -> list[Candidate]:
    """Grounded ones first, then by their opinions, and then in the order met."""
    verdicts = records(log, Verdict)
    judged = [_alone(group, verdicts) for group in _by_value(log)]
    standing = [it for it in judged if it.reason in (None, Reason.UNCONFIRMED)]
    judged = [_among(it, standing) for it in judged]
    return sorted(judged, key=lambda it: (not it.best.basis, -it.opinions))


def leader(log: Log) -> Candidate | None:
    """The candidate that validation may see next."""
    return next((it for it in candidates(log) if it.reason is None), None)


def wanted(log: Log) -> Opinion:
    """The kind of opinion that would settle the likeliest candidate."""
    readings = sum(it.proposal.is_worked_out for it in records(log, Proposed))
    for candidate in candidates(log):
        best = candidate.best
        # A small model reasons better in words than in Python, so one reading that differs from a
        # program is worth a second.
        if best.computation and best.computation.language == "python" and readings == 1:
            return "reading"
        if candidate.reason in (Reason.UNCONFIRMED, Reason.DISPUTED):
            is_computed = best.computation and not best.computation.doubt
            return "computation" if is_computed else "reading"
        is_unproved = candidate.reason in (Reason.UNGROUNDED, Reason.REFUSED, Reason.UNSURE)
        if is_unproved and best.is_worked_out:
            return "computation"
    return "any"


def _by_value(log: Log) -> list[list[Proposal]]:
    groups: list[list[Proposal]] = []
    for proposal in (it.proposal for it in records(log, Proposed)):
        same = (g for g in groups if all(_are_one(proposal, it) for it in g))
        if (group := next(same, None)) is None:
            groups.append(group := [])
        # Citing one output twice is no second opinion.
        if not proposal.is_retold or all(it.computation != proposal.computation for it in group):
            group.append(proposal)
    return groups


def _are_one(one: Proposal, other: Proposal) -> bool:
    """Quoted, 3.1 and 3.10 may be two versions. Worked out, they are one number."""
    is_worked_out = any(it.computation or not it.basis for it in (one, other))
    return (agree_in_value if is_worked_out else agree)(one.answer, other.answer)


def _alone(group: list[Proposal], verdicts: list[Verdict]) -> Candidate:
    """A value's standing, rivals aside. Of equal proposals the latest has seen the most."""
    order = [*NEEDED, None]
    ranked = sorted(enumerate(group), key=lambda it: (order.index(it[1].basis), -it[0]))
    options = [_ruled(proposal, group, verdicts) for _, proposal in ranked]
    refused = [it for it in options if it.reason == Reason.REFUSED]
    ready = [it for it in options if it.reason is None]
    # A No stands, unless the value is then computed, or found in lines that the No did not see.
    return [*ready, *refused, *options][0]


def _ruled(proposal: Proposal, group: list[Proposal], verdicts: list[Verdict]) -> Candidate:
    if not proposal.basis:
        reason = Reason.AMBIGUOUS if proposal.is_ambiguous else Reason.UNGROUNDED
        return Candidate(proposal, 0, reason, proposal.fault)
    opinions = sum(it is proposal or _confirms(it, proposal) for it in group)
    for verdict in verdicts:
        is_same = agree(verdict.answer, proposal.answer) and verdict.basis == proposal.basis
        if verdict.reason and is_same and set(proposal.lines[:1]) <= set(verdict.lines):
            return Candidate(proposal, opinions, verdict.reason, verdict.feedback)
    if opinions < NEEDED[proposal.basis]:
        doubt = proposal.computation.doubt if proposal.computation else ""
        why = f"No second attempt came to the same. {doubt}".strip()
        return Candidate(proposal, opinions, Reason.UNCONFIRMED, why)
    return Candidate(proposal, opinions)


def _confirms(other: Proposal, proposal: Proposal) -> bool:
    if not proposal.computation:
        return bool(other.basis)
    if other.computation:
        # Two queries that make the same slip, such as a filter that matches nothing, agree too.
        return bool(other.basis) and not proposal.computation.doubt
    return other.is_worked_out or other.basis in ("quoted", "perceived")


def _among(candidate: Candidate, standing: list[Candidate]) -> Candidate:
    # One reading's own words, which may be a paraphrase, do not stand against the source's.
    if candidate.best.basis in ("quoted", "perceived"):
        standing = [it for it in standing if it.best.basis != "derived" or it.opinions > 1]
    rivals = [
        it
        for it in standing
        if it is not candidate
        and it.opinions >= candidate.opinions
        and not overlap(it.best.answer, candidate.best.answer)
    ]
    if candidate.reason or not rivals:
        return candidate
    why = f'Another attempt came to "{rivals[0].best.answer}".'
    return Candidate(candidate.best, candidate.opinions, Reason.DISPUTED, why)
