"""Who does the work: the operations on offer, with a planner and a validator."""

from collections.abc import Mapping
from functools import partial

from nodes.context import Crew, Move, Outcome, Work
from nodes.operations import extracting, grading, reading, rewriting, turn
from nodes.operations.conditions import best_text, beyond_extraction, untried
from nodes.operations.judging import ask_for_verdict
from nodes.plan import ask_for_plan
from state import Plan
from surefoot.evidence.notebook import Refusal
from surefoot.models.backend import Backend
from surefoot.models.specialists import Specialists
from surefoot.policy.operations import MODEL_CALL, SPECIALIST, Operation
from surefoot.settings import Role


def chat_crew(backends: Mapping[Role, Backend], specialists: Specialists | None) -> Crew:
    cheap = extracting.moves(specialists, confirming=True) if specialists else []
    fixed = [*cheap, *reading.MOVES, grading.MOVE, rewriting.MOVE]
    return Crew(
        planner=ask_for_plan,
        moves=lambda work: [*fixed, turn.move(work)],
        validator=ask_for_verdict,
        window=min(backends["research"].window, backends["validate"].window),
        call_cost=MODEL_CALL,
    )


def reader_crew(specialists: Specialists) -> Crew:
    """No chat model: the plan is a fixed one, and validation is the second reader."""
    moves = [*extracting.moves(specialists, confirming=False), _SECOND_SOURCE, _DECLINE]
    return Crew(
        planner=lambda _: Plan(reasoning="Find a span of the documents that answers the question."),
        moves=lambda _: moves,
        validator=partial(extracting.second_reading, specialists),
        window=6 * extracting.CONTEXT_TOKENS,
        call_cost=SPECIALIST,
    )


def _open_second_source(work: Work) -> Outcome:
    notebook = work.desk.notebook
    ids = work.desk.ids("second")
    for key in work.desk.ids("given", "second"):
        notebook.sources[key] = "given" if key in ids else "spent"
    notebook.done, notebook.reranked = [], []
    return Outcome(f"{len(ids)} documents of the second source", "lead")


def _decline(work: Work) -> Outcome:
    obstacle = beyond_extraction(work, best_text(work))
    why = f"`reader` only quotes prose, and this {obstacle}. Use a chat model."
    work.desk.notebook.done.append("decline")
    work.desk.notebook.refusals.append(Refusal(answer="", cause="beyond_model", why=why))
    return Outcome(why)


_SECOND_SOURCE = Move(
    Operation(
        "open_second", "second source", SPECIALIST, {"evidence": 0.3}, frozenset({"second source"})
    ),
    _open_second_source,
)
_DECLINE = Move(
    Operation(
        "decline",
        "declining",
        0,
        {"evidence": 0.1},
        frozenset({"not extractable", untried("decline")}),
    ),
    _decline,
)
