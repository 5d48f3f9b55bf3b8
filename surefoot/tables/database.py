"""A task's tables, and SQL over them."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce
from typing import NamedTuple

from surefoot.errors import ToolError
from surefoot.results import SourceRow
from surefoot.sandbox.child import Message
from surefoot.sources.source import Table, Unread
from surefoot.stop import Stop
from surefoot.tables import notes
from surefoot.tables.connection import Connection
from surefoot.tables.connection import Limits as Limits
from surefoot.tables.doubts import Doubt, Doubts
from surefoot.tables.export import source_rows
from surefoot.tables.gathering import Collection, gathered, left_out, repeats
from surefoot.tables.locales import conventions_of
from surefoot.tables.reading import Convention, counted, listed
from surefoot.tables.row_doubts import row_doubts
from surefoot.tables.sql_errors import advice
from surefoot.tables.stack import ALL_ROWS, CELLS, Rows, Stack, Variant
from surefoot.tables.typed import Member, member_of
from surefoot.tables.usage import Usage
from surefoot.tables.views import View, views_for

_NAME = re.compile(rf"(t\d+)({ALL_ROWS}|{CELLS}|)")
_GENERATORS = {"range", "generate_series", "unnest"}
_AS_READ = Variant()


class _Prepared(NamedTuple):
    sql: str
    """With a view's name wherever the query asks a table for one of its totals."""
    usage: Usage
    views: list[View]


@dataclass(frozen=True)
class QueryResult:
    columns: list[str]
    rows: list[list[str]]
    """A missing value is `NULL`."""
    total_rows: int
    tables: list[str]
    """The tables that it read, by the names that they were added under."""
    notes: list[str]
    """What the model is told along with the result."""
    warnings: list[str] = field(default_factory=list)
    """For the user, beside the answer: what was left out, filled in or assumed."""
    other_results: list[list[list[str]]] = field(default_factory=list)
    """The rows that the query gives under the other readings."""
    covers: bool = False
    """Whether it counts, sums or ranks."""
    unsettled: list[Doubt] = field(default_factory=list)
    """What the result depends on and may have been misread or left out. Any makes it a guess."""

    @property
    def doubts(self) -> list[str]:
        return [doubt.text for doubt in self.unsettled]


class Database:
    def __init__(
        self,
        limits: Limits | None = None,
        locale: str | None = None,
        corpus: Callable[[], Collection] = Collection,
    ) -> None:
        """`corpus` is called once, and only when a table is met."""
        conventions_of(locale)
        self._locale, self._corpus = locale, corpus
        self._limits = limits or Limits()
        self._connection = Connection(self._limits)
        self._members: dict[int, tuple[Table, Member]] = {}
        self._tables: dict[str, Sequence[Member]] = {}
        self._stacks: dict[str, Stack] = {}
        self._by_file: dict[str, list[Member]] = {}
        self._lock = threading.Lock()
        self.unread: Sequence[Unread] = ()
        """Files that were given and could not be read."""

    @cached_property
    def corpus(self) -> Collection:
        return self._corpus()

    @cached_property
    def corpus_tables(self) -> list[list[Member]]:
        return gathered(self.corpus.members)

    def in_corpus(self, hit: Member) -> list[Member] | None:
        """The corpus's table that one found by a search is a part of."""
        # An earlier release may have indexed the hit with its header read in another way.
        places = self._corpus_places.get((hit.file, hit.where), [])
        exact = (group for keys, group in places if keys == hit.keys or len(places) == 1)
        return next(exact, None)

    @cached_property
    def _corpus_places(self) -> dict[object, list[tuple[tuple[str, ...], list[Member]]]]:
        places: dict[object, list[tuple[tuple[str, ...], list[Member]]]] = {}
        for group in self.corpus_tables:
            for it in group:
                places.setdefault((it.file, it.where), []).append((it.keys, group))
        return places

    def member(self, table: Table, file: str = "") -> Member:
        """Gives the same member for the same table each time, so that it is typed once."""
        known = self._members.get(id(table))
        if not known or known[1].file != file:
            known = self._members[id(table)] = table, member_of(table, file)
        return known[1]

    def add(self, name: str, table: Table | Sequence[Member]) -> None:
        if not re.fullmatch(r"t[0-9]+", name):
            raise ValueError(f"A table is named t1, t2 and so on, not {name!r}.")
        members = [self.member(table)] if isinstance(table, Table) else table
        if self._tables.get(name) != members:
            self._tables[name] = members
            self._stacks.pop(name, None)
            self._by_file = {}

    def stack(self, name: str) -> Stack:
        return self._resolve(name)[0]

    def describe(self, name: str, question: str | None = None) -> list[str]:
        """With a question, a very wide table is described by the columns that best match it."""
        table = self.stack(name)
        columns = table.columns if question is None else notes.likeliest(table, question)
        return list(notes.description(table, columns))

    def doubts(self, name: str) -> list[Doubt]:
        """All that a program over the table's rows might depend on."""
        table = self.stack(name)
        figures = [column.name for column in table.columns if column.is_number]
        # A program sees no derived columns, but may take any text apart.
        usage = Usage(columns=table.shown, converted=table.shown, aggregated=figures, covers=True)
        return list(self._doubts(table, [table], usage, {}))

    def cells_in_doubt(self, name: str) -> list[Doubt]:
        """The cells, in the columns that have a type, that may have been misread."""
        return list(Doubts(self.stack(name), Usage(star=True)))

    def readings_open(self, name: str) -> list[Doubt]:
        table = self.stack(name)
        doubts = Doubts(table, Usage(star=True)).two_readings(table.columns)
        return [doubt for doubt in doubts if doubt.gravity == "grave"]

    def start(self) -> None:
        self._connection.start()

    def query(self, sql: str, stop: Stop, *, for_one_value: bool = False) -> QueryResult:
        """With `for_one_value`, a second column in a single row is not part of the result."""
        with self._lock:
            prepared = self._prepare(sql, stop)
            usage, read = prepared.usage, prepared.views
            tables = list(dict.fromkeys(view.table for view in read))
            _refuse_quoted_fractions(tables, usage)
            reply = self._connection.run(prepared.sql, stop)
            if "error" in reply:
                raise ToolError(advice(reply["error"], tables, sql))
            rows, total = reply["rows"], reply["total"]
            if total and not rows:
                most = self._limits.characters
                raise ToolError(f"One row of the result is over {most} characters. Select less.")
            width = 1 if for_one_value and total == 1 and len(rows[0]) == 2 else None
            found = QueryResult(
                reply["columns"],
                rows,
                total,
                [table.name for table in tables],
                _remarks(read, usage),
                _warnings(tables, usage),
                covers=usage.covers,
            )
            for table in dict.fromkeys(view.table for view in read if view.suffix != CELLS):
                rerun = partial(self._rerun, prepared, table, stop)
                for doubt in self._doubts_of(prepared, table, tables):
                    _weigh(doubt, rerun, found, width)
        if len(rows) < total:
            found.warnings.append(
                f"Only the first {len(rows)} of {counted(total, 'row')} are returned."
            )
            found.notes.append(found.warnings[-1])
        return found

    def rows_behind(
        self, sql: str, stop: Stop, most: int, skip: int = 0
    ) -> tuple[list[SourceRow], int]:
        """The first rows after `skip` that a query's result rests on, and how many others."""
        # Imported here: it is slow to load.
        from surefoot.tables.provenance import row_queries

        rows: list[SourceRow] = []
        count = 0
        with self._lock:
            prepared = self._prepare(sql, stop)
            views = {view.table.name + view.suffix: view for view in prepared.views}
            for name, queries in row_queries(prepared.sql).items():
                if name not in views:
                    continue
                table, suffix, base, _ = views[name]
                hidden = {m: table.left_out(suffix, base, m) for m in range(len(table.members))}
                numbers = " UNION ".join(f"({query})" for query in queries)
                distinct = "DISTINCT" if re.search(r"(?i)\bjoin\b|\bfrom\b[^()]*,", sql) else ""
                start = max(skip - count, 0)
                wanted = f"list(n ORDER BY n)[{start + 1:d}:{start + most:d}]"
                wanted = wanted if start else f"min(n, {most:d})"
                counting = f"SELECT count(n), {wanted} FROM (SELECT {distinct} n FROM ({numbers}))"
                for size, first in self._connection.run(counting, stop).get("rows", []):
                    count += int(size)
                    rows += source_rows(table, map(int, re.findall(r"\d+", first)), hidden)
        return rows[:most], count - len(rows[:most])

    def close(self) -> None:
        self._connection.close()

    def _prepare(self, sql: str, stop: Stop) -> _Prepared:
        self.start()
        # The tables are typed while the child starts.
        for name in self._tables.keys() & set(re.findall(r"\bt\d+", sql)):
            self._resolve(name)
        parsed = self._connection.parse(sql, stop)
        if "error" in parsed:
            raise ToolError(advice(parsed["error"], [], sql))
        usage = Usage(**parsed)
        if refused := set(usage.table_functions) - _GENERATORS:
            raise ToolError(f"{min(refused)} is not available. {self._offer()}")
        read = map(self._resolve, dict.fromkeys(usage.tables))
        sql, views = views_for(sql, usage, read)
        for view in views:
            self._load(view, usage, _AS_READ, stop)
        return _Prepared(sql, usage, views)

    def _load(self, view: View, usage: Usage, variant: Variant, stop: Stop) -> None:
        table, suffix, variant = view.table, view.suffix, variant.over(view.base)
        whole = usage.star or usage.whole_rows
        wanted = [] if suffix == CELLS else table.needed(suffix, set(usage.columns), whole)
        blocks = partial(table.blocks, suffix, wanted, variant)
        self._connection.load(table.name + suffix, (table, wanted, variant), blocks, stop)

    def _doubts_of(self, prepared: _Prepared, table: Stack, read: list[Stack]) -> Iterator[Doubt]:
        views = [view for view in prepared.views if view.table is table]
        kept = reduce(Variant.over, (view.base for view in views)).kept
        for view in (view for view in views if view.rivals):
            yield Doubt(
                f"The query may or may not mean these totals: {table.named(view.rivals)}. It"
                " also finds other rows, which they may include. Ask about one row by its label.",
                "grave",
                [[Variant(dropped=view.rivals), Variant(kept=view.rivals)]],
            )
        is_plain = any(view.suffix not in (ALL_ROWS, CELLS) for view in views)
        yield from self._doubts(table, read, prepared.usage, kept if is_plain else None)

    def _doubts(
        self, table: Stack, read: list[Stack], usage: Usage, kept: Rows | None
    ) -> Iterator[Doubt]:
        """`kept` are the totals that the query has asked for, or None if it reads every row."""
        yield from Doubts(table, usage)
        yield from row_doubts(table, usage, kept)
        if usage.covers and len(table.members) > 1:
            yield from repeats(table)
        if table.members[0].file:
            is_indexed = self.in_corpus(table.members[0]) is table.members
            others = self.corpus_tables if is_indexed else self._tables.values()
            unread = list(self.unread)
            if is_indexed or table.members[0].file in self.corpus.files:
                unread += self.corpus.unread
            firsts = [it.members[0] for it in read]
            yield from left_out(table, usage, [it for it in others if it[0] not in firsts], unread)

    def _rerun(self, prepared: _Prepared, changed: Stack, stop: Stop, variant: Variant) -> Message:
        try:
            for view in prepared.views:
                self._load(
                    view, prepared.usage, variant if view.table is changed else _AS_READ, stop
                )
            return self._connection.run(prepared.sql, stop)
        except ToolError as error:
            return {"error": str(error)}

    def _resolve(self, name: str) -> tuple[Stack, str]:
        match = _NAME.fullmatch(name)
        if not match or match[1] not in self._tables:
            raise ToolError(f'There is no table "{name[:80]}". {self._offer()}')
        if (name := match[1]) not in self._stacks:
            self._stacks[name] = Stack(name, self._tables[name], self._locale, self._shown_beside)
        return self._stacks[name], match[2]

    def _shown_beside(self, member: Member) -> set[Convention]:
        if not self._by_file:
            named = (it for members in self._tables.values() for it in members)
            for it in dict.fromkeys([*named, *self.corpus.members]):
                self._by_file.setdefault(it.file, []).append(it)
        beside = self._by_file.get(member.file, []) if member.file else []
        return {convention for it in beside for convention in it.typed.shown}

    def _offer(self) -> str:
        if not self._tables:
            return "No table has been opened yet."
        return f"The tables are: {listed(self._tables, 30)}."


def _weigh(
    doubt: Doubt, rerun: Callable[[Variant], Message], found: QueryResult, width: int | None
) -> None:
    """Adds the doubt to the result if that depends on it. A run that fails has not ruled it out."""
    others = []
    for group in doubt.groups:
        for variant in group:
            reply = rerun(variant)
            rows = reply.get("rows", [])
            is_whole = len(rows) == reply.get("total") == found.total_rows
            if not is_whole or [it[:width] for it in rows] != [it[:width] for it in found.rows]:
                others.append(rows)
                break
        if len(others) == doubt.needs > 1:
            break
    if len(others) >= doubt.needs and doubt.gravity == "grave":
        found.unsettled.append(doubt)
        found.other_results.extend(others)
    elif len(others) >= doubt.needs:
        found.warnings.append(doubt.message)


def _refuse_quoted_fractions(tables: list[Stack], usage: Usage) -> None:
    """DuckDB would round `'3.4'` to the column's type, and so find it equal to 3."""
    numeric = {c.name for table in tables for c in table.columns if c.is_number}
    for column, text in usage.matches + usage.bounds:
        if column in numeric and re.fullmatch(r"-?\d*\.\d+", text):
            raise ToolError(f"{column} is a number. Write {text} without quotes.")


def _warnings(tables: list[Stack], usage: Usage) -> list[str]:
    found = []
    for table in tables:
        found += notes.reader_notes(table, warnings=True)
        found += notes.usage_warnings(table, set(usage.columns), set(usage.ranked), usage.star)
    return found


def _remarks(read: list[View], usage: Usage) -> list[str]:
    remarks: list[str] = []
    tables = list(dict.fromkeys(view.table for view in read if view.suffix != CELLS))
    for table, suffix, *_ in read:
        remarks += notes.reader_notes(table)
        if suffix == ALL_ROWS and any(member.aside for member in table.members):
            kind = table.extras["row", "kind"].name
            remarks.append(f"{table.name}{suffix} includes rows that are not data: see {kind}.")
        remarks += notes.row_notes(table, aside=not suffix)
    for table in tables:
        found = [*notes.usage_notes(table, set(usage.columns), usage.star)]
        found += notes.usage_warnings(table, set(usage.columns), set(usage.ranked), False)
        remarks += [f"In {table.name}, {note}" if len(tables) > 1 else note for note in found]
    for column, text in usage.matches[:20]:
        remarks += notes.match_notes(tables, column, text)
    return list(dict.fromkeys(remarks))
