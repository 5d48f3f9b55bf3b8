"""A column's text read as values."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from surefoot.console import one_line

FOOTNOTE = r"\[(?:\d{1,3}|[a-zA-Z]|(?i:note|nb|n) ?\d{1,2}|citation needed)\]"
_NO_VALUE = re.compile(r"(?i)|#?n[/.]?a|nan|null|none|no data|unknown|tb[adc]")
_LOST = re.compile(r"#(?:DIV/.!|[A-Z]{3,7}[!?]|#+)|Err:\d+|=.*[A-Z(].*|(?i:[-+]?inf(?:inity)?)|-?∞")
_SAMPLE = 200

Convention = Literal["", ".", ",", "day", "month"]
"""A decimal mark, or what comes first in a date."""
Gravity = Literal["none", "mild", "grave"]
"""A result that depends on a mild doubt gets a warning. A grave one makes the agent abstain."""
_OPPOSITE: dict[Convention, Convention] = {".": ",", ",": ".", "day": "month", "month": "day"}


class HasType:
    type: str

    @property
    def is_date(self) -> bool:
        return self.type in ("DATE", "TIMESTAMP")

    @property
    def is_number(self) -> bool:
        return self.type not in ("VARCHAR", "BOOLEAN") and not self.is_date


@dataclass(frozen=True)
class Reading(HasType):
    type: str
    """A DuckDB type."""
    values: list[str]
    """One for each cell, spelled as DuckDB casts it. An empty one is NULL."""
    unit: str = ""
    notes: tuple[str, ...] = ()
    """What the model is told about how cells were read."""
    scaled: str = ""
    """An example, if cells have a scale such as `million`."""
    warnings: tuple[str, ...] = ()
    convention: Convention = ""
    """The convention by which `values` were read. It is proven unless there is a `rival`."""
    rival: "Reading | None" = None
    """The column's other reading."""
    gravity: Gravity = "grave"
    has_short_years: bool = False

    def settled(self, convention: Convention) -> "Reading":
        if not convention or not self.rival:
            return self
        chosen = self if convention == self.convention else self.rival
        return replace(
            self, type=chosen.type, values=chosen.values, convention=convention, rival=None
        )


def is_placeholder(text: str) -> bool:
    """A dash, `n/a` and the like: they say nothing about the type of their column."""
    return bool(_NO_VALUE.fullmatch(text.strip("-–—―−?.*† ")))


def is_lost(text: str) -> bool:
    """Whether the cell is an error or a formula without its value, and so hides a figure."""
    return bool(_LOST.fullmatch(text))


def has_no_say(text: str) -> bool:
    return is_placeholder(text) or is_lost(text) or text.startswith("[struck out:")


def is_like(text: str, pattern: str) -> bool:
    """As SQL's LIKE, without case, and in time that is linear in the text."""
    first, *rest = (re.escape(part).replace("_", ".") for part in pattern.split("%"))
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    return bool(re.fullmatch(f"(?is){first}{middle}{''.join(f'.*{it}' for it in rest[-1:])}", text))


def sample_of(texts: list[str]) -> list[str]:
    """Enough cells to rule a type out without parsing a long column."""
    filled = list(filter(None, texts))
    some = filled[:: len(filled) // _SAMPLE + 1]
    return [text for text in some if text[0].isdigit() or not has_no_say(text)]


def agreed(assumed: Convention, shown: Collection[Convention]) -> Convention:
    """The assumed convention or its opposite, whichever is `shown`. Empty if neither or both."""
    found = {it for it in shown if it in (assumed, _OPPOSITE.get(assumed))}
    if not found and assumed in ("day", "month") and "," in shown and "." not in shown:
        return "day"  # Wherever the comma is the decimal mark, the day is before the month.
    return found.pop() if len(found) == 1 else ""


def without(cells: list[str], rows: Collection[int]) -> list[str]:
    if not rows:
        return cells
    kept: list[str] = []
    for before, row in pairwise([-1, *sorted(rows), len(cells)]):
        kept += cells[before + 1 : row]
    return kept


def listed(items: Iterable[str], most: int = 4) -> str:
    distinct = list(dict.fromkeys(items))
    more = f" and {len(distinct) - most} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + more


def quoted(text: str, width: int = 40) -> str:
    """As an SQL string, so that a model can copy it."""
    return "'" + one_line(text, width).replace("'", "''") + "'"


def plain_number(value: str) -> str:
    """The value without trailing decimal zeros, so that 1.8 does not look like `1.800`."""
    return value.rstrip("0").rstrip(".") if re.fullmatch(r"-?\d*\.\d+", value) else value


def counted(n: int, noun: str) -> str:
    return f"{n} {noun}" if n == 1 else f"{n} {noun}s"
