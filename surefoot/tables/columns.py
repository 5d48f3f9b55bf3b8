"""The type of one column."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import compress, count, repeat
from typing import cast

from surefoot.sources.source import Cell, Table
from surefoot.tables.dates import is_date, read_dates
from surefoot.tables.numbers import CODE, read_numbers
from surefoot.tables.reading import FOOTNOTE, Reading, is_lost, quoted, sample_of, without
from surefoot.tables.shapes import debit_or_credit, parse_shape, respelled, shapes_of

_NAMES_A_DATE = re.compile(r"(?i)(?!.*\bto.date)(?:.*[\W_])?(?:date|\w*datum|fecha)(?:[\W_].*)?")
_MISSING = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"}
"""What programs write for a missing value. `None` is also an answer, and stays."""
_TRUTHS = {"True", "TRUE", "true", "False", "FALSE", "false"}
_DAY_ZERO = datetime(1899, 12, 30)
_FOOTNOTES = re.compile(rf"(?m)(?<=[^\n\] ])(?: ?{FOOTNOTE})+$")


def texts_of(cells: list[Cell] | list[str]) -> list[str]:
    """Each cell on one line, with single spaces, as the model is shown it."""
    kinds = set(map(type, cells))
    # A spreadsheet shows 15 digits, and what lies beyond is the noise of binary fractions.
    if kinds == {float}:
        return ("%.15g " * len(cells) % tuple(cells)).split()
    if kinds == {str}:
        texts = cast(list[str], cells)
    elif float in kinds:
        texts = [f"{cell:.15g}" if type(cell) is float else str(cell) for cell in cells]
    else:
        texts = list(map(str, cells))
    joined = "\n".join(texts)
    if joined.count("\n") == len(texts) - 1 and _is_tidy(joined):
        return texts
    return [" ".join(text.split()) for text in texts]


def _is_tidy(lines: str) -> bool:
    spaced = " " in lines and any(odd in f"\n{lines}\n" for odd in ("  ", " \n", "\n "))
    return not spaced and lines.replace("\n", "").isprintable()


def read_column(
    table: Table, place: int, cells: Sequence[Cell], texts: list[str], odd: set[int]
) -> Reading:
    """The `odd` rows, such as totals, have no say in the type."""
    formatted = table.formatted.get(place, [])
    if not any(voting := without(texts, odd)):
        voting, odd = texts, set()
    sample = [shape[:100] for shape in shapes_of(respelled(sample_of(voting)))]
    reading = None
    if sum(map(is_date, sample)) * 4 > len(sample):
        reading = read_dates(respelled(texts), odd, table.separator)
    is_numeric = sum(map(bool, map(parse_shape, sample))) * 4 >= len(sample) > 0
    if not reading and (formatted or is_numeric or (not sample and any(map(is_lost, voting)))):
        floats = compress(count(), map(isinstance, cells, repeat(float)))
        reading = read_numbers(respelled(texts), [*formatted, *floats], odd, table)
    if reading and reading.is_number and _NAMES_A_DATE.fullmatch(table.columns[place]):
        return _as_days(reading) or reading
    if reading and reading.is_number and (example := debit_or_credit(texts)):
        return replace(reading, warnings=(f"{quoted(example)} is read as a negative amount",))
    if reading and reading.unit == CODE:
        return replace(reading, values=texts)
    return reading or _read_text(texts)


def _as_days(reading: Reading) -> Reading | None:
    """A date that has lost its format is a spreadsheet's count of days, such as 45322."""
    days = {value: float(value) for value in reading.values if value}
    if reading.unit or reading.rival or not all(20_000 < it < 60_000 for it in days.values()):
        return None
    moments = {it: str(_DAY_ZERO + timedelta(seconds=round(days[it] * 86400))) for it in days}
    is_whole = reading.type == "BIGINT"
    values = [moments.get(it, "")[: 10 if is_whole else None] for it in reading.values]
    warning = "numbers such as 45322 are read as a spreadsheet's count of days since 1900"
    return Reading("DATE" if is_whole else "TIMESTAMP", values, warnings=(warning,))


def _read_text(texts: list[str]) -> Reading:
    distinct = set(texts) - {""}
    missing = distinct & _MISSING
    # NA is also Namibia, and North America.
    if distinct - missing and all(1 < len(it) < 6 and it.isupper() for it in distinct):
        missing -= {"NA"}
    if (rest := distinct - (distinct & _MISSING)) and rest <= _TRUTHS:
        return Reading("BOOLEAN", [text if text in rest else "" for text in texts])
    if missing:
        return Reading("VARCHAR", ["" if text in missing else text for text in texts])
    # `Paris[a]` must match 'Paris'. Where most cells have such a mark, it is part of the value.
    joined = "\n".join(texts)
    if "]" in joined:
        bare, marks = _FOOTNOTES.subn("", joined)
        if 0 < marks * 2 <= len(texts) - texts.count(""):
            values = bare.split("\n")
            example = next(text for text, value in zip(texts, values, strict=True) if text != value)
            return Reading("VARCHAR", values, notes=(f"{quoted(example)} loses its footnote mark",))
    return Reading("VARCHAR", texts)
