"""What SQL calls a table: one or more typed tables with the same columns, one under another."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import count, islice

from surefoot.sources.lines import column_letters
from surefoot.tables.colours import colour_name
from surefoot.tables.locales import conventions_of
from surefoot.tables.measures import MEASURES, Measure
from surefoot.tables.names import sql_names, unused
from surefoot.tables.numbers import CODE
from surefoot.tables.reading import Convention, HasType, agreed, quoted, without
from surefoot.tables.typed import Member, TypedColumn

ALL_ROWS = "_all"
CELLS = "_cells"
Rows = dict[int, set[int]]
"""Row indices, by the index of their member."""
Cells = dict[int, dict[int, str]]
"""Cell values, by the indices of their member and row."""
_NAMED = 4


@dataclass(frozen=True)
class Column(HasType):
    name: str
    header: str
    type: str
    unit: str
    parts: dict[int, TypedColumn]
    """The column in each member that has it, by the member's index."""
    sources: dict[int, str]
    """Which of a part's vectors holds its values. A part of another type has none."""
    open: list[int]
    """The members in which the column still has two readings."""

    @property
    def title(self) -> str:
        """What a message to the user calls the column."""
        return self.header[:40] or self.name


@dataclass(frozen=True)
class Field:
    """What a query can name: a column, or an extra that exists only if it is named."""

    name: str
    type: str
    lines: Callable[[int], str]
    """Gives the field's values in one member, a line for each row."""
    meaning: str = ""


@dataclass(frozen=True)
class Variant:
    """Changes that turn a table into another reading of it."""

    cells: dict[str, Cells] = field(default_factory=dict)
    """New values, by the name of their field."""
    dropped: Rows = field(default_factory=dict)
    kept: Rows = field(default_factory=dict)
    """Rows that count although they are not data."""
    added: Sequence[Member] = ()

    def over(self, base: "Variant") -> "Variant":
        kept = {m: base.kept.get(m, set()) | self.kept.get(m, set()) for m in base.kept | self.kept}
        return replace(self, cells=base.cells | self.cells, kept=kept)


@dataclass(frozen=True)
class Block:
    rows: int
    columns: list[tuple[str, str, str]]
    """Each column's name, type and values, a line for each row."""


class Stack:
    def __init__(
        self,
        name: str,
        members: Sequence[Member],
        locale: str | None,
        shown_beside: Callable[[Member], set[Convention]],
    ) -> None:
        """`shown_beside` gives what the other tables in a member's file prove."""
        self.name, self.members = name, members
        self._locale, self._shown_beside = locale, shown_beside
        by_key: dict[str, dict[int, TypedColumn]] = {}
        for m, member in enumerate(members):
            for key, part in zip(member.keys, member.typed.columns, strict=True):
                by_key.setdefault(key, {})[m] = part
        names = sql_names(next(iter(parts.values())).header for parts in by_key.values())
        self.columns = list(map(self._column, names, by_key.values()))
        self.fields = {
            it.name: Field(it.name, it.type, partial(self._values, it)) for it in self.columns
        }
        self.shown = list(self.fields)
        """The fields of `SELECT *`."""
        self.extras: dict[tuple[str, str], Field] = {}
        """The derived fields, by what each belongs to (a column's name, or `row`) and suffix."""
        self._offer_extras()

    @cached_property
    def starts(self) -> list[int]:
        """How many data rows come before each member, and then how many there are."""
        starts = [0]
        for member in self.members:
            starts.append(starts[-1] + member.typed.size - len(member.aside))
        return starts

    def cells(self, name: str, m: int) -> list[str]:
        return self.fields[name].lines(m).split("\n")[: self.members[m].typed.size]

    def texts(self, column: Column, m: int) -> list[str]:
        return self.cells(self.extras[column.name, "text"].name, m)

    def data(self, name: str) -> Iterator[str]:
        for m, member in enumerate(self.members):
            yield from without(self.cells(name, m), member.aside)

    def place(self, m: int, n: int, column: Column | None = None) -> str:
        """Where a row, or its cell in a column, is in its file."""
        member = self.members[m]
        row, first = "".join(member.cells("rows")[n : n + 1]), member.typed.first_column
        letters = column_letters(first - 1 + column.parts[m].place) if first and column else "row "
        return ", ".join(filter(None, [member.file, member.where, letters + row]))

    def named(self, rows: Mapping[int, Collection[int]], column: Column | None = None) -> str:
        """The first few of these rows, or of their cells in a column, each with its place."""
        names = []
        for m, n in islice(((at, n) for at, it in rows.items() for n in sorted(it)), _NAMED):
            place = self.place(m, n, column)
            if not column:
                label = self.members[m].typed.labels.get(n)
                names.append(f"{quoted(label)} ({place})" if label else place)
            elif text := self.texts(column, m)[n]:
                names.append(f"{quoted(text)} ({column.title}, {place})")
            else:
                names.append(f"{column.title} ({place})")
        more = sum(map(len, rows.values())) - len(names)
        return ", ".join(names) + f" and {more:,} more" * bool(more)

    def needed(self, suffix: str, names: set[str], whole: bool) -> list[str]:
        """The fields to load for a query that uses `names`, or the `whole` row."""
        shown = self.shown.copy()
        if suffix == ALL_ROWS or not shown:
            shown.append(self.extras["row", "kind"].name)
        chosen = [name for name in shown if whole or name in names] or shown[:1]
        return list(dict.fromkeys([*chosen, *(name for name in self.fields if name in names)]))

    def left_out(self, suffix: str, variant: Variant, m: int) -> set[int]:
        aside = set() if suffix == ALL_ROWS else {*self.members[m].aside}
        return aside - variant.kept.get(m, set()) | variant.dropped.get(m, set())

    def blocks(self, suffix: str, names: list[str], variant: Variant) -> Iterator[Block]:
        """The rows to load for this suffix, in a block for each member."""
        if variant.added:
            members = [*self.members, *variant.added]
            longer = Stack(self.name, members, self._locale, self._shown_beside)
            names = [it for it in names if it in longer.fields]
            yield from longer.blocks(suffix, names, replace(variant, added=()))
            return
        types = {name: _wide(self.fields[name].type, variant.cells.get(name)) for name in names}
        for m, member in enumerate(self.members):
            if suffix == CELLS:
                yield self._cells(m)
                continue
            left_out = self.left_out(suffix, variant, m)
            columns = []
            for name in names:
                edits = variant.cells.get(name, {}).get(m, {})
                if edits or left_out:
                    cells = self.cells(name, m)
                    for row, value in edits.items():
                        cells[row] = value
                    columns.append((name, types[name], "\n".join(without(cells, left_out))))
                else:
                    columns.append((name, types[name], self.fields[name].lines(m)))
            yield Block(member.typed.size - len(left_out), columns)

    def _column(self, name: str, parts: dict[int, TypedColumn]) -> Column:
        types, sources, open_ = {}, {}, []
        for m, part in parts.items():
            types[m], sources[m] = part.type, "value" if part.is_respelled else "text"
            if part.rival_type:
                convention = agreed(part.convention, self._shown_beside(self.members[m]))
                convention = convention or agreed(part.convention, conventions_of(self._locale))
                if convention and convention != part.convention:
                    types[m], sources[m] = part.rival_type, "rival"
                elif not convention and part.gravity != "none":
                    open_.append(m)
        kinds = {m: _kind(type_) for m, type_ in types.items()}
        votes: Counter[str] = Counter()
        for m, part in parts.items():
            votes[kinds[m]] += part.filled
        has_codes = any(part.unit == CODE for part in parts.values())
        kind = "text" if has_codes else votes.most_common(1)[0][0]
        header = next(iter(parts.values())).header
        if kind == "text":
            sources = {m: source if kinds[m] == kind else "text" for m, source in sources.items()}
            return Column(name, header, "VARCHAR", "", parts, sources, [])
        sources = {m: source for m, source in sources.items() if kinds[m] == kind}
        units = {parts[m].unit for m in sources} - {""}
        type_ = _common({types[m] for m in sources})
        unit = units.pop() if len(units) == 1 else ""
        return Column(name, header, type_, unit, parts, sources, [m for m in open_ if m in sources])

    def _values(self, column: Column, m: int) -> str:
        return self._vector(column, column.sources.get(m, ""), m)

    def _vector(self, column: Column, key: str, m: int) -> str:
        if key and m in column.parts:
            return self.members[m].vector(f"{column.parts[m].place}.{key}")
        return self._repeated("", m)

    def _offer_extras(self) -> None:
        taken = set(self.fields)

        def offer(
            owner: str, suffix: str, type_: str, lines: Callable[[int], str], meaning: str = ""
        ) -> str:
            name = unused("_".join(filter(None, [owner, suffix])), taken)
            taken.add(name)
            self.fields[name] = self.extras[owner, suffix] = Field(name, type_, lines, meaning)
            return name

        members = self.members
        file = offer("", "file", "VARCHAR", lambda m: self._repeated(members[m].file, m))
        sheet = offer("", "sheet", "VARCHAR", lambda m: self._repeated(members[m].sheet, m))
        files = len({member.file for member in members})
        self.shown += [file] * (len(members) > 1) + [sheet] * (files < len(members))
        offer("row", "order", "BIGINT", self._order)
        offer("row", "in_file", "BIGINT", lambda m: members[m].vector("rows"))
        offer("row", "kind", "VARCHAR", self._kinds)
        if any(it.typed.headings for it in members):
            offer("row", "heading", "VARCHAR", self._headings)
        has_fills = any(member.typed.fills for member in members)
        for column in self.columns:
            offer(column.name, "text", "VARCHAR", partial(self._vector, column, "text"))
            if has_fills:
                offer(column.name, "color", "VARCHAR", partial(self._fills, column, colour_name))
                offer(column.name, "hex", "VARCHAR", partial(self._fills, column, str))
            if measures := [MEASURES[it.measure] for it in column.parts.values() if it.measure]:
                first, lines = measures[0], partial(self._measured, column, measures[0])
                offer(column.name, first.suffix, first.type, lines, first.meaning)

    def _repeated(self, text: str, m: int) -> str:
        return "\n".join([" ".join(text.split())] * self.members[m].typed.size)

    def _order(self, m: int) -> str:
        """Data rows count without gaps, so that the next row is always one more."""
        member, places = self.members[m], count(self.starts[m] + 1)
        rows = range(member.typed.size)
        return "\n".join("" if n in member.aside else str(next(places)) for n in rows)

    def _kinds(self, m: int) -> str:
        typed = self.members[m].typed
        return "\n".join(typed.roles.aside.get(n, "data") for n in range(typed.size))

    def _headings(self, m: int) -> str:
        typed = self.members[m].typed
        starts, heading = {n: typed.labels[n] for n in typed.headings}, ""
        return "\n".join([heading := starts.get(n, heading) for n in range(typed.size)])

    def _fills(self, column: Column, spell: Callable[[str], str], m: int) -> str:
        is_filled = m in column.parts and column.parts[m].place in self.members[m].typed.fills
        fills = self._vector(column, "fill" * is_filled, m).split("\n")
        return "\n".join(fill and spell(fill) for fill in fills)

    def _measured(self, column: Column, usual: Measure, m: int) -> str:
        values = self.cells(column.name, m)
        own = MEASURES.get(column.parts[m].measure, usual) if m in column.parts else usual
        measure = own.of if own.suffix == usual.suffix else usual.of
        if column.type == "VARCHAR":
            return "\n".join(map(measure, values))
        pairs = zip(self.texts(column, m), values, strict=True)
        return "\n".join((it[:4] if column.is_date else it) or measure(text) for text, it in pairs)

    def _cells(self, m: int) -> Block:
        typed, numbers = self.members[m].typed, self.members[m].cells("rows")
        own = [column for column in self.columns if m in column.parts]
        texts = [self.texts(column, m) for column in own]
        fills = [self._fills(column, str, m).split("\n") for column in own]
        first = typed.first_column or 1
        across = [str(first + column.parts[m].place) for column in own]
        places = [(row, at) for row in range(typed.size) for at in range(len(own))]
        hexes = [fills[at][row] for row, at in places]
        columns = [
            ("row_in_file", "BIGINT", [numbers[row] for row, _ in places]),
            ("column_in_file", "BIGINT", [across[at] for _, at in places]),
            ("text", "VARCHAR", [texts[at][row] for row, at in places]),
            ("color", "VARCHAR", [fill and colour_name(fill) for fill in hexes]),
            ("hex", "VARCHAR", hexes),
        ]
        if len(self.members) > 1:
            for name, text in (("file", self.members[m].file), ("sheet", self.members[m].sheet)):
                columns.append((name, "VARCHAR", [" ".join(text.split())] * len(places)))
        return Block(len(places), [(name, type_, "\n".join(it)) for name, type_, it in columns])


def _kind(type_: str) -> str:
    kinds = {"VARCHAR": "text", "BOOLEAN": "truth", "DATE": "date", "TIMESTAMP": "date"}
    return kinds.get(type_, "number")


def _common(types: set[str]) -> str:
    if len(types) == 1:
        return min(types)
    if wide := types & {"TIMESTAMP", "DOUBLE"}:
        return min(wide)
    digits = [(18, 0) if it == "BIGINT" else tuple(map(int, it[8:-1].split(","))) for it in types]
    scale = max(scale for _, scale in digits)
    return f"DECIMAL({max(width - scale for width, scale in digits) + scale},{scale})"


def _wide(type_: str, edits: Cells | None) -> str:
    """A type that also holds the edited cells."""
    if not edits or _kind(type_) != "number" or type_ == "DOUBLE":
        return type_
    is_whole = all(it.lstrip("-").isdigit() for rows in edits.values() for it in rows.values())
    return type_ if type_ == "BIGINT" and is_whole else _common({type_, "DECIMAL(30,5)"})
