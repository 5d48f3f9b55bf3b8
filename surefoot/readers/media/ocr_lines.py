"""Putting the pieces of text that OCR finds into the lines that a person would read."""

import cmath
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the picture's width and height, from 0 to 1."""
Quad = tuple[complex, complex, complex, complex]
"""The corners of a piece of text as x + yj in pixels, clockwise from the top left of its first
letter. Dividing such a point by a direction turns the page so that the direction points right."""

_NEARBY_LINES = 4
"""A bent or photographed page slopes differently from place to place, over about so many lines."""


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


def along(corners: Quad) -> complex:
    """From the start of a piece to its end."""
    return (corners[1] - corners[0] + corners[2] - corners[3]) / 2


def height(corners: Quad) -> float:
    return abs(corners[3] - corners[0] + corners[2] - corners[1]) / 2


def in_lines(pieces: Sequence[Piece], direction: complex) -> list[Line]:
    """Pieces that are level share a line, so that a label stays with its value.

    `direction` is the way that the page's text runs.
    """
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda it: (_centre(it) / direction).real):
        slope = _slope_near(piece, pieces, direction)
        steps = [_step(row[-1], piece, slope) for row in rows]
        if steps and min(steps) < 1:
            rows[steps.index(min(steps))].append(piece)
        else:
            rows.append([piece])
    rows.sort(key=lambda row: sum((_centre(it) / direction).imag for it in row) / len(row))
    return [_line(row) for row in rows]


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
    text = "  ".join(" ".join(word.text for word in piece.words) for piece in row)
    return Line(text, _around(word.box for word in words), words)


def _around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
