"""What research remembers between steps: ids, line numbers and notes, never a source's text."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from surefoot.evidence.ranking import LineRef
from surefoot.results import Abstention, Basis

LineNumber = Annotated[int, Field(json_schema_extra={"minimum": 1, "maximum": 9999})]
"""As a model writes one. Without a bound, a small model may go on writing digits."""
Kind = Literal["given", "second", "spent", "page", "snippet", "output"]
"""`given` is the user's own; `second` is held back until the first source fails, and
that is `spent` once the second has taken its place."""


class Note(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class View(Note):
    """What one call put before the model."""

    lines: list[int] = []
    """Line numbers, most useful first."""
    remarks: list[str] = []


class Call(Note):
    text: str
    """As the model is reminded of it, such as `web_search("tallest lighthouse")`."""
    outcome: str
    view: View = View()
    key: str = ""
    """Equal for a repeat of the call. Empty if it failed and may be tried again."""


class Fact(Note):
    text: str
    lines: list[int]


class Computation(Note):
    language: Literal["python", "sql"]
    code: str
    lines: list[int] = []
    """The lines that its data came from."""
    tables: list[str] = []
    files: list[str] = []
    fault: str | None = None
    """Why its output can ground no answer."""


class Proposal(Note):
    """What a model put forward."""

    answer: str
    lines: list[int] = []
    inference: str = ""
    confidence: float | None = None
    needed_confidence: float = 0.0
    confirmed: bool = False
    """Another model gave the same answer without being told it."""


class Candidate(Note):
    """A proposal that code has grounded."""

    answer: str
    basis: Basis
    lines: list[int]
    """The cited lines, those that hold the answer first."""
    confidence: float | None = None
    confirmed: bool = False


class Refusal(Note):
    """A proposal that code or validation turned down."""

    answer: str
    cause: Abstention
    why: str
    lines: list[int] = []


class Notebook(Note):
    sources: dict[str, Kind] = {}
    """By id, in the order met."""
    shown: list[LineRef] = []
    """Line number n is `shown[n - 1]`, for the whole task."""
    queries: list[str] = []
    """The question, then each rewrite of it."""
    done: list[str] = []
    """Operations used up on the latest query."""
    reranked: list[LineRef] = []
    extract: Proposal | None = None
    """The extractor's find, until a second reader has looked at it."""
    graded: list[LineRef] = []
    needs: list[str] = []
    """What is still to be found: the plan's facts, as research and feedback revise them."""
    calls: list[Call] = []
    facts: list[Fact] = []
    computations: dict[str, Computation] = {}
    """By the id of the source that holds the output."""
    refusals: list[Refusal] = []
    beyond_reading: bool = False
    """A reading said that the question takes more, whatever the plan thought."""
    stalls: int = 0
    """Agent turns in a row that brought nothing new."""
    fruitless: list[tuple[str, str]] = []
    """The latest of those turns, each as its tool and arguments."""
