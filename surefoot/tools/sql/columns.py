"""The type of one column."""

import re
from collections.abc import Sequence

from surefoot.evidence.sources import Cell
from surefoot.tools.sql.dates import is_date, read_dates
from surefoot.tools.sql.numbers import read_numbers
from surefoot.tools.sql.reading import FOOTNOTE, Reading, is_placeholder, quoted

_SAMPLE = 200
_FOOTNOTES = re.compile(rf"(?m)(?<=[^\n\] ])(?: ?{FOOTNOTE})+$")


def texts_of(cells: Sequence[Cell]) -> list[str]:
    """Each cell on one line, with single spaces, as the model is shown it."""
    # A spreadsheet shows 15 digits, and what lies beyond is the noise of binary fractions.
    texts = [f"{cell:.15g}" if type(cell) is float else str(cell) for cell in cells]
    joined = f" {' '.join(filter(None, texts))} "
    if joined.isprintable() and "  " not in joined:
        return texts
    return [" ".join(text.split()) for text in texts]


def read_column(cells: Sequence[Cell], texts: list[str], voters: list[int] | None) -> Reading:
    """Only the cells at `voters` (None means all) have a say in the type."""
    sample = sample_of(texts if voters is None else [texts[n] for n in voters])
    reading = None
    if sum(map(is_date, sample)) * 4 > len(sample):
        reading = read_dates(texts, voters)
    if not reading and sum(bool(re.search("[0-9]", text)) for text in sample) * 4 >= len(sample):
        kinds = set(map(type, cells))
        stored = frozenset(
            () if kinds <= {str, int} else (n for n, c in enumerate(cells) if type(c) is float)
        )
        reading = read_numbers(texts, voters, stored)
    return reading or _read_text(texts)


def sample_of(texts: list[str]) -> list[str]:
    """Enough cells to rule a type out without parsing a long column."""
    filled = list(filter(None, texts))
    return [text for text in filled[:: len(filled) // _SAMPLE + 1] if not is_placeholder(text)]


def _read_text(texts: list[str]) -> Reading:
    """`Paris[a]` must match 'Paris'. Where most cells have such a mark, it is part of the value."""
    joined = "\n".join(texts)
    if "]" in joined:
        bare, marks = _FOOTNOTES.subn("", joined)
        if 0 < marks * 2 <= len(texts) - texts.count(""):
            values = bare.split("\n")
            example = next(text for text, value in zip(texts, values, strict=True) if text != value)
            return Reading("VARCHAR", values, notes=(f"{quoted(example)} loses its footnote mark",))
    return Reading("VARCHAR", texts)
