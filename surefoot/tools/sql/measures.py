"""What a text column can be ordered by, since as text '10:01' comes before '9:59'."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from surefoot.tools.sql.columns import sample_of
from surefoot.tools.sql.dates import MONTHS

_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):([0-5]\d(?:\.\d{1,3})?)(?![\d:.]| ?[aApP]\.?[mM])")
_SECONDS = re.compile(r"\d\d?\.\d{1,3}")
_LEADING = re.compile(
    r"[=~≈#T$€£]? ?([-−+]?(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,14})(?:\.\d{1,6})?)(?![.,:]?\d)", re.ASCII
)
_MONTH = re.compile(r"(?:(\d\d?) )?([a-z]{3,9})\.?(?:,? (\d{4})| (\d\d?))?", re.ASCII)


@dataclass(frozen=True)
class Measure:
    suffix: str
    type: str
    meaning: str
    of: Callable[[str], str]
    """Empty for a cell that has none."""


def measure_of(texts: list[str]) -> Measure | None:
    sample = sample_of(texts)
    for measure, test in _MEASURES:
        if sum(bool(test(text)) for text in sample) * 2 > len(sample):
            return measure
    return None


def _seconds(text: str) -> str:
    if match := _CLOCK.match(text):
        return str(int(match[1] or 0) * 3600 + int(match[2]) * 60 + Decimal(match[3]))
    return text if _SECONDS.fullmatch(text) else ""


def _calendar(text: str) -> str:
    match = _MONTH.fullmatch(text.lower())
    if not match or match[2] not in MONTHS:
        return ""
    day = int(match[1] or match[4] or 0)
    return str(int(match[3] or 0) * 10000 + MONTHS[match[2]] * 100 + day)


def _leading_number(text: str) -> str:
    match = _LEADING.match(text)
    return match[1].replace(",", "").replace("−", "-") if match else ""


_MEASURES: list[tuple[Measure, Callable[[str], object]]] = [
    (Measure("seconds", "DECIMAL(18,5)", "[h:]m:s in seconds", _seconds), _CLOCK.match),
    (Measure("order", "BIGINT", "the calendar order", _calendar), _calendar),
    (Measure("number", "DECIMAL(22,8)", "the leading number", _leading_number), _leading_number),
]
