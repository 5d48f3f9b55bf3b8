"""Questions that are put to each of many files, and the table that their answers make."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

import pydantic
from pydantic import StringConstraints, model_validator

from surefoot.results.records import Evidence, Record

MAX_FIELDS = 50
MAX_OPTIONS = 50
MAX_FIELD_QUESTION_CHARACTERS = 1000
FieldType = Literal["text", "number", "date", "yes_no", "choice", "list"]
Status = Literal["found", "not_found", "unsure", "failed"]
Value = bool | int | float | str | list[str]
_Option = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Field(Record):
    """One column of the table."""

    type: FieldType = "text"
    question: Annotated[
        str,
        StringConstraints(
            strip_whitespace=True, min_length=1, max_length=MAX_FIELD_QUESTION_CHARACTERS
        ),
    ]
    """As it would be asked of one file."""
    options: Annotated[tuple[_Option, ...], pydantic.Field(max_length=MAX_OPTIONS)] = ()
    """What a `choice` may be."""

    @model_validator(mode="after")
    def _only_a_choice_has_options(self) -> Self:
        if self.type == "choice" and len({it.casefold() for it in self.options}) < 2:
            raise ValueError("A choice needs at least two different `options`")
        if self.type != "choice" and self.options:
            raise ValueError("Only a field of the type `choice` takes `options`")
        return self


Fields = Mapping[str, Field]


class Cell(Record):
    value: Value | None = None
    """Set only if the status is `found`. A date is in ISO form."""
    status: Status
    unit: str = ""
    """Of a number, as the file writes it."""
    guess: str | None = None
    """Of an `unsure` cell. It is not verified."""
    reason: str = ""
    """Why there is no value."""
    evidence: list[Evidence] = []
    warnings: list[str] = []
    """What was guessed or left out in reading the file."""
    id: str = ""
    """For `explain` and `erase`, if the cell is stored."""


class FileRow(Record):
    file: str
    cells: dict[str, Cell]
