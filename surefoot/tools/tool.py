"""What a tool is, what it works with, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel, Field

from surefoot.audit.computations import Computation
from surefoot.readers.perception import Perception
from surefoot.results import Task
from surefoot.sources.library import Library
from surefoot.sources.ranking import LineRef, Ranking
from surefoot.sources.source import Source
from surefoot.sources.view import View
from surefoot.tables.database import Database
from surefoot.values.form import AnswerKind
from surefoot.web.browser import Browser

Kind = Literal["given", "second", "page", "snippet", "output"]
"""Of a source. `given` is the user's own, and `second` what they gave to fall back on."""
Words = Annotated[str, Field(json_schema_extra={"maxLength": 200})]
Address = Annotated[str, Field(json_schema_extra={"maxLength": 800})]
A = TypeVar("A", bound=BaseModel)


class Workspace(Protocol):
    """What a tool may see of a question."""

    @property
    def task(self) -> Task: ...
    @property
    def library(self) -> Library: ...
    @property
    def database(self) -> Database: ...
    @property
    def perception(self) -> Perception: ...
    @property
    def browser(self) -> Callable[[], Browser]: ...
    @property
    def computations(self) -> Mapping[str, Computation]: ...
    @property
    def ranking(self) -> Ranking: ...
    @property
    def kind(self) -> AnswerKind: ...
    @property
    def is_sure_of_kind(self) -> bool: ...
    @property
    def topic(self) -> str:
        """The question without its orders on how to write the answer."""

    @property
    def room(self) -> int:
        """Tokens that one result may take in a prompt."""

    @property
    def need(self) -> str:
        """What to rank lines by when the model gives no words of its own."""

    def ids(self, *kinds: Kind) -> list[str]: ...
    def find(self, query: str) -> list[Source]:
        """In the corpus."""


@dataclass(frozen=True)
class Observation:
    outcome: str
    """One line, which later turns are reminded of."""
    refs: Sequence[LineRef] = ()
    """Most useful first."""
    remarks: list[str] = field(default_factory=list)
    opened: dict[str, Kind] = field(default_factory=dict)
    computation: Computation | None = None


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    help: str
    """The model never sees the schema, so this names each argument."""
    arguments: type[A]
    cost: int
    offered: Callable[[Workspace], bool]
    run: Callable[[A, Workspace, View], Observation]
    """The view is what the model had before it, and gives line numbers their meaning."""


AnyTool = Tool[Any]
