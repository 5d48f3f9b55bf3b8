"""Whether 03/04/2024 is in March or April, and whether 1.250 is over a thousand."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Generic, TypeVar

from surefoot.research.written_dates import Order, WrittenDate, dates_written_in
from surefoot.research.written_numbers import Mark, WrittenNumber, numbers_written_in
from surefoot.results import Result
from surefoot.results.fields import Fields
from surefoot.tables.locales import conventions_of
from surefoot.values.terms import STOP_WORDS

NEARLY_ALL = 0.9
"""The share of the files with a clear date that must agree, for their order to hold for the rest.
It is under 1, because among hundreds of scans one is misread."""
_ENGLISH_WORDS = 3
_ORDERS: tuple[Order, ...] = ("day", "month")
_MARKS: tuple[Mark, ...] = (".", ",")
V = TypeVar("V")
K = TypeVar("K", bound=str)


@dataclass(frozen=True)
class Settled(Generic[V]):
    value: V | None
    """None if nothing tells which reading is meant."""
    note: str = ""
    """What it rests on, if that is not the file itself; or why there is no value."""


class Conventions:
    """Learns from each file's results how the files write dates and numbers."""

    def __init__(self, locale: str | None) -> None:
        self._locale, self._of_locale = locale, conventions_of(locale)
        self._files: Counter[str] = Counter()

    def learn(self, fields: Fields, results: Mapping[str, Result]) -> None:
        shown: set[str] = set()
        for name, result in results.items():
            if result.answer and fields[name].type == "date":
                shown |= _orders_shown(result)
            elif result.answer and fields[name].type == "number":
                shown |= _marks_shown(result.answer)
        self._files.update(shown)

    def date(self, written: WrittenDate, result: Result) -> Settled[datetime.date]:
        readings = dict(written.readings)
        is_year_first = self._locale and self._of_locale.isdisjoint(_ORDERS)
        if "year" in readings and (is_year_first or len(readings) == 1):
            return Settled(readings["year"])
        readings.pop("year", None)
        if len(days := set(readings.values())) == 1:
            return Settled(days.pop())
        if order := _one(_ORDERS, _orders_shown(result)) or _one(_ORDERS, self._of_locale):
            return Settled(readings[order])
        if order := self._usual(_ORDERS):
            note = f"{written.text} is read with the {order} first, as in {self._others(order)}."
            return Settled(readings[order], note)
        either = " or ".join(map(str, readings.values()))
        return Settled(
            None, f"{written.text} may be {either}. Give a locale, such as en_GB or en_US."
        )

    def number(self, written: WrittenNumber, result: Result) -> Settled[Decimal]:
        readings, around = written.readings, _around(result)
        if len(values := set(readings.values())) == 1:
            return Settled(values.pop())
        if result.basis == "computed":
            return Settled(readings["."])
        own = {"."} if _is_english(around) else _marks_shown(around)
        if mark := _one(_MARKS, self._of_locale) or _one(_MARKS, own):
            return Settled(readings[mark])
        if mark := self._usual(_MARKS):
            note = f'{written.text} is read with "{mark}" as the decimal mark, as in'
            return Settled(readings[mark], f"{note} {self._others(mark)}.")
        either = " or ".join(f"{it:f}" for it in readings.values())
        return Settled(
            None, f"{written.text} may be {either}. Give a locale, such as en_US or de_DE."
        )

    def _usual(self, choices: tuple[K, ...]) -> K | None:
        total = sum(self._files[it] for it in choices)
        return next((it for it in choices if self._files[it] >= NEARLY_ALL * total > 0), None)

    def _others(self, convention: str) -> str:
        count = self._files[convention]
        return "another file" if count == 1 else f"{count:,} other files"


def _one(choices: tuple[K, ...], shown: Iterable[str]) -> K | None:
    found = [it for it in choices if it in shown]
    return found[0] if len(found) == 1 else None


def _around(result: Result) -> str:
    return "\n".join(dict.fromkeys(it.passage or it.text for it in result.evidence))


def _orders_shown(result: Result) -> set[str]:
    dates = [it for it in dates_written_in(_around(result)) if "." not in it.text]
    return set(filter(None, (_one(_ORDERS, it.readings) for it in dates)))


def _marks_shown(text: str) -> set[str]:
    """Only by figures that look like prices, since 3.1 may be a section in any language."""
    prices = [it for it in numbers_written_in(text) if re.search(r"[.,]\d\d(?!\d)", it.text)]
    return set(filter(None, (_one(_MARKS, it.readings) for it in prices)))


def _is_english(text: str) -> bool:
    """Words of one or two letters are left out, since many languages share them."""
    return len(STOP_WORDS.intersection(re.findall(r"\w{3,}", text.lower()))) >= _ENGLISH_WORDS
