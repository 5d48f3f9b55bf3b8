"""One table, typed: a small summary, and its columns as text with a line for each row."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from surefoot.sources.source import Part, Table
from surefoot.tables.columns import read_column, texts_of
from surefoot.tables.measures import measure_of
from surefoot.tables.names import keys_of
from surefoot.tables.reading import Convention, Gravity, Reading, agreed, without
from surefoot.tables.rows import Kind, judge, lone_rows, suspects_in

EXAMPLES = 6
Vectors = Callable[[str], str]
"""By key: `rows` (their numbers), and for column 3 `3.text`, `3.value`, `3.rival` and `3.fill`."""


class TypedColumn(Part):
    header: str
    place: int
    """Its index in its table."""
    type: str
    unit: str = ""
    notes: tuple[str, ...] = ()
    scaled: str = ""
    warnings: tuple[str, ...] = ()
    convention: Convention = ""
    rival_type: str = ""
    """Set if the table leaves a second reading open."""
    gravity: Gravity = "grave"
    filled: int
    unread: int = 0
    examples: list[str] = []
    """Of the cells that could not be read."""
    is_respelled: bool = False
    measure: str = ""


class TypedTable(Part):
    size: int
    columns: list[TypedColumn]
    aside: dict[int, Kind] = {}
    """The rows that are not data."""
    doubtful: dict[int, Gravity] = {}
    """Rows that are kept as data, and may be totals."""
    lone: list[int] = []
    labels: dict[int, str] = {}
    """Of the rows above."""
    split_rows: list[int] = []
    shown: list[Convention] = []
    """What its cells prove about the way that they are written."""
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
    """Tells apart two files of one name."""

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
    cells = list(zip(*table.rows, strict=True)) or [()] * len(table.columns)
    headers, texts = texts_of(table.columns), [texts_of(column) for column in cells]
    suspects = suspects_in(headers, texts, {row for row, _, _ in table.fills})
    odd = {*suspects.certain, *suspects.spanning, *suspects.labels}
    odd = odd if len(odd) < size else set()
    readings = [
        read_column(
            headers[place],
            cells[place],
            column,
            table.formatted.get(place, []),
            odd,
            table.separator,
        )
        for place, column in enumerate(texts)
    ]
    shown: set[Convention] = {it.convention for it in readings if it.convention and not it.rival}
    readings = _settled(readings, shown)
    aside, doubtful = judge(suspects, texts, readings)
    if doubtful and (open_ := [it for it in readings if it.rival and it.is_number]):
        # A total that adds up under one reading only is evidence for that reading.
        other: Convention = "," if open_[0].convention == "." else "."
        swapped = _settled(readings, {*shown, other})
        if len((found := judge(suspects, texts, swapped))[0]) > len(aside):
            readings, (aside, doubtful), shown = swapped, found, {*shown, other}
    lone = [n for n in lone_rows(texts) if n not in aside]
    numbers = table.row_numbers or range(1, size + 1)
    vectors = {"rows": "\n".join(map(str, numbers))}
    fills: dict[int, dict[int, str]] = {}
    for row, place, fill in table.fills:
        fills.setdefault(place, {})[row] = fill.upper()
    columns = []
    for place, (written, reading) in enumerate(zip(texts, readings, strict=True)):
        columns.append(_summary(headers[place], place, written, reading, aside))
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
        aside=aside,
        doubtful=doubtful,
        lone=lone,
        labels={
            n: suspects.labels.get(n) or texts[0][n] or f"row {numbers[n]}"
            for n in (*aside, *doubtful, *lone)
        },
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


def _summary(
    header: str, place: int, texts: list[str], reading: Reading, aside: Iterable[int]
) -> TypedColumn:
    measure = measure_of(texts, reading)
    written, values = (without(cells, set(aside)) for cells in (texts, reading.values))
    unread = []
    if values.count("") > (empty := written.count("")):
        unread = [text for text, value in zip(written, values, strict=True) if text and not value]
    telling = sorted(dict.fromkeys(unread), key=lambda text: not any(map(str.isalnum, text)))
    return TypedColumn(
        header=header,
        place=place,
        type=reading.type,
        unit=reading.unit,
        notes=reading.notes,
        scaled=reading.scaled,
        warnings=reading.warnings,
        convention=reading.convention,
        rival_type=reading.rival.type if reading.rival else "",
        gravity=reading.gravity,
        filled=len(written) - empty,
        unread=len(unread),
        examples=[text[:80] for text in telling[:EXAMPLES]],
        is_respelled=reading.values != texts,
        measure=measure.suffix if measure else "",
    )
