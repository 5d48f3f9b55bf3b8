"""One operation a step, chosen by the policy, so that each is checkpointed."""

from langgraph.runtime import Runtime

from state import TaskState, Update
from surefoot.research import outcome
from surefoot.research.case import Case
from surefoot.research.choosing import next_operation, ran_out
from surefoot.research.log import Chosen
from surefoot.research.steps import take_step


def research(state: TaskState, runtime: Runtime[Case]) -> Update:
    entry, case = take_step(runtime.context, state.log, next_operation)
    if isinstance(entry, Chosen) and entry.answer is None:
        return {"log": [entry], "result": outcome.abstention(case, ran_out=ran_out(case))}
    return {"log": [entry]}
