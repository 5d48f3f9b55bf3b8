"""Telling a header from data, where the file does not mark it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from surefoot.sources.source import Cell

Kind = Literal["empty", "text", "number", "year", "date"]
Row = Sequence[Cell]

SAMPLE_ROWS = 50

_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_NUMBER = re.compile(r"[-+−(]?[$€£¥]? ?[-−]?\.?\d[\d.,'’\s]*(?:[eE][-+]?\d+)? ?[%$€£]?[)-]?")
_DATE = re.compile(r"\d{1,4}([-/.])(?:\d\d?|[A-Za-z]{3})\1\d{1,4}(?:[ T]\d.*)?|\d\d?:\d\d[\d:.]*")
_NO_VALUE = {"", "-", "–", "—", "?", "n/a", "na", "null", "nan", "#n/a", "none", "unknown", "tbd"}
_NO_VALUE |= {"tba", "tbc", "pending", "missing", "cancelled", "canceled", "free", "nil", "no data"}


@lru_cache(maxsize=4096, typed=True)
def kind_of(cell: Cell) -> Kind:
    text = str(cell).strip()
    if text.lower() in _NO_VALUE:
        return "empty"
    if _YEAR.fullmatch(text):
        return "year"
    if _DATE.fullmatch(text):
        return "date"
    return "number" if _NUMBER.fullmatch(text) else "text"


def is_header(row: Row, body: Sequence[Row]) -> bool:
    """A first row is a header unless it holds values like those under it."""
    values = [(index, cell) for index, cell in enumerate(row) if is_value(kind_of(cell))]
    if not values or stands_out(row, body):
        return True
    below = column_kinds(body, len(row))
    unlike = [cell for index, cell in values if kind_of(cell) != below[index]]
    periods = len(unlike) == len(values) and all(kind_of(cell) != "number" for cell in unlike)
    counted = [int(str(cell)) for _, cell in values if re.fullmatch(r"\d{1,4}", str(cell))]
    numbered = len(counted) >= 3 and all(b == a + 1 for a, b in pairwise(counted))
    return periods or (numbered and kind_of(row[0]) in ("text", "empty"))


def is_names(row: Row) -> bool:
    """Whether the row could be a header: it has words, and no number but years."""
    kinds = {kind_of(cell) for cell in row}
    return "text" in kinds and kinds <= {"text", "empty", "year"}


def stands_out(row: Row, body: Sequence[Row]) -> bool:
    """Whether the row has words in a column that otherwise holds numbers or dates."""
    return any(
        kind_of(cell) == "text" and is_value(kind)
        for cell, kind in zip(row, column_kinds(body, len(row)), strict=True)
    )


def column_kinds(rows: Sequence[Row], width: int) -> list[Kind]:
    """The commonest kind in each column."""
    kinds: list[Kind] = []
    for column in range(width):
        counts = Counter(kind_of(row[column]) for row in rows[:SAMPLE_ROWS])
        del counts["empty"]
        kinds.append(counts.most_common(1)[0][0] if counts else "empty")
    return kinds


def column_names(header: Sequence[Row], width: int) -> list[str]:
    """A header of several rows is read downwards: `2024` over `Sales` is `2024 Sales`."""
    return [
        " ".join(dict.fromkeys(str(row[column]) for row in header if row[column] != ""))
        for column in range(width)
    ]


def is_value(kind: Kind) -> bool:
    return kind not in ("text", "empty")
