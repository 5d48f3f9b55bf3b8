"""A table whose cells span rows and columns, as pages and documents write them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from surefoot.errors import UnreadableFile
from surefoot.readers.header import column_names, is_header, kind_of
from surefoot.sources.source import Cell, Table

MAX_CELLS = 10_000_000
MAX_ROWS = 2_500_000
"""A row takes as much memory as several cells do."""
MAX_REPEATED_CHARACTERS = 20_000_000
"""The most characters that the copies of merged cells may add to one table."""


@dataclass(frozen=True, slots=True, eq=False)
class Box:
    text: str
    rows: int = 1
    columns: int = 1
    is_header: bool = False
    fill: str = ""


_GAP = Box("")
_AFTER = {")", "%", ")%", "%)"}
_BEFORE = {"$", "€", "£", "¥", "(", "$("}


def check_size(rows: int, columns: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise UnreadableFile(f"{name} is too large: a table has over {MAX_ROWS:,} rows. Split it.")
    if rows * columns > MAX_CELLS:
        raise UnreadableFile(
            f"{name} is too large: a table spans {rows:,} rows by {columns:,} columns, over the"
            f" limit of {MAX_CELLS:,} cells. Split it, or clear stray cells far from the data."
        )


def check_repeats(characters: int, name: str) -> None:
    if characters > MAX_REPEATED_CHARACTERS:
        raise UnreadableFile(
            f"{name} is too large: its merged cells repeat over {MAX_REPEATED_CHARACTERS:,}"
            " characters. Unmerge them."
        )


def table_of(
    boxes: Sequence[Sequence[Box]], *, name: str, title: str, where: str, is_list: bool = False
) -> Table | None:
    """None if the table is blank. `name` is the file's. A list of facts has no header."""
    grid = [row for row in _laid_out(boxes, name) if any(box.text or box.fill for box in row)]
    if not grid:
        return None
    grid = _with_whole_figures(grid)
    width = len(grid[0])
    banners = 0
    while width > 1 and banners < min(2, len(grid) - 1) and _is_banner(grid[banners], banners):
        banners += 1
    title = ": ".join(dict.fromkeys(filter(None, [title, *(r[0].text for r in grid[:banners])])))
    grid = grid[banners:]
    rows: list[list[Cell]] = [[box.text for box in row] for row in grid]
    depth = 0 if is_list else _header_depth(grid, rows)
    return Table(
        title=" ".join(title.split()),
        where=where,
        columns=column_names(rows[:depth], width),
        rows=rows[depth:],
        fills=[
            (r, c, box.fill)
            for r, row in enumerate(grid[depth:])
            for c, box in enumerate(row)
            if box.fill
        ],
        copies=_copies(grid[depth:]),
    )


def _copies(body: list[list[Box]]) -> dict[int, list[int]]:
    """`Table.copies`: the cells into which a box reaches down from the row above."""
    copies: dict[int, list[int]] = {}
    for r, (above, row) in enumerate(pairwise(body), 1):
        for c, box in enumerate(row):
            if box is above[c] and box.rows > 1 and box.text:
                copies.setdefault(c, []).append(r)
    return copies


def _laid_out(boxes: Sequence[Sequence[Box]], name: str) -> list[list[Box]]:
    """Each box in every cell that it covers, without columns in which no box starts."""
    grid: list[dict[int, Box]] = [{} for _ in boxes]
    starts: set[int] = set()
    repeated = 0
    for top, row in enumerate(boxes):
        left = 0
        for box in row:
            while left in grid[top]:
                left += 1
            check_size(len(grid), left + box.columns, name)
            copies = min(box.rows, len(grid) - top) * box.columns - 1
            repeated += copies * (len(box.text) + 1)
            check_repeats(repeated, name)
            starts.add(left)
            covered = dict.fromkeys(range(left, left + box.columns), box)
            grid[top].update(covered)
            for below in range(top + 1, min(top + box.rows, len(grid))):
                grid[below].update(covered)
            left += box.columns
    columns = sorted(starts)
    return [[row.get(column, _GAP) for column in columns] for row in grid]


def _with_whole_figures(grid: list[list[Box]]) -> list[list[Box]]:
    """Accounts line their figures up by giving `$`, `)` and `%` cells of their own."""
    for c in reversed(range(len(grid[0]))):
        for signs, beside in ((_AFTER, c - 1), (_BEFORE, c + 1)):
            if not 0 <= beside < len(grid[0]) or not any(row[c].text in signs for row in grid):
                continue
            own = [row for row in grid if row[c].text and row[c] is not row[beside]]
            if not all(row[c].text in signs and kind_of(row[beside].text) != "text" for row in own):
                continue
            # A column with a name of its own, such as `Unit`, has failed that test.
            for row in own:
                text = "".join(row[n].text for n in sorted((c, beside)))
                row[beside] = replace(row[beside], text=text)
            for row in grid:
                del row[c]
            break
    return grid


def _is_banner(row: list[Box], index: int) -> bool:
    return row[0] is row[-1] and (row[0].is_header or index == 0) and len(row[0].text) < 200


def _header_depth(grid: list[list[Box]], rows: list[list[Cell]]) -> int:
    depth = 0
    while depth < len(grid) - 1 and _is_marked(grid[depth]):
        # A further row belongs to the header only if it divides a cell of the row above.
        above, row = grid[depth - 1], grid[depth]
        if depth and not any(
            above[c] is row[c] or (c and above[c] is above[c - 1] and row[c] is not row[c - 1])
            for c in range(len(row))
        ):
            break
        depth += 1
    if depth:
        return depth
    if len(grid) == 1 or _is_pairs(grid):
        return 0
    if not is_header(rows[0], rows[1:]):
        return 0
    two_rows = any(box.rows == 2 for box in grid[0]) and any(box.columns > 1 for box in grid[0])
    return 2 if two_rows and len(grid) > 2 else 1


def _is_pairs(grid: list[list[Box]]) -> bool:
    """Whether each row is a label and its value."""
    labels = [
        len(set(row)) == 2 and (row[0].is_header or row[0].text.endswith(":")) for row in grid
    ]
    return labels[0] and sum(labels) * 2 >= len(grid)


def _is_marked(row: list[Box]) -> bool:
    written = [box for box in row if box.text]
    is_banner = len(row) > 1 and row[0] is row[-1]
    has_data_cells = len(written) == 1 and len(row) > 1 and written[0] is row[0]
    return all(box.is_header for box in written) and not is_banner and not has_data_cells
