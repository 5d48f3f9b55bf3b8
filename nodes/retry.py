"""Opens another round, in which the routes are told why the last answer was rejected."""

from langgraph.runtime import Runtime

from state import TaskState, Update
from surefoot.research.case import Case
from surefoot.research.log import Retried, Verdict, records


def retry(state: TaskState, runtime: Runtime[Case]) -> Update:
    verdict = records(state.log, Verdict)[-1]
    feedback = f'"{verdict.answer}" was rejected. {verdict.feedback}'
    return {"log": [Retried(round=state.extra_rounds + 1, feedback=feedback)]}
