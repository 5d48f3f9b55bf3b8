"""Code that ran, and where the constants in it came from."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Literal

from surefoot.results.records import Record
from surefoot.sources.ranking import LineRef
from surefoot.values.dates import MONTHS
from surefoot.values.matching import find, tokens
from surefoot.values.numbers import ORDINALS, Number, numbers_in

Constant = str | Decimal
VERDICTS = ("yes", "no", "true", "false")
_BY_NAME = ORDINALS | {name.lower(): n for n, name in enumerate(MONTHS, 1)}


class Input(Record):
    """A figure that a formula took from a table."""

    name: str
    line: LineRef
    column: int
    value: Decimal
    """In ones, and with its sign."""


class Computation(Record):
    language: Literal["python", "sql", "formula"]
    code: str
    output: str = ""
    """The id of the source that holds what it printed. A formula prints nothing."""
    value: str = ""
    """The one value, list or small table that it gave."""
    is_table: bool = False
    headers: list[str] = []
    """Those of the columns that it read."""
    lines: list[LineRef] = []
    """The lines that its data came from."""
    inputs: list[Input] = []
    tables: list[str] = []
    files: list[str] = []
    assumptions: list[str] = []
    """Constants that are in neither the question nor a line."""
    fault: str = ""
    """Why its output can ground no answer."""
    doubt: str = ""
    """Why only a reading of the whole table can confirm it, and no second query."""
    ambiguities: list[str] = []
    """What it depends on that may have been misread or left out."""
    tie: str = ""
    """Says so if the winner that it picks has an equal."""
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
        self.has_percentage = any(it.unit == "%" for it in numbers_in(question) if it.value < 1900)
        """Whether the question states one, which code may have to divide by 100."""

    def __contains__(self, constant: Constant) -> bool:
        return bool(self._holders(constant))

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
    """Its words, and its numbers as code may write them: 15% also as 0.15, 0.85 and 1.15,
    and "third" and "March" as 3."""
    keys = set(_parts(text))
    keys |= {Decimal(n) for word, n in _BY_NAME.items() if word in keys}
    for number in (token.key for token in tokens(text) if isinstance(token.key, Number)):
        keys.add(number.value / number.scale)
        if number.unit == "%":
            keys |= {number.value / 100, 1 - number.value / 100, 1 + number.value / 100}
    # "3,141,592" may be a list as well as a number.
    return keys | {Decimal(digits) for digits in re.findall(r"(?<![\d.])\d{1,40}(?!\.?\d)", text)}
