"""Who does the work: the operations on offer, with a planner and a validator."""

from collections.abc import Mapping

from nodes.context import Crew
from nodes.operations import grading, reading, rewriting, turn
from nodes.plan import ask_for_plan
from nodes.validate import ask_for_verdict
from surefoot.models.backend import Backend
from surefoot.policy.operations import MODEL_CALL
from surefoot.settings import Role


def chat_crew(backends: Mapping[Role, Backend]) -> Crew:
    return Crew(
        planner=ask_for_plan,
        moves=lambda work: [*reading.MOVES, grading.MOVE, rewriting.MOVE, turn.move(work)],
        validator=ask_for_verdict,
        window=min(backends["research"].window, backends["validate"].window),
        call_cost=MODEL_CALL,
    )
