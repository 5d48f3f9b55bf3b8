"""What a sheet says apart from its values."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from surefoot.readers.sheets.outline import Outline
from surefoot.sources.source import Passage, Table

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(General|E[-+]|.)')
SCALE_MARK = re.compile(
    r"(?i)^ ?(?:[kmbt]n?|mm|mio|mrd|tsd|[mb]illions?|thousands?|[千万]|百万)(?![a-z])\.?"
)


class Format(NamedTuple):
    """As much of a number format as changes what the number says."""

    before: str = ""
    after: str = ""
    is_percent: bool = False
    width: int = 0
    """The length of a code that is padded with zeros, such as 00501."""
    divisor: int = 1
    """1000 if the cell shows thousands and has no mark, such as `k`, that says so."""

    def spell(self, number: float) -> str:
        shown = abs(number) * (100 if self.is_percent else 1) / self.divisor
        digits = f"{shown:.15g}".zfill(self.width)
        return f"{'-' * (number < 0)}{self.before}{digits}{self.after}"


class Style(NamedTuple):
    fill: str = ""
    format: Format | None = None
    struck: bool = False
    indent: int = 0


@dataclass
class Marks:
    """Rows and columns count from 0."""

    fills: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    formats: list[tuple[int, int, Format]] = field(default_factory=list)
    struck: list[tuple[int, int]] = field(default_factory=list)
    texts: dict[tuple[int, int], str] = field(default_factory=dict)
    """The text of each cell with a part that is raised or struck out."""
    formulas: dict[tuple[int, int], str] = field(default_factory=dict)
    """The formulas that have no stored value."""
    outline: Outline = field(default_factory=Outline)
    merges: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)
    """The first and last cell of each merge."""
    comments: list[tuple[str, str]] = field(default_factory=list)
    """The address and text of each comment."""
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
        if style.indent:
            self.outline.indents[row, column] = style.indent


@lru_cache(maxsize=1024)
def telling_format(code: str) -> Format | None:
    """Reads a workbook's format code, by its section for positive numbers."""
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
    divisor = 1000 ** (len(digits) - len(digits.rstrip("\1")))
    if divisor > 1 and SCALE_MARK.match(after):
        # A cell that shows 5.2M says the same as its stored number does without the M.
        after, divisor = SCALE_MARK.sub("", after), 1
    return around(before, after, percent, divisor)


def around(before: str, after: str, is_percent: bool = False, divisor: int = 1) -> Format | None:
    """The format that puts this text around a number, less the sign and brackets of a loss."""
    before, after = (re.sub(r"\s+", " ", it).strip("()+-−") for it in (before, after))
    before = re.sub(r"[-−+(]", "", before).lstrip()
    if re.search(r"\d", before) or not (before or after.strip() or divisor > 1):
        return None
    return Format(before, after.rstrip(), is_percent, divisor=divisor)
