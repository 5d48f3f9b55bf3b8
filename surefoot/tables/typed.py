"""One table, typed: a small summary, and its columns as text with a line for each row."""

import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property

from surefoot.sources.source import Part, Table
from surefoot.tables.columns import read_column, texts_of
from surefoot.tables.copied_cells import Copies, Copying, copies_in
from surefoot.tables.measures import measure_of, units_in
from surefoot.tables.names import keys_of
from surefoot.tables.odd_rows import odd_rows
from surefoot.tables.reading import Convention, Gravity, Reading, agreed, without
from surefoot.tables.roles import Roles, roles_in

EXAMPLES = 6
Vectors = Callable[[str], str]
"""By key: `rows` (their numbers), and for column 3 `3.text`, `3.value`, `3.rival` (its other
reading), `3.from` (the row that a copied cell has its value from) and `3.fill`."""


class TypedColumn(Part):
    header: str
    place: int
    """The column's index in its table."""
    type: str
    unit: str = ""
    notes: tuple[str, ...] = ()
    scaled: str = ""
    warnings: tuple[str, ...] = ()
    convention: Convention = ""
    rival_type: str = ""
    """Set if the table leaves a second reading open."""
    gravity: Gravity = "grave"
    has_short_years: bool = False
    filled: int
    unread: int = 0
    examples: list[str] = []
    """A few of the cells that could not be read."""
    is_respelled: bool = False
    measure: str = ""
    units: list[str] = []
    """Its values, if it says in which currency or unit each row's figures are."""
    copying: Copying = ""
    copying_gravity: Gravity = "none"


class TypedTable(Part):
    size: int
    columns: list[TypedColumn]
    roles: Roles = Roles()
    headings: list[int] = []
    """The rows that give their name to the rows below them."""
    labels: dict[int, str] = {}
    """What to call each row that has a role or is a heading."""
    marks: list[int] = []
    """Checksums of its first, last and least rows. A table that repeats it tends to share one."""
    split_rows: list[int] = []
    shown: list[Convention] = []
    """The decimal mark and the order of dates that the table's cells prove."""
    fills: dict[int, list[str]] = {}
    """Each column's colours."""
    first_column: int | None = None
    notes: list[str] = []
    warnings: list[str] = []


@dataclass(eq=False)
class Member:
    """A table and its place. It is typed, or fetched from a store, when it is first needed."""

    file: str
    where: str
    keys: tuple[str, ...]
    """Its headers, as far as they tell its columns from those of other tables."""
    load: Callable[[], tuple[TypedTable, Vectors]]
    path: str = ""
    """The file's full path, which tells apart two files of one name."""

    @cached_property
    def _loaded(self) -> tuple[TypedTable, Vectors]:
        return self.load()

    @property
    def typed(self) -> TypedTable:
        return self._loaded[0]

    @property
    def sheet(self) -> str:
        return self.where.removeprefix("sheet ") if self.where.startswith("sheet ") else ""

    @property
    def place(self) -> tuple[str, str, str]:
        return self.file, self.sheet, self.path

    @property
    def aside(self) -> Collection[int]:
        """The rows that are not data."""
        return self.typed.roles.aside

    def vector(self, key: str) -> str:
        return self._loaded[1](key)

    def cells(self, key: str) -> list[str]:
        return self.vector(key).split("\n")[: self.typed.size]


def member_of(table: Table, file: str = "") -> Member:
    def load() -> tuple[TypedTable, Vectors]:
        typed, vectors = type_table(table)
        return typed, vectors.__getitem__

    return Member(file, table.where, keys_of(tuple(table.columns)), load)


def type_table(table: Table) -> tuple[TypedTable, dict[str, str]]:
    size = len(table.rows)
    headers, texts, cells = texts_of(table.columns), [], []
    for place in range(len(headers)):
        cells.append([row[place] for row in table.rows])
        texts.append(texts_of(cells[-1]))
    odd = odd_rows(headers, texts, {row for row, _, _ in table.fills})
    silent = {*odd.certain, *odd.spanning, *(odd.labels if len(odd.labels) * 2 < size else ())}
    readings = [read_column(table, c, cells[c], texts[c], silent) for c in range(len(headers))]
    shown: set[Convention] = {it.convention for it in readings if it.convention and not it.rival}
    readings = _settled(readings, shown)
    roles = roles_in(table, odd, texts, readings)
    if roles.suspects and (open_ := [it for it in readings if it.rival and it.is_number]):
        # A total that adds up under one reading only is evidence for that reading.
        other: Convention = "," if open_[0].convention == "." else "."
        swapped = _settled(readings, {*shown, other})
        if len((found := roles_in(table, odd, texts, swapped)).aside) > len(roles.aside):
            readings, roles, shown = swapped, found, {*shown, other}
    copies = copies_in(table, texts, readings, roles)
    headings = {*odd.lone, *(n for n, (first, _) in roles.spans.items() if 0 < first - n <= 2)}
    headings |= {n for n, kind in roles.aside.items() if kind == "heading"}
    numbers = table.row_numbers or range(1, size + 1)
    vectors = {"rows": "\n".join(map(str, numbers))}
    fills: dict[int, dict[int, str]] = {}
    for row, place, fill in table.fills:
        fills.setdefault(place, {})[row] = fill.upper()
    columns = []
    for place, (written, reading) in enumerate(zip(texts, readings, strict=True)):
        if copied := copies.get(place):
            sources = (copied.sources.get(n, "") for n in range(size))
            vectors[f"{place}.from"] = "\n".join(map(str, sources))
            reading = _filled(reading, copied.sources) if copied.how == "filled" else reading
        columns.append(_summary(table, place, written, reading, roles.aside, copied))
        vectors[f"{place}.text"] = "\n".join(written)
        if columns[-1].is_respelled:
            vectors[f"{place}.value"] = "\n".join(reading.values)
        if reading.rival:
            vectors[f"{place}.rival"] = "\n".join(reading.rival.values)
        if place in fills:
            vectors[f"{place}.fill"] = "\n".join(fills[place].get(n, "") for n in range(size))
    typed = TypedTable(
        size=size,
        columns=columns,
        roles=roles,
        headings=sorted(headings),
        labels={
            n: odd.labels.get(n) or next((it[n] for it in texts if it[n]), "")
            for n in (*roles.aside, *roles.suspects, *headings)
        },
        marks=_marks(texts, keys_of(tuple(table.columns)), roles.aside),
        split_rows=table.split_rows,
        shown=sorted(shown),
        fills={at: list(dict.fromkeys(it.values())) for at, it in fills.items()},
        first_column=table.first_column,
        notes=table.notes,
        warnings=table.warnings,
    )
    return typed, vectors


def _settled(readings: list[Reading], shown: set[Convention]) -> list[Reading]:
    return [it.settled(agreed(it.convention, shown)) if it.rival else it for it in readings]


def _filled(reading: Reading, sources: dict[int, int]) -> Reading:
    values = [reading.values[sources.get(n, n)] for n in range(len(reading.values))]
    return replace(reading, values=values, rival=reading.rival and _filled(reading.rival, sources))


def _marks(texts: list[list[str]], keys: tuple[str, ...], aside: Collection[int]) -> list[int]:
    columns = [without(cells, aside) for _, cells in sorted(zip(keys, texts, strict=True))]
    if not columns or not columns[0]:
        return []
    rows = [*(tuple(it[n] for it in columns) for n in (0, -1)), min(zip(*columns, strict=True))]
    return [zlib.crc32(ascii(row).encode()) for row in rows]


def _summary(
    table: Table,
    place: int,
    texts: list[str],
    reading: Reading,
    aside: Collection[int],
    copies: Copies | None,
) -> TypedColumn:
    measure = measure_of(texts, reading, table.columns[place], table.columns)
    written, values = (without(cells, aside) for cells in (texts, reading.values))
    unread = []
    if values.count("") > (empty := written.count("")) or copies:
        unread = [text for text, value in zip(written, values, strict=True) if text and not value]
    telling = sorted(dict.fromkeys(unread), key=lambda text: not any(map(str.isalnum, text)))
    return TypedColumn(
        header=" ".join(table.columns[place].split()),
        place=place,
        type=reading.type,
        unit=reading.unit,
        notes=reading.notes,
        scaled=reading.scaled,
        warnings=reading.warnings,
        convention=reading.convention,
        rival_type=reading.rival.type if reading.rival else "",
        gravity=reading.gravity,
        has_short_years=reading.has_short_years,
        filled=len(written) - empty,
        unread=len(unread),
        examples=[text[:80] for text in telling[:EXAMPLES]],
        is_respelled=reading.values != texts,
        measure=measure.name if measure else "",
        units=units_in(table.columns[place], written) if reading.type == "VARCHAR" else [],
        copying=copies.how if copies else "",
        copying_gravity=copies.gravity if copies else "none",
    )
