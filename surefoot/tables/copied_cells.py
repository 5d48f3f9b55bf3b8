"""Cells that take their value from a cell above: merged ones, and a group's name written once."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from surefoot.sources.source import Table
from surefoot.tables.reading import Gravity, Reading
from surefoot.tables.roles import Roles

Copying = Literal["", "merged", "filled", "empty"]
"""The cells repeat a merged figure; were empty and are filled in; or are empty and might be."""
_DITTO = {'"', "''", "”", "〃", "ditto", "Ditto", "-do-", "同上"}
_TYPED_ROWS, _NAME_WORDS = 500, 3
"""A longer table was exported and not typed, and a longer cell is a remark."""


class Copies(NamedTuple):
    how: Copying
    gravity: Gravity
    sources: dict[int, int]
    """By row, the row that has its value."""


def copies_in(
    table: Table, texts: list[list[str]], readings: list[Reading], roles: Roles
) -> dict[int, Copies]:
    """By column. A spreadsheet's own sums count a merged figure once. A document's may not."""
    adds_up_so = roles.spans and not roles.mismatches
    gravity: Gravity = "mild" if table.first_column or adds_up_so else "grave"
    found = {
        place: Copies("merged", gravity, {n: n for n in rows})
        for place, rows in table.copies.items()
        if readings[place].is_number
    }
    data = [n for n in range(len(table.rows)) if n not in roles.aside]
    outer: list[Sequence[str]] = []
    for place, (cells, reading) in enumerate(zip(texts[:-1], readings, strict=False)):
        may_name = not reading.is_number or (not outer and reading.type == "BIGINT")
        sources = _sources(cells, outer, roles) if may_name and "" in cells else {}
        if copies := _dittos(cells) or (sources and _weighed(sources, reading, outer, data, roles)):
            found[place] = copies
            cells = [cells[copies.sources.get(n, n)] for n in range(len(cells))]
        # A serial number sets no row apart from its group.
        if not (reading.is_number and not outer and len(set(cells)) >= len(data)):
            outer.append(cells)
    # Further right, an odd remark looks just like a group's name, so there it is only in doubt.
    for place, (cells, reading) in enumerate(zip(texts, readings, strict=True)):
        if place not in found and not reading.is_number and _may_be_names(cells):
            sources = _sources(cells, [], roles)
            if sources and _weighed(sources, reading, [], data, roles):
                found[place] = Copies("empty", "grave", sources)
    return found


def _may_be_names(cells: list[str]) -> bool:
    if len(cells) > _TYPED_ROWS or "" not in cells:
        return False
    written = list(filter(None, cells))
    is_short = all(len(it.split()) <= _NAME_WORDS for it in written)
    return is_short and 1 < len(written) <= len(cells) * 3 / 4


def _dittos(cells: list[str]) -> Copies | None:
    if _DITTO.isdisjoint(cells) or cells[0] in _DITTO:
        return None
    heads = accumulate((0 if text in _DITTO else n for n, text in enumerate(cells)), max)
    return Copies("filled", "mild", {n: head for n, head in enumerate(heads) if n != head})


def _sources(cells: list[str], outer: list[Sequence[str]], roles: Roles) -> dict[int, int]:
    """Nothing, unless each empty cell of data has one above it in the same outer group."""
    sources: dict[int, int] = {}
    head = None
    for n, text in enumerate(cells):
        if text:
            is_closing = n in roles.aside and roles.spans.get(n, (0, 0))[0] <= n
            head = None if is_closing else n
        elif head is not None and all(column[n] == column[head] for column in outer):
            sources[n] = head
        elif n not in roles.aside and n not in roles.suspects:
            return {}
    return sources


def _weighed(
    sources: dict[int, int],
    reading: Reading,
    outer: list[Sequence[str]],
    data: list[int],
    roles: Roles,
) -> Copies | None:
    """None where the empty cells look like missing values: few, or among names that recur."""
    empty = [n for n in data if n in sources and n not in roles.suspects]
    heads = [n for n in data if n not in sources]
    distinct = {(reading.values[n], *(column[n] for column in outer)) for n in heads}
    if not empty or len(distinct) * 4 < len(heads) * 3:
        return None
    lasts = {sources[n]: n for n in empty}
    groups = {(min(n, first), last) for n, (first, last) in roles.spans.items()}
    if len(roles.spans) > 1 and not groups.isdisjoint(lasts.items()):
        return Copies("filled", "mild", sources)
    written = [reading.values[n] for n in heads]
    values = list(map(float, filter(None, written))) if reading.is_number else written
    is_sorted = values in (sorted(values), sorted(values, reverse=True))
    if len(empty) * 20 < len(data) or (reading.is_number and not is_sorted):
        return None
    is_usual = len(empty) * 4 >= len(data) and not reading.is_number
    if is_usual and reading.is_date and is_sorted and len(empty) > 1 and empty[0] < max(heads):
        return Copies("filled", "mild", sources)
    return Copies("filled" if is_usual else "empty", "grave", sources)
