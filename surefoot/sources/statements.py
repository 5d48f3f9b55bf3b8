"""The figures in a document's tables, each with the labels that say what it is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import islice
from math import log

from surefoot.sources.library import Library
from surefoot.sources.ranking import LineRef, rarity
from surefoot.sources.scales import scale_of
from surefoot.sources.source import Table
from surefoot.values.numbers import SCALES
from surefoot.values.terms import terms

MAX_ROWS = 300
"""A longer table is a list of records, and is for queries."""
TITLE_WEIGHT, SIZE_WEIGHT, REPEAT_WEIGHT = 0.5, 0.2, 0.1
"""Beside 1 for a label that matches: for a title that the question names, and, by their
logarithms, for a table's length and for the tables that repeat a figure. A document's main figures
stand in its long tables, and are quoted again elsewhere."""

MAX_REPEATS = 4
WHOLE_WEIGHT = 0.7
"""For the largest of the figures that have all the words: "sales" means total sales."""
AROUND_WEIGHT = 0.5
"""For a word that is in a figure's header or section, and not in its label."""
TITLE_CHARACTERS = 70
COVER = 40
"""Lines."""

_FIGURE = re.compile(
    r"([-−–(]?) ?[$€£¥]? ?([-−(]?)((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) ?\)? ?%?\)?"
)
_DOT_GROUP = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?!\d)")
_DECIMAL_DOT = re.compile(r"\d\.(?:\d\d?|\d{4,})(?!\d)|(?<!\d)0\.\d|\d,\d{3}[,.]\d")
_DECIMAL_COMMA = re.compile(r"\d,\d\d?(?!\d)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_ASIDE = re.compile(r"\([^()]{12,}\)")


@dataclass(frozen=True)
class Figure:
    ref: LineRef
    """Its row."""
    table: Table
    row: int
    column: int
    section: str
    """The label that its row stands under."""
    printed: Decimal
    is_bracketed: bool
    """Accounts print a loss in brackets, and an amount that is paid or deducted too."""

    @property
    def text(self) -> str:
        return str(self.table.rows[self.row][self.column])

    @cached_property
    def label(self) -> str:
        """What it is a figure of: its row's label, or its header where the rows are years."""
        return self._names[_YEAR.fullmatch(self._names[0]) is not None]

    @cached_property
    def header(self) -> str:
        return self._names[_YEAR.fullmatch(self._names[0]) is None]

    @cached_property
    def _names(self) -> tuple[str, str]:
        label = " ".join(_ASIDE.sub("", str(self.table.rows[self.row][0])).split())
        return label or self.section, self.table.columns[self.column]

    @cached_property
    def scale(self) -> str:
        return scale_of(self.table, self.row, self.column)

    @property
    def size(self) -> Decimal:
        """In ones, and without the sign of any brackets."""
        return self.printed * SCALES.get(self.scale, 1)


def years_in(text: str) -> set[str]:
    return set(_YEAR.findall(text))


def is_statement(table: Table) -> bool:
    """Whether it has a row for each item, and a column for each period or a stated scale."""
    years = years_in(" ".join(table.columns[1:]))
    has_scale = len(table.columns) > 1 and table.rows and scale_of(table, len(table.rows) - 1, 1)
    return has_figures(table) and bool(len(years) > 1 or has_scale)


def has_figures(table: Table) -> bool:
    """Whether its rows begin with a label, and most of its other cells are figures."""
    if len(table.rows) > MAX_ROWS or not any(table.columns[1:]):
        return False
    cells = [str(cell) for row in table.rows for cell in row[1:] if cell != ""]
    # Where a dot may mark thousands, only a query is tried on each reading.
    text = " | ".join(cells)
    if (_DOT_GROUP.search(text) or _DECIMAL_COMMA.search(text)) and not _DECIMAL_DOT.search(text):
        return False
    return 2 * sum(bool(_FIGURE.fullmatch(cell)) for cell in cells) > len(cells)


def words(text: str) -> set[str]:
    """Also of a variable's name, such as `FY2019_cost`."""
    return set(terms(re.sub(r"_|(?<=[^\W\d]{2})(?=\d)", " ", text)))


class Figures:
    """All of them in some sources, and the search for one by its name."""

    def __init__(self, library: Library, ids: Sequence[str], question: str) -> None:
        self.every = [it for key in ids for it in _figures(library, key)]
        self._words = {
            text: words(text) for it in self.every for text in (it.label, it.header, it.section)
        }
        labels = {it.label for it in self.every}
        counts = Counter(word for label in labels for word in self._words[label])
        self._rarest = rarity(0, len(labels))
        self._weights = {word: rarity(count, len(labels)) for word, count in counts.items()}
        tables = {id(it.table): it.table for it in self.every}
        self._parts = Counter(part for it in tables.values() for part in set(_parts(it)))
        self._tables = _table_merits({key: self.title(it) for key, it in tables.items()}, question)
        self._asked = words(question)
        self._subject = _subject(library, ids, question)
        self._repeats = Counter(size for size, _ in {(it.size, id(it.table)) for it in self.every})

    def ranked(self, name: str, periods: set[str]) -> list[tuple[float, Figure]]:
        """Best first, each with how well its labels match, from 0 to 1. `periods` are years that
        its labels or its table's title must have."""
        wanted = set(filter(None, map(self._spelt_out, words(name) - periods)))
        matched = []
        for figure in self.every:
            label, header = self._words[figure.label], self._words[figure.header]
            if periods - label - header and (
                _YEAR.search(figure.header) or periods - words(figure.table.title)
            ):
                continue
            match = self._match(wanted, label - periods, header | self._words[figure.section])
            size = abs(figure.size) * (bool(wanted) and wanted <= label)
            matched.append((match, figure, size))
        largest = max((size for _, _, size in matched), default=0) or 1

        def score(match: float, figure: Figure, size: Decimal) -> float:
            repeats = REPEAT_WEIGHT * log(min(self._repeats[figure.size], MAX_REPEATS))
            whole = WHOLE_WEIGHT * float(size / largest)
            return match * (1 + self.merit(figure.table) + repeats + whole)

        return [(match, it) for match, it, _ in sorted(matched, key=lambda it: -score(*it))]

    def without_subject(self, name: str) -> str:
        """Whom the document is about tells no row, unless some figure has all of the name."""
        wanted = words(name) - years_in(name) - {"fy"}
        if not wanted & self._subject or any(
            wanted <= self._words[it.label] | self._words[it.header] | self._words[it.section]
            for it in self.every
        ):
            return name
        return "_".join(it for it in name.split("_") if not set() < words(it) <= self._subject)

    def is_named(self, table: Table) -> bool:
        """Whether the question has most of its title."""
        parts = map(words, self.title(table).split(", "))
        return any(2 * len(it & self._asked) >= max(len(it), 4) for it in parts)

    def has_words(self, text: str) -> bool:
        return words(text) <= self._weights.keys()

    def knows(self, word: str) -> bool:
        """Whether some label has it, or a longer word that begins with it."""
        return self._spelt_out(word) in self._weights

    def _spelt_out(self, word: str) -> str:
        """ "rev" stands for "revenue", and "FY" says nothing of which row is meant."""
        if word in self._weights or word.isdigit():
            return word
        longer = [it for it in self._weights if it.startswith(word)]
        return "" if len(word) < 3 else min(longer, key=self._weights.__getitem__, default=word)

    def merit(self, table: Table) -> float:
        return TITLE_WEIGHT * self._tables[id(table)] + SIZE_WEIGHT * log(len(table.rows))

    def title(self, table: Table) -> str:
        """Without the running head, the scale and the dates that many tables share."""
        parts = [it for it in _parts(table) if self._parts[it] < 3]
        return (", ".join(parts) or table.title or table.where)[:TITLE_CHARACTERS]

    def _match(self, wanted: set[str], label: set[str], around: set[str]) -> float:
        """Mostly how much of what is wanted it has, and also how little else its label says."""

        def weight(some: set[str]) -> float:
            return sum(self._weights.get(word, self._rarest) for word in some)

        if not (shared := weight(wanted & label) + AROUND_WEIGHT * weight(wanted & around - label)):
            return 0.0
        return shared / weight(wanted) * (0.6 + 0.4 * weight(wanted & label) / (weight(label) or 1))


def _subject(library: Library, ids: Sequence[str], question: str) -> set[str]:
    """The question's names that stand in the documents' titles or first lines."""
    names = words(" ".join(it for it in question.split()[1:] if not it.islower()))
    lines = [library.line(ref) for key in ids for ref in islice(library.in_order([key]), COVER)]
    cover = [it.text for it in lines if it.kind == "text"]
    names &= words(" ".join([*cover, *(library.source(key).title for key in ids)]))
    return {it for it in names if not it.isdigit()}


def _parts(table: Table) -> list[str]:
    return [it.strip() for it in re.sub(r"\([^()]*\)", "", table.title).split(", ") if it.strip()]


def _table_merits(titles: dict[int, str], question: str) -> dict[int, float]:
    """From 0 to 1. A short title that the question has counts for more than a sentence that shares
    some of its words."""
    asked = {word for word in words(question) if not word.isdigit()}
    counts = Counter(word for title in titles.values() for word in words(title))

    def named(part: set[str]) -> float:
        shared = sum(rarity(counts[word], len(titles)) for word in part & asked)
        return shared * len(part & asked) / (len(part) or 1)

    merits = {
        key: max(named(words(it)) for it in title.split(", ")) for key, title in titles.items()
    }
    best = max(merits.values(), default=0) or 1
    return {key: merit / best for key, merit in merits.items()}


def _figures(library: Library, key: str) -> Iterator[Figure]:
    for block, table in enumerate(library.source(key).blocks):
        if not isinstance(table, Table) or not has_figures(table):
            continue
        refs = {library.line(ref).row: ref for ref in reversed(library.block(key, block))}
        section = ""
        for row, cells in enumerate(table.rows):
            if all(cell == "" for cell in cells[1:]):
                section = str(cells[0])
            for column, cell in enumerate(cells[1:], 1):
                if found := _FIGURE.fullmatch(str(cell)):
                    signs, value = found[1] + found[2], Decimal(found[3].replace(",", ""))
                    value = -value if signs.strip("(") else value
                    yield Figure(refs[row], table, row, column, section, value, "(" in signs)
