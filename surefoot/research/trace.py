"""The log as users see it."""

from collections.abc import Sequence
from functools import partial

from surefoot.research.log import (
    AnyAttempt,
    AnyEntry,
    Chosen,
    Guessed,
    Missed,
    Planned,
    Prepared,
    Proposed,
    Retried,
    Searched,
    Verdict,
)
from surefoot.results import Result, Step, Usage


def step_of(entry: AnyEntry) -> Step:
    step = partial(Step, cost=entry.cost, usage=entry.usage, decision=entry.decision)
    match entry:
        case Prepared(web=web, notes=notes):
            count = len({*entry.opened, *entry.held})
            summary = f"{count} source{'' if count == 1 else 's'}, web {'on' if web else 'off'}"
            return step(node="prepare", operation="prepare", summary=summary, details=notes)
        case Planned(plan=plan, trouble=trouble):
            details = filter(None, [plan.form.words and f'Form: "{plan.form.words}"', trouble])
            summary = f"the answer is of type {plan.kind}"
            return step(node="plan", operation="plan", summary=summary, details=list(details))
        case Proposed() | Missed() | Searched() | Guessed():
            return step(
                node="research",
                operation=entry.route,
                summary=_summary(entry),
                details=entry.details,
                turned_down=isinstance(entry, Proposed) and not entry.proposal.basis,
            )
        case Chosen(answer=None):
            summary = "nothing left is worth its cost"
            return step(node="research", operation="stop", summary=summary)
        case Chosen(answer=answer):
            summary = f'"{answer}" goes to validation'
            return step(node="research", operation="check", summary=summary)
        case Verdict(reason=reason, chance=chance):
            yes = "" if chance is None else f"The validator's chance of yes: {chance:.0%}."
            return step(
                node="validate",
                operation="validate",
                summary=f'"{entry.answer}" is {"rejected" if reason else "accepted"}',
                details=list(filter(None, [entry.feedback, yes])),
                turned_down=bool(reason),
            )
        case Retried():
            return step(node="retry", operation="retry", summary=f"extra round {entry.round}")


def _summary(attempt: AnyAttempt) -> str:
    match attempt:
        case Proposed(proposal=proposal) if proposal.basis:
            return f'proposes "{proposal.answer}" ({proposal.basis})'
        case Proposed(proposal=proposal):
            return f'"{proposal.answer}" is not grounded. {proposal.fault}'
        case Guessed(guess=guess):
            return f'guesses "{guess}"' if guess else "no guess"
    return attempt.summary


def with_trace(result: Result, log: Sequence[AnyEntry]) -> Result:
    usage = sum((entry.usage for entry in log), Usage())
    notes = [note for entry in log if isinstance(entry, Prepared) for note in entry.notes]
    notices = [notice for entry in log for notice in entry.notices]
    warnings = list(dict.fromkeys([*notes, *result.warnings, *notices]))
    totals = {"usage": usage, "cost": sum(entry.cost for entry in log), "warnings": warnings}
    return result.model_copy(update={"trace": list(map(step_of, log)), **totals})
