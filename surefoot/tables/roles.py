"""Which rows are data, and which are totals or balances of other rows.

A row stops being data only on proof: its formula, or arithmetic that chance does not explain. A
row that something short of proof speaks against stays data and is a suspect, so that a query is
also tried without it.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import pairwise

from surefoot.sources.source import Part, Table
from surefoot.tables.odd_rows import Kind, OddRows
from surefoot.tables.proof import (
    BEYOND_CHANCE,
    LIKELY,
    STRONG,
    is_near_proof,
    is_proof,
    suspicion,
)
from surefoot.tables.reading import Gravity, Reading
from surefoot.tables.row_traits import RowTraits
from surefoot.tables.sums import Match, Operation, is_near

_SHORT = 60
"""Up to this many rows, each is tried as a total of any rows above it, with or without a label."""
_PATIENCE = 100
"""How many rows with one kind of label may fail to add up before the rest are not tried."""


class Mismatch(Part):
    """A stated total that the data rows do not come to."""

    row: int
    place: int
    first: int
    last: int
    summed: float
    is_short: bool
    """Whether rows may be missing. Otherwise some may be counted twice."""


class Roles(Part):
    aside: dict[int, Kind] = {}
    """The rows that are not data."""
    suspects: dict[int, Gravity] = {}
    spans: dict[int, tuple[int, int]] = {}
    """By total, the first and last of the rows that it covers."""
    subtracted: list[int] = []
    """Data rows that the table's own totals subtract."""
    mismatches: list[Mismatch] = []


def roles_in(table: Table, odd: OddRows, texts: list[list[str]], readings: list[Reading]) -> Roles:
    if not texts or not texts[0]:
        return Roles()
    aside = dict(odd.certain)
    if any(reading.type != "VARCHAR" for reading in readings):
        aside |= dict.fromkeys(odd.spanning, "heading")
    return _Proofs(table, RowTraits(table, odd, texts, readings), aside, odd.lone).roles()


class _Proofs:
    def __init__(
        self, table: Table, traits: RowTraits, aside: dict[int, Kind], lone: list[int]
    ) -> None:
        self._table, self._traits, self._aside, self._lone = table, traits, aside, set(lone)
        self._words, self._rows, self._figures = traits.words, traits.rows, traits.figures
        self._level = Counter(table.levels)
        self._proven: dict[int, Match] = {}
        self._suspects: dict[int, Gravity] = {}

    def roles(self) -> Roles:
        self._by_outline()
        # A grand total at the foot adds up only once the totals above their groups are found.
        for step in (1, -1, 1):
            self._prove(self._by_label(step))
        self._prove(
            Match(n, range(first, last + 1), 0, [], math.inf)
            for n, (first, last) in self._table.sums.items()
            if n not in self._aside
        )
        self._balances()
        self._categories()
        self._without_labels()
        self._headings()
        self._near_proofs()
        # Both sides of an account add up with its balances, which are still no payments.
        balances = {n for n, word in self._words.items() if word == "balance"}
        carried = {n for n in balances if " " in self._traits.label(n)}
        traits, covered = self._traits, self._covered() - self._lone - carried
        labels = {traits.label(n) for n in self._proven if n in traits.odd}
        for n in traits.odd - self._aside.keys() - covered:
            is_alike = traits.label(n) in labels
            if gravity := "grave" if is_alike else suspicion(traits, n, self._proven):
                self._suspects[n] = gravity
        last = max((n for n, it in self._proven.items() if it.operation != "mean"), default=0)
        # What follows a total of everything above it, such as a count, is not in that total.
        if self._words.get(last) == "total" and last in self._proven and self._rows:
            is_of_all = self._proven[last].span[0] <= self._rows[0]
            self._suspects |= {n: "grave" for n in self._rows if n > last and is_of_all}
        for n in covered | self._aside.keys():
            self._suspects.pop(n, None)
        subtracted: set[int] = set()
        for span in (span for match in self._proven.values() for span in match.subtracted):
            subtracted ^= set(span) - self._aside.keys()
        return Roles(
            aside=dict(sorted(self._aside.items())),
            suspects=dict(sorted(self._suspects.items())),
            spans={n: (it.span[0], it.span[-1]) for n, it in self._proven.items()},
            subtracted=sorted(subtracted),
            mismatches=list(self._mismatches()),
        )

    def _prove(self, matches: Iterable[Match]) -> None:
        for match in matches:
            is_balance = self._words.get(match.row) == "balance"
            self._aside[match.row] = "balance" if is_balance else "total"
            self._proven[match.row] = match
            # A closing balance that adds up has proved the opening one, which is its first part.
            for n in (match.span[0], match.span[-1]) if match.operation == "sum" else ():
                if match.parts > 1 and self._words.get(n) == "balance":
                    self._aside.setdefault(n, "balance")

    def _data(self, without: Collection[int] = ()) -> list[int]:
        return [n for n in self._rows if n not in self._aside and n not in without]

    def _covered(self) -> set[int]:
        """The rows that a total confirms as data by adding up with them."""
        sums = (it for it in self._proven.values() if it.parts > 1 and it.operation != "mean")
        covered, end = set[int](), 0
        for start, stop in sorted((it.span.start, it.span.stop) for it in sums):
            covered.update(range(max(start, end), end := max(stop, end)))
        return covered

    def _search(
        self,
        rows: list[int],
        sought: Collection[int],
        accepts: Callable[[Match], bool],
        operations: Callable[[int], Sequence[Operation]] = lambda n: ["sum"],
    ) -> Iterable[Match]:
        if not sought:
            return ()
        level, balances = self._level, [n for n, it in self._words.items() if it == "balance"]
        cuts = {n + k for n in (*self._aside, *self._lone, *balances) for k in (0, 1)}
        cuts |= {n + k for n in level for k in (0, 1) if level[n + 2 * k - 1] != level[n]}
        cuts |= {n for n, (a, b) in enumerate(pairwise(self._table.row_numbers), 1) if b > a + 1}
        return self._figures.totals(rows, sorted(cuts), sought, operations, accepts)

    def _by_outline(self) -> None:
        """A row that is the sum of just the rows indented or grouped beside it."""
        level = self._level

        def accepts(match: Match) -> bool:
            step = 1 if match.row < match.span[0] else -1
            beyond = match.span[-1] + 1 if step > 0 else match.span[0] - 1
            is_whole = level[beyond] <= level[match.row] or beyond in self._lone
            return is_whole and all(level[n] > level[match.row] for n in match.span)

        best: list[Match] = []
        for rows in (self._data()[::-1], self._data()) if level else ():
            parents = {n for child, n in pairwise(rows) if level[child] > level[n]}
            best = max(best, list(self._search(rows, parents, accepts)), key=len)
        self._prove(best)

    def _by_label(self, step: int, without: Collection[int] = ()) -> list[Match]:
        """The totals below their parts, or with a `step` of -1 those above them."""
        rows = self._data(without)[::step]
        sought = self._traits.odd - self._aside.keys()
        if len(rows) <= _SHORT and step > 0 and len(self._traits.places) > 1:
            sought |= {n for n in rows if not self._traits.is_record(n)}
        found = self._labelled(rows, sought := sought - self._covered(), step)
        weak = {
            it.row for it in found if it.evidence < LIKELY and not self._traits.is_set_apart(it.row)
        }
        kinds = Counter(self._words.get(it.row) for it in found)
        single = {it.row for it in found if kinds[self._words.get(it.row)] == 1}
        if chancy := weak | {n for n in single if not self._traits.is_set_apart(n)}:
            # A row that adds up by chance keeps the total that includes it from adding up.
            others = self._labelled(rows, sought - chancy, step)
            sums, new = ({it.row for it in each if not it.subtracted} for each in (found, others))
            found = others if new > sums - chancy else found
        peers = Counter(self._words.get(it.row) for it in (*found, *self._proven.values()))
        inner = {n for it in found if it.row not in weak and it.parts > 1 for n in it.span}
        alone = {n for n in weak - inner if peers[self._words.get(n)] == 1}
        return [it for it in found if it.row not in alone]

    def _labelled(self, rows: list[int], sought: set[int], step: int) -> list[Match]:
        failures: Counter[object] = Counter()

        def operations(n: int) -> Sequence[Operation]:
            failures[word := self._words.get(n)] += 1
            if failures[word] > _PATIENCE and n != rows[-1]:
                return []
            if word == "mean":
                return ["mean"]
            return ["sum", "difference"] if step > 0 else ["sum"]

        found = []
        for match in self._search(rows, sought, partial(is_proof, self._traits), operations):
            failures[self._words.get(match.row)] -= 2
            found.append(match)
        # Among many rows of one category some add up by chance. Real subtotals mostly do.
        hits = Counter(self._traits.label(it.row) for it in found if it.row != rows[-1])
        tried = Counter(self._traits.label(n) for n in sought if n != rows[-1]) if hits else hits
        if chance := {label for label, count in hits.items() if count * 2 < tried[label]}:
            sought = {n for n in sought if self._traits.label(n) not in chance or n == rows[-1]}
            return self._labelled(rows, sought, step)
        return found

    def _balances(self) -> None:
        """In a column of running balances: one that the next row repeats or moves on from."""
        columns, rows = self._figures.columns, self._rows
        for at, n in enumerate(rows if "balance" in self._words.values() else ()):
            if self._words.get(n) != "balance" or self._traits.own_words(n):
                continue
            if len(own := self._figures.filled(n)) != 1:
                continue
            for other in rows[max(at - 1, 0) : at] + rows[at + 1 : at + 2]:
                change = abs(columns[own[0]][other] - columns[own[0]][n])
                moves = [abs(columns[c][other]) for c in self._figures.filled(other) if c != own[0]]
                if moves and any(is_near(move, round(change, 6)) for move in [0, *moves]):
                    self._aside.setdefault(n, "balance")

    def _categories(self) -> None:
        """Rows such as `Sex: Total` that lie apart from their parts, and add up together."""
        for label, count in self._traits.repeats.most_common(3):
            rows = {n for n in self._words if self._traits.label(n) == label} - self._aside.keys()
            if count < 2 or len(rows) < count:
                continue
            others = self._data(rows)
            for column in self._figures.columns:
                total, parts = (sum(map(column.__getitem__, it)) for it in (rows, others))
                is_telling = total > 10**LIKELY * count and len({column[n] for n in rows}) > 1
                if is_telling and len(others) >= 2 * count and is_near(total, parts):
                    self._aside |= dict.fromkeys(rows, "total")

    def _without_labels(self) -> None:
        """Subtotals called `Q1`, and parts of the row above. A stated total that adds up only
        without them proves them."""
        stated = {n for n in self._rows[:1] + self._rows[-1:] if self._words.get(n) == "total"}
        covered = self._covered()
        rows = self._data(covered | stated)
        patterns = [self._figures.groups(rows[::step]) for step in (1, -1)]
        # A grand total may stand first though subtotals follow their groups, or the reverse.
        turned = map(self._figures.groups, [rows[1:] + rows[:1], rows[-2::-1] + rows[-1:]])
        patterns += [it for it in turned if _evidence(it) >= STRONG] if len(rows) <= _SHORT else []
        patterns.sort(key=_evidence, reverse=True)
        parts = self._parts() - covered
        for matches, left_out in (*((it, {m.row for m in it}) for it in patterns), ([], parts)):
            found = [it for step in (1, -1) if left_out for it in self._by_label(step, left_out)]
            if found := [it for it in found if it.parts > 1 and not left_out.isdisjoint(it.span)]:
                self._prove([*matches, *found])
                self._aside |= dict.fromkeys(left_out - self._aside.keys(), "part")
                return
        self._suspects |= dict.fromkeys(parts, "grave")
        if rows:
            self._weigh_pattern(patterns[0], rows)

    def _weigh_pattern(self, matches: list[Match], rows: list[int]) -> None:
        """Rows that add up through the whole table are its subtotals, unless they look like
        records: each payment in a ledger may settle the invoices before it."""
        evidence = _evidence(matches)
        # `Q1` and `Q2` are named alike, and unlike the months between them.
        stems = {
            n: self._traits.label(n).strip("0123456789 ") for n in rows[:_SHORT] + rows[-_SHORT:]
        }
        totals = Counter(stems.pop(it.row) for it in matches if it.row in stems)
        if any(count > 1 and stem not in stems.values() for stem, count in totals.items()):
            evidence += LIKELY
        groups = sum(it.evidence > 0 for it in matches)
        ends = {n for it in matches for n in (it.row, it.span[0], it.span[-1])}
        is_whole = bool(groups) and {rows[0], rows[-1]} <= ends
        is_strong = evidence >= STRONG and (groups > 1 or len(matches[-1].columns) > 1)
        if any(self._traits.is_record(it.row) for it in matches):
            is_closing = len(matches) == 1 and self._traits.has_a_date(matches[0].row)
            is_likely = is_whole and (is_strong or is_closing) and evidence >= LIKELY * len(matches)
            # A dated row that all the others come to may be a closing balance of an opening one.
            self._suspects |= {n: "grave" for n in (rows[0], rows[-1]) if is_closing and is_likely}
        elif is_whole and is_strong:
            self._prove(matches)
            return
        else:
            is_regular = groups + sum(it.parts == 1 for it in matches) > 1 or evidence >= 1
            is_likely = (is_whole and is_regular) or evidence >= LIKELY + 1
        self._suspects |= {it.row: "grave" for it in matches if is_likely}
        if len(rows) <= _SHORT and not (is_likely and is_whole):
            sought = {n for n in rows if not self._traits.is_record(n)}
            needed = 0 if is_likely else BEYOND_CHANCE
            others = self._search(rows, sought, lambda it: it.parts > 1 and it.evidence >= needed)
            self._suspects |= {it.row: "grave" for it in others}

    def _near_proofs(self) -> None:
        """A labelled row that adds up, but that looks too much like a record to be left out."""
        repeats, label = self._traits.repeats, self._traits.label
        sought = [n for n in self._words if n not in self._aside and repeats[label(n)] == 1]
        for match in self._search(
            self._data(), set(sought[:_PATIENCE]), partial(is_near_proof, self._traits)
        ):
            self._suspects[match.row] = "grave"

    def _parts(self) -> set[int]:
        """Rows that are indented under a row of data and are no larger, or that say `of which`."""
        parts = {n for n, word in self._words.items() if word == "part"}
        level, columns = self._level, self._figures.columns
        parent = None
        for n in self._rows if level else ():
            if parent is None or level[n] <= level[parent] or n - 1 in self._lone:
                parent = None if n in self._aside else n
            elif all(abs(column[n]) <= abs(column[parent]) for column in columns):
                parts.add(n)
        return parts - self._aside.keys()

    def _headings(self) -> None:
        """A row without figures is a heading if rows are indented under it, a total names it, or
        it ends in a colon."""
        level, first = self._level, self._traits.texts[0]
        closers = {it.span[0]: self._traits.label(n) for n, it in reversed(self._proven.items())}
        for n in self._lone:
            is_named = first[n].lower().rstrip(":") in closers.get(n + 1, "")
            if is_named or level[n + 1] > level[n] or first[n].endswith(":"):
                self._aside.setdefault(n, "heading")
            elif n + 1 in closers or len(self._traits.texts) > 2:
                self._suspects[n] = "grave" if 0 in self._lone else "mild"

    def _mismatches(self) -> Iterable[Mismatch]:
        """Where a total states a figure, larger than any part, that its rows do not come to."""
        stated = {
            n: (it.span, it.columns)
            for n, it in self._proven.items()
            if it.parts > 1 and it.operation == "sum" and self._aside[n] == "total"
        }
        for n in self._rows[:1] + self._rows[-1:]:
            is_unproven = n in self._suspects or (n in self._proven and not self._proven[n].parts)
            # The one row called Total may add up only the rows since the last blank one.
            is_sole = (
                self._words.get(n) == "total" and self._traits.repeats[self._traits.label(n)] == 1
            )
            is_unproven |= is_sole and n in stated and bool(self._data(self._covered()))
            if is_unproven and self._words.get(n) in ("total", "named total"):
                stated[n] = range(self._rows[0], self._rows[-1] + 1), []
        for n, (span, agreeing) in stated.items():
            for c in (c for c in self._figures.filled(n) if c not in agreeing):
                column = self._figures.columns[c]
                parts = [it for it in span if column[it] and it != n and it not in self._aside]
                summed = sum(map(column.__getitem__, parts))
                # A mean, a rate or a best score lies within its parts.
                largest = max((abs(column[it]) for it in parts), default=math.inf)
                is_sum = abs(column[n]) > largest or (abs(column[n]) == largest and not agreeing)
                if is_sum and not is_near(column[n], summed) and math.isfinite(summed):
                    yield Mismatch(
                        row=n,
                        place=self._traits.places[c],
                        first=parts[0],
                        last=parts[-1],
                        summed=summed,
                        is_short=column[n] > summed,
                    )


def _evidence(matches: list[Match]) -> float:
    return sum(match.evidence for match in matches)
