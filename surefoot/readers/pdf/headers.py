"""Which lines are the header of a table without rules, and what they name each column."""

import re
from collections import Counter
from itertools import pairwise

from surefoot.readers.header import kind_of
from surefoot.readers.pdf.geometry import Columns, Line, Word, is_figure, text_of, touched
from surefoot.readers.pdf.rows import is_padded

MAX_HEADER_LINES = 8
PROSE_WORDS = 5

_RANGE = re.compile(r"\d*[.,]\d+ ?[-–±] ?\d[\d.,]*")

Placed = list[tuple[list[int], int, str]]
"""Each piece of a line, after the columns that it names and the nearest of them."""


def first_figures(rows: list[list[str]], lines: list[Line]) -> int | None:
    """Returns None for a table of words, in which a header cannot be told from a row."""
    kinds = [["number" if _RANGE.fullmatch(c) else kind_of(c) for c in row] for row in rows]
    columns = [
        c
        for c, column in enumerate(zip(*kinds, strict=True))
        if c and column.count("number") > column.count("text")
    ]
    for index, line in enumerate(lines[: MAX_HEADER_LINES + 1]):
        if _is_numbering(line):
            continue
        found = [kinds[index][c] for c in columns]
        # A second label, with room above it, begins a row even if that has no figures.
        is_labelled = rows[index][0][:1] not in "([" and any(row[0] for row in rows[:index])
        is_apart = is_padded(lines[index - 1], line)
        is_row = is_labelled and (is_apart or is_figure(rows[index][0]) or set(found) == {"empty"})
        if columns and (found.count("number") > found.count("text") or is_row):
            # Its row may begin higher up, with a tall cell.
            tops = [n for n in range(1, index + 1) if is_padded(lines[n - 1], lines[n])]
            is_tall = tops and all(
                len(above.cells) < len(line.cells) for above in lines[tops[-1] : index]
            )
            return tops[-1] if is_tall else index
    return None


def is_new_header(line: Line, columns: Columns) -> bool:
    names = [kind_of(text_of(cell)) for cell in line.cells[1:]]
    is_wide = len(line.cells) * 2 > len(columns) > 2
    return is_wide and not is_figure(line.words[0].text) and set(names) in ({"text"}, {"year"})


def could_be_names(line: Line, columns: Columns) -> bool:
    """Whether a line could be part of a header, and is not a title, prose or a row."""
    first = line.cells[0]
    if first[0].left < columns[0][1] and first[-1].right > columns[1][0] and len(line.cells) < 3:
        return False
    if any(cell[-1].text.endswith(":") for cell in line.cells):
        return False
    is_title = first[0].left < columns[0][1] or len(first) > PROSE_WORDS or len(columns) == 2
    if len(line.cells) == 1 and is_title:
        return False
    return _is_numbering(line) or all(kind_of(text_of(cell)) != "number" for cell in line.cells)


def is_label(line: Line, columns: Columns) -> bool:
    return len(line.cells) == 1 and line.words[-1].right < columns[1][0]


def _is_numbering(line: Line) -> bool:
    """Statistical tables number their columns under the names."""
    counted = [re.match(r"\(?(\d*)(?![.,\d])", cell[0].text) for cell in line.cells]
    return len(counted) > 3 and all(m and m[1] == str(n) for n, m in enumerate(counted, 1))


def names_of(lines: list[Line], columns: Columns) -> list[str]:
    """Each column's name, read downwards. A name that stands over several columns goes to each."""
    placed = [_placed(line, columns, is_last=line is lines[-1]) for line in lines]
    below = _stacked(placed[1:], len(columns))
    # Where the names below repeat, as in `in, out, in, out`, each round has one name above it.
    counts = Counter(filter(None, below))
    groups = [piece for piece in placed[0] if any(counts[below[c]] > 1 for c in piece[0])]
    repeating = [c for c, name in enumerate(below) if counts[name] > 1]
    if len(groups) > 1 and all(counts[below[c]] == len(groups) for c in repeating):
        size = len(repeating) // len(groups)
        placed[0] = [piece for piece in placed[0] if piece not in groups] + [
            (repeating[n * size : (n + 1) * size], home, text)
            for n, (_, home, text) in enumerate(groups)
        ]
    # Under a name of one column's own, a name is not shared with another.
    for index, line in enumerate(placed):
        named = {own[0] for above in placed[:index] for own, _, _ in above if len(own) == 1}
        line[:] = [
            ([home], home, text) if named & {*own} else (own, home, text)
            for own, home, text in line
        ]
    return _stacked(placed, len(columns))


def _stacked(lines: list[Placed], width: int) -> list[str]:
    names: list[list[str]] = [[] for _ in range(width)]
    for line in lines:
        for columns, _, text in line:
            for column in columns:
                names[column].append(text)
    return ["\n".join(name) for name in names]


def _placed(line: Line, columns: Columns, *, is_last: bool) -> Placed:
    pieces: list[list[Word]] = []
    for cell in line.cells:
        pieces.append(cell[:1])
        is_wide = len(touched((cell[0].left, cell[-1].right), columns)) > 1
        for before, word in pairwise(cell):
            is_apart = is_last or word.left - before.right > 0.3 * line.height
            if is_wide and is_apart and _nearest(before, columns) != _nearest(word, columns):
                pieces.append([])
            pieces[-1].append(word)
    wholes = [piece[0]._replace(text=text_of(piece), right=piece[-1].right) for piece in pieces]
    homes = [_nearest(whole, columns) for whole in wholes]
    return [
        (
            [c for c in _under(whole, columns, is_last) if c == home or c not in homes],
            home,
            whole.text,
        )
        for whole, home in zip(wholes, homes, strict=True)
    ]


def _under(whole: Word, columns: Columns, is_last: bool) -> list[int]:
    nearest, found = _nearest(whole, columns), touched((whole.left, whole.right), columns)
    if is_last:
        return [nearest]
    for n, (before, after) in enumerate(pairwise(columns)):
        # One that is centred on two columns need touch neither.
        middle, width = (before[0] + after[1]) / 2, after[1] - before[0]
        is_centred = abs(middle - (whole.left + whole.right) / 2) < 0.12 * width
        if (
            n
            and is_centred
            and nearest in (n, n + 1)
            and len(found) < 2
            and not _is_flush(whole, columns[nearest])
        ):
            return [n, n + 1]
    return found if len(found) > 1 and not _is_flush(whole, columns[nearest]) else [nearest]


def _is_flush(word: Word, column: tuple[float, float]) -> bool:
    offsets = word.left - column[0], word.right - column[1]
    return min(*map(abs, offsets), abs(sum(offsets)) / 2) < 0.25 * word.height


def _nearest(word: Word, columns: Columns) -> int:
    """The column that it overlaps most, or misses by least."""
    overlaps = [min(word.right, right) - max(word.left, left) for left, right in columns]
    return overlaps.index(max(overlaps))
