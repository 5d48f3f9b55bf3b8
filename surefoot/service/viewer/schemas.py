"""What the viewer asks for, and what it is shown."""

import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from surefoot.results import Evidence, RowQuery, SourceRow
from surefoot.results.records import Record
from surefoot.service.schemas import MAX_FILES, File, Locale

MAX_ROWS = 100_000
MAX_QUOTE_CHARACTERS = 5000
MAX_SQL_CHARACTERS = 20_000
_Number = Annotated[int, Field(ge=1, le=10**9)]


class SourceRequest(Record):
    """A file to show, at the place of `evidence` or `row`."""

    name: str = Field(min_length=1, max_length=4096)
    """As in an evidence's `place.file`, or a row's `file`."""
    file: File | None = None
    """The file, or the archive or mail that holds it. Without it, `name` is of the corpus."""
    evidence: Evidence | None = None
    row: SourceRow | None = None
    column: str = ""
    """The header of the cell of `row` to mark."""
    table: _Number | None = None
    """Another of the file's tables than the cited one."""
    page: _Number | None = None
    """Another page than the cited one."""
    ocr: bool = False
    """Whether to look for the cited words in a scan or a photo, which takes seconds."""

    @field_validator("evidence")
    @classmethod
    def _not_too_long(cls, evidence: Evidence | None) -> Evidence | None:
        if evidence and max(len(evidence.text), len(evidence.marks)) > MAX_QUOTE_CHARACTERS:
            raise ValueError(f"The limit on a quotation is {MAX_QUOTE_CHARACTERS} characters")
        return evidence


class Highlight(Record):
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, as shares of the picture's width and height."""
    is_answer: bool = False
    """As against the rest of the quotation."""


class Sheet(Record):
    columns: list[str]
    letters: list[str]
    """Of the columns, in a workbook."""
    rows: list[list[str]]
    numbers: list[int]
    """Of the rows, in the sheet or file."""
    row: int | None = None
    """The cited one's index in `rows`."""
    cells: list[int] = []
    """The indices of its marked columns."""
    table: int
    tables: list[str]
    """The names of all of the file's tables."""


class Paragraph(Record):
    where: str
    text: str
    is_verbatim: bool = False
    cited: tuple[int, int] | None = None
    """Where the quotation stands in `text`, as offsets in code points."""


class View(Record):
    """It has one of `picture`, `sheet` and `paragraphs`."""

    page: int
    pages: int
    """A long table or text is cut into pages too."""
    picture: str | None = None
    """JPEG or PNG, in base64."""
    highlights: list[Highlight] = []
    sheet: Sheet | None = None
    paragraphs: list[Paragraph] | None = None
    found: Literal["exactly", "nearly", "several", "no", "needs_ocr", "no_ocr"] | None = None
    """Whether the quotation was found, and once. Null if it was not looked for on this page."""


class RowsRequest(Record):
    row_query: RowQuery
    """As in the result."""
    files: list[File] = Field([], max_length=MAX_FILES)
    """Those that the question was asked of. Without any, it was asked of the corpus."""
    locale: Locale | None = None
    """The one that it was asked with."""
    skip: int = Field(0, ge=0, le=10**9)
    limit: int = Field(1000, ge=1, le=MAX_ROWS)

    @field_validator("row_query")
    @classmethod
    def _is_one_of_ours(cls, query: RowQuery) -> RowQuery:
        if len(query.sql) > MAX_SQL_CHARACTERS or not all(
            re.fullmatch(r"t[0-9]{1,9}", it.name) and it.nth >= 0 for it in query.tables
        ):
            raise ValueError("Send `row_query` as the result has it")
        return query


class Rows(Record):
    rows: list[SourceRow]
    total: int
