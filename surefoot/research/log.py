"""The log: one frozen record a step. It holds ids and line references, never a source's text."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Literal, TypeVar

from pydantic import Field

from surefoot.audit.computations import Computation
from surefoot.policy.operations import News
from surefoot.results import Basis, Decision, Usage
from surefoot.results.records import Record
from surefoot.sources.ranking import LineRef
from surefoot.tools.tool import Kind
from surefoot.values.form import AnswerKind, Form


class Reason(StrEnum):
    """Why a value is not the answer."""

    UNGROUNDED = "ungrounded"
    AMBIGUOUS = "ambiguous"
    """It depends on how the files are read, or it ties with another value."""
    UNCONFIRMED = "unconfirmed"
    DISPUTED = "disputed"
    REFUSED = "refused"
    UNSURE = "unsure"
    BEYOND_MODEL = "beyond_model"


class Plan(Record):
    """What the question alone tells. It steers research."""

    kind: AnswerKind = "phrase"
    is_sure_of_kind: bool = True
    form: Form = Form()
    page: int = 0
    """The page that the question names; -1 for the last."""
    about_a_picture: bool = False
    stands_alone: bool = False
    """The question seems to hold all that its answer takes, so the web is not searched first."""
    wording: str = ""
    """How a document might put the answer, to rank its lines by."""


class Proposal(Record):
    """What a route put forward, in its final form, as code found it."""

    answer: str
    basis: Basis | None = None
    """None if nothing grounds it."""
    lines: list[LineRef] = []
    """Those that hold the answer come first."""
    stated: str = ""
    """The answer as its line has it, before any change of form."""
    computation: Computation | None = None
    fault: str = ""
    """Why nothing grounds it."""
    is_ambiguous: bool = False
    is_retold: bool = False
    """The model only repeated the output of code that had run before."""
    is_worked_out: bool = False
    """The model reasoned its way here over all of the data, so it can confirm a computation."""
    confidence: float = 1.0
    """A small reader's own probability for its words."""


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
    """One go at a route. Each way that it can end is a record of its own, below."""

    route: str = ""
    details: list[str] = []
    shown: list[LineRef] = []
    """The lines that it read or turned up, most useful first."""


class Proposed(Attempt):
    kind: Literal["proposed"] = "proposed"
    proposal: Proposal


class Missed(Attempt):
    """The model found no answer, or its code failed."""

    kind: Literal["missed"] = "missed"
    summary: str
    error: str = ""
    """For the route's next try to avoid."""
    beyond_model: bool = False


class Searched(Attempt):
    """It looked for more to read, with a search or a tool."""

    kind: Literal["searched"] = "searched"
    summary: str
    news: News = "none"
    opened: dict[str, Kind] = {}
    visited: list[str] = []
    """Each address that code tried, after the date that was asked for."""
    unreachable: str = ""
    """Why a connection to the web failed."""
    facts: list[LineRef] = []
    """Lines that the answer will depend on."""
    need: str = ""
    """What it looked for."""
    remarks: list[str] = []
    computation: Computation | None = None


class Guessed(Attempt):
    kind: Literal["guessed"] = "guessed"
    guess: str


class Chosen(Entry):
    """The policy sends a candidate to validation, or with None ends the question."""

    kind: Literal["chosen"] = "chosen"
    answer: str | None


class Verdict(Entry):
    kind: Literal["verdict"] = "verdict"
    answer: str = ""
    lines: list[LineRef] = []
    basis: Basis | None = None
    reason: Reason | None = None
    """None if it is accepted."""
    feedback: str = ""
    checks: list[str] = []
    """Those that it passed."""
    chance: float | None = None
    """Of a yes from the validator."""


class Retried(Entry):
    kind: Literal["retried"] = "retried"
    round: int
    feedback: str


AnyAttempt = Proposed | Missed | Searched | Guessed
AnyEntry = Annotated[
    Prepared | Planned | AnyAttempt | Chosen | Verdict | Retried, Field(discriminator="kind")
]
Log = Sequence[AnyEntry]
E = TypeVar("E", bound=Entry)


def records(log: Sequence[Entry], kind: type[E]) -> list[E]:
    return [entry for entry in log if isinstance(entry, kind)]


def plan_of(log: Log) -> Plan:
    return next((it.plan for it in records(log, Planned)), Plan())


def sources_of(log: Log) -> dict[str, Kind]:
    """By id, in the order met."""
    met: dict[str, Kind] = {}
    for entry in log:
        if isinstance(entry, Prepared | Searched):
            met |= {key: kind for key, kind in entry.opened.items() if key not in met}
    return met


def facts_of(log: Log) -> list[LineRef]:
    return list(dict.fromkeys(ref for it in records(log, Searched) for ref in it.facts))


def computations_of(log: Log) -> dict[str, Computation]:
    """By the id of the source that holds the output."""
    ran = [it.proposal.computation for it in records(log, Proposed)]
    ran += [it.computation for it in records(log, Searched)]
    return {it.output: it for it in ran if it and it.output}


def tries(log: Log, route: str) -> list[Attempt]:
    """A route's attempts since there was last anything new to read."""
    news = (n + 1 for n, it in enumerate(log) if isinstance(it, Searched) and it.news != "none")
    return [it for it in records(log[max(news, default=0) :], Attempt) if it.route == route]
