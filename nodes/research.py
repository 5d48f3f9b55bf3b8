"""One operation a step, chosen by the policy, so that each is checkpointed."""

from collections.abc import Sequence

from langgraph.runtime import Runtime

from nodes import endings
from nodes.context import Context, Move, Outcome, Work
from nodes.fitting import fitted
from nodes.operations.conditions import STALLS, conditions
from state import TaskState, Update
from surefoot.evidence.desk import Desk
from surefoot.evidence.formatting import format_answer
from surefoot.evidence.grounding import ground
from surefoot.evidence.matching import gist
from surefoot.evidence.notebook import Candidate, Refusal
from surefoot.evidence.spans import only_echoes
from surefoot.policy.choice import Situation, decide, out_of_budget
from surefoot.policy.operations import Attempt, Goal, Operation
from surefoot.results import Decision, Step

CONFIDENT_OF_AN_ECHO = 0.95
"""Handing the question's own words back is a small model's commonest mistake."""


def research(state: TaskState, runtime: Runtime[Context]) -> Update:
    context = runtime.context
    work = context.work(Desk(state.notebook, context.library), state.plan, state.spent)
    moves = {move.operation.name: move for move in context.crew.moves(work)}
    operations = [check(context.crew.call_cost), *(move.operation for move in moves.values())]
    met: Sequence[Goal] = ("evidence", "answered", "grounded") if state.candidate else ()
    holding = {"candidate"} if state.candidate else conditions(work, moves)
    situation = Situation(
        frozenset(holding), frozenset(met), state.attempts, context.budget, state.spent
    )
    decision = decide(operations, situation)
    if decision.chosen is None:
        step = _step(context, decision, "stop", "nothing left is worth its cost")
        ran_out = out_of_budget(operations, situation)
        return {"trace": [step], "result": endings.abstention(state, work, step, ran_out=ran_out)}
    if state.candidate and decision.chosen.operation == "check":
        summary = f'"{state.candidate.answer}" goes to validation'
        return {"checking": True, "trace": [_step(context, decision, "check", summary)]}
    return _carry_out(moves[decision.chosen.operation], decision, state, context)


def check(cost: int) -> Operation:
    return Operation("check", "check", cost, {"supported": 0.8}, frozenset({"candidate"}))


def _carry_out(move: Move, decision: Decision, state: TaskState, context: Context) -> Update:
    operation = move.operation
    outcome, work = fitted(state, context, move.run)
    notebook = work.desk.notebook
    attempt = Attempt(family=operation.family, progress=outcome.progress)
    if outcome.progress == "evidence":
        attempt.reached.append("evidence")
    summary, judged = outcome.summary, _judge(outcome, work)
    if isinstance(judged, Candidate):
        attempt = Attempt(
            family=operation.family,
            progress="evidence",
            reached=["evidence", "answered", "grounded"],
        )
        summary = f'proposes "{judged.answer}" ({judged.basis})'
    elif judged:
        again = any(gist(judged.answer) == gist(it.answer) for it in notebook.refusals)
        notebook.stalls += STALLS // 2 if again else 1
        notebook.refusals.append(judged)
        summary = f'"{judged.answer}" is refused. {judged.why}'
    step = _step(context, decision, operation.name, summary).model_copy(
        update={
            "cost": outcome.cost or operation.cost,
            "details": list(outcome.details),
            "turned_down": isinstance(judged, Refusal),
        }
    )
    return {
        "notebook": notebook,
        "candidate": judged if isinstance(judged, Candidate) else None,
        "attempts": [*state.attempts, attempt],
        "trace": [step],
    }


def _judge(outcome: Outcome, work: Work) -> Candidate | Refusal | None:
    """Every proposal, whichever operation made it, passes through here."""
    if not outcome.proposal:
        return None
    desk, task = work.desk, work.task
    judged = ground(outcome.proposal, task.question, desk, outcome.on_view)
    if isinstance(judged, Refusal):
        return judged
    if task.corpus and not judged.lines:
        return Refusal(
            answer=judged.answer, cause="ungrounded", why="Nothing in the corpus shows it."
        )
    evidence = endings.dossier(judged, work, reach=0)
    judged.answer = format_answer(judged.answer, endings.wanted_format(work, evidence))
    lines = endings.supporting_lines(judged, desk)
    for earlier in desk.notebook.refusals:
        same = gist(earlier.answer) == gist(judged.answer) and set(lines) <= set(earlier.lines)
        if same and earlier.cause == "rejected":
            why = "Validation has already rejected it on this evidence."
            return earlier.model_copy(update={"why": why, "cause": "ungrounded"})
    needed = outcome.proposal.needed_confidence
    if only_echoes(judged.answer, task.question):
        needed = max(needed, CONFIDENT_OF_AN_ECHO)
    if judged.confidence is not None and judged.confidence < needed:
        why = f"The model is unsure of it ({judged.confidence:.0%})."
        return Refusal(answer=judged.answer, cause="unsure", why=why, lines=lines)
    return judged


def _step(context: Context, decision: Decision, operation: str, summary: str) -> Step:
    return Step(
        node="research",
        operation=operation,
        summary=summary,
        decision=decision,
        usage=context.take_usage(),
    )
