"""Cells that may have been misread in the columns that a query uses, and how else to read them.

The query is run again on each variant. If its result stays, the doubt does not concern it.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from surefoot.tables.dates import SHORT_YEARS_IN_DOUBT
from surefoot.tables.locales import LOCALES_OFFERED, conventions_of
from surefoot.tables.measures import OPEN_CLOCK, unit_in
from surefoot.tables.numbers import singular
from surefoot.tables.reading import Gravity, agreed, is_lost, listed, plain_number
from surefoot.tables.shapes import is_money, respelled
from surefoot.tables.stack import Cells, Column, Stack, Variant
from surefoot.tables.usage import Usage
from surefoot.values.numbers import as_number

MAX_PROBES = 4
"""How many of a query's constants, and of a column's units, get a rerun of their own."""
_FAR = 10**12
_FIGURE = re.compile(r"\d(?:[\d.,' ]*\d)?")
_BOUNDED = re.compile(
    r"(?i)(?!.*\b(?:over|under|than|least|most|up)\b)[^\d<>≤≥]*\d[^A-Za-z<>+\x80-\u2012\u2015-\uffff]*"
)
_NAMES_A_QUANTITY = re.compile(
    r"(?i)amount|amt|price|cost|total|value|salary|pay|paid|fee|revenue|sales|balance|debit|credit"
    r"|betrag|preis|montant|importe|valor|сумма"
)


class Choice(NamedTuple):
    label: str
    """The value that a cell in doubt then has, such as `1800`."""
    locale: str


@dataclass(frozen=True)
class Doubt:
    message: str
    """Names the cells or rows. Unless there are `choices`, it also says how to settle them."""
    gravity: Gravity
    groups: Sequence[Sequence[Variant]] = ()
    needs: int = 1
    """In how many groups a variant must change the result."""
    choices: Sequence[Choice] = ()
    """The locales that would settle it."""

    @property
    def advice(self) -> str:
        """The choices in the words of the command line."""
        options = ", or ".join(f"--locale {it.locale} for {it.label}" for it in self.choices)
        return options and f"Give {options}."

    @property
    def text(self) -> str:
        return f"{self.message} {self.advice}".rstrip()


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
            yield from self._centuries(column)
            yield from self._clocks(column)
        yield from self._split_rows([it for it in used if it.is_number or it.is_date])
        yield from self._spellings()

    def two_readings(self, columns: list[Column]) -> Iterator[Doubt]:
        """A file has one way of writing, so its columns change together."""
        groups: dict[tuple[Gravity, bool, bool], dict[str, Cells]] = {}
        examples: dict[tuple[Gravity, bool, bool], list[str]] = {}
        for column in columns:
            for m in column.open:
                part, rows = column.parts[m], self._rivals(column, m)
                key = part.gravity, bool(part.convention), column.is_date
                for name, cells in self._spread(column, {m: rows}).items():
                    groups.setdefault(key, {}).setdefault(name, {}).update(cells)
                for n in list(rows)[:1] if len(examples.setdefault(key, [])) < 3 else ():
                    cell, value = self._stack.named({m: [n]}, column), self._value(column, m, n)
                    verb = "can be" if part.gravity == "grave" else "is read as"
                    joint = " or" if part.gravity == "grave" else ", not"
                    examples[key].append(f"{cell} {verb} {value}{joint} {plain_number(rows[n])}")
        for key, edits in groups.items():
            message, (gravity, is_local, _) = f"{'; '.join(examples[key])}.", key
            if not is_local:
                message += " Write all of the column in one way, and any times without offsets."
            choices = self._choices(columns) if is_local else []
            yield Doubt(message, gravity, [[Variant(edits)]], choices=choices)

    def _rivals(self, column: Column, m: int) -> dict[int, str]:
        values = self._stack.cells(column.name, m)
        others = self._stack.members[m].cells(f"{column.parts[m].place}.rival")
        return {n: other for n, other in enumerate(others) if other != values[n]}

    def _value(self, column: Column, m: int, n: int) -> str:
        return plain_number(self._stack.cells(column.name, m)[n])

    def _choices(self, used: list[Column]) -> list[Choice]:
        """A locale settles numbers and dates at once, so a label shows each that is open."""
        firsts: dict[bool, tuple[Column, int]] = {}
        for column in (*used, *self._stack.columns):
            for m in (m for m in column.open if column.parts[m].convention):
                firsts.setdefault(column.is_date, (column, m))
        labels: dict[str, list[str]] = {locale: [] for locale in LOCALES_OFFERED}
        for column, m in firsts.values():
            assumed = column.parts[m].convention
            for n, other in list(self._rivals(column, m).items())[:1]:
                for locale, values in labels.items():
                    is_kept = agreed(assumed, conventions_of(locale)) == assumed
                    values.append(self._value(column, m, n) if is_kept else plain_number(other))
        locales = {" and ".join(values): locale for locale, values in reversed(labels.items())}
        return sorted(map(Choice._make, locales.items()))

    def _fields(self, column: Column) -> list[str]:
        """The fields through which the query uses this column's cells as figures or dates."""
        text = self._stack.extras[column.name, "text"].name
        parsed = {*self._usage.converted, *self._usage.ranked}
        names = [name for name in [self._measures.get(column.name, "")] if name in self._named]
        if column.type == "VARCHAR":
            return names + [it for it in (column.name, text) if it in self._usage.converted]
        return names + [column.name] * (column.name in self._named) + [text] * (text in parsed)

    def _spread(self, column: Column, cells: Cells) -> dict[str, Cells]:
        """These edits for each field in use: a year field gets the year, and text is emptied."""
        edits = {}
        for name in self._fields(column):
            is_text = self._stack.fields[name].type == "VARCHAR"
            end = 0 if is_text else 4 if column.is_date and name != column.name else None
            edits[name] = {m: {n: it[:end] for n, it in rows.items()} for m, rows in cells.items()}
        return edits

    def _unread(self, column: Column) -> Iterator[Doubt]:
        """Cells without a value: a mild doubt for a word such as `pending`, grave for `about 5`."""
        stack = self._stack
        name = self._measures.get(column.name, "") if column.type == "VARCHAR" else column.name
        if (
            not name
            or column.type == "BOOLEAN"
            or (column.type == "VARCHAR" and name not in self._named)
        ):
            return
        found: dict[Gravity, Cells] = {}
        for m, part in column.parts.items():
            if part.unread or m not in column.sources or column.type == "VARCHAR":
                aside, values = stack.members[m].aside, stack.cells(name, m)
                for n, text in enumerate(stack.texts(column, m)):
                    if not values[n] and text.strip("-–—―−. ") and n not in aside:
                        gravity: Gravity = "grave" if _hides_a_figure(text) else "mild"
                        found.setdefault(gravity, {}).setdefault(m, {})[n] = text
        noun = "date" if column.is_date else "number"
        unit = f" in {column.unit}" if column.unit not in ("", "ordinal", "UTC") else ""
        for gravity, cells in found.items():
            named = stack.named(cells, column)
            message = f"Left out for holding no {noun}: {named}."
            if gravity == "grave":
                message = f"Cannot be read as a {noun}{unit}: {named}. {_repair(cells)}"
            yield Doubt(message, gravity, [self._probes(column, cells)])

    def _probes(self, column: Column, cells: Cells) -> list[Variant]:
        """Variants with each cell as high and as low as it may be, and equal to what is sought."""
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
        if not (self._usage.covers or self._usage.ranked):
            return
        for groups in (self._units_in_cells(column), self._units_beside(column)):
            if len(groups) < 2:
                continue
            sought = {text.lower() for _, text in self._usage.matches}
            units = sorted(groups, key=lambda unit: unit.lower() not in sought)
            kinds = [groups[unit] for unit in units]
            firsts = [
                f"{unit or 'none'} ({self._stack.place(m, min(cells[m], default=0), column)})"
                for unit, cells in zip(units[:MAX_PROBES], kinds, strict=False)
                for m in [min(cells)]
            ]
            for rare in kinds[MAX_PROBES:]:
                for m, rows in rare.items():
                    kinds[MAX_PROBES - 1].setdefault(m, {}).update(rows)
            noun = "currencies" if all(map(is_money, groups)) else "units"
            yield Doubt(
                f"The figures in {column.title} are in different {noun}:"
                f" {listed(firsts)}. Convert them, or ask about one.",
                "grave",
                [
                    [Variant(self._spread(column, _scaled(cells, factor))) for factor in (1000, 0)]
                    for cells in kinds[:MAX_PROBES]
                ],
                needs=2,
            )

    def _units_in_cells(self, column: Column) -> dict[str, Cells]:
        stack = self._stack
        groups: dict[str, Cells] = {}
        if column.is_number:
            units = {m: singular(column.parts[m].unit) for m in column.sources}
            if not any(it == "%" for it in units.values()):
                units = {m: unit for m, unit in units.items() if unit}
            for m, unit in units.items() if len(set(units.values())) > 1 else ():
                groups.setdefault(unit, {})[m] = dict(enumerate(stack.cells(column.name, m)))
        elif (extra := stack.extras.get((column.name, "number"))) and column.type == "VARCHAR":
            for m in column.parts:
                pairs = zip(stack.texts(column, m), stack.cells(extra.name, m), strict=True)
                for n, (text, value) in enumerate(pairs):
                    if value and (unit := unit_in(text)):
                        groups.setdefault(unit, {}).setdefault(m, {})[n] = value
        return groups

    def _units_beside(self, column: Column) -> dict[str, Cells]:
        """A column of currencies or units speaks for the amounts, or else for its neighbours."""
        stack = self._stack
        groups: dict[str, Cells] = {}
        amounts = [
            it for it in stack.columns if it.is_number and _NAMES_A_QUANTITY.search(it.header)
        ]
        has_its_own = column.unit or any(
            map(is_money, re.split(r"[\s_()]+", column.header.upper()))
        )
        for at, other in enumerate(stack.columns if column.is_number and not has_its_own else ()):
            units = {unit for part in other.parts.values() for unit in part.units}
            near = stack.columns[max(at - 1, 0) : at + 2]
            measured = [it for it in amounts if it in near or any(map(is_money, units))] or near
            if units and column in measured and other.name not in self._usage.grouped:
                for m in column.sources.keys() & other.parts.keys():
                    pairs = zip(
                        stack.cells(other.name, m), stack.cells(column.name, m), strict=True
                    )
                    for n, (unit, value) in enumerate(pairs):
                        if unit and value and n not in stack.members[m].aside:
                            unit = (
                                unit.upper() if is_money(unit.upper()) else singular(unit.lower())
                            )
                            groups.setdefault(unit, {}).setdefault(m, {})[n] = value
                break
        return groups

    def _centuries(self, column: Column) -> Iterator[Doubt]:
        cells = {
            m: {
                n: f"19{value[2:]}"
                for n, value in enumerate(self._stack.cells(column.name, m))
                if value[:2] == "20" and int(value[2:4]) in SHORT_YEARS_IN_DOUBT
            }
            for m in column.sources
            if column.parts[m].has_short_years
        }
        if any(cells.values()):
            yield Doubt(
                f"The century is not written in {self._stack.named(cells, column)}. Write years"
                " with four digits.",
                "grave",
                [[Variant(self._spread(column, cells))]],
            )

    def _clocks(self, column: Column) -> Iterator[Doubt]:
        name = self._measures.get(column.name, "")
        cells = {
            m: {n: it for n, it in enumerate(self._stack.cells(name, m)) if it}
            for m, part in column.parts.items()
            if part.measure == OPEN_CLOCK.name and name in self._named
        }
        if cells:
            yield Doubt(
                f"These can be minutes and seconds, or hours and minutes:"
                f" {self._stack.named(cells, column)}. Add (m:ss) or (h:mm) to the header.",
                "grave",
                [[Variant({name: _scaled(cells, 60)})]],
            )

    def _split_rows(self, columns: list[Column]) -> Iterator[Doubt]:
        members = self._stack.members
        cells = {m: dict.fromkeys(it.typed.split_rows, "") for m, it in enumerate(members)}
        if columns and (cells := {m: rows for m, rows in cells.items() if rows}):
            yield Doubt(
                "These rows have more cells than the header, so a value may have been split:"
                f" {self._stack.named(cells)}. Put values that hold the separator in quotes.",
                "grave",
                [[variant for column in columns for variant in self._probes(column, cells)]],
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
                    "These cells differ from what the query looks for only in spelling:"
                    f" {stack.named(cells, column)}. Write them all in one way.",
                    "grave",
                    [[Variant({column.name: cells})]],
                )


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
    """The values to try for a cell: near its figures for `12-15`, and extreme for `over 50`."""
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
