"""One constrained request, with no tools: what kind of answer is wanted, and what it takes."""

from langgraph.runtime import Runtime

from nodes.context import Context, Work
from nodes.fitting import fitted
from state import Plan, TaskState, Update
from surefoot.errors import BadReply, RunOn
from surefoot.models.session import Prompt
from surefoot.results import Step

INSTRUCTIONS = """\
Plan how to answer a question. Do not answer it. Reply in JSON:
reasoning: brief. answer_type: name, number, date, list, yes_no or text.
answer_format: any unit, rounding, order or separator asked for, else "".
facts: each thing to look up, in order. work: calculations or work on files, else ""."""
EXAMPLE = (
    "Question: Who built Roos Mill?",
    '{"reasoning": "One lookup.", "answer_type": "name", "answer_format": "",'
    ' "facts": ["builder of Roos Mill"], "work": ""}',
)


def plan(state: TaskState, runtime: Runtime[Context]) -> Update:
    context = runtime.context
    if context.budget < context.crew.call_cost:
        return {"plan": Plan()}
    made, work = fitted(state, context, context.crew.planner)
    work.desk.notebook.needs = made.facts
    step = Step(
        node="plan",
        operation="plan",
        summary=", ".join(
            filter(None, [f"the answer is of type {made.answer_type}", made.answer_format])
        ),
        details=list(
            filter(None, [made.reasoning, *(f"Find: {f}" for f in made.facts), made.work])
        ),
        cost=context.crew.call_cost,
        usage=context.take_usage(),
    )
    return {"plan": made, "notebook": work.desk.notebook, "trace": [step]}


def ask_for_plan(work: Work) -> Plan:
    files = ", ".join(file.name for file in work.task.files)
    user = f"Question: {work.task.question}" + (f"\nAttached: {files}" if files else "")
    try:
        return work.models.ask("plan", Prompt(INSTRUCTIONS, user, (EXAMPLE,)), Plan, 600).value
    except (BadReply, RunOn) as error:
        # Research can do without a plan, and will say so itself if the model is broken.
        return Plan(reasoning=f"No plan: {error}")
