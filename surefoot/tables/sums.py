"""The arithmetic that shows a row to be a total: which run of its neighbours comes to it."""

import math
from array import array
from bisect import bisect
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import islice, product
from operator import add, mul, sub
from typing import Literal, NamedTuple

Operation = Literal["sum", "difference", "mean"]

_NEARBY = 30
"""How many rows back a total's first part is looked for, where no group of rows begins."""
_MOST_GROUPS = 500
_LONGEST_GROUP = 5000
"""Of the rows under a subtotal without a label. A total of the whole table may have more."""
_MOST_SIGNS = 4
"""Up to this many figures are tried with every choice of plus and minus."""


class Match(NamedTuple):
    row: int
    span: range
    """The rows that it is worked out from."""
    parts: int
    columns: list[int]
    """Those that agree."""
    evidence: float
    """About how many digits agree: chance gives such a match once in 10 to this power."""
    operation: Operation = "sum"
    is_group: bool = True
    """Whether its parts begin where a group of rows does."""
    from_a_total: bool = False
    subtracted: Sequence[range] = ()


class _Item(NamedTuple):
    """A total, or a run of data rows, that no later total has taken in."""

    first: int
    is_total: bool
    after: list[float]
    """The sum of the items so far in each column, then of their data rows, then of their parts."""


class Figures:
    def __init__(self, written: list[list[str]]) -> None:
        self.written = written
        filled = (cells if all(cells) else [it or "0" for it in cells] for cells in written)
        self.columns = [array("d", map(float, cells)) for cells in filled]

    def filled(self, n: int) -> list[int]:
        return [c for c, column in enumerate(self.columns) if column[n]]

    def totals(
        self,
        rows: Sequence[int],
        cuts: list[int],
        sought: Container[int],
        operations: Callable[[int], Sequence[Operation]],
        accepts: Callable[[Match], bool],
    ) -> Iterator[Match]:
        """The `sought` rows that come after their parts when `rows` are read in their order.
        Each of `cuts` is a row above which a group ends."""
        items = [_Item(-1, False, [0.0] * (len(self.columns) + 2))]
        starts, section = [1], -1
        run: list[int] = []
        for n in rows:
            tried = operations(n) if n in sought else ()
            is_cut = section != (section := bisect(cuts, n))
            if run and (tried or is_cut or len(rows) <= _MOST_GROUPS):
                sums = [sum(column[row] for row in run) for column in self.columns]
                after = map(add, items[-1].after, [*sums, len(run), len(run)])
                items.append(_Item(run[0], False, list(after)))
                run = []
            starts += [len(items)] * (is_cut and starts[-1] < len(items))
            if not (found := tried and self._best(n, items, starts, tried, accepts)):
                run.append(n)
                continue
            start, match = found
            yield match
            if match.operation != "mean":
                before, count = items[start - 1].after, items[-1].after[-2]
                own = map(add, before, [column[n] for column in self.columns])
                items[start:] = [_Item(items[start].first, True, [*own, count, before[-1] + 1])]
                starts[bisect(starts, start - 1) :] = [start]
            starts += [len(items)] * (starts[-1] < len(items))

    def groups(self, rows: Sequence[int]) -> list[Match]:
        """With no label to go by: each row that is the sum of all rows since the last such row."""
        best: list[Match] = []
        whole = [(rows[-1], rows[0], rows[:-1])] if len(rows) > 2 else []
        # A row that is the sum of the two before it by chance would end its group too early.
        tries = (_groups(it, rows, longest) for it in self.columns for longest in (False, True))
        for groups in (whole, *tries):
            found, seen = [], set()
            for n, first, parts in groups:
                expected = [sum(map(it.__getitem__, parts)) for it in self.columns]
                span = _between(first, n)
                if n == rows[-1] and first == rows[0]:
                    span = range(min(rows[:-1]), max(rows[:-1]) + 1)
                agreeing, evidence = self._agreeing(n, expected, span, len(parts), "sum")
                if len(agreeing) * 3 < max(len(self.filled(n)), 1):
                    break
                # Codes that count 1, 2, 3 over and over add up each time, which says nothing new.
                figures = tuple(self.columns[agreeing[0]][part] for part in parts)
                evidence = max(evidence, 0.1) * (len(parts) > 1 and figures not in seen)
                seen.add(figures)
                found.append(Match(n, span, len(parts), agreeing, evidence))
            best = max(best, found, key=lambda matches: sum(it.evidence for it in matches))
        return best

    def _agreeing(
        self, n: int, expected: list[float], span: range, parts: int, operation: Operation
    ) -> tuple[list[int], float]:
        """The columns in which row `n` has the expected figure, and the evidence that they give.
        Rounded parts need not add up exactly. Round figures agree easily by chance, and so does a
        figure that only repeats one other."""
        columns, digits = [], {}
        for c, column in enumerate(self.columns):
            miss = abs(column[n] - expected[c])
            if miss > abs(column[n]) / 20 + 1e-9 or not (text := self.written[c][n]):
                continue
            is_single = len([*islice(filter(None, map(column.__getitem__, span)), 2)]) < 2
            half = 10.0 ** -len(text.partition(".")[2]) / 2
            slack = half if operation == "mean" else min(half * parts, abs(column[n]) / 200)
            # So many differences are tried that a single figure has to be exact.
            slack *= operation != "difference" or len(self.filled(n)) > 1
            if (is_exact := is_near(column[n], expected[c])) or (miss <= slack and not is_single):
                columns.append(c)
                figure = f"{abs(column[n]):.9e}"[:11].replace(".", "").strip("0")
                worth = math.log10(int(figure or 1) / (1 if is_exact else parts))
                digits[figure] = worth / 2 if is_single or parts == 1 else worth
        if not any(digits) and self.filled(n):
            return [], 0
        return columns, sum(digits.values()) + min(max(parts - 2, 0), 2) / 2

    def _best(
        self,
        n: int,
        items: list[_Item],
        starts: list[int],
        operations: Sequence[Operation],
        accepts: Callable[[Match], bool],
    ) -> tuple[int, Match] | None:
        """The match in the most columns, with the index of its first item."""
        best: tuple[int, Match] | None = None
        groups = {*starts[-_MOST_GROUPS:], 1} - {len(items)}
        nearby = range(max(len(items) - _NEARBY, 1), len(items))
        order = [*sorted(groups, reverse=True), *(it for it in nearby if it not in groups)]
        for operation, start in product(operations, order):
            first, is_total, _ = items[start]
            span = _between(first, n)
            for expected, parts, subtracted in _worked_out(items, start, n, operation):
                columns, evidence = self._agreeing(n, expected, span, parts, operation)
                if len(columns) > (len(best[1].columns) if best else 0):
                    about = operation, start in groups, is_total, subtracted
                    if accepts(match := Match(n, span, parts, columns, evidence, *about)):
                        best = start, match
                        if {*columns} >= {*self.filled(n)}:
                            return best
        return best


def _worked_out(
    items: list[_Item], start: int, n: int, operation: Operation
) -> Iterator[tuple[list[float], int, list[range]]]:
    """What the items from `start` on may come to, in how many parts, and the rows subtracted."""
    *sums, rows, parts = map(sub, items[-1].after, items[start - 1].after)
    if operation == "sum":
        yield sums, round(parts), []
    elif operation == "mean":
        yield from [([it / rows for it in sums], round(rows), [])] * (rows > 1)
    elif 1 < (count := len(items) - start) <= _NEARBY:
        last = range(start, len(items))
        values = [*zip(*(map(sub, items[k].after, items[k - 1].after) for k in last), strict=True)]
        ends = [*(items[k].first for k in last), n]
        for signs in product([1], *[(-1, 1)[: 1 + (count <= _MOST_SIGNS)]] * (count - 1)):
            minus = [_between(*ends[k : k + 2]) for k, sign in enumerate(signs) if sign < 0]
            if minus:
                yield [sum(map(mul, signs, it)) for it in values[:-2]], round(parts), minus


def _groups(
    column: Sequence[float], rows: Sequence[int], longest: bool
) -> Iterator[tuple[int, int, list[int]]]:
    """Each total, the first row under it and its parts, up to the first rows that have none."""
    ceiling = max(column, default=0) if min(column, default=0) >= 0 else math.inf
    closed: list[tuple[int, int]] = []
    at = singles = 0
    while at < len(rows) and singles < _NEARBY:
        running, first, parts = 0.0, rows[at], []
        for back, (_, total) in enumerate(closed[:-_NEARBY:-1], 1):
            if is_near(column[rows[at]], running := running + column[total]):
                first, parts = closed[-back][0], [total for _, total in closed[-back:]]
                del closed[-back:]
                break
        if not parts:
            is_pair = at + 1 < len(rows) and column[rows[at]] == column[rows[at + 1]]
            running, figures, found = 0.0, 0, at + is_pair
            for end in range(at + 1, min(at + _LONGEST_GROUP, len(rows))):
                running += (part := column[rows[end - 1]])
                figures += bool(part)
                if running > ceiling * 1.01 or at < found < end - _NEARBY:
                    break
                if figures > 1 and running and is_near(column[rows[end]], running):
                    found = end
                    if not longest:
                        break
            if not (parts := list(rows[at:found])):
                return
            at = found
        singles = singles + 1 if len(parts) == 1 else 0
        yield rows[at], first, parts
        closed.append((first, rows[at]))
        at += 1


def is_near(figure: float, expected: float) -> bool:
    return abs(figure - expected) <= (abs(figure) or 1) * 1e-9 < math.inf


def _between(far: int, near: int) -> range:
    """From `far` up to `near` but without it, in either direction."""
    return range(far, near) if far < near else range(near + 1, far + 1)
