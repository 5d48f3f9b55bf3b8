"""A task's tables, and SQL over them."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from surefoot.errors import ToolError
from surefoot.results import SourceRow
from surefoot.sandbox.child import Message
from surefoot.sources.source import Table
from surefoot.stop import Stop
from surefoot.tables import notes
from surefoot.tables.advice import advice
from surefoot.tables.connection import Connection
from surefoot.tables.connection import Limits as Limits
from surefoot.tables.doubts import Doubt, Doubts
from surefoot.tables.export import source_rows
from surefoot.tables.gathering import Collection, gathered, left_out
from surefoot.tables.locales import conventions_of
from surefoot.tables.reading import Convention, counted, listed
from surefoot.tables.stack import ALL_ROWS, CELLS, Stack, Variant
from surefoot.tables.typed import Member, member_of
from surefoot.tables.usage import Usage

_NAME = re.compile(rf"(t\d+)({ALL_ROWS}|{CELLS}|)")
_GENERATORS = {"range", "generate_series", "unnest"}
_AS_READ = Variant()
_Read = list[tuple[Stack, str]]
"""Each table that a query reads, with the suffix that it names it by."""


@dataclass(frozen=True)
class QueryResult:
    columns: list[str]
    rows: list[list[str]]
    """A missing value is `NULL`."""
    total_rows: int
    tables: list[str]
    """The tables that it read, by the names that they were added under."""
    notes: list[str]
    """For the model."""
    warnings: list[str] = field(default_factory=list)
    """For the user, along with the result."""
    doubts: list[str] = field(default_factory=list)
    """What the result depends on and may have been misread or left out. Any makes it a guess."""
    other_results: list[list[list[str]]] = field(default_factory=list)
    """Its rows where those doubts go another way."""
    covers: bool = False
    """Whether it counts, sums or ranks."""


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
        self.unread: Sequence[str] = ()
        """Notes on files that were given and could not be read."""

    @cached_property
    def corpus(self) -> Collection:
        return self._corpus()

    @cached_property
    def corpus_tables(self) -> list[list[Member]]:
        return gathered(self.corpus.members)

    def in_corpus(self, hit: Member) -> list[Member] | None:
        """The corpus's table that one found by a search is a part of."""
        return self._corpus_places.get((hit.file, hit.where, hit.keys))

    @cached_property
    def _corpus_places(self) -> dict[object, list[Member]]:
        groups = reversed(self.corpus_tables)
        return {(it.file, it.where, it.keys): group for group in groups for it in group}

    def member(self, table: Table, file: str = "") -> Member:
        """The same for the same table, so that it is typed once."""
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
        """All that a query over the table might depend on."""
        table = self.stack(name)
        return list(self._doubts(table, [table], Usage(columns=list(table.fields), covers=True)))

    def cells_in_doubt(self, name: str) -> list[Doubt]:
        """In the columns that have a type."""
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
            usage, read = self._prepare(sql, stop)
            tables = list(dict.fromkeys(table for table, _ in read))
            _refuse_quoted_fractions(tables, usage)
            reply = self._connection.run(sql, stop)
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
            for table in dict.fromkeys(table for table, suffix in read if suffix != CELLS):
                for doubt in self._doubts(table, tables, usage):
                    rerun = partial(self._rerun, sql, table, read, usage, stop)
                    _weigh(doubt, rerun, found, width)
        if len(rows) < total:
            found.warnings.append(
                f"Only the first {len(rows)} of {counted(total, 'row')} are returned."
            )
            found.notes.append(found.warnings[-1])
        return found

    def rows_behind(self, sql: str, stop: Stop, most: int) -> tuple[list[SourceRow], int]:
        """The first rows that a query's result rests on, and how many more there are."""
        # Imported here: it is slow to load.
        from surefoot.tables.provenance import row_queries

        rows: list[SourceRow] = []
        count = 0
        with self._lock:
            self._prepare(sql, stop)
            for name, queries in row_queries(sql).items():
                table, suffix = self._resolve(name)
                numbers = " UNION ".join(f"({query})" for query in queries)
                distinct = "DISTINCT" if re.search(r"(?i)\bjoin\b|\bfrom\b[^()]*,", sql) else ""
                counting = (
                    f"SELECT count(n), min(n, {most:d}) FROM (SELECT {distinct} n FROM ({numbers}))"
                )
                for size, first in self._connection.run(counting, stop).get("rows", []):
                    count += int(size)
                    rows += source_rows(table, map(int, re.findall(r"\d+", first)), not suffix)
        return rows[:most], count - len(rows[:most])

    def close(self) -> None:
        self._connection.close()

    def _prepare(self, sql: str, stop: Stop) -> tuple[Usage, _Read]:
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
        read = list(map(self._resolve, dict.fromkeys(usage.tables)))
        for table, suffix in read:
            self._load(table, suffix, usage, _AS_READ, stop)
        return usage, read

    def _load(self, table: Stack, suffix: str, usage: Usage, variant: Variant, stop: Stop) -> None:
        whole = usage.star or usage.whole_rows
        wanted = [] if suffix == CELLS else table.needed(suffix, set(usage.columns), whole)
        blocks = partial(table.blocks, suffix, wanted, variant)
        self._connection.load(table.name + suffix, (table, wanted, variant), blocks, stop)

    def _doubts(self, table: Stack, read: list[Stack], usage: Usage) -> Iterator[Doubt]:
        yield from Doubts(table, usage)
        if table.members[0].file:
            is_indexed = self.in_corpus(table.members[0]) is table.members
            others = self.corpus_tables if is_indexed else self._tables.values()
            unread = [*self.unread]
            if is_indexed or table.members[0].file in self.corpus.files:
                unread += self.corpus.unread
            firsts = [it.members[0] for it in read]
            yield from left_out(table, usage, [it for it in others if it[0] not in firsts], unread)

    def _rerun(
        self, sql: str, changed: Stack, read: _Read, usage: Usage, stop: Stop, variant: Variant
    ) -> Message:
        try:
            for table, suffix in read:
                self._load(table, suffix, usage, variant if table is changed else _AS_READ, stop)
            return self._connection.run(sql, stop)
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
    if len(others) >= doubt.needs:
        (found.doubts if doubt.gravity == "grave" else found.warnings).append(doubt.message)
        found.other_results.extend(others if doubt.gravity == "grave" else [])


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


def _remarks(read: _Read, usage: Usage) -> list[str]:
    remarks: list[str] = []
    tables = list(dict.fromkeys(table for table, suffix in read if suffix != CELLS))
    for table, suffix in read:
        remarks += notes.reader_notes(table)
        if suffix == ALL_ROWS and any(member.typed.aside for member in table.members):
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
