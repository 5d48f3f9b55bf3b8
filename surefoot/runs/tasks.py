"""Tasks files: one JSON object a line."""

import difflib
import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from surefoot.errors import UnreadableFile, UsageError
from surefoot.results import Document, Task

MAX_TASKS_FILE_BYTES = 500_000_000
_MISTAKEN_FOR = {
    "documents": ("documents", "docs", "context", "passages", "texts"),
    "file_name": ("file_name", "files", "file_path", "path", "attachments"),
}


@dataclass(frozen=True)
class Assignment:
    """A task as a list names it. It carries no label, so none can reach the agent."""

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
    """It names its own documents, even if they are none."""

    def task(self, web: bool | None, budget: int | None) -> Task:
        if self.missing:
            raise UnreadableFile(self.missing)
        # `status` has no use for the readers' imports.
        from surefoot.research.attachments import attachments_of

        return Task(
            self.question,
            self.documents,
            files=attachments_of(self.files),
            corpus=self.corpus,
            web=self.uses_web(web),
            benchmark=self.benchmark,
            budget=budget,
        )

    def uses_web(self, asked: bool | None) -> bool:
        private = self.private or bool(self.documents or self.files or self.corpus)
        return web_unless_private(asked, private=private and not self.benchmark)

    def key(self, *scope: str) -> str:
        """Changes with the question, the documents, a file's content, and `scope`."""
        documents = [[document.title, document.text] for document in self.documents]
        parts = [scope, self.task_id, self.question, documents, self._digests]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]

    @cached_property
    def _digests(self) -> list[tuple[str, str | None]]:
        return [(path.name, _digest(path)) for path in self.files]


def web_unless_private(asked: bool | None, *, private: bool) -> bool:
    return not private if asked is None else asked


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
    """One line of a tasks file. Other fields are passed over, unless they seem to be slips."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    task_id: str = Field(min_length=1)
    question: str = Field(min_length=1)
    documents: list[GivenDocument] | None = None
    file_name: str | None = None
    answers: list[str] | None = None
    """Any one is right. An empty list means unanswerable; None means not labelled."""

    @model_validator(mode="before")
    @classmethod
    def _has_no_slip(cls, line: object) -> object:
        """Passed over, such a field would leave a private question with the web on."""
        for name in line.keys() - cls.model_fields.keys() if isinstance(line, dict) else ():
            assert isinstance(line, dict)
            if name.lower() in ("web", "corpus"):
                raise ValueError(f'"{name}" is not set in a task; see --web and --no-web')
            for right, names in _MISTAKEN_FOR.items():
                is_near = difflib.get_close_matches(name.strip().lower(), names, 1, 0.8)
                if is_near and right not in line:
                    raise ValueError(f'there is no field "{name}"; write "{right}"')
        return line

    def assignment(self, folder: Path) -> Assignment:
        files = (folder / self.file_name.replace("\\", "/"),) if self.file_name else ()
        documents = tuple(self.documents or ())
        return Assignment(
            self.task_id, self.question, documents, files, private=self.documents == []
        )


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
