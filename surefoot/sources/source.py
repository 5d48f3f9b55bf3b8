"""A source: what a reader, a page or a document says, with the place of each part."""

import hashlib
from functools import cached_property
from operator import not_
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

Cell = str | int | float
"""A number only where the file itself stores one. Dates are ISO text; an empty cell is ""."""

_Value = TypeVar("_Value")
_Sparse = Annotated[_Value, Field(exclude_if=not_)]
"""Left out of the JSON when empty, so that a source stored without the field keeps its id."""


class Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )


class Passage(Part):
    kind: Literal["prose", "verbatim"] = "prose"
    """Prose is cut into sentences, and at each line break. Verbatim text keeps its own lines."""
    text: str
    where: str = ""
    """Such as `page 3`, `slide 2`, `line 40` or `01:30`."""
    heading: str = ""
    """The heading that it stands under."""
    perceived: bool = False
    """A model's reading of an image or a recording."""


class Table(Part):
    kind: Literal["table"] = "table"
    title: str = ""
    """Its caption, its sheet's name or the heading above it."""
    where: str = ""
    """Such as `sheet Sales`, `page 3` or `table 2`."""
    columns: list[str]
    """The header as written. A name may be empty or repeated."""
    rows: list[list[Cell]]
    """Each as long as `columns`. A merged cell's value stands in every cell that it covers."""
    row_numbers: list[int] = []
    """Each row's number in its sheet or file. Empty means 1, 2, 3 and so on."""
    first_column: int | None = None
    """In a workbook, the column that the table starts in: 1 for A."""
    fills: list[tuple[int, int, str]] = []
    """(row index, column index, `#RRGGBB`) of each coloured cell."""
    notes: list[str] = []
    """What a reader of the table must know, such as formulas with no stored value."""
    warnings: list[str] = []
    """Those of the notes that go with any answer computed from it."""
    separator: str = ""
    """Between the cells of a CSV file. It hints at how numbers are written."""
    formatted: dict[int, list[int]] = {}
    """By column, the rows whose text is a stored number with the unit from its cell's format."""
    split_rows: list[int] = []
    """Indices of rows with more cells than the header, so that any may be in the wrong column."""
    levels: _Sparse[dict[int, int]] = {}
    """By row index, how far the row is indented or grouped. Only the order of levels counts."""
    sums: _Sparse[dict[int, tuple[int, int]]] = {}
    """By the index of a row whose formula adds up other rows: the first and last of those."""
    derived: _Sparse[list[int]] = []
    """Indices of rows with another formula over their own column, such as a mean or a balance."""
    copies: _Sparse[dict[int, list[int]]] = {}
    """By column, the rows that only repeat the value of a merged cell."""
    decimal_mark: _Sparse[str] = ""
    """The decimal mark of the language that the text around the table is in, if that is known."""

    def warn(self, note: str) -> None:
        self.notes.append(note)
        self.warnings.append(note)


class Link(Part):
    text: str
    url: str
    context: str = ""
    """A few words around it, since an anchor may say no more than `PDF`."""


class Picture(Part):
    """Kept so that the agent can ask it a further question."""

    where: str = ""
    data: bytes
    """PNG or JPEG."""


class Unread(Part):
    """A file or folder that was given, alone or in a folder, archive or mail, and was not read."""

    name: str
    """A folder's name ends in a slash."""
    message: str
    """Names it, and says why."""


class Source(Part):
    title: str
    origin: str = ""
    """A URL or a file name (`archive.zip/member.txt` inside an archive), if not the title."""
    date: str = ""
    """For a page: the day that it was fetched, or that of the revision or capture."""
    blocks: list[Passage | Table]
    """In reading order."""
    links: list[Link] = []
    pictures: list[Picture] = []
    notes: list[str] = []
    """What was not read, and why. The model and the user both see these."""
    unread: _Sparse[list[Unread]] = []
    """Other files of its archive or mail that could not be read: the first few of each ending."""

    @cached_property
    def id(self) -> str:
        return id_of(self.model_dump_json())

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]


def id_of(stored: str) -> str:
    return hashlib.sha256(stored.encode()).hexdigest()[:20]
