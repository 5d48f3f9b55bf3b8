"""From the raw cells of a sheet or a CSV file to titles, tables and footnotes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from surefoot.readers.header import (
    SAMPLE_ROWS,
    column_kinds,
    column_names,
    is_header,
    is_names,
    is_value,
    kind_of,
    stands_out,
)
from surefoot.readers.messages import listed
from surefoot.readers.sheets.outline import Outline
from surefoot.readers.sheets.regions import Region, regions_of
from surefoot.sources.lines import column_letters, row_text
from surefoot.sources.source import Cell, Passage, Table

MAX_HEADER_ROWS = 5


@dataclass
class Grid:
    """Indices start at 0, which is row 1 and column A."""

    rows: list[list[Cell]]
    """All equally long. A merged cell's value is in its first cell only."""
    sheet: str = ""
    merges: Sequence[tuple[range, range]] = ()
    """The rows and columns of each, within the grid."""
    fills: dict[int, dict[int, str]] = field(default_factory=dict)
    """By row, then column."""
    formatted: dict[int, set[int]] = field(default_factory=dict)
    """By column, the rows whose text is a stored number with its unit."""
    separator: str = ""
    outline: Outline = field(default_factory=Outline)

    @cached_property
    def spread(self) -> list[list[Cell]]:
        """The rows, with a merged cell's value in every cell that it covers."""
        rows = self.rows.copy()
        for down, across in self.merges:
            value = self.rows[down.start][across.start]
            for r in down:
                if rows[r] is self.rows[r]:
                    rows[r] = rows[r].copy()
                for c in across:
                    rows[r][c] = value if rows[r][c] == "" else rows[r][c]
        return rows


def blocks_of(grid: Grid) -> list[Passage | Table]:
    """Every cell that holds something ends up in one of the blocks."""
    if not grid.rows or not grid.rows[0]:
        return []
    if _is_drawing(grid):
        return [_drawing(grid)]
    blocks: list[Passage | Table] = []
    for region in regions_of(grid.rows):
        above = list(_passages(grid, region.above, region.columns))
        blocks += above
        if region.table:
            titles = [i for i in region.above if len(_written(grid, i, region.columns)) == 1]
            title = [row_text(_written(grid, i, region.columns)) for i in titles[:1]]
            blocks.append(_table(grid, region, ": ".join(filter(None, [grid.sheet, *title]))))
        blocks += _passages(grid, region.below, region.columns)
    tables = [block for block in blocks if isinstance(block, Table)]
    for number, table in enumerate(tables if len(tables) > 1 else [], 1):
        place = "on this sheet" if grid.sheet else "in this file"
        table.notes.append(f"This is table {number} of {len(tables)} {place}.")
    return blocks


def _written(grid: Grid, row: int, columns: range) -> list[Cell]:
    return [grid.rows[row][c] for c in columns if grid.rows[row][c] != ""]


def _passages(grid: Grid, rows: list[int], columns: range) -> Iterator[Passage]:
    for row in rows:
        text = row_text(_written(grid, row, columns))
        # A coloured word beside a table is often its legend.
        if colours := {fill for c, fill in grid.fills.get(row, {}).items() if c in columns}:
            text += f" (fill {', '.join(sorted(colours))})"
        where = f"sheet {grid.sheet}, row {row + 1}" if grid.sheet else f"row {row + 1}"
        yield Passage(text=text, where=where, heading=grid.sheet)


def _table(grid: Grid, region: Region, title: str) -> Table:
    used = [c for c in region.columns if any(grid.rows[r][c] != "" for r in region.table)]
    left, right = used[0], used[-1] + 1
    # A colour beside a row, in a column of its own, still belongs to that row.
    for r in filter(grid.fills.__contains__, region.table):
        beside = {c: fill for c, fill in grid.fills[r].items() if c in region.columns}
        for edge, inside in ((used[0] - 1, used[0]), (used[-1] + 1, used[-1])):
            if edge in beside and beside[edge] != beside.get(inside):
                left, right = min(left, edge), max(right, edge + 1)
    rows = [grid.spread[r] for r in region.table]
    if right - left < len(rows[0]):
        rows = [row[left:right] for row in rows]
    header = _header([grid.rows[r][left:right] for r in region.table[:2]], rows)
    body = region.table[len(header) :]
    notes = [] if header else ["It has no header row."]
    if header and rows.count(rows[0]) > 1:
        repeats = [r + 1 for r, row in zip(region.table, rows, strict=True) if row == rows[0]][1:]
        notes.append(f"These rows repeat the header: {listed(repeats)}.")
    colours = grid.fills.get(region.table[0], {}) if header else {}
    if len(set(colours.values())) > 1:
        named = [f"{rows[0][c - left]} {fill}" for c, fill in colours.items() if left <= c < right]
        notes.append(f"Header fills: {', '.join(named)}.")
    sums, derived = grid.outline.worked_out(body, range(left, right))
    # Validation would copy every row, which costs as much as all the rest.
    table = Table.model_construct(
        title=title,
        where=f"sheet {grid.sheet}" if grid.sheet else "",
        columns=column_names(header, right - left),
        rows=rows[len(header) :],
        row_numbers=[r + 1 for r in body],
        first_column=left + 1 if grid.sheet else None,
        fills=_fills(grid, body, range(left, right)),
        notes=notes,
        separator=grid.separator,
        formatted={
            c - left: [n for n, r in enumerate(body) if r in spelled]
            for c, spelled in grid.formatted.items()
            if left <= c < right
        },
        levels=grid.outline.levels(body, used[0]),
        sums=sums,
        derived=derived,
        copies=_copies(grid, body, range(left, right)),
    )
    if region.may_go_on:
        table.warn(f"Row {region.may_go_on + 1} is taken for the header of another table.")
    return table


def _copies(grid: Grid, body: list[int], columns: range) -> dict[int, list[int]]:
    """`Table.copies`: the cells of each merge but its first."""
    copies: dict[int, list[int]] = {}
    indices = {r: n for n, r in enumerate(body)} if grid.merges else {}
    for down, across in grid.merges:
        for r, c in product(filter(indices.__contains__, down), across):
            if c in columns and grid.rows[r][c] != grid.spread[r][c]:
                copies.setdefault(c - columns.start, []).append(indices[r])
    return {column: sorted(rows) for column, rows in copies.items()}


def _header(unmerged: list[list[Cell]], rows: list[list[Cell]]) -> list[list[Cell]]:
    """The rows of the header, if any: names, with group names above them or units below."""
    first, body = rows[0], rows[2 : 2 + SAMPLE_ROWS]
    if not is_header(first, rows[1 : 1 + SAMPLE_ROWS]):
        return []
    if not body:
        return [first]
    if (depth := _stacked_names(rows)) > 2:
        return [*_with_groups_spread(rows[: depth - 1]), rows[depth - 1]]
    second = rows[1]
    is_merged = unmerged[0] != first
    heads_numbers = is_names(second) and stands_out(second, body)
    if is_merged and (heads_numbers or (unmerged[1] != second and is_header(second, body))):
        return [first, second]
    if not heads_numbers:
        return [first]
    kinds = zip(second, column_kinds(body, len(second)), strict=True)
    if all(str(cell)[:1] in "([" or (c and is_value(kind)) for c, (cell, kind) in enumerate(kinds)):
        return [first, second]
    if "" not in second and ("" in first[1:] or len(set(first)) * 2 <= len(first)):
        return [*_with_groups_spread([first]), second]
    return [first]


def _stacked_names(rows: list[list[Cell]]) -> int:
    """How many rows at the top name the columns of figures, each more finely than the last."""
    for depth in range(min(MAX_HEADER_ROWS, len(rows) - 1), 2, -1):
        kinds = column_kinds(rows[depth : depth + SAMPLE_ROWS], len(rows[0]))
        figures = [c for c, kind in enumerate(kinds) if is_value(kind)]
        if not figures or any(kind_of(rows[depth - 1][c]) != "text" for c in figures):
            continue
        top = [*_with_groups_spread(rows[: depth - 1]), rows[depth - 1]]
        names = [len({tuple(row[c] for row in top[:n]) for c in figures}) for n in range(depth + 1)]
        if all(map(is_names, rows[1:depth])) and names[1] < names[depth - 1] <= names[depth]:
            return depth
    return 0


def _with_groups_spread(rows: list[list[Cell]]) -> list[list[Cell]]:
    """A group's name also stands over the empty cells to its right, within the group above."""
    spread = [row.copy() for row in rows]
    for depth, row in enumerate(spread):
        for c in range(1, len(row)):
            if row[c] == "" and all(above[c] == above[c - 1] for above in spread[:depth]):
                row[c] = row[c - 1]
    return spread


def _is_drawing(grid: Grid) -> bool:
    """Whether colours, not values, are what the sheet holds: a map, a maze or a plan."""
    blank = sum(grid.rows[r][c] == "" for r, row in grid.fills.items() for c in row)
    if not blank:
        return False
    counts = [len(row) - row.count("") for row in grid.rows]
    width = len({c for row in grid.fills.values() for c in row})
    colours = {fill for row in grid.fills.values() for fill in row.values()}
    is_table = sum(count > 1 for count in counts) > 2 and len(colours) == 1
    return blank > sum(counts) and max(counts) * 2 <= max(width, 2) and not is_table


def _drawing(grid: Grid) -> Table:
    rows, columns = range(len(grid.rows)), range(len(grid.rows[0]))
    return Table(
        title=grid.sheet,
        where=f"sheet {grid.sheet}",
        columns=[column_letters(c) for c in columns],
        rows=grid.spread,
        row_numbers=[r + 1 for r in rows],
        first_column=1,
        fills=_fills(grid, rows, columns),
        notes=["It is a grid of coloured cells. Its columns are named by their letters."],
    )


def _fills(grid: Grid, rows: Sequence[int], columns: range) -> list[tuple[int, int, str]]:
    return [
        (index, c - columns.start, fill)
        for index, r in enumerate(rows)
        if r in grid.fills
        for c, fill in sorted(grid.fills[r].items())
        if c in columns
    ]
