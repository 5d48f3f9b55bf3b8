"""Figures in running text, with the value that each has under either decimal mark."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from surefoot.values.numbers import numbers_in
from surefoot.values.units import CURRENCIES

Mark = Literal[".", ","]
_GAPS = "'’\u00a0\u202f\u2009"
_FIGURE = re.compile(
    rf"(?P<sign>(?<![\w)%.,-])[-−–])?(?P<currency>[{CURRENCIES}] ?)?(?<!\d)(?P<digits>"
    r"\d{1,3}(?: \d{3})+,\d\d(?!\d)"
    rf"|\d{{1,30}}(?:[.,{_GAPS}]\d{{1,30}}){{0,10}}|(?<![\w.)])\.\d{{1,30}})"
)
_SHAPES: dict[Mark, re.Pattern[str]] = {
    # India groups by twos above a thousand.
    ".": re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[,{_GAPS}]\d{{2,3}})*[,{_GAPS}]\d{{3}})(?:\.\d+)?"),
    ",": re.compile(rf"(?:\d+|[1-9]\d{{0,2}}(?:[. {_GAPS}]\d{{3}})+)(?:,\d+)?"),
}


@dataclass(frozen=True)
class WrittenNumber:
    text: str
    """With its sign, a currency's symbol in front, and a scale such as `million`."""
    start: int
    readings: dict[Mark, Decimal]
    """By the decimal mark. Never empty."""


@lru_cache(maxsize=4096)
def numbers_written_in(text: str) -> list[WrittenNumber]:
    found = []
    for match in _FIGURE.finditer(text):
        stand_in = f"{match['currency'] or ''}1"
        scaled = next(numbers_in(stand_in + text[match.end() : match.end() + 12]))
        factor = -scaled.scale if match["sign"] else scaled.scale
        readings = {
            mark: Decimal(re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(",", ".")) * factor
            for mark, shape in _SHAPES.items()
            if shape.fullmatch(match["digits"])
        }
        end = match.end() + (scaled.end - len(stand_in)) * (scaled.scale > 1)
        if readings:
            found.append(WrittenNumber(text[match.start() : end], match.start(), readings))
    return found
