"""Tables without lines: rows whose gaps fall under one another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from surefoot.readers.header import kind_of
from surefoot.readers.pdf.columns import fitted, narrowed, row_of, widened
from surefoot.readers.pdf.geometry import (
    Columns,
    Found,
    Line,
    figures_in,
    is_figure,
    text_of,
    touched,
)
from surefoot.readers.pdf.headers import (
    MAX_HEADER_LINES,
    PROSE_WORDS,
    could_be_names,
    first_figures,
    is_label,
    is_new_header,
    names_of,
)
from surefoot.readers.pdf.rows import LEADING, MAX_CELL_LINES, has_loose_ends, is_padded, rows_of
from surefoot.readers.spans import Box

MAX_ROW_PITCH = 3.2
"""In line heights."""
MAX_LONE_LINES = 3
MAX_SECTION_GAP = 4.5
MAX_SECTION_LABELS = 6
MAX_RETRIES = 60

_MARKER = re.compile(r"[^\w$€£]|\(?\w{1,3}[.)]|\[\w+\]|\d+(?:\.\d+)+\.?")


@dataclass
class _Run:
    """A table's lines, by their indices."""

    start: int
    end: int
    columns: Columns
    body: int | None = None
    """Its first row of figures, if it has columns of them."""
    goes_on: bool = False
    is_doubtful: bool = False


def aligned_tables(lines: list[Line], carried: Columns) -> Iterator[Line | Found]:
    """`carried` are the columns of a table that may go on from the page before."""
    runs: list[_Run] = []
    for run in _runs(lines, carried):
        if run.body is not None and not run.goes_on:
            if runs and runs[-1].body is not None and _is_broken_off(runs[-1], run, lines):
                if whole := fitted(lines[runs[-1].body : run.end], runs[-1].columns, run.columns):
                    runs[-1].end, runs[-1].columns = run.end, whole
                    continue
                runs[-1].is_doubtful = run.is_doubtful = True
            _take_header(run, runs, lines)
        runs.append(run)
    at = 0
    for run in runs:
        # A row that did not fit must not be missing from a sum.
        below = next((n for n in range(run.end, len(lines))[:3] if len(lines[n].cells) > 1), -1)
        for inner, outer in ((run.start, run.start - 1), (below - 1, below)):
            if (
                outer == below
                and any(o.start <= below < (o.body or 0) for o in runs)
                and below > run.end
            ):
                continue  # The header of the next table, under its title.
            if 0 <= outer < len(lines):
                run.is_doubtful |= _is_stray_row(lines[outer], lines[inner], run.columns)
        yield from lines[at : run.start]
        yield _found(run, lines)
        at = run.end
    yield from lines[at:]


def _runs(lines: list[Line], carried: Columns) -> Iterator[_Run]:
    start = floor = 0
    while start < len(lines):
        tries = [carried, []] if carried and start <= MAX_LONE_LINES else [[]]
        for given in tries if len(lines[start].cells) > 1 else []:
            end, columns = _extent(lines, start, given)
            if end == start or len(columns) < 2 or (given and len(columns) != len(given)):
                continue
            rows = [row_of(line, columns) for line in lines[start:end]]
            if given or _is_table(rows, lines[start:end]):
                start, end, columns = _with_overhangs(lines, floor, start, end, columns)
                rows = [row_of(line, columns) for line in lines[start:end]]
                first = first_figures(rows, lines[start:end])
                body = None if first is None else start + first
                if first and not given:
                    columns = narrowed(columns, lines[start : start + first], lines[body:end])
                if body is not None:
                    end = _last_section(lines, end, columns)
                yield _Run(start, end, columns, body, goes_on=bool(given))
                start, floor = end - 1, end
                break
            # A long list would otherwise be tried again from each of its lines.
            start = start if given else max(start, end - MAX_RETRIES)
        start += 1


def _last_section(lines: list[Line], end: int, columns: Columns) -> int:
    """A table of figures goes on, past blank lines and the labels of its sections, for as long as
    figures stand in its columns under no new header."""
    for index in range(end, len(lines)):
        line = lines[index]
        is_far = line.top - lines[index - 1].top > MAX_SECTION_GAP * line.height
        if is_far or index - end > MAX_SECTION_LABELS:
            break
        spans = [(cell[0].left, cell[-1].right) for cell in line.cells]
        places = [touched(span, columns[1:]) for span in spans]
        values = [text_of(cell) for cell, place in zip(line.cells, places, strict=True) if place]
        if not values:
            continue
        is_placed = [it for it in places if it] == [[n] for n in range(len(columns) - 1)]
        kinds = {
            "number" if is_figure(it) and kind_of(it) != "year" else kind_of(it) for it in values
        }
        if not is_placed or not kinds <= {"number", "empty"}:
            break
        end = index + 1
    return end


def _is_rest(line: Line, above: list[Line], columns: Columns) -> bool:
    """Whether a line goes on with a cell: it was drawn before its row was finished, or lies close
    under the last cell."""
    if line.top - above[-1].top > 1.7 * line.height:
        return False
    last = max(word.order for other in above[-MAX_CELL_LINES:] for word in other.words)
    is_last_cell = len(columns) > 2 and line.words[0].left > columns[-2][1]
    return line.words[0].order < last or (is_last_cell and not figures_in(line))


def _extent(lines: list[Line], start: int, columns: Columns) -> tuple[int, Columns]:
    """The end of the lines from `start` on that keep the gaps between their columns clear."""
    end, kept, lone = start, columns, 0
    for index in range(start, len(lines)):
        line = lines[index]
        pitch = line.top - lines[index - 1].top if index > start else 0
        if pitch > MAX_ROW_PITCH * line.height or lone > MAX_LONE_LINES:
            break
        if index > start + 1 and pitch > 1.9 * max(
            1.15 * line.height,
            lines[start + 1].top - lines[start].top,
            lines[index - 1].top - lines[index - 2].top,
        ):
            break
        if lone and figures_in(lines[end - 1]) > 1 and is_new_header(line, columns):
            break
        if (wider := widened(columns, line)) is None:
            break
        columns = wider
        is_wrapped = index == end and pitch < 1.3 * line.height and line.text[0].islower()
        if (
            len(line.cells) > 1
            or is_wrapped
            or (index == end > start and _is_rest(line, lines[start:end], columns))
        ):
            end, kept, lone = index + 1, columns, 0
        elif line.words[0].left < columns[0][1] or pitch > LEADING * line.height:
            lone += 1
    return end, kept


def _with_overhangs(
    lines: list[Line], floor: int, start: int, end: int, columns: Columns
) -> tuple[int, int, Columns]:
    """A tall cell in the first or the last row has lines with nothing beside them."""
    padded = sorted(b.top - a.top for a, b in pairwise(lines[start:end]))[(start - end) // 3 :]

    def taken(index: int, inner: int) -> Columns | None:
        line = lines[index]
        pitch = abs(line.top - lines[inner].top)
        if not padded or pitch > min(LEADING * line.height, 0.85 * padded[0]):
            return None
        if index < inner and line.words[0].left < columns[0][1] and len(line.cells[0]) > 2:
            return None  # A title.
        wider = widened(columns, line)
        is_within = all(len(touched((c[0].left, c[-1].right), columns)) == 1 for c in line.cells)
        return wider if is_within and abs(line.height - lines[inner].height) < 0.5 else None

    while start > floor and (wider := taken(start - 1, start)):
        start, columns = start - 1, wider
    while end < len(lines) and (wider := taken(end, end - 1)):
        end, columns = end + 1, wider
    return start, end, columns


def _is_stray_row(line: Line, neighbour: Line, columns: Columns) -> bool:
    is_close = abs(line.top - neighbour.top) < 2 * line.height
    is_full = len(line.cells) > max(2, len(columns) / 2) or figures_in(line) * 2 >= len(columns) - 1
    return is_close and len(line.cells) > 1 and is_full


def _is_broken_off(above: _Run, run: _Run, lines: list[Line]) -> bool:
    """Whether rows of figures go on under a table, with no header between."""
    between = lines[above.end : run.body]
    steps = pairwise(lines[above.end - 1 : run.start + 1])
    return (
        len(between) <= MAX_LONE_LINES
        and all(len(line.cells) == 1 or figures_in(line) for line in between)
        and not any(is_new_header(line, run.columns) for line in between)
        and all(b.top - a.top < MAX_ROW_PITCH * b.height for a, b in steps)
    )


def _take_header(run: _Run, earlier: list[_Run], lines: list[Line]) -> None:
    """Names span columns and run over several lines, so they seldom keep to the table's gaps."""
    assert run.body is not None
    floor = next((other.end for other in earlier[::-1] if other.body is not None), 0)
    if earlier and earlier[-1].end - earlier[-1].start > MAX_HEADER_LINES:
        floor = earlier[-1].end
    top = run.start
    while top > max(floor, run.body - MAX_HEADER_LINES):
        line, has_names = lines[top - 1], run.start < run.body
        if lines[top].top - line.top > (1.8 if has_names else MAX_ROW_PITCH) * line.height:
            break
        if not has_names and is_label(line, run.columns):
            top -= 1
            continue
        if not could_be_names(line, run.columns):
            break
        if has_names and abs(line.height - lines[top].height) > 0.15 * line.height:
            break
        top = run.start = top - 1
    while earlier and earlier[-1].end > run.start:
        earlier.pop()
    while run.body > run.start + 1 and is_label(lines[run.body - 1], run.columns):
        above, label, below = lines[run.body - 2 : run.body + 1]
        if is_padded(label, below) and not is_padded(above, label):
            break
        run.body -= 1


def _found(run: _Run, lines: list[Line]) -> Found:
    columns, body = run.columns, run.start if run.body is None or run.goes_on else run.body
    rows = [row_of(line, columns) for line in lines[body : run.end]]
    rows = rows_of(rows, lines[body : run.end])
    is_doubtful = run.is_doubtful or has_loose_ends(rows[body == run.start :])
    if body > run.start:
        rows.insert(0, names_of(lines[run.start : body], columns))
    rows, columns = _with_headers_over_figures(rows, columns)
    boxes = [
        [Box(text, is_header=not n and body > run.start) for text in row]
        for n, row in enumerate(rows)
    ]
    return Found(boxes, columns, lines[run.start].top, False, is_doubtful)


def _is_table(rows: list[list[str]], run: list[Line]) -> bool:
    """Whether the lines are a table, and not a list, a receipt, a justified paragraph or two
    columns of prose."""
    parted = sum(len(line.cells) > 1 for line in run)
    columns = [[cell for cell in column if cell] for column in zip(*rows, strict=True)]
    is_prose = [len(" ".join(cells).split()) >= PROSE_WORDS * len(cells) for cells in columns]
    if parted < 2 or all(is_prose) or sum(len(cells) > 1 for cells in columns) < 2:
        return False
    if len(columns) > 2:
        return parted > 2 or (not any(is_prose) and all(len(cells) > 1 for cells in columns))
    is_list = all(_MARKER.fullmatch(cell) for cell in columns[0])
    return parted > 2 and parted >= 0.8 * len(run) and not is_list and not is_prose[1]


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
