"""How each row of a typed table looks beside the others: like a record, or set apart from them."""

from collections import Counter
from functools import cached_property
from itertools import pairwise

from surefoot.sources.source import Table
from surefoot.tables.labels import word_in
from surefoot.tables.measures import figures_in
from surefoot.tables.odd_rows import OddRows
from surefoot.tables.reading import Reading, is_placeholder
from surefoot.tables.sums import Figures

_SAMPLE = 60


class RowTraits:
    def __init__(
        self, table: Table, odd: OddRows, texts: list[list[str]], readings: list[Reading]
    ) -> None:
        self.texts, self._labels = texts, odd.labels
        written = {c: it for c, it in enumerate(map(figures_in, texts, readings)) if it}
        for c in written.keys() & table.copies.keys():
            copies = set(table.copies[c])
            written[c] = ["" if n in copies else it for n, it in enumerate(written[c])]
        self.places, self.figures = list(written), Figures(list(written.values()))
        self.rows = [n for n, row in enumerate(zip(*written.values(), strict=True)) if any(row)]
        """Those that have a figure."""
        self._names = [it for c, it in enumerate(texts) if c not in written] or texts[:1]
        self._dates = [it.values for it in readings if it.is_date]
        usual = [it for it in self._names if it.count("") * 2 <= len(it)] or self._names
        self.nameless = {n for n in self.rows if not usual[-1][n]}
        if len(self.nameless) * 2 > len(self.rows):
            self.nameless = {n for n in self.nameless if not self.has_a_name(n)}
        self.words = {n: word_in(label) for n, label in odd.labels.items()}
        self._drop_categories()
        self.repeats = Counter(map(self.label, self.words))
        self.formulas = {*table.sums, *table.derived}
        self.odd = self.words.keys() | self.nameless | self.formulas
        """The rows that have anything of a total about them."""

    def label(self, n: int) -> str:
        return (self._labels.get(n) or self._names[0][n] * (n not in self.nameless)).lower()

    def has_a_name(self, n: int) -> bool:
        return any(names[n] for names in self._names)

    def has_a_date(self, n: int) -> bool:
        return any(dates[n] for dates in self._dates)

    def has_gaps(self, n: int) -> bool:
        """Whether it lacks something that every ordinary row has."""
        is_merged = any(a[n] == b[n] == self._labels.get(n) for a, b in pairwise(self.texts))
        return is_merged or any(is_placeholder(column[n]) for column in self._full)

    def own_words(self, n: int) -> int:
        """In how many cells it has words, other than a label, that its neighbours do not."""
        return sum(
            any(map(str.isalpha, text[:12]))
            and text not in (self._labels.get(n), *names[max(n - 1, 0) : n], *names[n + 1 : n + 2])
            and not is_placeholder(text)
            # `Total` may go with `All regions`, but `Total Care` for `All ages` is an offer.
            and not (word_in(text) and (self.words.get(n) == "total" or " " not in text))
            for names in self._names
            for text in [names[n]]
        )

    def is_record(self, n: int) -> bool:
        """Whether it has a date, a serial number or several names, or is nothing but figures."""
        near = slice(max(min(n - 1, len(self.texts[0]) - 3), 0), max(n + 2, 3))
        first, *others = self.figures.columns
        is_serial = bool(others) and {b - a for a, b in pairwise(first[near])} == {1}
        is_figures = len(self.places) == len(self.texts) and not self.own_words(n)
        is_bare = is_figures and n not in self.odd
        return is_serial or is_bare or self.own_words(n) > 1 or self.has_a_date(n)

    def is_below(self, n: int) -> bool:
        """Whether it comes after every ordinary row."""
        return not self._plain or n > self._plain[-1]

    def is_outside(self, n: int) -> bool:
        return self.is_below(n) or n < self._plain[0]

    def is_set_apart(self, n: int) -> bool:
        return self.is_outside(n) or n in self.formulas or self.has_gaps(n)

    def lies_within(self, n: int) -> bool:
        """Whether its figures are between the least and the greatest of the ordinary rows."""
        figures = ([*map(it.__getitem__, [n, *self._plain])] for it in self.figures.columns)
        return all(min(rest, default=0) <= own <= max(rest, default=0) for own, *rest in figures)

    def is_large(self, n: int, *, by_sum: bool = False) -> bool:
        """Whether it exceeds each row above it, or below it if it is first; or their sum."""
        near = range(max(n - _SAMPLE, 0), n) or range(1, min(_SAMPLE, len(self.texts[0])))
        votes = []
        for column in (it for it in self.figures.columns if it[n]):
            parts = [abs(column[it]) for it in near if it not in self.words and column[it]]
            # The margin keeps a later year from exceeding the years before it.
            least = max(max(parts, default=0) * 1.05, sum(parts) * 0.9 * by_sum)
            votes.append(len(parts) > 1 and abs(column[n]) > least)
        return 0 < len(votes) <= 2 * sum(votes)

    def _drop_categories(self) -> None:
        """A word that many rows have, each with other words of its own, names a kind of record."""
        rows: dict[str, list[int]] = {}
        for n, label in self._labels.items():
            rows.setdefault(label, []).append(n)
        for label, found in rows.items():
            is_common = len(found) > _SAMPLE and word_in(label) not in ("total", "balance")
            if is_common and sum(map(bool, map(self.own_words, found[:_SAMPLE]))) * 2 > _SAMPLE:
                for n in found:
                    del self.words[n]

    @cached_property
    def _plain(self) -> list[int]:
        return [n for n in self.rows if n not in self.odd]

    @cached_property
    def _full(self) -> list[list[str]]:
        return [it for it in self.texts if self._plain and all(map(it.__getitem__, self._plain))]
