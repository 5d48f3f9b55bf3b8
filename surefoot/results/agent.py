"""What callers hand to the agent, and what they may expect of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from surefoot.results.fields import Fields
from surefoot.results.records import Exchange, Record, Result, Step
from surefoot.stop import Stop

MAX_QUESTION_CHARACTERS = 20_000
Effort = Literal["low", "normal", "high"]


class Document(Record):
    title: str = ""
    text: str


@dataclass(frozen=True)
class Attachment:
    name: str
    """A bare file name. Its ending picks the reader."""
    data: bytes


@dataclass(frozen=True)
class Task:
    question: str
    documents: tuple[Document, ...] = ()
    web_documents: tuple[Document, ...] = ()
    """The second source, used when the first fails."""
    files: tuple[Attachment, ...] = ()
    corpus: bool = False
    web: bool = False
    benchmark: bool = False
    """A course or GAIA task: pages that republish GAIA are kept out of the evidence."""
    budget: int | None = None
    effort: Effort = "normal"
    corpus_name: str | None = None
    """Default: the one in the settings."""
    under: tuple[str, ...] = ()
    """Only the corpus's files in these folders."""
    locale: str | None = None
    """How the tables write numbers and dates. Default: the one in the settings."""


@dataclass(frozen=True)
class FileTask:
    """Several fields of one file."""

    file: Attachment
    fields: Fields
    effort: Effort = "normal"
    locale: str | None = None


Watcher = Callable[[Step | Exchange], None]


class Agent(Protocol):
    """Safe to call from many threads at once."""

    def answer(
        self,
        task: Task,
        *,
        thread: str | None = None,
        watch: Watcher | None = None,
        stop: Stop | None = None,
    ) -> Result:
        """Whatever breaks comes back as a `failed` result, not as an exception.

        With `thread`, each step is checkpointed under that name, and a later call with the name
        goes on from there. Without it, none of the task's text is kept on disk.
        """

    def fill(
        self,
        task: FileTask,
        *,
        thread: str | None = None,
        watch: Callable[[str, Exchange], None] | None = None,
        stop: Stop | None = None,
    ) -> dict[str, Result]:
        """A result for each field, by its name. `watch` is told the field of each request.

        With `thread`, the model's replies are kept under that name until it is forgotten, and a
        later call with the name does not ask for them again.
        """

    def whole_question(
        self, follow_up: str, earlier: Sequence[tuple[str, str]], *, stop: Stop | None = None
    ) -> str:
        """`follow_up` put so that it needs none of the `earlier` (question, answer) pairs."""

    def sharing(self) -> "Agent":
        """An agent for one batch: documents that its tasks have in common are indexed once."""

    def forget(self, thread: str) -> None:
        """Drop a thread's checkpoints, so that its next call starts afresh."""
