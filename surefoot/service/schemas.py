"""What a request may say, and the tasks that it stands for."""

import base64
import re
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from surefoot.errors import UsageError
from surefoot.policy.effort import LEVELS
from surefoot.results import Attachment, Document, Effort, Result, Task
from surefoot.results.agent import MAX_QUESTION_CHARACTERS
from surefoot.results.records import Record
from surefoot.service.refusals import refusal
from surefoot.settings import ServiceSettings

MAX_FILES = 1000
MAX_EARLIER = 10


def _not_blank(question: str) -> str:
    if not question.strip():
        raise ValueError("The question is blank, so write a question")
    return question


def _bare(name: str) -> str:
    if any(character in "/\\" or character < " " for character in name):
        raise ValueError("A file needs a bare name, not a path")
    return name


def _a_locale(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}([_-][A-Za-z0-9]{2,8}){0,2}", name):
        raise ValueError("`locale` must be a name such as en_US or de_DE")
    return name


Question = Annotated[
    str, Field(min_length=1, max_length=MAX_QUESTION_CHARACTERS), AfterValidator(_not_blank)
]
FileName = Annotated[str, Field(min_length=1, max_length=255), AfterValidator(_bare)]
Locale = Annotated[str, AfterValidator(_a_locale)]


class File(Record):
    name: FileName
    """Its ending picks the reader."""
    data: str
    """Its bytes, in base64."""
    in_folder: bool = False
    """If such a file cannot be read, it is named in the first step, and the others still are."""

    def attachment(self) -> Attachment:
        # Imported here: it loads the readers, which a request without files does not need.
        from surefoot.research.attachments import FolderFile

        kind = FolderFile if self.in_folder else Attachment
        try:
            return kind(self.name, base64.b64decode("".join(self.data.split()), validate=True))
        except ValueError as error:
            raise UsageError(f'The data of "{self.name}" is not base64. Encode it.') from error


class _Request(BaseModel):
    """Validated with the `ServiceSettings` as context."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    documents: list[str | Document] | None = None
    """What to answer from. Without documents or files, the corpus is used."""
    web_documents: list[str | Document] | None = None
    """The second source, used when the first fails."""
    files: list[File] = Field([], max_length=MAX_FILES)
    """Files to answer from."""
    budget: int | None = Field(None, ge=1)
    """The most that a question may cost. A model call costs 2."""
    effort: Effort = "normal"
    """`high` makes more attempts, and `low` fewer."""
    locale: Locale | None = None
    """How the tables write numbers and dates, such as `de_DE`, where a file does not show it."""
    web: bool | None = None
    """Use the live web. If the operator allows it, the default is on without documents or files."""
    trace: bool = True
    """Whether the result lists every step."""

    @field_validator("documents", "web_documents", "questions", mode="before", check_fields=False)
    @classmethod
    def _not_too_many(cls, items: object, info: ValidationInfo) -> object:
        limits = _limits(info)
        most = limits.max_batch if info.field_name == "questions" else limits.max_documents
        if isinstance(items, list) and len(items) > most:
            raise ValueError(f"`{info.field_name}` has {len(items)} items, and the limit is {most}")
        return items

    @model_validator(mode="after")
    def _allowed_here(self, info: ValidationInfo) -> Self:
        limits = _limits(info)
        count = len(self.documents or ()) + len(self.web_documents or ())
        if count > limits.max_documents:
            raise ValueError(
                f"There are {count} documents, and the limit is {limits.max_documents}"
            )
        if self.budget and self.budget > limits.max_budget:
            raise ValueError(f"The limit on `budget` is {limits.max_budget}")
        if self.web and not limits.web:
            raise ValueError("The live web is off here; its operator can set `service.web`")
        return self

    def task(self, question: str, limits: ServiceSettings, *uploads: Attachment) -> Task:
        files = (*(file.attachment() for file in self.files), *uploads)
        brings_nothing = self.documents is None and not files
        # An empty list is still the caller's choice of where to answer from.
        names_sources = "files" in self.model_fields_set or self.web_documents is not None
        web = limits.web and brings_nothing and not names_sources
        web = web if self.web is None else self.web
        # A default budget must not get past a limit that the operator set below it.
        level = LEVELS[self.effort]
        default = level.web_budget if web else level.budget
        return Task(
            question,
            _documents(self.documents),
            _documents(self.web_documents),
            files,
            corpus=brings_nothing,
            web=web,
            budget=self.budget or (limits.max_budget if limits.max_budget < default else None),
            effort=self.effort,
            locale=self.locale,
        )


class AnswerRequest(_Request):
    """One question."""

    question: Question
    """A question with one short, exact answer."""


class BatchRequest(_Request):
    """Several questions about the same documents."""

    questions: list[str] = Field(min_length=1)
    """A bad one fails alone."""


class Earlier(Record):
    question: Question
    answer: str | None = Field(None, max_length=MAX_QUESTION_CHARACTERS)
    """Null if it got none."""


class FollowUpRequest(Record):
    """A question that may lean on those before it."""

    question: Question
    earlier: list[Earlier] = Field(max_length=MAX_EARLIER)
    """Oldest first."""


class WholeQuestion(Record):
    question: str
    """The same as was sent, if that stands alone."""


class BatchResults(Record):
    results: list[Result]
    """In the order of the questions."""


class Problem(Record):
    detail: str
    """Why the request was refused, and what to do."""


class Limits(Record):
    body_bytes: int
    question_characters: int
    documents: int
    files: int
    batch: int
    budget: int
    workers: int
    queue: int
    deadline_seconds: float


class Info(Record):
    version: str
    model: str
    corpus: Literal["own", "sample"]
    """`sample` until the operator indexes something or sets a retriever."""
    web: bool
    limits: Limits


def check_question(question: str) -> None:
    try:
        AnswerRequest(question=question)
    except ValidationError as error:
        raise refusal(error) from None


def _limits(info: ValidationInfo) -> ServiceSettings:
    return info.context if isinstance(info.context, ServiceSettings) else ServiceSettings()


def _documents(items: list[str | Document] | None) -> tuple[Document, ...]:
    return tuple(Document(text=item) if isinstance(item, str) else item for item in items or ())
