"""A table's rows outside SQL: typed for Python, and as written for the user."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from itertools import accumulate, groupby
from typing import Any

from surefoot.results import SourceRow
from surefoot.tables.names import unused
from surefoot.tables.stack import Rows, Stack

_TYPES: dict[str, Callable[[str], Any]] = {
    "VARCHAR": str,
    "BIGINT": int,
    "BOOLEAN": lambda text: text.lower() == "true",
    "DATE": lambda text: date.fromisoformat(text[:10]),
    "TIMESTAMP": datetime.fromisoformat,
}


def typed_rows(table: Stack) -> list[dict[str, Any]]:
    """The data rows for a Python program. Decimals become floats, which is what code expects."""
    columns = [
        [parse(value) if value else None for value in table.data(name)]
        for name in table.shown
        for parse in [_TYPES.get(table.fields[name].type, float)]
    ]
    return [dict(zip(table.shown, row, strict=True)) for row in zip(*columns, strict=True)]


def source_rows(table: Stack, numbers: Iterable[int], left_out: Rows) -> Iterator[SourceRow]:
    """These rows as written. `numbers` ascend from 0, and count the rows not `left_out`."""
    sizes = (it.typed.size - len(left_out[m]) for m, it in enumerate(table.members))
    starts = list(accumulate(sizes, initial=0))
    for m, group in groupby(numbers, key=lambda number: bisect_right(starts, number) - 1):
        member, typed = table.members[m], table.members[m].typed
        rows = [n for n in range(typed.size) if n not in left_out[m]]
        in_file = member.cells("rows")
        texts: dict[str, list[str]] = {}
        for column in table.columns:
            texts[unused(column.header or column.name, texts)] = table.texts(column, m)
        for n in (rows[number - starts[m]] for number in group):
            cells = {header: column[n] for header, column in texts.items()}
            sheet = member.sheet or member.where
            yield SourceRow(file=member.file, sheet=sheet, row=int(in_file[n]), cells=cells)
