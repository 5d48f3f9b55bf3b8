"""A result and its parts: the same on the command line, over HTTP and over MCP."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from surefoot.errors import Failure, SurefootError

Basis = Literal["quoted", "computed", "perceived", "derived"]
Abstention = Literal[
    "no_evidence",
    "ungrounded",
    "unsure",
    "rejected",
    "ambiguous",
    "budget",
    "beyond_model",
    "no_short_answer",
]
Cause = Abstention | Failure


class Record(BaseModel):
    # Reading the docstrings is slow, and `status` needs few of these classes.
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True
    )


class Usage(Record):
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0
    """Time spent on the task, the model's included."""
    model_seconds: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in self})


class Place(Record):
    file: str
    page: int | None = None
    """Or the slide. Counted from 1."""
    table: int | None = None
    """Which of the file's tables, counted from 1. It is not known for the corpus."""
    row: int | None = None
    """Which of that table's rows, counted from 1 below the header."""


class Evidence(Record):
    text: str
    """Copied from the source by code."""
    locator: str
    """The source and the place in it: URL and date, page, slide, sheet and cells, or time."""
    before: str = ""
    """The line above in the source, or a table's header."""
    after: str = ""
    """The line below in the source."""
    passage: str = ""
    """`text` within its paragraph or section."""
    marks: list[tuple[int, int]] = []
    """Where the answer stands in `text`, as offsets in code points."""
    place: Place | None = None
    """Where to open the source, if that is a file."""
    figure: str = ""
    """What the formula calls it, if it is one of a formula's inputs."""


class AnswerTable(Record):
    columns: list[str]
    rows: list[list[str]]


class SourceRow(Record):
    file: str
    sheet: str = ""
    """Or the page or slide that the table is on."""
    row: int
    """Its number in the sheet or file."""
    cells: dict[str, str]
    """By column, as the file writes them."""


class QueriedTable(Record):
    """A table of a query, known by the first of the sheets that it is made of."""

    name: str
    """In the SQL."""
    file: str
    where: str
    keys: list[str]
    """Its headers in a plain spelling."""
    nth: int = 0
    """How many tables before it have the same file, place and headers."""


class RowQuery(Record):
    sql: str
    tables: list[QueriedTable]
    columns: list[str] = []
    """The headers that the SQL names, in its order."""


class Reading(Record):
    label: str
    """The value that a cell in doubt then has, such as `1800`."""
    locale: str


class Score(Record):
    """total = gain - cost + lookahead"""

    operation: str
    total: float
    gain: float
    cost: float
    lookahead: float


class Decision(Record):
    chosen: Score | None
    """None when nothing was worth its cost."""
    runners_up: list[Score] = []
    budget_left: int


class Step(Record):
    node: Literal["prepare", "plan", "research", "validate", "retry"]
    operation: str
    summary: str
    """What came of it, in one line."""
    details: list[str] = []
    decision: Decision | None = None
    turned_down: bool = False
    """Code refused a proposal here, or validation rejected a candidate."""
    cost: int = 0
    usage: Usage = Usage()


class Exchange(Record):
    """One request to a model as it was sent, and the reply as it came."""

    role: str
    model: str
    messages: list[tuple[str, str]]
    """(speaker, text)"""
    reply: str
    usage: Usage


class Result(Record):
    answer: str | None = None
    """Grounded and validated, or null."""
    status: Literal["answered", "abstained", "failed", "pending"]
    reason: str = ""
    cause: Cause | None = None
    """The kind of `reason`, for programs and tallies. Null when answered or pending."""
    basis: Basis | None = None
    checks: list[str] = []
    """Those that the answer passed."""
    table: AnswerTable | None = None
    """The answer as rows, if it is a ranking or a breakdown."""
    evidence: list[Evidence] = []
    support_passage: str | None = None
    """The line that holds the answer, with its neighbours."""
    rows: list[SourceRow] = []
    """The first fifty rows that a computed answer rests on."""
    more_rows: int = 0
    row_query: RowQuery | None = None
    """What finds all of those rows again in the same files."""
    readings: list[Reading] = []
    """Of an `ambiguous` abstention: the locales that would settle it."""
    warnings: list[str] = []
    """What was guessed or left out in reading the material."""
    looked_at: list[str] = []
    """Of an abstention: the files, documents and pages that were read."""
    best_guess: str | None = None
    """Unverified."""
    cost: int = 0
    usage: Usage = Usage()
    trace: list[Step] = []

    @model_validator(mode="after")
    def _only_answered_has_an_answer(self) -> Self:
        if (self.answer is not None) != (self.status == "answered"):
            raise ValueError("`answer` is set exactly when `status` is `answered`")
        return self

    @classmethod
    def failure(cls, error: SurefootError) -> Self:
        return cls(status="failed", reason=str(error), cause=error.failure)
