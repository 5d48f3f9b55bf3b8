"""Where the tables lie on a sheet or in a CSV file, and which rows are titles or footnotes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from surefoot.readers.header import (
    SAMPLE_ROWS,
    column_kinds,
    is_names,
    is_value,
    kind_of,
    stands_out,
)
from surefoot.sources.source import Cell

Rows = Sequence[list[Cell]]

MAX_PREAMBLE_ROWS = 30
_PAGE = re.compile(r"(?i)\bpage \d|\bcontinued\b|\bcont\.")


@dataclass
class Region:
    """Indices of rows, none of them blank, within a range of columns."""

    columns: range
    above: list[int] = field(default_factory=list)
    table: list[int] = field(default_factory=list)
    below: list[int] = field(default_factory=list)
    may_go_on: int = 0
    """The next table's header, if it could as well be a row of this one."""


def regions_of(rows: Rows) -> Iterator[Region]:
    everything = range(len(rows[0]))
    for stacked in _stacked(rows, range(len(rows)), everything):
        sides = _side_by_side(rows, stacked.table)
        if len(sides) == 1:
            yield stacked
            continue
        yield Region(everything, above=stacked.above)
        for columns in sides:
            yield from _stacked(rows, stacked.table, columns)
        yield Region(everything, below=stacked.below)


def _stacked(rows: Rows, indices: Sequence[int], columns: range) -> Iterator[Region]:
    """A blank row ends a table only if what follows has a header of its own."""
    whole = len(columns) == len(rows[0])
    cut = {i: rows[i] if whole else rows[i][columns.start : columns.stop] for i in indices}
    counts = {i: count for i, row in cut.items() if (count := len(row) - row.count(""))}
    if max(counts.values(), default=0) <= 1:
        yield Region(columns, table=list(counts))
        return
    current: list[int] = []
    lone: list[int] = []
    header: list[int] = []
    title = cut[first] if counts[first := next(iter(counts))] == 1 else []
    for band in (part for run in _bands(cut, counts) for part in _parts(run, cut, counts)):
        start = next((n for n, i in enumerate(band) if counts[i] > 1), len(band))
        lone += band[:start]
        if not (band := band[start:]):
            continue
        sample = [cut[i] for i in band[:SAMPLE_ROWS]]
        above = [cut[i] for i in header]
        # A printed report repeats its title and header on each page.
        titled = any(cut[i] != title and not _PAGE.search(max(map(str, cut[i]))) for i in lone)
        if current and _starts_a_table(sample, above, titled=titled):
            if _is_details([cut[i] for i in current if counts[i] > 1]):
                yield Region(columns, above=current)
            else:
                region = _region(current, cut, counts, columns)
                region.may_go_on = band[0] * (not titled and _could_be_a_row(sample, above))
                yield region
            current, header = [], []
        current += lone + band
        header += band[: SAMPLE_ROWS - len(header)]
        lone = []
    last = _region(current, cut, counts, columns)
    if all(len(str(max(cut[i], key=lambda cell: cell != "")).split()) > 1 for i in lone):
        last.below = lone
    else:
        last.table += lone
    yield last


def _bands(rows: dict[int, list[Cell]], counts: dict[int, int]) -> Iterator[list[int]]:
    """The runs of rows between blank ones. A header that is set apart goes with its figures."""
    held: list[int] = []
    for band in _runs(list(counts)):
        if held and not stands_out(rows[held[-1]], [rows[i] for i in band[:SAMPLE_ROWS]]):
            yield held
            held = []
        if len(band) <= 3 and counts[band[-1]] > 1 and all(is_names(rows[i]) for i in band):
            yield from filter(None, [held])
            held = band
        elif held and is_names(rows[band[0]]) and counts[band[0]] > 1:
            yield from (held, band)
            held = []
        else:
            yield held + band
            held = []
    yield from filter(None, [held])


def _parts(
    band: list[int], rows: dict[int, list[Cell]], counts: dict[int, int]
) -> Iterator[list[int]]:
    """Cuts the rows above each further header that has a title, or that is plainly not a row."""
    top = next((n for n, i in enumerate(band) if counts[i] > 1), len(band))
    body = [rows[i] for i in band[top + 1 : top + 1 + SAMPLE_ROWS]]
    kinds = column_kinds(body, len(rows[band[0]]))
    figures = [c for c, kind in enumerate(kinds) if is_value(kind)]
    start = 0
    for n in range(top + 3, len(band) - 1) if figures else ():
        row = rows[band[n]]
        if type(cell := row[figures[0]]) is not str or not cell[:1].isalpha() or not is_names(row):
            continue
        head, titled = rows[band[top]], counts[band[n - 1]] == 1
        words = [row[c] for c in figures if kind_of(row[c]) == "text"]
        # A column called Report may say Report in every row.
        trios = zip(row, head, rows[band[n + 1]], rows[band[n - 1 - titled]], strict=True)
        shared = any(cell == name and cell not in ("", *near) for cell, name, *near in trios)
        is_whole = len(set(words)) == len(figures) and counts[band[n]] >= counts[band[top]]
        is_new = row != head and is_whole and (shared or (titled and len(figures) > 1))
        below = [rows[i] for i in band[n + 1 : n + 4]]
        if (is_new or (row == head and titled)) and n - start > 2 and stands_out(row, below):
            yield band[start : n - titled]
            start = n - titled
    yield band[start:]


def _could_be_a_row(band: Rows, current: Rows) -> bool:
    """Whether only one word, where a figure belongs, makes the first row of `band` a header."""
    head, width = band[0], len(band[0])
    kinds = column_kinds(current[1:], width)
    words = [c for c, kind in enumerate(kinds) if is_value(kind) and kind_of(head[c]) == "text"]
    shared = any(a == b != "" for a, b in zip(head, current[0], strict=True))
    return len(words) == 1 and not shared and kinds == column_kinds(band[1:], width)


def _starts_a_table(band: Rows, current: Rows, *, titled: bool) -> bool:
    head, rest = band[0], band[1:]
    if not rest or not is_names(head):
        return False
    if head == current[0]:
        # The period may stand in a header's second row.
        seconds = [*rest[:1], *current[1:2]]
        is_two_rows = all(is_names(it) and stands_out(it, rest[1:]) for it in seconds)
        return titled or (is_two_rows and seconds[0] != seconds[-1])
    if len(current) == 1:
        return _used(band) > _used(current) or stands_out(head, rest)
    if not titled and _could_be_a_row(band, current):
        # A header's names are written alike. `Ladder, not yet known` is a name and a remark.
        cases = {str(cell)[0].isupper() for cell in head if cell != ""}
        return cases <= {str(cell)[0].isupper() for cell in current[0] if cell != ""}
    if stands_out(head, rest) or _used([head]) - _used(current):
        return True
    # Words all the way down, where the table above has numbers.
    kinds = zip(column_kinds(current[1:], len(head)), column_kinds(band, len(head)), strict=True)
    return len(rest) > 1 and any(a in ("number", "date") and b == "text" for a, b in kinds)


def _is_details(rows: Rows) -> bool:
    """Whether the rows are pairs above a table, such as `Exported by, Ann`, and no table
    themselves."""
    if len(rows) > MAX_PREAMBLE_ROWS or any(len(_used([row])) > 2 for row in rows):
        return len(rows) == 1
    labels, values = zip(*([cell for cell in row if cell != ""] for row in rows), strict=True)
    is_measured = all(kind_of(value) == "number" for value in values[1:])
    mixed = len({kind_of(value) for value in values[1:]}) > 1
    colons = all(str(label).endswith(":") for label in labels)
    return len(rows) == 1 or colons or mixed or (len(rows) == 2 and not is_measured)


def _region(
    indices: list[int], rows: dict[int, list[Cell]], counts: dict[int, int], columns: range
) -> Region:
    top = indices[: MAX_PREAMBLE_ROWS + SAMPLE_ROWS]
    widest = max(counts[i] for i in top)
    full = next(n for n, i in enumerate(top) if counts[i] * 2 > widest)
    head, body = rows[top[full]], [rows[i] for i in top[full + 1 :]]
    after_gap = full > 0 and top[full] - top[full - 1] > 1
    is_sure = is_names(head) and (after_gap or stands_out(head, body))
    left = min(_used([head, *body]))
    start = 0
    while start < min(full, MAX_PREAMBLE_ROWS):
        used = sorted(_used([rows[top[start]]]))
        from_the_left = used[0] <= left and used[-1] - used[0] == len(used) - 1
        is_apart = top[full] - top[start] > full - start
        if (len(used) > 1 and not is_sure) or not (from_the_left or is_apart):
            break
        start += 1
    return Region(columns, above=indices[:start], table=indices[start:])


def _side_by_side(rows: Rows, table: list[int]) -> list[range]:
    """An empty column parts two tables if they differ in height or repeat a column's name."""
    width = len(rows[0])
    used = [c for c in range(width) if any(rows[i][c] != "" for i in table)]
    sides = [range(run[0], run[-1] + 1) for run in _runs(used)]
    if len(sides) < 2 or any(len(side) < 2 for side in sides):
        return [range(width)]
    extents = [[i for i in table if any(rows[i][c] != "" for c in side)] for side in sides]
    names = [
        {rows[extent[0]][c] for c in side} - {""}
        for side, extent in zip(sides, extents, strict=True)
    ]
    are_whole = all(
        1 < len(extent) == sum(extent[0] <= i <= extent[-1] for i in table) for extent in extents
    )
    differ = all(a != b for a, b in pairwise(extents)) and are_whole
    return sides if differ or all(a & b for a, b in pairwise(names)) else [range(width)]


def _used(rows: Rows) -> set[int]:
    return {column for row in rows for column, cell in enumerate(row) if cell != ""}


def _runs(numbers: list[int]) -> Iterator[list[int]]:
    for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        yield [number for _, number in run]
