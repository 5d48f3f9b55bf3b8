"""The log: one frozen record a step. It holds ids and line references, never a source's text."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from surefoot.audit.computations import Computation
from surefoot.policy.operations import News
from surefoot.results import Abstention, Basis, Decision, Usage
from surefoot.results.records import Record
from surefoot.sources.ranking import LineRef
from surefoot.tools.tool import Kind
from surefoot.values.form import Form

AnswerType = Literal["name", "number", "date", "yes_no", "list", "phrase"]
Approach = Literal["look up", "link", "calculate", "solve"]
TWO_SAMPLES, TWO_ROUTES = 1.5, 2.0
"""Support."""


class Plan(Record):
    answer_type: AnswerType = "phrase"
    approach: Approach = "look up"
    form: Form = Form()
    stands_alone: bool = False
    """The question holds all that its answer takes, and so is its own premise."""


class Proposal(Record):
    """What a route put forward, in its final form, as code found it."""

    answer: str
    basis: Basis | None = None
    """None if nothing grounds it."""
    fault: str = ""
    lines: list[LineRef] = []
    """Those that hold the answer come first."""
    computation: Computation | None = None
    needs: float = 1.0
    """The support that it must have before validation."""
    weight: float = 1.0
    """What it adds to its value's support."""
    confidence: float | None = None
    """The model's own probability for its words."""


class Entry(Record):
    cost: int = 0
    usage: Usage = Usage()
    decision: Decision | None = None
    notices: list[str] = []
    """What a search of the corpus had to tell the user."""


class Prepared(Entry):
    kind: Literal["prepared"] = "prepared"
    opened: dict[str, Kind]
    held: list[str] = []
    """The second source, which stays closed until the first fails."""
    notes: list[str] = []
    meant: list[LineRef] = []
    """The lines for which the corpus's best hits were found. They may share no word with the
    question."""
    web: bool = False


class Planned(Entry):
    kind: Literal["planned"] = "planned"
    plan: Plan
    trouble: str = ""


class Attempt(Entry):
    kind: Literal["attempt"] = "attempt"
    route: str = ""
    summary: str = ""
    details: list[str] = []
    proposal: Proposal | None = None
    declined: bool = False
    """The model looked, and found no answer."""
    beyond_model: bool = False
    error: str = ""
    """For the next sample of the route to avoid."""
    unreachable: str = ""
    """Why a connection to the web failed."""
    news: News = "none"
    opened: dict[str, Kind] = {}
    visited: list[str] = []
    """Each address that code tried, after the date that was asked for."""
    guess: str = ""
    facts: list[LineRef] = []
    """Lines that the answer will depend on."""
    need: str = ""
    """What it went on to look for."""
    call: str = ""
    """The tool call as the model is reminded of it."""
    shown: list[LineRef] = []
    """The lines that it read or turned up, most useful first."""
    remarks: list[str] = []
    computation: Computation | None = None


class Chosen(Entry):
    """The policy sends a candidate to validation, or with None ends the question."""

    kind: Literal["chosen"] = "chosen"
    answer: str | None


class Verdict(Entry):
    kind: Literal["verdict"] = "verdict"
    answer: str = ""
    support: float = 0.0
    lines: list[LineRef] = []
    accepted: bool
    cause: Abstention = "rejected"
    feedback: str = ""
    chance: float | None = None
    """Of a yes from the validator."""


class Retried(Entry):
    kind: Literal["retried"] = "retried"
    round: int
    feedback: str


AnyEntry = Annotated[
    Prepared | Planned | Attempt | Chosen | Verdict | Retried, Field(discriminator="kind")
]
Log = Sequence[AnyEntry]


def weakened(attempt: Attempt) -> Attempt:
    """With its proposal counting half."""
    proposal = attempt.proposal
    halved = proposal and proposal.model_copy(update={"weight": proposal.weight / 2})
    return attempt.model_copy(update={"proposal": halved})


def attempts(log: Log, route: str | None = None) -> list[Attempt]:
    return [it for it in log if isinstance(it, Attempt) and route in (None, it.route)]


def verdicts(log: Log) -> list[Verdict]:
    return [it for it in log if isinstance(it, Verdict)]


def plan_of(log: Log) -> Plan:
    """A hop that notes part of the answer shows that one look will not do."""
    plan = next((it.plan for it in log if isinstance(it, Planned)), Plan())
    is_chain = plan.approach == "look up" and facts_of(log)
    return plan.model_copy(update={"approach": "link"}) if is_chain else plan


def sources_of(log: Log) -> dict[str, Kind]:
    """By id, in the order met."""
    met: dict[str, Kind] = {}
    for entry in log:
        if isinstance(entry, Prepared | Attempt):
            met |= {key: kind for key, kind in entry.opened.items() if key not in met}
    return met


def facts_of(log: Log) -> list[LineRef]:
    return list(dict.fromkeys(ref for attempt in attempts(log) for ref in attempt.facts))


def computations_of(log: Log) -> dict[str, Computation]:
    """By the id of the source that holds the output."""
    return {it.computation.output: it.computation for it in attempts(log) if it.computation}


def tries(log: Log, route: str) -> list[Attempt]:
    """A route's attempts since there was last anything new to read."""
    every = attempts(log)
    start = max((n + 1 for n, it in enumerate(every) if it.news != "none"), default=0)
    return [attempt for attempt in every[start:] if attempt.route == route]
