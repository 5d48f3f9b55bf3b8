"""A constrained request, with no tools, that sees the evidence and none of the reasoning."""

from langgraph.runtime import Runtime

from nodes import endings
from nodes.context import Context
from nodes.fitting import fitted
from state import MAX_EXTRA_ROUNDS, TaskState, Update
from surefoot.evidence.notebook import Refusal
from surefoot.results import Step


def validate(state: TaskState, runtime: Runtime[Context]) -> Update:
    context, candidate = runtime.context, state.candidate
    assert candidate, "the policy admits the check only with a candidate"
    verdict, work = fitted(state, context, lambda work: context.crew.validator(candidate, work))
    step = Step(
        node="validate",
        operation="validate",
        summary=f'"{candidate.answer}" is {"accepted" if verdict.accepted else "rejected"}',
        details=[verdict.feedback] if verdict.feedback else [],
        turned_down=not verdict.accepted,
        cost=context.crew.call_cost,
        usage=context.take_usage(),
    )
    update = {"verdict": verdict, "checking": False, "trace": [step]}
    if verdict.accepted:
        return update | {"result": endings.answer(state, candidate, work, step)}
    lines = endings.supporting_lines(candidate, work.desk)
    notebook = work.desk.notebook
    notebook.refusals.append(
        Refusal(answer=candidate.answer, cause="rejected", why=verdict.feedback, lines=lines)
    )
    if state.extra_rounds == MAX_EXTRA_ROUNDS:
        update["result"] = endings.abstention(state, work, step)
    return update | {"notebook": notebook}
