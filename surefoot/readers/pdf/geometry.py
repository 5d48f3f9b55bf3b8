"""Words, lines and rules on a page. Units are points; y grows downwards."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from surefoot.readers.spans import Box

COLUMN_GAP = 0.7
"""In line heights. A space is about 0.25, or 0.55 in a typewriter font."""


class Word(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


class Rule(NamedTuple):
    """A drawn line, level or upright."""

    at: float
    start: float
    end: float


class Line:
    def __init__(self, words: list[Word]) -> None:
        self.words = sorted(words, key=lambda word: word.left)
        self.text = " ".join(word.text for word in self.words)
        usual = sorted(words, key=lambda word: word.height)[len(words) // 2]
        self.top, self.height = usual.top, max(usual.height, 1)
        self.cells = [[self.words[0]]]
        for before, word in pairwise(self.words):
            if word.left - before.right > COLUMN_GAP * self.height:
                self.cells.append([])
            self.cells[-1].append(word)


@dataclass
class Found:
    """A table on one page."""

    boxes: list[list[Box]]
    columns: list[tuple[float, float]]
    top: float
    is_ruled: bool


def lines_of(words: Iterable[Word]) -> list[Line]:
    """From top to bottom."""
    rows: list[list[Word]] = []
    floor = float("-inf")
    for word in sorted(words, key=lambda word: word.middle):
        if word.middle > floor:
            rows.append([])
            floor = word.middle + 0.4 * word.height
        rows[-1].append(word)
    return [Line(row) for row in rows]


def flows_of(words: list[Word]) -> Iterator[list[Word]]:
    """Cuts the words, in the order that they were drawn, where a new column of prose begins."""
    start = run = long_lines = 0
    for index, (before, word) in enumerate(pairwise(words), 1):
        is_level = abs(word.middle - before.middle) < 0.4 * word.height
        run = run + 1 if is_level and word.left - before.right < COLUMN_GAP * word.height else 0
        long_lines += run == 4
        if (
            long_lines >= 3
            and before.top - word.top > 1.5 * word.height
            and _is_new_column(words, start, index)
        ):
            yield words[start:index]
            start, long_lines = index, 0
    if words:
        yield words[start:]


def _is_new_column(words: list[Word], start: int, index: int) -> bool:
    """A table's next cell also goes back up, but by less, or beside a few short lines only."""
    word, before = words[index], words[index - 1]
    return before.top - word.top > 6 * word.height or word.top <= words[start].top + word.height
