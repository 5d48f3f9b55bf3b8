"""What a sheet says apart from its values."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from surefoot.sources.source import Passage, Table

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(General|E[-+]|.)')


class Format(NamedTuple):
    """As much of a number format as changes what the number says."""

    before: str = ""
    after: str = ""
    is_percent: bool = False
    width: int = 0
    """Of a code that is padded with zeros, such as 00501."""

    def spell(self, number: float) -> str:
        digits = f"{abs(number) * (100 if self.is_percent else 1):.15g}".zfill(self.width)
        return f"{'-' * (number < 0)}{self.before}{digits}{self.after}"


class Style(NamedTuple):
    fill: str = ""
    format: Format | None = None
    struck: bool = False


@dataclass
class Marks:
    """Rows and columns count from 0."""

    fills: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    formats: list[tuple[int, int, Format]] = field(default_factory=list)
    struck: list[tuple[int, int]] = field(default_factory=list)
    texts: dict[tuple[int, int], str] = field(default_factory=dict)
    """Of cells with a part that is raised or struck out."""
    formulas: dict[tuple[int, int], str] = field(default_factory=dict)
    """Those with no stored value."""
    merges: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)
    """First and last cell."""
    comments: list[tuple[str, str]] = field(default_factory=list)
    """Address and text."""
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    drawn: list[Passage | Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def apply(self, row: int, column: int, style: Style) -> None:
        if style.fill:
            self.fills[row][column] = style.fill
        if style.format:
            self.formats.append((row, column, style.format))
        if style.struck:
            self.struck.append((row, column))


@lru_cache(maxsize=1024)
def telling_format(code: str) -> Format | None:
    """From a workbook's format code, by its section for positive numbers."""
    if re.fullmatch("00+", code):
        return Format(width=len(code))
    pattern, percent = "", False
    for quoted, escaped, currency, bare in _TOKEN.findall(code[:255]):
        if bare == ";":
            break
        if bare == "@" or (bare.isascii() and bare.isalpha() and bare != "General"):
            return None  # Text, a date or a time.
        percent |= bare == "%"
        marks = {",": "\1", ".": "\0", "General": "\0", "E+": "\0", "E-": "\0"}
        pattern += (
            "\0" if bare and bare in "0#?" else marks.get(bare, quoted + escaped + currency + bare)
        )
    if not (parts := re.fullmatch("([^\0\1]*)([\0\1]+)([^\0\1]*)", pattern)):
        return None
    before, digits, after = parts.groups()
    if digits.endswith("\1"):
        # The cell shows thousands or millions, and the stored number is whole without that mark.
        after = re.sub(
            r"(?i)^ ?(?:[kmbt]n?|mm|mio|mrd|tsd|[mb]illions?|thousands?|[千万]|百万)\.?", "", after
        )
    return around(before, after, percent)


def around(before: str, after: str, is_percent: bool = False) -> Format | None:
    """Without signs and brackets, which the number itself has."""
    before, after = (re.sub(r"\s+", " ", it).strip("()+-−") for it in (before, after))
    before = re.sub(r"[-−+(]", "", before).lstrip()
    if re.search(r"\d", before) or not (before or after.strip()):
        return None
    return Format(before, after.rstrip(), is_percent)
