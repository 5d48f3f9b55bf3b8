"""Code that ran, and where the constants in it came from."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Literal

from surefoot.results.records import Record
from surefoot.sources.ranking import LineRef
from surefoot.values.matching import find, tokens
from surefoot.values.numbers import Number

Constant = str | Decimal
VERDICTS = ("yes", "no", "true", "false")


class Computation(Record):
    language: Literal["python", "sql"]
    code: str
    output: str
    """The id of the source that holds it."""
    value: str = ""
    """The one value or list that it gave. Empty if it gave more."""
    lines: list[LineRef] = []
    """The lines that its data came from."""
    tables: list[str] = []
    files: list[str] = []
    assumptions: list[str] = []
    """Constants that are in neither the question nor a line."""
    fault: str = ""
    """Why its output can ground no answer."""
    doubt: str = ""
    """Why its output is not yet an answer."""
    doubts: list[str] = []
    """What it depends on that may have been misread or left out."""
    other_values: list[str] = []
    """What it gives if those go another way."""
    warnings: list[str] = []
    sources: list[str] = []
    """Every source on view that holds one of its numbers."""
    on_view: list[str] = []


class Premises:
    """The question and the lines that code may take its data from."""

    def __init__(self, question: str, lines: Mapping[LineRef, str]) -> None:
        texts: dict[LineRef | None, str] = {None: question}
        texts.update(lines.items())
        self._keys = {ref: _keys(text) for ref, text in texts.items()}

    def __contains__(self, constant: Constant) -> bool:
        return bool(self._holders(constant))

    def is_asked(self, number: Decimal) -> bool:
        return number in self._keys[None]

    def lines_of(self, constants: Iterable[Constant]) -> list[LineRef]:
        return list(dict.fromkeys(ref for it in constants for ref in self._holders(it) if ref))

    def sources_of(self, numbers: Iterable[Decimal] | None = None) -> list[str]:
        """Those that hold any of the numbers, or all."""
        wanted = None if numbers is None else set(map(abs, numbers))
        refs = (ref for ref, keys in self._keys.items() if wanted is None or wanted & keys)
        return list(dict.fromkeys(ref[0] for ref in refs if ref))

    def _holders(self, constant: Constant) -> list[LineRef | None]:
        """A line for each of its words. None at all if one is nowhere."""
        parts = [abs(constant)] if isinstance(constant, Decimal) else list(_parts(constant))
        found = [[ref for ref, keys in self._keys.items() if part in keys][:1] for part in parts]
        return [refs[0] for refs in found] if all(found) else []


def spells_out(constant: Constant, value: str) -> bool:
    return bool(value) and bool(find(value, str(constant).lstrip("-")))


def _parts(text: str) -> Iterable[Constant]:
    for token in tokens(text):
        if isinstance(token.key, Number):
            yield abs(token.key.value)
        else:
            yield Decimal(token.key) if token.key.isdecimal() else token.key


def _keys(text: str) -> set[Constant]:
    """Its words, and its numbers as code may write them: 15% also as 0.15, 0.85 and 1.15."""
    keys = set(_parts(text))
    for number in (token.key for token in tokens(text) if isinstance(token.key, Number)):
        keys.add(number.value / number.scale)
        if number.unit == "%":
            keys |= {number.value / 100, 1 - number.value / 100, 1 + number.value / 100}
    # "3,141,592" may be a list as well as a number.
    return keys | {Decimal(digits) for digits in re.findall(r"(?<![\d.])\d{1,40}(?!\.?\d)", text)}
