"""The type of one column."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, count, repeat
from typing import cast

from surefoot.sources.source import Cell
from surefoot.tables.dates import is_date, read_dates
from surefoot.tables.numbers import CODE, read_numbers
from surefoot.tables.reading import FOOTNOTE, Reading, is_lost, quoted, sample_of, without
from surefoot.tables.shapes import parse_shape, respelled, shapes_of

_NAMES_A_DATE = re.compile(r"(?i)date|datum|fecha|day\b|time|stamp|when|_at\b")
_FOOTNOTES = re.compile(rf"(?m)(?<=[^\n\] ])(?: ?{FOOTNOTE})+$")


def texts_of(cells: Sequence[Cell]) -> list[str]:
    """Each cell on one line, with single spaces, as the model is shown it."""
    kinds = set(map(type, cells))
    # A spreadsheet shows 15 digits, and what lies beyond is the noise of binary fractions.
    if kinds == {float}:
        return ("%.15g " * len(cells) % tuple(cells)).split()
    if kinds == {str}:
        texts = cast(Sequence[str], cells)
    elif float in kinds:
        texts = [f"{cell:.15g}" if type(cell) is float else str(cell) for cell in cells]
    else:
        texts = list(map(str, cells))
    joined = "\n".join(texts)
    lines = joined.split("\n")
    if len(lines) == len(texts) and _is_tidy(joined):
        # These lie side by side in memory, which makes each later pass over them quicker.
        return lines
    return [" ".join(text.split()) for text in texts]


def _is_tidy(lines: str) -> bool:
    spaced = " " in lines and any(odd in f"\n{lines}\n" for odd in ("  ", " \n", "\n "))
    return not spaced and lines.replace("\n", "").isprintable()


def read_column(
    header: str,
    cells: Sequence[Cell],
    texts: list[str],
    formatted: list[int],
    odd: set[int],
    separator: str,
) -> Reading:
    """The `odd` rows, such as totals, have no say in the type."""
    voting = without(texts, odd)
    sample = [shape[:100] for shape in shapes_of(respelled(sample_of(voting)))]
    reading = None
    if sum(map(is_date, sample)) * 4 > len(sample):
        reading = read_dates(respelled(texts), odd, separator)
    is_numeric = sum(map(bool, map(parse_shape, sample))) * 4 >= len(sample) > 0
    if not reading and (formatted or is_numeric or (not sample and any(map(is_lost, voting)))):
        floats = compress(count(), map(isinstance, cells, repeat(float)))
        reading = read_numbers(respelled(texts), [*formatted, *floats], odd, separator)
    if reading and _may_be_serials(header, reading):
        return replace(
            reading, warnings=("the numbers may be a spreadsheet's count of days since 1900",)
        )
    if reading and reading.unit == CODE:
        return replace(reading, values=texts)
    return reading or _read_text(texts)


def _may_be_serials(header: str, reading: Reading) -> bool:
    """A date that has lost its format is a number such as 45322."""
    if not (reading.is_number and _NAMES_A_DATE.search(header)):
        return False
    return all(20_000 < float(value) < 60_000 for value in reading.values if value)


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
