"""What a sheet itself says of how its rows belong together: formulas, groups and indents."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from surefoot.sources.lines import column_letters

MAX_INDENTS = 8
"""Text with more different indents than this is aligned to the right, and not nested."""

_CELL = re.compile(r"([A-Z]{1,3})(\d{1,7})")
_ADDING = re.compile(r"SUM\(|SUBTOTAL\((?:10)?9[,;]")
_SUMMARISING = re.compile(r"(?:AVERAGE|MEDIAN|MIN|MAX|COUNTA?|STDEV\w*)\(|SUBTOTAL\(\d+[,;]")
_CONDITIONAL = re.compile(r"=?(?:(?:SUM|AVERAGE)IFS?|SUMPRODUCT)\([^!]*\)")
_ROUNDED = re.compile(r"^=?ROUND\w*\((.*)[,;]-?\d+\)$")
_TABLE_TOTAL = re.compile(r"SUBTOTAL\(1\d\d,\w*\[")
"""What Excel writes in the total row of a formatted table."""
_GROUP_STEP = 1000
"""Any group lies deeper than any indent."""


@dataclass
class Outline:
    """Rows and columns count from 0."""

    groups: dict[int, int] = field(default_factory=dict)
    """By row, its outline level."""
    indents: dict[tuple[int, int], int] = field(default_factory=dict)
    formulas: dict[tuple[int, int], tuple[int, int, bool]] = field(default_factory=dict)
    """By cell: the first and last row that it is worked out from, and whether it is their sum."""

    def add_formula(self, row: int, column: int, formula: str) -> None:
        """Keeps a formula that only adds, subtracts or summarises cells of its own column."""
        if _TABLE_TOTAL.match(formula):
            self.formulas[row, column] = row - 1, row - 1, False
            return
        formula = _ROUNDED.sub(r"\1", re.sub(r"[\s$\[\].]", "", formula.upper()))
        cells, own = _CELL.findall(formula), column_letters(column)
        rows = [int(number) - 1 for letters, number in cells if letters == own]
        if len(rows) < 2:
            return
        operators = _CELL.sub("", _ADDING.sub("", formula))
        is_plain = len(rows) == len(cells) and not _SUMMARISING.sub("", operators).strip("=+-():,;")
        if is_plain or _CONDITIONAL.fullmatch(formula):
            self.formulas[row, column] = min(rows), max(rows), not operators.strip("=+():,;")

    def add_spaces(self, row: int, column: int, text: str) -> None:
        """One space before a label is a slip. More are an indent."""
        if found := re.match(r"[ \xa0\u3000]{2,}(?=\S)(?=.*[^\W\d])", text):
            self.indents[row, column] = self.indents.get((row, column), 0) + found.end()

    def levels(self, body: Sequence[int], column: int) -> dict[int, int]:
        """`Table.levels` for a table of these rows whose labels are in this column."""
        if not self.groups and not self.indents:
            return {}
        indents = [self.indents.get((row, column), 0) for row in body]
        if len(set(indents)) > MAX_INDENTS:
            indents = [0] * len(body)
        levels = [
            self.groups.get(row, 0) * _GROUP_STEP + indent
            for row, indent in zip(body, indents, strict=True)
        ]
        least = min(levels, default=0)
        return {n: level - least for n, level in enumerate(levels) if level > least}

    def worked_out(
        self, body: Sequence[int], columns: range
    ) -> tuple[dict[int, tuple[int, int]], list[int]]:
        """`Table.sums` and `Table.derived`. A formula over another table's rows is a value here."""
        sums, derived = {}, set()
        for (row, column), (top, bottom, is_sum) in self.formulas.items():
            n = bisect_left(body, row)
            if column not in columns or n == len(body) or body[n] != row:
                continue
            first, last = bisect_left(body, top), bisect_right(body, bottom) - 1
            if first <= last and top >= body[0] - 1:
                if is_sum:
                    sums[n] = first, last
                else:
                    derived.add(n)
        return sums, sorted(derived - sums.keys())
