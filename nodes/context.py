"""What reaches the nodes through LangGraph's runtime context."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from state import Plan, Verdict
from surefoot.evidence.desk import Desk
from surefoot.evidence.library import Library
from surefoot.evidence.notebook import Candidate, Proposal
from surefoot.models.session import Session
from surefoot.policy.choice import DOCUMENT_BUDGET, RESEARCH_BUDGET
from surefoot.policy.operations import Operation, Progress
from surefoot.results import Task, Usage
from surefoot.tools.tool import Equipment, Workspace


@dataclass(frozen=True)
class Work(Workspace):
    """What an operation or a validator works with."""

    plan: Plan
    models: Session
    budget_left: int


@dataclass(frozen=True)
class Outcome:
    summary: str
    progress: Progress = "barren"
    proposal: Proposal | None = None
    on_view: Sequence[int] = ()
    """The lines that were before the model when it made the proposal."""
    details: Sequence[str] = ()
    cost: int | None = None
    """If less than the operation declared."""


@dataclass(frozen=True)
class Move:
    """An operation as the policy knows it, and the code that carries it out."""

    operation: Operation
    run: Callable[[Work], Outcome]


@dataclass(frozen=True)
class Crew:
    """Who plans, researches and validates. The graph is the same whoever they are."""

    planner: Callable[[Work], Plan]
    moves: Callable[[Work], Sequence[Move]]
    validator: Callable[[Candidate, Work], Verdict]
    window: int
    """Tokens that a prompt and its reply may take."""
    call_cost: int
    """Of the plan, and of a check."""


@dataclass
class Context:
    task: Task
    crew: Crew
    models: Session
    library: Library
    equipment: Equipment
    _since: float = field(default_factory=time.perf_counter)

    @property
    def budget(self) -> int:
        task = self.task
        return task.budget or (RESEARCH_BUDGET if task.web or task.files else DOCUMENT_BUDGET)

    def take_usage(self) -> Usage:
        """What was used since the last step."""
        since, self._since = self._since, time.perf_counter()
        return self.models.take_usage() + Usage(seconds=self._since - since)

    def work(self, desk: Desk, plan: Plan, spent: int, share: float = 1.0) -> Work:
        room = int(self.crew.window * share) // 6
        return Work(self.task, desk, self.equipment, room, plan, self.models, self.budget - spent)
