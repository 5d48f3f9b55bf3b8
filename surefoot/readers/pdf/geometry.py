"""Words, lines and rules on a page. Units are points; y grows downwards."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from surefoot.readers.pdf.reading_order import RIGHT_TO_LEFT, reading_order
from surefoot.readers.spans import Box

Columns = list[tuple[float, float]]

COLUMN_GAP = 0.7
"""In line heights. A space is about 0.25, or 0.55 in a typewriter font."""
FIGURE_GAP = 0.35
"""The gap that parts two figures. It is narrower, since a mere space seldom stands between them."""

_CURRENCIES = "$€£¥"
_NIL = ("-", "–", "—", "−")
_FIGURE = re.compile(
    rf"[-+−–(]?[{_CURRENCIES}]?[-−(]?\.?\d[\d.,'’]*(?:\^\S+)?[%)*]*|[{_CURRENCIES}][-–—−]"
)
_THOUSANDS = re.compile(r"[-+−(]?\d{1,3} \d{3}(?![\d])\S*")
_MARK_FIRST = re.compile(r"^([\u064b-\u0652]+)(.)")


class Word(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float
    turn: int = 0
    """1 for a line of text that reads upwards, -1 for one that reads downwards."""
    order: int = 0
    """Where it comes in the drawing of its page."""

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
        self.words = _with_signs(sorted(words, key=lambda word: word.left))
        self.text = text_of(self.words)
        usual = sorted(words, key=lambda word: word.height)[len(words) // 2]
        self.top, self.height = usual.top, max(usual.height, 1)
        self.cells = [[self.words[0]]]
        for before, word in pairwise(self.words):
            gap = (word.left - before.right) / self.height
            is_apart = gap > FIGURE_GAP or word.text[0] in _CURRENCIES
            if gap > COLUMN_GAP or (is_apart and are_figures(before, word)):
                self.cells.append([])
            self.cells[-1].append(word)


def _with_signs(words: list[Word]) -> list[Word]:
    """Accounts set a currency sign flush left in its figure's column, and a closing bracket or a
    percent sign apart from the figure. Each would otherwise make a column of its own."""
    signs = [n for n, word in enumerate(words) if word.text in _CURRENCIES]
    # In "12 € 13 €" the signs follow their figures.
    are_leading = all(
        n + 1 < len(words) and (is_figure(words[n + 1].text) or words[n + 1].text in _NIL)
        for n in signs
    )
    joined = words[:1]
    for n, word in enumerate(words[1:], 1):
        last = joined[-1]
        is_tail = word.text in (")", "%", ")%") and word.left - last.right < word.height
        if (are_leading and n - 1 in signs) or (is_tail and is_figure(last.text)):
            joined[-1] = word._replace(text=last.text + word.text, left=last.left)
        else:
            joined.append(word)
    return joined


@dataclass
class Found:
    """A table on one page."""

    boxes: list[list[Box]]
    columns: Columns
    top: float
    is_ruled: bool
    is_doubtful: bool = False


def lines_of(words: Iterable[Word]) -> list[Line]:
    """From top to bottom."""
    rows: list[list[Word]] = []
    middle = height = float("-inf")
    for word in sorted(words, key=lambda word: word.top + word.bottom):
        own_middle, own_height = (word.top + word.bottom) / 2, word.bottom - word.top
        if own_middle > middle + 0.4 * min(height, 1.3 * own_height):
            rows.append([])
            middle, height = own_middle, own_height
        rows[-1].append(word)
    return [Line(row) for row in rows]


def text_of(words: list[Word]) -> str:
    """The text of words that are given from left to right."""
    text = " ".join([word.text for word in words])
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return text
    ordered = [words[index] for index in reading_order([word.text for word in words])]
    parts = [ordered[0].text]
    for before, word in pairwise(ordered):
        gap = max(word.left - before.right, before.left - word.right)
        is_latin = before.text.isascii() and before.text[-1].isalpha() and word.text[0].isalpha()
        parts += [" " * (gap > 0.1 * word.height or is_latin), _MARK_FIRST.sub(r"\2\1", word.text)]
    return "".join(parts)


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def are_figures(before: Word, word: Word) -> bool:
    """Whether these are two figures, and not the halves of `12 500`."""
    is_one = _THOUSANDS.fullmatch(f"{before.text} {word.text}")
    return is_figure(before.text) and is_figure(word.text) and not is_one


def figures_in(line: Line) -> int:
    return sum(is_figure(cell[0].text) and is_figure(cell[-1].text) for cell in line.cells)


def touched(span: tuple[float, float], columns: Columns) -> list[int]:
    return [n for n, (left, right) in enumerate(columns) if left <= span[1] and span[0] <= right]
