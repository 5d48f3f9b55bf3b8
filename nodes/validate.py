"""Judges the leading candidate by its evidence, with none of the researcher's reasoning."""

from langgraph.runtime import Runtime

from state import MAX_EXTRA_ROUNDS, TaskState, Update
from surefoot.research import outcome
from surefoot.research.case import Case
from surefoot.research.judge import leader
from surefoot.research.log import Verdict
from surefoot.research.steps import take_step


def validate(state: TaskState, runtime: Runtime[Case]) -> Update:
    candidate = leader(state.log)
    assert candidate, "the policy admits the check only with a candidate"
    best = candidate.best

    def judge(case: Case) -> Verdict:
        judged = {"answer": best.answer, "basis": best.basis, "lines": best.lines}
        verdict = case.strategy.validator(candidate, case)
        return verdict.model_copy(update=judged | {"cost": case.strategy.call_cost})

    verdict, case = take_step(runtime.context, state.log, judge)
    if not verdict.reason:
        return {"log": [verdict], "result": outcome.answer(candidate, verdict, case)}
    if state.extra_rounds == MAX_EXTRA_ROUNDS:
        return {"log": [verdict], "result": outcome.abstention(case)}
    return {"log": [verdict]}
