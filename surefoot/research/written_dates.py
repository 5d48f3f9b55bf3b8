"""Dates in running text, in any language that Babel knows the months of, with each day that a
spelling such as 03/04/2024 may stand for."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from surefoot.tables.dates import SHORT_YEARS_IN_DOUBT
from surefoot.tables.locales import months_named

Order = Literal["day", "month", "year", ""]
"""What comes first. Empty where the spelling leaves no doubt."""

_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|[.º])?"
_MONTH = r"(?P<month>[^\W\d_]{3,12})\.?"
_YEAR = r"(?P<year>[12]\d{3})"
_SPELLINGS = [
    # OCR often runs a date and the time after it together.
    re.compile(rf"(?<!\d)(?<!\d[-/.]){spelling}(?=\d\d:\d\d|(?![-/.:]?\d))", re.IGNORECASE)
    for spelling in (
        rf"{_YEAR}(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)",
        r"(?P<first>\d\d?) ?(?P<mark>[-/.]) ?(?P<next>\d\d?) ?(?P=mark) ?" + _YEAR,
        r"(?P<first>\d\d?)(?P<mark>[-/])(?P<next>\d\d?)(?P=mark)(?P<year>\d\d)",
        # With dots and no zeros, a short year would turn the number of a section into a date.
        r"(?P<first>\d\d)(?P<mark>\.)(?P<next>[01]\d)\.(?P<year>\d\d)",
        rf"{_DAY}(?: day of| of| de)?[- /]?{_MONTH}(?:,| de)?[- /]?{_YEAR}",
        rf"\b{_MONTH} ?{_DAY}(?: ?, ?| ){_YEAR}",
        rf"{_DAY}(?P<mark>[- /]){_MONTH}(?P=mark)(?P<year>\d\d)",
        rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일号]",
    )
]


@dataclass(frozen=True)
class WrittenDate:
    text: str
    start: int
    readings: dict[Order, datetime.date]
    """Never empty."""


@lru_cache(maxsize=4096)
def dates_written_in(text: str) -> list[WrittenDate]:
    found: list[WrittenDate] = []
    for match in (it for spelling in _SPELLINGS for it in spelling.finditer(text)):
        is_new = all(not -len(it.text) < it.start - match.start() < len(match[0]) for it in found)
        if is_new and (readings := _readings(match.groupdict())):
            found.append(WrittenDate(match[0], match.start(), readings))
    return sorted(found, key=lambda it: it.start)


def _readings(parts: dict[str, str]) -> dict[Order, datetime.date]:
    year = parts["year"]
    orders: dict[Order, tuple[str, str, str]]
    if "first" not in parts:
        orders = {"": (year, parts["month"], parts["day"])}
    else:
        first, second = parts["first"], parts["next"]
        orders = {"day": (year, second, first), "month": (year, first, second)}
        if len(year) == len(first) == 2:
            orders["year"] = (first, second, year)
        if parts["mark"] == ".":
            # No country that writes dots puts the month first.
            del orders["month"]
    readings = {}
    for order, (y, m, d) in orders.items():
        century = 0 if len(y) > 2 else 1900 if int(y) > SHORT_YEARS_IN_DOUBT[-1] else 2000
        month = int(m) if m.isdecimal() else months_named([m.lower()]).get(m.lower(), 0)
        with suppress(ValueError):
            readings[order] = datetime.date(century + int(y), month, int(d))
    return readings
