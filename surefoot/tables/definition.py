"""A table as `CREATE TABLE`, with a few values of each column. A small model writes better SQL
from this than from rows, whose cells it copies into filters that nobody asked for."""

import re
from collections.abc import Iterator
from itertools import islice

from surefoot.tables import notes
from surefoot.tables.reading import quoted
from surefoot.tables.stack import Column, Stack

ROWS_SEARCHED = 20_000
EXAMPLES, AT_MOST = 3, 5
NAMED_SHARE = 0.3
"""Of a value's words, that the question must have."""


def definition(table: Stack, question: str) -> Iterator[str]:
    columns = notes.likeliest(table, question)
    asked = _words(question)
    yield f"CREATE TABLE {table.name} ("
    for column in columns:
        declared, remarks = notes.declaration(column)
        # Asked about a month, a small model would else look for its first day.
        remarks += ["a day: match a month or a year with BETWEEN"] * column.is_date
        said = "; ".join(filter(None, [*remarks, _examples(table, column, asked)]))
        yield f"  {declared}," + f" -- {said}" * bool(said)
    yield from (f"  {name} TEXT," for name in table.shown[len(table.columns) :])
    yield f"  {table.extras['row', 'order'].name} INTEGER -- 1 is the first row"
    yield ");"
    if hidden := len(table.columns) - len(columns):
        yield f"-- It has {hidden} more columns."
    yield from (f"-- {note}" for note in notes.cautions(table, columns))


def _examples(table: Stack, column: Column, asked: set[str]) -> str:
    """First those that the question seems to name, so that a filter spells them as they stand."""
    values = list(dict.fromkeys(filter(None, islice(table.data(column.name), ROWS_SEARCHED))))
    shares = {
        value: len(words & asked) / len(words)
        for value in (values if column.type == "VARCHAR" else ())
        if (words := _words(value[:200])) & asked
    }
    named = sorted((it for it in shares if shares[it] >= NAMED_SHARE), key=lambda it: -shares[it])
    first = values if len(values) <= AT_MOST else values[:EXAMPLES]
    shown = list(dict.fromkeys([*named[:EXAMPLES], *first]))[:AT_MOST]
    spelt = shown if column.is_number else map(quoted, shown)
    return f"e.g. {', '.join(spelt)}" if shown else ""


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
