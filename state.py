"""The graph's state: ids, notes and counters. Source text lives in the store."""

import operator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from surefoot.evidence.notebook import Candidate, Notebook
from surefoot.policy.operations import Attempt
from surefoot.results import Document, Result, Step

MAX_EXTRA_ROUNDS = 2

Update = dict[str, Any]


class Plan(BaseModel):
    reasoning: str = Field("", json_schema_extra={"maxLength": 600})
    answer_type: Literal["name", "number", "date", "list", "yes_no", "text"] = "text"
    answer_format: str = Field("", json_schema_extra={"maxLength": 120})
    facts: list[Annotated[str, Field(json_schema_extra={"maxLength": 160})]] = Field(
        [], json_schema_extra={"maxItems": 8}
    )
    work: str = Field("", json_schema_extra={"maxLength": 200})
    """The calculations, and what to do with attachments."""


class Verdict(BaseModel):
    accepted: bool
    feedback: str = ""
    lead: str = ""
    """What the next round should look for, if the validator can tell."""


class Question(BaseModel):
    """The graph's input. Only Studio fills in more than `question`: other callers hand the task
    over in the context, which keeps its text out of the checkpoints."""

    question: str
    documents: list[Document | str] = []
    web_documents: list[Document | str] = []
    web: bool = False
    budget: int | None = None


class TaskState(Question):
    plan: Plan = Plan()
    notebook: Notebook = Notebook()
    attempts: list[Attempt] = []
    candidate: Candidate | None = None
    checking: bool = False
    """The policy has chosen the check."""
    verdict: Verdict | None = None
    extra_rounds: int = 0
    trace: Annotated[list[Step], operator.add] = []
    result: Result | None = None

    @property
    def spent(self) -> int:
        return sum(step.cost for step in self.trace)
