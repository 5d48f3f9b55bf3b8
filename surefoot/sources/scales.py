"""The scale in which a table prints its figures, as in "(in thousands)"."""

import re

from surefoot.sources.source import Table
from surefoot.values.numbers import SCALES

_STATED = re.compile(
    rf"(?:\bin |[($€£¥] ?)(?:[$€£¥A-Z]{{1,3}} )?({'|'.join(SCALES)})s?\b"
    r"|[$€£¥('’](000)s?\b",
    re.IGNORECASE,
)
_DECIMALS = re.compile(r"\d\.(\d+)")


def scale_of(table: Table, row: int, column: int) -> str:
    """Its word, or nothing. The row's own label and the column's own header come before the
    table's title."""
    cell, label = str(table.rows[row][column]), str(table.rows[row][0])
    if "%" in cell:
        return ""
    if own := _scale_in(label, table.columns[column]):
        return own
    notes = (str(it[0]) for it in table.rows[:2] if not any(it[1:]))
    # A table in millions that gives a price or a ratio gives it with more decimals than the rest.
    places = sorted(_places(str(it[column])) for it in table.rows[:200] if it[column] != "")
    is_finer = _places(cell) > max(1, places[len(places) // 2] if places else 0)
    return "" if is_finer else _scale_in(table.columns[0], *notes, table.title)


def _scale_in(*texts: str) -> str:
    found = next(filter(None, map(_STATED.search, texts)), None)
    return (found[1] or "thousand").lower() if found else ""


def _places(cell: str) -> int:
    return len(found[1]) if (found := _DECIMALS.search(cell)) else 0
