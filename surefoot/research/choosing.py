"""Puts a question's situation to the policy, and carries out what it picks."""

from dataclasses import replace

from surefoot.errors import RunOn
from surefoot.policy.choice import Situation, decide, out_of_budget
from surefoot.policy.operations import Operation, Outcome
from surefoot.research.case import Case, Route
from surefoot.research.log import Attempt, Chosen, attempts
from surefoot.research.tally import leader, tally
from surefoot.results import Decision
from surefoot.values.equality import agree

CHECK = "check"


def next_operation(case: Case) -> Attempt | Chosen:
    decision: Decision = decide(*_offer(case))
    if not decision.chosen or decision.chosen.operation == CHECK:
        candidate = leader(case.log) if decision.chosen else None
        return Chosen(answer=candidate.best.answer if candidate else None, decision=decision)
    route = next(it for it in case.strategy.routes if it.name == decision.chosen.operation)
    try:
        attempt = route.run(case)
    except RunOn:
        attempt = Attempt(summary="the model's reply went round in circles")
    cost = attempt.cost or route.cost(case)
    return attempt.model_copy(update={"route": route.name, "decision": decision, "cost": cost})


def ran_out(case: Case) -> bool:
    return out_of_budget(*_offer(case))


def _offer(case: Case) -> tuple[list[Operation], Situation]:
    check = Operation(CHECK, CHECK, "verdict", case.strategy.call_cost, prior=0.9)
    operations = [
        Operation(it.name, it.family, it.goal, it.cost(case), prior, it.patience)
        for it in case.strategy.routes
        if (prior := it.prior(case))
    ]
    # What seeks evidence opens the way to a candidate, and not yet to a verdict.
    reading = Operation("read", "", "candidate", 0, prior=0.5)
    unlocked = {"evidence": reading, "candidate": check}
    operations = [replace(it, unlocks=unlocked.get(it.goal)) for it in operations]
    if candidate := leader(case.log):
        operations.insert(0, replace(check, prior=_chance_to_pass(candidate.lead)))
    spent = sum(entry.cost for entry in case.log)
    return operations, Situation(_outcomes(case), case.budget, spent, check.cost, case.level)


def _chance_to_pass(lead: float) -> float:
    """A disputed candidate is worth checking only when no further opinion is to be had."""
    return 0.95 if lead >= 1 else 0.5 if lead > 0 else 0.1


def _outcomes(case: Case) -> list[Outcome]:
    routes: dict[str, Route] = {route.name: route for route in case.strategy.routes}
    rejected = [it.best.answer for it in tally(case.log) if it.rejected]

    def succeeded(attempt: Attempt) -> bool:
        proposal = attempt.proposal
        stands = (
            proposal and proposal.weight and not any(agree(proposal.answer, it) for it in rejected)
        )
        return bool(stands) or attempt.news == "evidence"

    return [
        Outcome(it.route, routes[it.route].family, succeeded(it), it.news)
        for it in attempts(case.log)
        # A run may resume without the `reader` extra that it started with.
        if it.route in routes
    ]
