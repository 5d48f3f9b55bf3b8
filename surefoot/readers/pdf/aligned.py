"""Tables without lines: rows whose gaps fall under one another."""

import re
from collections.abc import Iterator
from statistics import median

from surefoot.readers.header import is_value, kind_of
from surefoot.readers.pdf.geometry import Found, Line, Word
from surefoot.readers.spans import Box

Columns = list[tuple[float, float]]

MAX_ROW_PITCH = 3.2
"""In line heights."""
MAX_LONE_LINES = 3
PROSE_WORDS = 5

_MARKER = re.compile(r"[^\w$€£]|\(?\w{1,3}[.)]|\[\w+\]|\d+(?:\.\d+)+\.?")


def aligned_tables(lines: list[Line], carried: Columns) -> Iterator[Line | Found]:
    """`carried` are the columns of a table that may go on from the page before."""
    start = 0
    while start < len(lines):
        table = None
        if len(lines[start].cells) > 1:
            for columns in [carried, []] if carried and start <= MAX_LONE_LINES else [[]]:
                run, found = _run(lines, start, columns)
                if columns and len(found) != len(columns):
                    continue
                if table := _table(run, found, goes_on=bool(columns)):
                    break
        yield table or lines[start]
        start += len(run) if table else 1


def _run(lines: list[Line], start: int, columns: Columns) -> tuple[list[Line], Columns]:
    """The lines from `start` on that keep the gaps between their columns clear."""
    end, kept = start, columns
    for index in range(start, len(lines)):
        line = lines[index]
        pitch = line.top - lines[index - 1].top if index > start else 0
        if pitch > MAX_ROW_PITCH * line.height or index - end > MAX_LONE_LINES:
            break
        if index > start + 1 and pitch > 1.9 * max(
            line.height,
            lines[start + 1].top - lines[start].top,
            lines[index - 1].top - lines[index - 2].top,
        ):
            break
        if (widened := _widened(columns, line)) is None:
            break
        columns = widened
        is_wrapped = index == end and pitch < 1.3 * line.height and line.text[0].islower()
        if len(line.cells) > 1 or is_wrapped:
            end, kept = index + 1, columns
    return lines[start:end], kept


def _widened(columns: Columns, line: Line) -> Columns | None:
    """None if the line runs across a gap."""
    spans = [(cell[0].left, max(w.right for w in cell)) for cell in _cells(line, columns)]
    if any(len(_touched(span, columns)) > 1 for span in spans):
        return None
    if any(len(_touched(column, spans)) > 1 for column in columns) and len(spans) > len(columns):
        return None
    merged: Columns = []
    for left, right in sorted(columns + spans):
        if merged and left <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _cells(line: Line, columns: Columns) -> list[list[Word]]:
    """Cells that nearly touch are parted at the widest space, if that is wider than usual."""
    cells = []
    for cell in line.cells:
        if len(cell) > 1 and len(_touched((cell[0].left, cell[-1].right), columns)) == 2:
            gap, cut = max((cell[n].left - cell[n - 1].right, n) for n in range(1, len(cell)))
            if len(line.cells) > 1 and (gap > 0.3 * line.height or len(cell) == 2):
                cells += [cell[:cut], cell[cut:]]
                continue
        cells.append(cell)
    return cells


def _touched(span: tuple[float, float], columns: Columns) -> list[int]:
    return [n for n, (left, right) in enumerate(columns) if left <= span[1] and span[0] <= right]


def _table(run: list[Line], columns: Columns, *, goes_on: bool) -> Found | None:
    if not run or len(columns) < 2:
        return None
    rows = [[""] * len(columns) for _ in run]
    for row, line in zip(rows, run, strict=True):
        for word in line.words:
            column = _touched((word.left, word.right), columns)[0]
            row[column] = f"{row[column]} {word.text}".lstrip()
    if not goes_on and not _is_table(rows, run):
        return None
    rows = _with_wrapped_cells(rows, run)
    rows, columns = _with_headers_over_figures(rows, columns)
    return Found([[Box(text) for text in row] for row in rows], columns, run[0].top, is_ruled=False)


def _is_table(rows: list[list[str]], run: list[Line]) -> bool:
    """Not a list, a receipt, a justified paragraph or two columns of prose."""
    parted = sum(len(line.cells) > 1 for line in run)
    columns = [[cell for cell in column if cell] for column in zip(*rows, strict=True)]
    is_prose = [len(" ".join(cells).split()) >= PROSE_WORDS * len(cells) for cells in columns]
    if parted < 2 or all(is_prose) or sum(len(cells) > 1 for cells in columns) < 2:
        return False
    if len(columns) > 2:
        return parted > 2 or (not any(is_prose) and all(len(cells) > 1 for cells in columns))
    is_list = all(_MARKER.fullmatch(cell) for cell in columns[0])
    return parted > 2 and parted >= 0.8 * len(run) and not is_list and not is_prose[1]


def _with_wrapped_cells(rows: list[list[str]], run: list[Line]) -> list[list[str]]:
    """A line without figures is part of a row if it sits close under it or goes on from it."""
    pitches = [0.0] + [run[n].top - run[n - 1].top for n in range(1, len(run))]
    fullest = min(row.count("") for row in rows)
    usual = median(
        [p for p, row in zip(pitches, rows, strict=True) if p and row.count("") == fullest] or [0]
    )
    kept = rows[:1]
    for row, pitch in zip(rows[1:], pitches[1:], strict=True):
        written = [(above, cell) for above, cell in zip(kept[-1], row, strict=True) if cell]
        has_figures = any(above and is_value(kind_of(cell)) for above, cell in written)
        runs_on = "" in row and all(
            cell[0].islower() and (" " in above or not above.islower()) and above
            for above, cell in written
        )
        is_close = pitch < 0.85 * usual and ("" in row or len(kept) == 1)
        if not has_figures and (is_close or runs_on):
            kept[-1] = [
                f"{above}\n{cell}".strip() for above, cell in zip(kept[-1], row, strict=True)
            ]
        else:
            kept.append(row)
    return kept


def _with_headers_over_figures(
    rows: list[list[str]], columns: Columns
) -> tuple[list[list[str]], Columns]:
    """A name set left and its figures set right look like two columns."""
    columns = columns.copy()
    for c in reversed(range(len(columns) - 1)):
        is_bare_name = rows[0][c] and not any(row[c] for row in rows[1:])
        if len(rows) > 1 and is_bare_name and not rows[0][c + 1]:
            rows = [[*row[:c], row[c] + row[c + 1], *row[c + 2 :]] for row in rows]
            columns[c : c + 2] = [(columns[c][0], columns[c + 1][1])]
    return rows, columns
