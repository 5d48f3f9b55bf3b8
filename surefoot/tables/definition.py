"""A table as `CREATE TABLE`, with a few values of each column. A small model writes better SQL
from this than from rows, whose cells it copies into filters that nobody asked for."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from surefoot.tables import notes
from surefoot.tables.names import RESERVED
from surefoot.tables.reading import quoted
from surefoot.tables.stack import Column, Stack
from surefoot.values.terms import STOP_WORDS, fold, terms

ROWS_SEARCHED = 5_000
DETAILED = 6
"""Columns that are shown with their values, where a table has many."""
FEW_COLUMNS, MAX_COLUMNS = 12, 40
NAME_WORDS = 4
EXAMPLES, ALL_VALUES = 2, 5
"""Of a column with no more than `ALL_VALUES` different values, all are shown."""
EXAMPLE_CHARACTERS = 40
NAMED_SHARE = 0.5
"""Of a value's words, that the question must have."""


class Definition:
    def __init__(self, table: Stack, question: str) -> None:
        self._table, self._asked = table, set(terms(question))
        columns = notes.likeliest(table, question)
        self._values = {
            it.name: list(dict.fromkeys(filter(None, islice(table.data(it.name), ROWS_SEARCHED))))
            for it in columns
        }
        self._named = {it.name: self._named_values(it) for it in columns}
        self.names = short_names(table)
        squeezed = {it.name: re.sub(r"[\W_]", "", fold(it.header)) for it in columns}
        words = {
            it.name: self._asked & set(terms(f"{it.header} {it.name}".replace("_", " ")))
            | {word for word in self._asked if len(word) > 3 and word in squeezed[it.name]}
            for it in columns
        }
        counts = Counter(word for found in words.values() for word in found)

        def merit(column: Column) -> float:
            named = self._named[column.name]
            return sum(1 / counts[word] for word in words[column.name]) + bool(named) / 2

        ranked = sorted(columns, key=lambda it: -merit(it))[:MAX_COLUMNS]
        self.columns = [it for it in columns if it in ranked]
        likely = [it for it in ranked if merit(it) >= merit(ranked[0]) / 3][:DETAILED]
        self._detailed = ranked if len(ranked) <= FEW_COLUMNS else likely

    def lines(self) -> Iterator[str]:
        """The columns that bear on the question come last, next to it."""
        table = self._table
        yield f"CREATE TABLE {table.name} ("
        yield f"{table.extras['row', 'order'].name} INTEGER, -- 1 is the first row"
        others = [self.names[it.name] for it in self.columns if it not in self._detailed]
        if others := [*others, *table.shown[len(table.columns) :]]:
            yield f"{', '.join(others)},"
        for column in (it for it in self.columns if it in self._detailed):
            declared, remarks = notes.declaration(column)
            name = self.names[column.name]
            if set(terms(column.header)) <= set(terms(name.replace("_", " "))):
                remarks = [it for it in remarks if not it.startswith('"')]
            said = "; ".join(filter(None, [*remarks, self._examples(column)]))
            yield f"{name}{declared.removeprefix(column.name)}," + f" -- {said}" * bool(said)
        yield ");"
        if hidden := len(table.columns) - len(self.columns):
            yield f"-- It has {hidden} more columns."
        yield from (f"-- {note}" for note in notes.cautions(table, self._detailed))

    def _named_values(self, column: Column) -> list[str]:
        """Those that the question seems to name, so that a filter spells them as they stand."""
        shares = {
            value: (len(words & self._asked) / len(words), len(words & self._asked))
            for value in (self._values[column.name] if column.type == "VARCHAR" else ())
            if (words := set(terms(value[:200]))) & self._asked
        }
        named = [value for value, (share, _) in shares.items() if share >= NAMED_SHARE]
        return sorted(named, key=lambda value: shares[value], reverse=True)[: EXAMPLES + 1]

    def _examples(self, column: Column) -> str:
        values = self._values[column.name]
        # A model copies the numbers that it is shown into filters that nobody asked for.
        some = [] if column.is_number else values[:EXAMPLES]
        first = values if len(values) <= ALL_VALUES else some
        shown = list(dict.fromkeys([*self._named[column.name], *first]))[:ALL_VALUES]
        spelt = shown if column.is_number else [quoted(it, EXAMPLE_CHARACTERS) for it in shown]
        # Asked about a month, a small model would else look for its first day.
        hint = "; match a month or a year with BETWEEN" * column.is_date
        return f"e.g. {', '.join(spelt)}{hint}" if shown else ""


def short_names(table: Stack) -> dict[str, str]:
    """By each column's own name. A header that is a sentence, as in a survey, keeps only its
    telling words: a small model loses its way among long names that all begin alike."""
    short = {}
    for column in table.columns:
        words = [
            it for it in re.findall("[a-z][a-z0-9]*", fold(column.header)) if it not in STOP_WORDS
        ]
        is_long = column.name.count("_") > 2 and 0 < len(words) <= column.name.count("_")
        name = "_".join(words[:NAME_WORDS]) if is_long else column.name
        short[column.name] = column.name if name in RESERVED or name in table.fields else name
    counts = Counter(short.values())
    return {name: it if counts[it] == 1 else name for name, it in short.items()}
