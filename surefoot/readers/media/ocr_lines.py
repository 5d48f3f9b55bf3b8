"""Putting the pieces of text that OCR finds into the lines that a person would read."""

import cmath
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the picture's width and height, from 0 to 1."""
Quad = tuple[complex, complex, complex, complex]
"""The corners of a piece of text as x + yj in pixels, clockwise from the top left of its first
letter. Dividing such a point by a direction turns the page so that the direction points right."""

_NEARBY_LINES = 4
"""A bent or photographed page slopes differently from place to place, over about so many lines."""
_PROSE_LINES, _PROSE_LETTERS = 3, 20
"""A column of prose has at least so many lines of at least so many characters."""


@dataclass(frozen=True)
class Word:
    text: str
    box: Box
    confidence: float
    """The mean probability of its letters."""


@dataclass(frozen=True)
class Line:
    text: str
    """Two spaces separate pieces that stand apart, such as a label and its value."""
    box: Box
    words: tuple[Word, ...]
    """One for each item of `text.split()`."""


@dataclass(frozen=True)
class Piece:
    """A run of words with no wide gap in it."""

    corners: Quad
    words: tuple[Word, ...]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


Rows = list[list[Piece]]


def along(corners: Quad) -> complex:
    """From the start of a piece to its end."""
    return (corners[1] - corners[0] + corners[2] - corners[3]) / 2


def height(corners: Quad) -> float:
    return abs(corners[3] - corners[0] + corners[2] - corners[1]) / 2


def in_lines(pieces: Sequence[Piece], direction: complex) -> list[Line]:
    """Pieces that are level share a line, so that a label stays with its value.

    `direction` is the way that the page's text runs.
    """
    rows: Rows = []
    for piece in sorted(pieces, key=lambda it: (_centre(it) / direction).real):
        slope = _slope_near(piece, pieces, direction)
        steps = [_step(row[-1], piece, slope) for row in rows]
        if steps and min(steps) < 1:
            rows[steps.index(min(steps))].append(piece)
        else:
            rows.append([piece])
    rows.sort(key=lambda row: sum((_centre(it) / direction).imag for it in row) / len(row))
    return [_line(row) for row in _by_column(rows, direction)]


def _by_column(rows: Rows, direction: complex) -> Rows:
    """Columns of prose are read one after the other. A table's rows stay whole."""

    def span(piece: Piece) -> tuple[float, float]:
        return (piece.corners[0] / direction).real, (piece.corners[1] / direction).real

    def sides(run: Rows, gutter: float) -> tuple[Rows, Rows]:
        left = ([it for it in row if span(it)[0] < gutter] for row in run)
        right = ([it for it in row if span(it)[0] >= gutter] for row in run)
        return list(filter(None, left)), list(filter(None, right))

    # A gutter lies just before the start of some line of prose.
    prose = [it for row in rows for it in row if _runs_on(it)]
    for gutter in sorted({round(span(it)[0] - height(it.corners) / 2) for it in prose}):
        crosses = [any(span(it)[0] < gutter < span(it)[1] for it in row) for row in rows]
        for is_crossed, places in groupby(range(len(rows)), crosses.__getitem__):
            if is_crossed:
                continue
            run = list(places)
            start, end = run[0], run[-1] + 1
            left, right = sides(rows[start:end], gutter)
            if _is_prose(left) and _is_prose(right):
                parts = rows[:start], left, right, rows[end:]
                return [row for part in parts for row in _by_column(part, direction)]
    return rows


def _is_prose(rows: Rows) -> bool:
    return sum(_runs_on(row[0]) for row in rows) >= max(_PROSE_LINES, len(rows) / 3)


def _runs_on(piece: Piece) -> bool:
    """Whether it is long and begins in the middle of a sentence, as a label or a value does not."""
    text = piece.text
    return len(text) >= _PROSE_LETTERS and text[0].isalpha() and not text[0].isupper()


def _centre(piece: Piece) -> complex:
    return sum(piece.corners) / 4


def _slope_near(piece: Piece, pieces: Sequence[Piece], direction: complex) -> complex:
    """The way that text runs around `piece`. Long and close pieces say the most about it."""
    reach = _NEARBY_LINES * height(piece.corners)
    total = direction
    for other in pieces:
        run = along(other.corners)
        if abs(cmath.phase(run / direction)) < math.pi / 8:
            distance = ((_centre(other) - _centre(piece)) / direction).imag
            total += run * abs(run) * math.exp(-((distance / reach) ** 2))
    return total / abs(total)


def _step(left: Piece, right: Piece, slope: complex) -> float:
    """How far `right` is above or below `left`. Under 1, it goes on the same line."""
    offset = (_centre(right) - _centre(left)) / slope
    lengths = abs(along(left.corners)), abs(along(right.corners))
    if offset.real < (sum(lengths) - min(lengths)) / 2:
        return math.inf  # One stands over the other.
    return abs(offset.imag) / ((height(left.corners) + height(right.corners)) / 4)


def _line(row: Sequence[Piece]) -> Line:
    words = tuple(word for piece in row for word in piece.words)
    text = "  ".join(piece.text for piece in row)
    return Line(text, _around(word.box for word in words), words)


def _around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
