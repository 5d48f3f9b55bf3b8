"""What may have been misread in the columns that a query uses, and how else it could be read.

The query is run again on each variant. If its result stays, the doubt does not concern it.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from surefoot.sources.lines import column_letters
from surefoot.tables.measures import unit_in
from surefoot.tables.numbers import is_implied, singular
from surefoot.tables.reading import Gravity, is_lost, listed, quoted
from surefoot.tables.shapes import respelled
from surefoot.tables.stack import Column, Stack, Variant
from surefoot.tables.usage import Usage
from surefoot.values.numbers import as_number

MAX_PROBES = 4
"""Of the constants in a query, and of the units in a column."""
_FAR = 10**12
_FIGURE = re.compile(r"\d(?:[\d.,' ]*\d)?")
_BOUNDED = re.compile(
    r"(?i)(?!.*\b(?:over|under|than|least|most|up)\b)[^\d<>≤≥]*\d[^A-Za-z<>+\x80-\u2012\u2015-\uffff]*"
)
Cells = dict[int, dict[int, str]]
"""By member and row."""


@dataclass(frozen=True)
class Doubt:
    message: str
    """Names the cells, and says how to settle it."""
    gravity: Gravity
    groups: Sequence[Sequence[Variant]] = ()
    needs: int = 1
    """In how many groups a variant must change the result."""


class Doubts:
    def __init__(self, stack: Stack, usage: Usage) -> None:
        self._stack, self._usage = stack, usage
        self._named = set(usage.columns)
        if usage.star or usage.whole_rows:
            self._named |= set(stack.shown)
        self._measures = {
            owner: extra.name for (owner, _), extra in stack.extras.items() if extra.meaning
        }

    def __iter__(self) -> Iterator[Doubt]:
        used = [column for column in self._stack.columns if self._fields(column)]
        yield from self.two_readings(used)
        for column in used:
            yield from self._unread(column)
            yield from self._mixed_units(column)
        yield from self._split_rows([column for column in used if column.type != "VARCHAR"])
        yield from self._totals()
        yield from self._spellings()

    def two_readings(self, columns: list[Column]) -> Iterator[Doubt]:
        """A file has one way of writing, so its columns change together."""
        stack = self._stack
        groups: dict[tuple[Gravity, str], dict[str, dict[int, dict[int, str]]]] = {}
        examples: dict[tuple[Gravity, str], list[str]] = {}
        for column in columns:
            for m in column.open:
                part, member = column.parts[m], stack.members[m]
                values, others = stack.cells(column.name, m), member.cells(f"{part.place}.rival")
                rows = {n: other for n, other in enumerate(others) if other != values[n]}
                kind = "other" if not part.convention else "date" if column.is_date else "number"
                key = (part.gravity, kind)
                for name, cells in self._spread(column, {m: rows}).items():
                    groups.setdefault(key, {}).setdefault(name, {}).update(cells)
                for n in list(rows)[:1] if len(examples.setdefault(key, [])) < 3 else ():
                    cell = self._cell(column, m, n)
                    examples[key].append(f"{cell} can be {values[n]} or {others[n]}")
        advice = {
            "number": "Give the locale: --locale en_US if 1.5 is one and a half, de_DE if 1,5 is.",
            "date": "Give the locale: --locale en_US if the month is first, en_GB if the day is.",
            "other": "Write all of the column in one way, and any times without offsets.",
        }
        for (gravity, kind), edits in groups.items():
            message = f"{'; '.join(examples[gravity, kind])}. {advice[kind]}"
            yield Doubt(message, gravity, [[Variant(edits)]])

    def _fields(self, column: Column) -> list[str]:
        """Those through which the query takes the column for figures."""
        text = self._stack.extras[column.name, "text"].name
        parsed = {*self._usage.converted, *self._usage.ranked}
        names = [name for name in [self._measures.get(column.name, "")] if name in self._named]
        if column.type == "VARCHAR":
            return names + [it for it in (column.name, text) if it in self._usage.converted]
        return names + [column.name] * (column.name in self._named) + [text] * (text in parsed)

    def _spread(self, column: Column, cells: Cells) -> dict[str, Cells]:
        """The edits for each field. A year is part of its date, and text in doubt is left out."""
        edits = {}
        for name in self._fields(column):
            is_text = self._stack.fields[name].type == "VARCHAR"
            end = 0 if is_text else 4 if column.is_date and name != column.name else None
            edits[name] = {m: {n: it[:end] for n, it in rows.items()} for m, rows in cells.items()}
        return edits

    def _unread(self, column: Column) -> Iterator[Doubt]:
        """A word, such as `pending`, says that there is no figure. Other cells hide one."""
        stack = self._stack
        name = self._measures.get(column.name, "") if column.type == "VARCHAR" else column.name
        if not name or (column.type == "VARCHAR" and name not in self._named):
            return
        found: dict[Gravity, Cells] = {}
        for m, part in column.parts.items():
            if part.unread or m not in column.sources or column.type == "VARCHAR":
                aside, values = stack.members[m].typed.aside, stack.cells(name, m)
                for n, text in enumerate(stack.texts(column, m)):
                    if not values[n] and text.strip("-–—―−. ") and n not in aside:
                        gravity: Gravity = "grave" if _hides_a_figure(text) else "mild"
                        found.setdefault(gravity, {}).setdefault(m, {})[n] = text
        noun = "date" if column.is_date else "number"
        unit = f" in {column.unit}" if column.unit not in ("", "ordinal", "UTC") else ""
        for gravity, cells in found.items():
            named = self._listed(column, cells)
            message = f"Left out for holding no {noun}: {named}."
            if gravity == "grave":
                message = f"Cannot be read as a {noun}{unit}: {named}. {_repair(cells)}"
            yield Doubt(message, gravity, [self._probes(column, cells)])

    def _probes(self, column: Column, cells: Cells) -> list[Variant]:
        """Each cell as high and as low as it may be, and equal to what the query looks for."""
        fields = self._fields(column)
        sought = list(dict.fromkeys(it for name, it in self._usage.compared if name in fields))
        edits: list[Cells] = [{} for _ in range(2 + len(sought[:MAX_PROBES]))]
        for m, rows in cells.items():
            known = [] if column.type == "VARCHAR" else self._stack.cells(column.name, m)
            far = _far(list(filter(None, known))) if column.is_number else (0, _FAR)
            choices = {
                text: _dates(text, sought) if column.is_date else _numbers(text, sought, far)
                for text in set(rows.values())
            }
            for at, edit in enumerate(edits):
                edit[m] = {n: choices[text][at] for n, text in rows.items()}
        distinct = [edit for at, edit in enumerate(edits) if edit not in edits[:at]]
        return [Variant(self._spread(column, edit)) for edit in distinct]

    def _mixed_units(self, column: Column) -> Iterator[Doubt]:
        """Figures in two units may be shown, and each kind summed, but not weighed together."""
        stack = self._stack
        groups: dict[str, Cells] = {}
        name = self._measures.get(column.name, "") if column.type == "VARCHAR" else column.name
        if column.is_number:
            units = {m: singular(column.parts[m].unit) for m in column.sources}
            if not any(it == "%" for it in units.values()):
                units = {m: unit for m, unit in units.items() if unit}
            for m, unit in units.items() if len(set(units.values())) > 1 else ():
                groups.setdefault(unit, {})[m] = dict(enumerate(stack.cells(name, m)))
        elif (column.name, "number") in stack.extras and column.type == "VARCHAR":
            for m in column.parts:
                pairs = zip(stack.texts(column, m), stack.cells(name, m), strict=True)
                for n, (text, value) in enumerate(pairs):
                    if value and (unit := unit_in(text)):
                        groups.setdefault(unit, {}).setdefault(m, {})[n] = value
        if len(groups) < 2 or not (self._usage.covers or self._usage.ranked):
            return
        kinds = list(groups.values())
        for rare in kinds[MAX_PROBES:]:
            for m, rows in rare.items():
                kinds[MAX_PROBES - 1].setdefault(m, {}).update(rows)
        firsts = [self._cell(column, m, min(it[m], default=0)) for it in kinds for m in [min(it)]]
        noun = "currencies" if all(map(is_implied, groups)) else "units"
        yield Doubt(
            f"These are in different {noun}: {listed(firsts)}. Convert them, or ask about one.",
            "grave",
            [
                [Variant(self._spread(column, _scaled(cells, factor))) for factor in (1000, 0)]
                for cells in kinds[:MAX_PROBES]
            ],
            needs=2,
        )

    def _split_rows(self, columns: list[Column]) -> Iterator[Doubt]:
        members = self._stack.members
        cells = {m: dict.fromkeys(it.typed.split_rows, "") for m, it in enumerate(members)}
        if columns and (cells := {m: rows for m, rows in cells.items() if rows}):
            places = [self._place(m, n) for m, rows in cells.items() for n in list(rows)[:5]]
            yield Doubt(
                f"More cells than the header has, so a value may have been split: {listed(places)}."
                " Put values that hold the separator in quotes.",
                "grave",
                [[variant for column in columns for variant in self._probes(column, cells)]],
            )

    def _totals(self) -> Iterator[Doubt]:
        asked_for = {text.lower() for _, text in self._usage.matches}
        found: dict[Gravity, Cells] = {}
        for m, member in enumerate(self._stack.members):
            for n, gravity in member.typed.doubtful.items():
                if member.typed.labels[n].lower() not in asked_for:
                    found.setdefault(gravity, {}).setdefault(m, {})[n] = member.typed.labels[n]
        for gravity, cells in found.items():
            rows = [(m, n) for m, labels in cells.items() for n in labels]
            named = _and_more(
                [f"{quoted(cells[m][n])} ({self._place(m, n)})" for m, n in rows[:4]], rows
            )
            yield Doubt(
                f"Counted as data, but may be a total of other rows: {named}. A total is left out"
                " once it is labelled Total and adds up.",
                gravity,
                [[Variant(dropped={m: set(labels) for m, labels in cells.items()})]],
            )

    def _spellings(self) -> Iterator[Doubt]:
        """A filter on `open` passes over `open.`, which a person would count."""
        stack = self._stack
        for column in stack.columns:
            wanted = {it.lower() for name, it in self._usage.matches if name == column.name}
            by_key = {_unspelled(it): it for it in wanted if column.type == "VARCHAR"}
            cells: Cells = {}
            for m in column.parts if by_key else ():
                values = stack.cells(column.name, m)
                near = {
                    it
                    for it in set(values)
                    if _unspelled(it) in by_key and it.lower() not in wanted
                }
                if near:
                    cells[m] = {
                        n: by_key[_unspelled(it)] for n, it in enumerate(values) if it in near
                    }
            if cells:
                yield Doubt(
                    f"Not counted, for another spelling: {self._listed(column, cells)}."
                    " Write it in one way.",
                    "grave",
                    [[Variant({column.name: cells})]],
                )

    def _listed(self, column: Column, cells: Cells) -> str:
        every = [(m, n) for m, rows in cells.items() for n in rows]
        return _and_more([self._cell(column, m, n) for m, n in every[:4]], every)

    def _cell(self, column: Column, m: int, n: int) -> str:
        text = "".join(self._stack.texts(column, m)[n : n + 1])
        return f"{quoted(text)} ({column.header[:40] or column.name}, {self._place(m, n, column)})"

    def _place(self, m: int, n: int, column: Column | None = None) -> str:
        member = self._stack.members[m]
        row, first = "".join(member.cells("rows")[n : n + 1]), member.typed.first_column
        letters = column_letters(first - 1 + column.parts[m].place) if first and column else "row "
        return ", ".join(filter(None, [member.file, member.where, letters + row]))


def _and_more(named: list[str], every: Sequence[object]) -> str:
    return ", ".join(named) + (f" and {len(every) - 4:,} more" if len(every) > 4 else "")


def _unspelled(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().rstrip(".")


def _hides_a_figure(text: str) -> bool:
    return is_lost(text) or any(map(str.isnumeric, text[:200])) or bool(as_number(text[:200]))


def _repair(cells: Cells) -> str:
    texts = [text for rows in cells.values() for text in rows.values()]
    if all(text.startswith("=") for text in texts):
        return "Open the file in a spreadsheet program and save it, which stores formulas' values."
    return "Correct or clear that in the file."


def _far(values: list[str]) -> tuple[int, int]:
    numbers = list(map(float, values))
    far = int(min(max(_FAR, 2 * max(map(abs, numbers), default=0)), 9e18))
    return -far if min(numbers, default=0) < 0 else 0, far


def _scaled(cells: Cells, factor: int) -> Cells:
    return {
        m: {n: f"{Decimal(value) * factor:f}" for n, value in rows.items() if value}
        for m, rows in cells.items()
    }


def _numbers(text: str, sought: list[str], far: tuple[int, int]) -> list[str]:
    """`about 50` and `12-15` are near their figures. `over 50` and `5 lb` may be anything."""
    low, high = map(Decimal, far)
    plain = respelled([text[:80]])[0]
    if _BOUNDED.fullmatch(plain.replace(" to ", "-")) and not is_lost(text):
        figures = [re.split(r"\D", figure[:15]) for figure in _FIGURE.findall(plain)]
        readings = [Decimal("".join(parts)) for parts in figures]
        readings += [Decimal(f"{''.join(it[:-1])}.{it[-1]}0") for it in figures if len(it) > 1]
        high = max(readings)
        low = -high if re.match(r"\D*[-−(△▲]", plain) else min(readings)
    wanted = [Decimal(it) if re.fullmatch(r"-?\d{1,15}(\.\d+)?", it) else high for it in sought]
    return [f"{it:f}" for it in (high, low, *(min(max(it, low), high) for it in wanted))]


def _dates(text: str, sought: list[str]) -> list[str]:
    years = sorted(re.findall(r"(?<![0-9])[12][0-9]{3}(?![0-9])", text)) or ["0001", "9999"]
    low, high = f"{years[0]}-01-01", f"{years[-1]}-12-31"
    wanted = [_day(it) or high for it in sought]
    return [high, low, *(min(max(it, low), high) for it in wanted)]


def _day(constant: str) -> str:
    """A day that a comparison with this date, year or month would find."""
    whole = f"2000-{constant:0>2}-01" if len(constant) < 3 else constant + "-01-01"
    try:
        return date.fromisoformat(whole[:10]).isoformat()
    except ValueError:
        return ""
