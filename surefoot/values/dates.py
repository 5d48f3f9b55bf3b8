"""Dates in running text, and written in a pattern such as MM/DD/YYYY."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress

MONTHS = re.findall(
    r"\w+", "January February March April May June July August September October November December"
)
_MONTH = rf"(?P<month>{'|'.join(f'{m[:3]}(?:{m[3:]})?' for m in MONTHS)}|Sept)\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
# 01/02/2024 is left alone, since it may be either of two days.
_SPELLINGS = [
    re.compile(rf"\b{spelling}\b", re.IGNORECASE)
    for spelling in (
        rf"{_MONTH} {_DAY},? (?P<year>\d{{4}})",
        rf"{_DAY} (?:of )?{_MONTH},? (?P<year>\d{{4}})",
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
    )
]
_PART = r"(?:yyyy|yy|month|mm?|dd?)"


def dates_in(text: str) -> Iterator[tuple[datetime.date, tuple[int, int]]]:
    for match in (match for spelling in _SPELLINGS for match in spelling.finditer(text)):
        with suppress(ValueError):
            yield _date(match), match.span()


def pattern_in(text: str) -> str:
    found = re.search(rf"\b{_PART}(?:(?:[-/. ]|, ){_PART}){{2}}\b", text.lower())
    return found[0] if found else ""


def _date(match: re.Match[str]) -> datetime.date:
    short = [month[:3] for month in MONTHS]
    name = match["month"]
    month = int(name) if name.isdigit() else short.index(name[:3].title()) + 1
    return datetime.date(int(match["year"]), month, int(match["day"]))


def written(date: datetime.date, pattern: str) -> str:
    parts = {
        "yyyy": f"{date.year:04}",
        "yy": f"{date.year % 100:02}",
        "month": MONTHS[date.month - 1],
        "mm": f"{date.month:02}",
        "m": str(date.month),
        # Beside a month's name, DD is customarily written with no leading zero.
        "dd": str(date.day) if "month" in pattern else f"{date.day:02}",
        "d": str(date.day),
    }
    return re.sub(_PART, lambda part: parts[part[0]], pattern)
