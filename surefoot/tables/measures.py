"""What can be compared in cells that have no type, since as text '10:01' comes before '9:59'."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

from surefoot.tables.locales import MONTHS
from surefoot.tables.numbers import singular
from surefoot.tables.reading import Reading, sample_of
from surefoot.tables.shapes import MONEY, is_money, parse_shape, shapes_of
from surefoot.values.units import unit_at_start

_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):([0-5]\d(?:\.\d{1,3})?)(?![\d:.]| ?[aApP]\.?[mM])")
_NAMES_HOURS = re.compile(
    r"(?i)hours?|\bhrs?\b|\bh+(?::mm?)?\b|stunden|heures|horas|overtime|worked|start|end\b"
)
_NAMES_MINUTES = re.compile(r"(?i)m:ss|\bmin(?:ute)?s?\b|\b(?:lap|pace|song|track|length)\b")
_NAMES_A_CURRENCY = re.compile(
    r"(?i)currency|\bcurr?\b|ccy|währung|devise|moneda|moeda|valuta|валют"
)
_NAMES_A_UNIT = re.compile(r"(?i)\bunits?\b|unit_|uom|einheit|unité|unidad")
_SECONDS = re.compile(r"\d\d?\.\d{1,3}")
_LEADING = re.compile(
    rf"(?:[=~≈#T]|(?P<money>{MONEY}))? ?"
    r"(?P<digits>[-−+]?(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,14}|(?=\.\d))(?:\.\d{1,6})?)(?![.,:]?\d)",
    re.ASCII,
)
_SCALE = re.compile(r"(?i) ?(?:thousand|[mb]illion|[kmb]n?)\b")
_MONTH = re.compile(r"(?:(\d\d?) )?([a-z]{3,9})\.?(?: (\d\d?))?(?:,? (\d{4}))?", re.ASCII)


@dataclass(frozen=True)
class Measure:
    suffix: str
    type: str
    meaning: str
    of: Callable[[str], str]
    """Gives a cell's measure, or an empty string if it has none."""
    variety: str = ""

    @property
    def name(self) -> str:
        return f"{self.suffix} {self.variety}".strip()


def measure_of(
    texts: list[str], reading: Reading, header: str = "", headers: Sequence[str] = ()
) -> Measure | None:
    """The measure to offer for a text column, or for one with cells that its type leaves out."""
    if reading.type == "VARCHAR":
        sample = sample_of(texts)
        for measure, test in _FOR_TEXT:
            if sum(bool(test(text)) for text in sample) * 2 > len(sample):
                return _clock(sample, header, headers) if measure is _MINUTES else measure
    elif "" in reading.values:
        measure = _YEAR if reading.is_date else _NUMBER
        unread = {text for text, value in zip(texts, reading.values, strict=True) if not value}
        return measure if any(map(measure.of, unread)) else None
    return None


def _clock(sample: list[str], header: str, headers: Sequence[str]) -> Measure:
    """Whether `7:30` is hours and minutes, or minutes and seconds."""
    if _NAMES_HOURS.search(header) and not _NAMES_MINUTES.search(header):
        return _HOURS
    is_shown = any("." in text or text.count(":") > 1 for text in sample)
    return _MINUTES if is_shown or any(map(_NAMES_MINUTES.search, headers)) else OPEN_CLOCK


def figures_in(texts: list[str], reading: Reading) -> list[str]:
    """What a total in this column would be the sum of. Empty if there is no such thing."""
    if reading.type != "VARCHAR":
        return reading.values if reading.is_number else []
    measure = measure_of(texts, reading)
    return list(map(measure.of, texts)) if measure and measure is not _ORDER else []


def units_in(header: str, texts: list[str]) -> list[str]:
    """The values of a column that gives each row's currency or unit. Empty for any other."""
    values = sorted(set(sample_of(texts)))
    known = [it for it in values if is_money(it) or (len(it) < 20 and unit_at_start(it))]
    is_named = _NAMES_A_CURRENCY.search(header) or (known and _NAMES_A_UNIT.search(header))
    is_known = known == values and any(is_money(it) or it[1:].islower() for it in known)
    return values if is_named or (is_known and max(map(len, known)) <= 3) else []


def unit_in(text: str) -> str:
    """The unit and scale of a cell's leading number, if they are known for such."""
    if shape := parse_shape(shapes_of([text])[0]):
        return f"{singular(shape.unit)} {shape.power or ''}".strip()
    if not (match := _LEADING.match(text)):
        return ""
    rest = text[match.end() :]
    if match["money"]:
        return match["money"] + (scale[0].lower() if (scale := _SCALE.match(rest)) else "")
    return unit_at_start(rest)


def _year(text: str) -> str:
    match = re.search(r"\b[12][0-9]{3}\b", text)
    return match[0] if match else ""


def _seconds(text: str, short: int = 1) -> str:
    """`short` is 60 where a time of two parts is hours and minutes."""
    if match := _CLOCK.match(text):
        seconds = int(match[1] or 0) * 3600 + int(match[2]) * 60 + Decimal(match[3])
        return str(seconds if match[1] else seconds * short)
    return text if _SECONDS.fullmatch(text) and short == 1 else ""


def _calendar(text: str) -> str:
    match = _MONTH.fullmatch(text.lower())
    if not match or match[2] not in MONTHS:
        return ""
    day = int(match[1] or match[3] or 0)
    return str(int(match[4] or 0) * 10000 + MONTHS[match[2]] * 100 + day)


def _leading_number(text: str) -> str:
    match = _LEADING.match(text)
    return match["digits"].replace(",", "").replace("−", "-") if match else ""


_NUMBER = Measure("number", "DOUBLE", "the leading number", _leading_number)
_YEAR = Measure("year", "BIGINT", "the year, also of a partial date", _year)
_MINUTES = Measure("seconds", "DECIMAL(18,5)", "[h:]m:s in seconds", _seconds)
_HOURS = Measure("seconds", "DECIMAL(18,5)", "h:m in seconds", partial(_seconds, short=60), "h:m")
OPEN_CLOCK = Measure("seconds", _MINUTES.type, _MINUTES.meaning, _seconds, "m:s or h:m")
_ORDER = Measure("order", "BIGINT", "the date as a number, [yyyy]mmdd", _calendar)
MEASURES = {it.name: it for it in (_NUMBER, _YEAR, _MINUTES, _HOURS, OPEN_CLOCK, _ORDER)}
_FOR_TEXT: list[tuple[Measure, Callable[[str], object]]] = [
    (_MINUTES, _CLOCK.match),
    (_ORDER, _calendar),
    (_NUMBER, re.compile(rf"{_LEADING.pattern}(?![A-Zx°'′]|(?:st|nd|rd|th) [A-Z])").match),
]
