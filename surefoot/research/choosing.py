"""Puts a question's situation to the policy, and carries out what it picks."""

from dataclasses import replace

from surefoot.errors import RunOn
from surefoot.policy.choice import Situation, decide, out_of_budget
from surefoot.policy.operations import MODEL_CALL, Operation, Outcome
from surefoot.research.case import Case, Route
from surefoot.research.judge import leader
from surefoot.research.log import (
    AnyAttempt,
    Attempt,
    Chosen,
    Missed,
    Proposed,
    Searched,
    Verdict,
    records,
    tries,
)
from surefoot.research.outcome import unanswerable

CHECK = Operation("check", "verdict", MODEL_CALL, prior=0.9)
# What seeks evidence opens the way to a candidate, and not yet to a verdict.
UNLOCKED = {"evidence": Operation("read", "candidate", 0, prior=0.5), "candidate": CHECK}


def next_operation(case: Case) -> AnyAttempt | Chosen:
    decision = decide(*_offer(case))
    if not decision.chosen or decision.chosen.operation == CHECK.name:
        candidate = leader(case.log) if decision.chosen else None
        return Chosen(answer=candidate.best.answer if candidate else None, decision=decision)
    route = next(it for it in case.strategy.routes if it.name == decision.chosen.operation)
    turn = len(tries(case.log, route.name))
    try:
        attempt = route.run(case, turn)
    except RunOn:
        attempt = Missed(summary="the model's reply went round in circles")
    if isinstance(attempt, Proposed) and _is_repeated(attempt, route, turn, case):
        attempt = Missed(summary="the same reply as before", details=attempt.details)
    cost = attempt.cost or route.cost(case)
    return attempt.model_copy(update={"route": route.name, "decision": decision, "cost": cost})


def _is_repeated(attempt: Proposed, route: Route, turn: int, case: Case) -> bool:
    """New material starts a route's tries afresh. If the prompt is still the same, so is the
    reply, and that is no second opinion."""
    return any(
        isinstance(it, Proposed)
        and (it.route, it.details, it.shown) == (route.name, attempt.details, attempt.shown)
        and it.proposal.answer == attempt.proposal.answer
        and len(tries(case.log[:n], route.name)) == turn
        for n, it in enumerate(case.log)
    )


def ran_out(case: Case) -> bool:
    return out_of_budget(*_offer(case))


def operation_of(route: Route, cost: int, is_wanted: bool = False) -> Operation:
    unlocks = UNLOCKED.get(route.goal)
    return Operation(route.name, route.goal, cost, route.prior, route.patience, unlocks, is_wanted)


def _offer(case: Case) -> tuple[list[Operation], Situation]:
    check = replace(CHECK, cost=case.strategy.call_cost)
    # Nothing can be worth more than checking a candidate that the judge is ready for.
    is_ready = leader(case.log) is not None
    operations = [
        operation_of(it, it.cost(case), it.gives == case.wanted)
        for it in (() if is_ready or unanswerable(case) else case.strategy.routes)
        if it.applies(case)
    ]
    spent = sum(entry.cost for entry in case.log)
    situation = Situation(_outcomes(case), case.budget, spent, check.cost, case.level)
    return [check] if is_ready else operations, situation


def _outcomes(case: Case) -> list[Outcome]:
    refused = {it.answer for it in records(case.log, Verdict)}

    def outcome(attempt: Attempt) -> Outcome:
        if isinstance(attempt, Searched):
            return Outcome(attempt.route, None, attempt.news)
        proposal = attempt.proposal if isinstance(attempt, Proposed) else None
        stands = proposal and (proposal.basis or proposal.is_worked_out)
        return Outcome(attempt.route, bool(proposal and stands and proposal.answer not in refused))

    return list(map(outcome, records(case.log, Attempt)))
