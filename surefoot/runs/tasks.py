"""Tasks files: one JSON object a line."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from surefoot.errors import UnreadableFile, UsageError
from surefoot.results import Attachment, Document, Task

MAX_TASKS_FILE_BYTES = 500_000_000


class LoadedFiles:
    """Files that are read into memory once, and then serve for both the key and the task."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.attachments = _attachments(paths)
        self.digests = [(it.name, hashlib.sha256(it.data).hexdigest()) for it in self.attachments]


@dataclass(frozen=True)
class Assignment:
    """A task as a list gives it, but without its expected answers, so none can reach the agent."""

    task_id: str
    question: str
    documents: tuple[Document, ...] = ()
    files: tuple[Path, ...] = ()
    missing: str | None = None
    """Why its attachment could not be fetched, and what to do. The task fails with this."""
    benchmark: bool = False
    """A course or GAIA task."""
    corpus: bool = False
    private: bool = False
    """The task names its own documents, even if the list is empty."""
    unclear_field: str | None = None
    """A null, empty or unknown field of a task with no material. It may have been meant as the
    material, so the web is not turned on by default."""
    loaded: LoadedFiles | None = None
    """What `files` hold. A long list leaves this out, and reads a task's files at its turn."""

    def task(self, web: bool | None, budget: int | None) -> Task:
        if self.missing:
            raise UnreadableFile(self.missing)
        return Task(
            self.question,
            self.documents,
            files=self.loaded.attachments if self.loaded else _attachments(self.files),
            corpus=self.corpus,
            web=self.uses_web(web),
            benchmark=self.benchmark,
            budget=budget,
        )

    def uses_web(self, flag: bool | None) -> bool:
        """`flag` is --web, --no-web, or None for neither."""
        if flag is not None:
            return flag
        if self.unclear_field:
            raise UsageError(
                f"Task {json.dumps(self.task_id)} has no `documents` or `file_name`, and its field"
                f" {self.unclear_field}. Its question may be private, so it was not sent to the"
                " web. Correct the field, or pass --web or --no-web."
            )
        return self.benchmark or not (self.private or self.documents or self.files or self.corpus)

    def key(self, *scope: str) -> str:
        """Changes with the question, the documents, a file's content, and `scope`."""
        documents = [[document.title, document.text] for document in self.documents]
        parts = [scope, self.task_id, self.question, documents, self._digests]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]

    @cached_property
    def _digests(self) -> Sequence[tuple[str, str | None]]:
        if self.loaded:
            return self.loaded.digests
        return [(path.name, _digest(path)) for path in self.files]


def checked_question(question: str) -> str:
    if not question.strip():
        raise UsageError("The question is empty.")
    if question != question.encode(errors="replace").decode():
        raise UsageError("The question holds bytes that are not text. Set the terminal to UTF-8.")
    return question


def _as_document(value: object) -> object:
    if isinstance(value, dict):
        return {"title": value.get("title") or "", "text": value.get("text")}
    return value if isinstance(value, Document) else {"text": value}


GivenDocument = Annotated[Document, BeforeValidator(_as_document)]


class Entry(BaseModel):
    """One line of a tasks file."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, str_strip_whitespace=True)

    task_id: str = Field(min_length=1)
    question: str = Field(min_length=1)
    documents: list[GivenDocument] | None = None
    file_name: str | None = None
    answers: list[str] | None = None
    """Any one of these is right. An empty list means unanswerable; None means not labelled."""

    def assignment(self, folder: Path) -> Assignment:
        files = (folder / self.file_name.replace("\\", "/"),) if self.file_name else ()
        return Assignment(
            self.task_id,
            self.question,
            tuple(self.documents or ()),
            files,
            private=self.documents == [],
            unclear_field=None if files or self.documents is not None else self._unclear_field(),
        )

    def _unclear_field(self) -> str | None:
        for name, value in self:
            if name not in Entry.model_fields:
                return f"{json.dumps(name)} is unknown"
            if name in self.model_fields_set and value in (None, ""):
                return f'"{name}" is {"null" if value is None else "empty"}'
        return None


def read_entries(path: Path) -> list[Entry]:
    try:
        if path.stat().st_size > MAX_TASKS_FILE_BYTES:
            raise UsageError(f"{path} is over {MAX_TASKS_FILE_BYTES // 10**6} MB. Split it.")
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    entries: dict[str, Entry] = {}
    for number, line in enumerate(text.replace("\r", "\n" if "\n" not in text else "").split("\n")):
        if not line.strip():
            continue
        try:
            entry = Entry.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            problem = ": ".join(
                filter(
                    None,
                    [".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")],
                )
            )
            raise UsageError(
                f"{path}, line {number + 1}: {problem}. Each line must be a JSON object"
                " with `task_id` and `question`."
            ) from error
        if entries.setdefault(entry.task_id, entry) is not entry:
            raise UsageError(f'{path}, line {number + 1}: task_id "{entry.task_id}" is repeated.')
    if not entries:
        raise UsageError(f"{path} holds no task.")
    return list(entries.values())


def read_assignments(path: Path) -> list[Assignment]:
    return [entry.assignment(path.parent) for entry in read_entries(path)]


def _attachments(paths: Iterable[Path]) -> tuple[Attachment, ...]:
    # Imported here, so that `status` starts without the readers.
    from surefoot.research.attachments import attachments_of

    return attachments_of(paths)


def _digest(path: Path) -> str | None:
    if path.is_dir():
        from surefoot.research.attachments import entries_of

        with suppress(UnreadableFile):
            files = [(it.name, it.trouble or _digest(Path(it.path))) for it in entries_of([path])]
            return hashlib.sha256(json.dumps(files).encode()).hexdigest()
    if not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        # The task fails with the cause when its turn comes; the others must still run.
        return None
