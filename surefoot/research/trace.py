"""The log as users see it."""

from collections.abc import Sequence
from functools import partial

from surefoot.research.log import AnyEntry, Attempt, Chosen, Planned, Prepared, Retried, Verdict
from surefoot.results import Result, Step, Usage


def step_of(entry: AnyEntry) -> Step:
    step = partial(Step, cost=entry.cost, usage=entry.usage, decision=entry.decision)
    match entry:
        case Prepared(web=web, notes=notes):
            count = len({*entry.opened, *entry.held})
            summary = f"{count} source{'' if count == 1 else 's'}, web {'on' if web else 'off'}"
            return step(node="prepare", operation="prepare", summary=summary, details=notes)
        case Planned(plan=plan, trouble=trouble):
            summary = f"the answer is of type {plan.answer_type}; {plan.approach}"
            details = filter(None, [plan.form.words and f'Form: "{plan.form.words}"', trouble])
            return step(node="plan", operation="plan", summary=summary, details=list(details))
        case Attempt(proposal=proposal, summary=summary):
            if proposal and proposal.basis:
                summary = f'proposes "{proposal.answer}" ({proposal.basis})'
            elif proposal:
                summary = f'"{proposal.answer}" is not grounded. {proposal.fault}'
            return step(
                node="research",
                operation=entry.route,
                summary=summary,
                details=entry.details,
                turned_down=bool(proposal and not proposal.basis),
            )
        case Chosen(answer=None):
            summary = "nothing left is worth its cost"
            return step(node="research", operation="stop", summary=summary)
        case Chosen(answer=answer):
            summary = f'"{answer}" goes to validation'
            return step(node="research", operation="check", summary=summary)
        case Verdict(accepted=accepted, chance=chance):
            figures = f"Support {entry.support:g}" + (
                "." if chance is None else f"; yes {chance:.0%}."
            )
            return step(
                node="validate",
                operation="validate",
                summary=f'"{entry.answer}" is {"accepted" if accepted else "rejected"}',
                details=list(filter(None, [entry.feedback, figures])),
                turned_down=not accepted,
            )
        case Retried():
            return step(node="retry", operation="retry", summary=f"extra round {entry.round}")


def with_trace(result: Result, log: Sequence[AnyEntry]) -> Result:
    usage = sum((entry.usage for entry in log), Usage())
    notes = [note for entry in log if isinstance(entry, Prepared) for note in entry.notes]
    notices = [notice for entry in log for notice in entry.notices]
    warnings = list(dict.fromkeys([*notes, *result.warnings, *notices]))
    totals = {"usage": usage, "cost": sum(entry.cost for entry in log), "warnings": warnings}
    return result.model_copy(update={"trace": list(map(step_of, log)), **totals})
