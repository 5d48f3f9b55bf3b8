"""What a request for a table may say, and the work that it stands for."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncGenerator, Sequence
from typing import Annotated, Literal

import pydantic
from pydantic import BeforeValidator, ConfigDict

from surefoot.errors import SurefootError, UsageError
from surefoot.extraction.cells import counted
from surefoot.extraction.fields import fields_of
from surefoot.extraction.files import Listed
from surefoot.extraction.live import Results, Rows, filled
from surefoot.results import Effort, Result
from surefoot.results.agent import FileTask
from surefoot.results.fields import Cell, Field, Fields, FileRow, Status
from surefoot.results.records import Record
from surefoot.service.lazy import LazyAgent
from surefoot.service.schemas import MAX_FILES, File, Locale
from surefoot.service.workers import HEARTBEAT_SECONDS, Workers
from surefoot.stop import Stop

FILES_AT_ONCE = 2
"""Of one request, so that it leaves workers for other requests."""


def _checked(given: object) -> dict[str, Field]:
    """A path would name a file of the server's."""
    try:
        return fields_of(given if isinstance(given, dict) else None)
    except UsageError as error:
        raise ValueError(str(error).removesuffix(".")) from None


GivenFields = Annotated[dict[str, Field], BeforeValidator(_checked)]


class ExtractRequest(Record):
    """The same questions for each of several files."""

    files: list[File] = pydantic.Field(min_length=1, max_length=MAX_FILES)
    fields: GivenFields
    """By the name of each column."""
    locale: Locale | None = None
    """How the files write dates and numbers, such as `en_GB`, where they do not show it."""
    effort: Effort = "normal"
    """`high` reads all of a file before it says `not_found`."""


class EditedCell(Cell):
    model_config = ConfigDict(allow_inf_nan=False)

    by_user: bool = False
    """Whether a person entered or confirmed the value."""


class EditedRow(Record):
    file: str
    cells: dict[str, EditedCell]


class ExportRequest(Record):
    """A table to be written as a file."""

    fields: GivenFields
    rows: list[EditedRow] = pydantic.Field(max_length=10 * MAX_FILES)
    """As `/v1/extract` sent them. A cell that is left out is written as `failed`."""
    format: Literal["xlsx", "csv", "jsonl"] = "xlsx"

    def file_rows(self) -> list[FileRow]:
        return [
            FileRow(file=row.file, cells={name: _cell(row.cells.get(name)) for name in self.fields})
            for row in self.rows
        ]


class Counts(Record):
    files: int
    counts: dict[Status, int]
    """Of cells."""


def _cell(edited: EditedCell | None) -> Cell:
    if edited is None:
        return Cell(status="failed", reason="It was not worked on.")
    cell = Cell(**{name: value for name, value in edited if name != "by_user"})
    if not edited.by_user:
        return cell if cell.status == "found" else cell.model_copy(update={"value": None})
    status = "not_found" if cell.value in (None, "") else "found"
    note = "Entered by the user, and not checked by Surefoot."
    return cell.model_copy(update={"status": status, "guess": None, "reason": note})


async def rows_of(
    agent: LazyAgent,
    workers: Workers,
    files: Sequence[Listed],
    fields: Fields,
    effort: Effort,
    rows: Rows,
) -> AsyncGenerator[FileRow | Counts | None, None]:
    """Each row once, as it is done, then the counts. None marks a long silence or a held row."""
    turn = asyncio.Semaphore(FILES_AT_ONCE)
    counts: Counter[Status] = Counter()
    down: list[Result] = []

    def fill(file: Listed, stop: Stop) -> Results:
        return filled(
            file,
            fields,
            lambda it: agent.get().fill(FileTask(it, fields, effort, rows.locale), stop=stop),
        )

    async def work(file: Listed) -> tuple[str, Results]:
        async with turn:
            if down:
                return file.name, dict.fromkeys(fields, down[0])
            started = time.monotonic()
            try:
                results = await workers.run(lambda stop: fill(file, stop))
            except SurefootError as error:
                results = dict.fromkeys(fields, Result.failure(error))
            for result in results.values():
                workers.metrics.count(result, time.monotonic() - started)
            down.extend(it for it in results.values() if it.cause == "model_down")
            return file.name, results

    def tallied(row: FileRow | None) -> FileRow | None:
        counts.update(cell.status for cell in (row.cells.values() if row else ()))
        return row

    tasks = [asyncio.ensure_future(work(file)) for file in files]
    try:
        # In the files' order, which keeps a table the same from one request to the next.
        for task in tasks:
            while not (await asyncio.wait([task], timeout=HEARTBEAT_SECONDS))[0]:
                yield None
            yield tallied(rows.add(*task.result()))
    finally:
        for task in tasks:
            task.cancel()
    for row in rows.held():
        yield tallied(row)
    yield Counts(files=len(files), counts=counted(counts))
