"""Turns a rejection into the next round's needs."""

from langgraph.runtime import Runtime

from nodes.context import Context
from state import MAX_EXTRA_ROUNDS, TaskState, Update
from surefoot.policy.operations import Attempt
from surefoot.results import Step


def retry(state: TaskState, runtime: Runtime[Context]) -> Update:
    assert state.verdict and state.candidate, "only a rejection leads here"
    needs = [*(state.notebook.needs or [state.question]), *filter(None, [state.verdict.lead])]
    step = Step(
        node="retry",
        operation="retry",
        summary=f"extra round {state.extra_rounds + 1} of {MAX_EXTRA_ROUNDS}",
        usage=runtime.context.take_usage(),
    )
    return {
        "notebook": state.notebook.model_copy(update={"needs": needs, "stalls": 0}),
        # What looked like that operation's success was none.
        "attempts": [
            *state.attempts[:-1],
            Attempt(family=state.attempts[-1].family, progress="barren"),
        ],
        "candidate": None,
        "extra_rounds": state.extra_rounds + 1,
        "trace": [step],
    }
