"""Tables whose cells are drawn with lines."""

from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from surefoot.readers.header import is_value, kind_of
from surefoot.readers.pdf.flows import sides_of
from surefoot.readers.pdf.geometry import Found, Line, Rule, Word, figures_in, lines_of, text_of
from surefoot.readers.pdf.rows import Rows, has_loose_ends, padded_rows, rows_of
from surefoot.readers.spans import Box

TOLERANCE = 3
MAX_CROSSINGS = 100_000


def ruled_tables(
    words: list[Word], level: list[Rule], upright: list[Rule]
) -> tuple[list[Found], list[list[Word]], list[Word]]:
    """The tables; the words of each table that the rules only frame; and the other words."""
    level, upright = _merged(level), _merged(upright)
    tables, framed = [], []
    if len(level) * len(upright) <= MAX_CROSSINGS:
        for across, down in _lattices(level, upright):
            xs, ys = _positions(down, across), _positions(across, down)
            inside = {
                word
                for word in words
                if xs[0] < (word.left + word.right) / 2 < xs[-1] and ys[0] < word.middle < ys[-1]
            }
            if len(xs) < 3 or not inside or not (table := _table(inside, xs, ys, across, down)):
                continue
            if not table.boxes:
                sides = [side for side in sides_of(sorted(inside), xs[1:-1]) if _is_figures(side)]
                # A frame that opens on figures has left its header outside, so it parts nothing.
                if len(sides) == 1 and figures_in(lines_of(sides[0])[0]):
                    continue
                framed += sides
                inside = {word for side in sides for word in side}
            else:
                tables.append(table)
            words = [word for word in words if word not in inside]
    return tables, framed, words


def _is_figures(words: list[Word]) -> bool:
    lines = lines_of(words)
    return sum(len(line.cells) > 1 and figures_in(line) > 0 for line in lines) * 3 > len(lines)


def _merged(rules: list[Rule]) -> list[Rule]:
    """Joins the pieces of each line."""
    lanes: dict[float, list[Rule]] = defaultdict(list)
    at = float("-inf")
    for rule in sorted(rules):
        at = rule.at if rule.at - at > TOLERANCE else at
        lanes[at].append(rule)
    merged: list[Rule] = []
    for at, lane in lanes.items():
        for _, start, end in sorted(lane, key=lambda rule: rule.start):
            if merged and merged[-1].at == at and start <= merged[-1].end + TOLERANCE:
                merged[-1] = Rule(at, merged[-1].start, max(end, merged[-1].end))
            else:
                merged.append(Rule(at, start, end))
    return merged


def _lattices(level: list[Rule], upright: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """Each set of rules that touch one another."""
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for down in upright:
        across = {rule for rule in level if _reaches(rule, down.at) and _reaches(down, rule.at)}
        touched = [group for group in groups if not across.isdisjoint(group[0])]
        groups = [group for group in groups if across.isdisjoint(group[0])]
        downs = [down, *(rule for _, rules in touched for rule in rules)]
        if across:
            groups.append((across.union(*(rules for rules, _ in touched)), downs))
    yield from ((sorted(across), downs) for across, downs in groups if len(across) > 1)


def _reaches(rule: Rule, position: float) -> bool:
    return rule.start - TOLERANCE <= position <= rule.end + TOLERANCE


def _positions(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """Where the rules lie, and where the table ends if it has no outer border."""
    at = sorted({rule.at for rule in rules})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [start] * (start < at[0] - 3 * TOLERANCE) + at + [end] * (end > at[-1] + 3 * TOLERANCE)


def _walls(rules: list[Rule], at: list[float], along: list[float]) -> set[tuple[int, int]]:
    """(index in `at`, index of the cell along it) wherever a rule parts two cells."""
    middles = [(a + b) / 2 for a, b in pairwise(along)]
    return {
        (bisect_left(at, rule.at), n)
        for rule in rules
        for n in range(bisect(middles, rule.start), bisect(middles, rule.end))
    }


def _table(
    words: set[Word], xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]
) -> Found | None:
    """It has no boxes if its rules only frame it."""
    floors, walls = _walls(across, ys, xs), _walls(down, xs, ys)
    owner: dict[tuple[int, int], tuple[int, int]] = {}
    sizes: dict[tuple[int, int], tuple[int, int]] = {}
    height, width = len(ys) - 1, len(xs) - 1
    for r in range(height):
        for c in range(width):
            if (r, c) in owner:
                continue
            ends = (n for n in range(c + 1, width) if (n, r) in walls or (r, n) in owner)
            right = next(ends, width)
            bottom = next((n for n in range(r + 1, height) if (n, c) in floors), height)
            sizes[r, c] = bottom - r, right - c
            owner |= {(y, x): (r, c) for y in range(r, bottom) for x in range(c, right)}
    held: dict[tuple[int, int], list[Word]] = defaultdict(list)
    for word in sorted(words):
        place = bisect(ys, word.middle) - 1, bisect(xs, (word.left + word.right) / 2) - 1
        held[owner[place]].append(word)
    # The grid of a chart has few words in it.
    if len(held) < 2 or len(held) * 5 < len(sizes):
        return None
    boxes: list[list[Box]] = []
    is_doubtful = False
    for r in range(height):
        starts = [(r, c) for c in range(width) if (r, c) in sizes]
        cells = [_lines(held.get(start, [])) for start in starts]
        if any(map(_is_table_itself, cells)):
            return Found([], [], ys[0], is_ruled=True)
        is_plain = len(starts) == width and all(sizes[s][0] == 1 for s in starts)
        if is_plain and (rows := _unruled_rows(cells, is_body=height <= 3)):
            boxes += [[Box(text) for text in row] for row in rows]
            is_doubtful |= has_loose_ends(rows[1:])
        else:
            texts = ["\n".join(line.text for line in cell) for cell in cells]
            boxes.append([Box(text, *sizes[s]) for text, s in zip(texts, starts, strict=True)])
    return Found(boxes, list(pairwise(xs)), ys[0], is_ruled=True, is_doubtful=is_doubtful)


def _lines(words: list[Word]) -> list[Line]:
    if words and all(word.turn for word in words):
        return [Line([word]) for word in sorted(words, key=lambda word: word.left * word.turn)]
    return lines_of(words)


def _is_table_itself(cell: list[Line]) -> bool:
    """Then the rules only frame or group the columns, and the gaps say where those are."""
    parted = [figures_in(line) for line in cell if len(line.cells) > 1]
    return sum(count > 1 for count in parted) > (len(cell) > 1) or sum(map(bool, parted)) > 2


def _is_many_rows(cells: list[list[Line]], is_body: bool) -> bool:
    """Some tables rule their columns only, so one tall cell holds a whole column."""
    count = len(cells[0])
    has_figures = any(
        len(cell) > 1
        and all(is_value(kind_of(line.text)) for line in cell)
        and (is_body or len(cell) > 3 or (len(cell) == count and cell[1].text[0] != "("))
        for cell in cells
    )
    is_headed = any(
        len(cell) == count and all(kind_of(line.text) == "number" for line in cell[1:])
        for cell in cells
    )
    is_even = all(len(cell) == count for cell in cells)
    return count > 1 and (
        has_figures or (is_headed and (is_even or count > 2)) or (is_even and count > 5)
    )


def _unruled_rows(cells: list[list[Line]], *, is_body: bool) -> Rows | None:
    """None if the cells are one row. `is_body` if the table has hardly another."""
    if sum(len(cell) > 1 for cell in cells) < 2 or any(
        cell[0].words[0].turn for cell in cells if cell
    ):
        return None
    columns = {word: c for c, cell in enumerate(cells) for line in cell for word in line.words}
    lines = lines_of(columns)
    rows = [
        [text_of([w for w in line.words if columns[w] == c]) for c in range(len(cells))]
        for line in lines
    ]
    padded = padded_rows(rows, lines) or []
    is_full = sum(row.count("") * 2 < len(row) for row in padded) > max(2, 0.6 * len(padded))
    is_tall = is_body and sum(len(cell) > 5 for cell in cells) * 2 > len(cells) > 2
    return (
        rows_of(rows, lines)
        if _is_many_rows(cells, is_body) or (is_body and is_full) or is_tall
        else None
    )
