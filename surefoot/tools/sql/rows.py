"""Rows that are not data: totals, repeated headers, headings and gaps."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from surefoot.tools.sql.reading import FOOTNOTE, Reading, is_placeholder

Kind = Literal["total", "header", "heading", "blank"]

_TOTAL = (
    r"(?:sub-? ?|grand )?totals?|sum|overall|totaa?le?|gesamt|summe|итого|всего|[合总總小][计計]"
)
_MEAN = "average|mean"
_STEMS = ("tota", "sum", "overall", "gesamt", "итого", "всего", "计", "計", "average", "mean")
_LABEL = re.compile(rf"(?:{_TOTAL}|{_MEAN})\b.{{0,40}}|.{{1,40}}\b(?:totals?|subtotal|average)\W?")
_BARE_LABEL = re.compile(rf"(?:{_TOTAL}|{_MEAN})\W?")
_NEVER_A_NAME = re.compile(r"(?:sub-? ?|grand )totals?\b.*|totals\W?|total ?:|.+ subtotal")
_MIN_UNLABELLED_PARTS = 3


@dataclass(frozen=True)
class Suspects:
    """What the text alone says, before the columns have types."""

    certain: dict[int, Kind]
    spanning: set[int]
    labels: dict[int, str]


def suspects_in(headers: list[str], columns: list[list[str]], coloured: set[int]) -> Suspects:
    certain: dict[int, Kind] = {}
    spanning: set[int] = set()
    labels: dict[int, str] = {}
    echoes: Counter[int] = Counter()
    for header, texts in zip(headers, columns, strict=True):
        lowered, name = "\n".join(texts).lower(), header.lower()
        if re.search(r"[^\W\d]", name) and name in lowered:
            echoes.update(n for n, text in enumerate(lowered.split("\n")) if text == name)
        if any(stem in lowered for stem in _STEMS):
            cells = lowered.split("\n")
            found = {text for text in set(cells) if _LABEL.fullmatch(re.sub(FOOTNOTE, "", text))}
            labels = {n: texts[n] for n, text in enumerate(cells) if text in found} | labels
    for n, echoed in echoes.items():
        others = [c[n] for h, c in zip(headers, columns, strict=True) if c[n].lower() != h.lower()]
        if echoed >= 2 and echoed > len(others) and not re.search(r"\d", "".join(others)):
            certain[n] = "header"
    if len(columns) > 1:
        for n in [n for n, (a, b) in enumerate(zip(*columns[:2], strict=True)) if a == b]:
            text = columns[0][n]
            if any(column[n] != text for column in columns):
                continue
            if not text and n not in coloured:
                certain[n] = "blank"
            elif len(columns) > 2 and re.search(r"[^\W\d]{3}", text) and not is_placeholder(text):
                spanning.add(n)
    labels = {n: labels[n] for n in sorted(labels) if n not in certain and n not in spanning}
    return Suspects(certain, spanning, labels)


def judge(
    suspects: Suspects, columns: list[list[str]], readings: list[Reading]
) -> tuple[dict[int, Kind], list[int]]:
    """The rows to set aside, and those that look like totals but are kept as data."""
    aside = dict(suspects.certain)
    if any(reading.type != "VARCHAR" for reading in readings):
        aside |= dict.fromkeys(suspects.spanning, "heading")
    if not columns or not columns[0]:
        return aside, []
    sums = _Sums(columns, readings, set(aside), suspects.labels)
    doubtful = []
    for n, label in suspects.labels.items():
        if sums.is_total(n, re.sub(FOOTNOTE, "", label.lower())):
            aside[n] = "total"
            sums.close_group(n)
        else:
            sums.count_as_data(n)
            if _BARE_LABEL.fullmatch(label.lower()) or sums.has_gaps(n):
                doubtful.append(n)
    for n, certain in sums.unlabelled(set(aside)):
        if certain:
            aside[n] = "total"
        elif n not in doubtful:
            doubtful.append(n)
    return aside, [n for n in doubtful if n not in aside]


class _Sums:
    """A label alone proves nothing, since Total is also a company: the figures must agree."""

    def __init__(
        self,
        columns: list[list[str]],
        readings: list[Reading],
        skipped: set[int],
        labels: dict[int, str],
    ) -> None:
        self._size = len(columns[0])
        self._columns = columns
        self._labelled = list(labels)
        self._headings = sorted(skipped)
        self._words = [c for c, r in zip(columns, readings, strict=True) if r.type == "VARCHAR"]
        self._figures = [
            [float(value) if value else 0.0 for value in reading.values]
            for reading in readings
            if reading.type.startswith(("BIGINT", "DECIMAL", "DOUBLE"))
        ]
        self._written = [
            r.values for r in readings if r.type not in ("VARCHAR", "DATE", "TIMESTAMP")
        ]
        left_out = skipped | set(labels)
        self._running = [self._run(c, left_out) for c in self._figures] if labels else []
        self._parts = self._run([1.0] * self._size, left_out) if labels else []
        self._full = [
            column
            for column in (columns if labels else [])
            if all(column[n] for n in range(self._size) if n not in left_out)
        ]
        self._starts = [0]

    def is_total(self, n: int, label: str) -> bool:
        if _NEVER_A_NAME.fullmatch(label):
            return True
        mean = bool(re.search(_MEAN, label))
        agreeing = max(self._agreeing(n, start, end, mean) for start, end in self._groups(n))
        described = self._is_described(n)
        if agreeing >= (2 if described else 1):
            return True
        merged = sum(column[n].lower() == label for column in self._columns) > 1
        at_the_end = self._parts[n] == self._parts[-1] > 0
        bare = bool(_BARE_LABEL.fullmatch(label))
        return not described and (merged or (bare and at_the_end and self.has_gaps(n)))

    def has_gaps(self, n: int) -> bool:
        """Whether it lacks something that every ordinary row has."""
        return any(is_placeholder(column[n]) for column in self._full)

    def close_group(self, n: int) -> None:
        self._starts.append(n + 1)

    def count_as_data(self, n: int) -> None:
        """Later totals include this row. It is added to the sums only while that stays cheap."""
        if len(self._labelled) * self._size > 1_000_000:
            return
        for running, figures in zip(self._running, self._figures, strict=True):
            running[n + 1 :] = [so_far + figures[n] for so_far in running[n + 1 :]]
        self._parts[n + 1 :] = [so_far + 1 for so_far in self._parts[n + 1 :]]

    def unlabelled(self, aside: set[int]) -> Iterator[tuple[int, bool]]:
        """A first or last row that is the sum of the rest, and whether chance is ruled out."""
        data = [n for n in range(self._size) if n not in aside]
        if len(data) < 3:
            return
        totals = [sum(column) - sum(column[n] for n in aside) for column in self._figures]
        for n in (data[-1], data[0]):
            filled = [(c, total) for c, total in zip(self._figures, totals, strict=True) if c[n]]
            agreeing = [
                column
                for column, total in filled
                if abs(total - 2 * column[n]) <= abs(column[n]) * 1e-9
                and sum(1 for m in data if column[m]) > 2
            ]
            nameless = not self._columns[0][n] and not any(c[n] for c in self._words)
            nameless = nameless and all(self._columns[0][m] for m in data if m != n)
            long = len(data) > _MIN_UNLABELLED_PARTS
            if len(agreeing) * 2 >= len(filled) > 0 and (nameless or long):
                varied = len({column[n] for column in agreeing}) > 1
                yield n, nameless or (varied and len(agreeing) * 2 > len(filled))

    def _groups(self, n: int) -> set[tuple[int, int]]:
        """The runs of rows that a total here could cover: above it, below it, or all."""
        later = bisect_left(self._labelled, n + 1)
        end = self._labelled[later] if later < len(self._labelled) else self._size
        heading = bisect_left(self._headings, n)
        starts = [0, *self._starts[-8:], *self._headings[max(heading - 1, 0) : heading]]
        return {(start, n) for start in starts} | {(n + 1, end), (0, self._size)}

    def _agreeing(self, n: int, start: int, end: int, mean: bool) -> int:
        parts = self._parts[end] - self._parts[start]
        if not parts:
            return 0
        count = 0
        for figures, written, running in zip(
            self._figures, self._written, self._running, strict=True
        ):
            expected = (running[end] - running[start]) / (parts if mean else 1)
            last_place = 10.0 ** -len(written[n].partition(".")[2])
            rounding = last_place / 2 if mean else min(last_place * parts / 2, abs(expected) / 200)
            slack = rounding + abs(expected) * 1e-9
            count += bool(figures[n]) and abs(figures[n] - expected) <= slack
        return count

    def _is_described(self, n: int) -> bool:
        """Whether it has words of its own beside the label, as a real row does."""
        return any(
            column[n][:1].isalpha()
            and not is_placeholder(column[n])
            and not _LABEL.fullmatch(re.sub(FOOTNOTE, "", column[n].lower()))
            and column[n].lower().split()[0] != "all"
            and column[n] not in (column[max(n - 1, 0) : n] + column[n + 1 : n + 2])
            for column in self._words
        )

    @staticmethod
    def _run(figures: list[float], left_out: set[int]) -> list[float]:
        kept = list(figures)
        for n in left_out:
            kept[n] = 0.0
        return list(accumulate(kept, initial=0.0))
