"""SQL over a table of cells. Code writes it from the form, so every row takes part.

A cell that is unsure or failed is NULL. SQL's own logic then tells the files that surely match
from those that may.
"""

import calendar
import datetime
import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal

from surefoot.errors import UsageError
from surefoot.extraction.conventions import Conventions
from surefoot.extraction.survey import Condition, Survey
from surefoot.extraction.units import plain_unit, unit_beside
from surefoot.research.written_dates import dates_written_in
from surefoot.results import Result
from surefoot.results.fields import Cell, Field, FileRow
from surefoot.tables.locales import months_named
from surefoot.values.form import Form
from surefoot.values.matching import find
from surefoot.values.numbers import numbers_in
from surefoot.values.quoting import locate

FIGURE = "figure"
_SELECTED = {
    "count": "count(*)",
    "list": "file",
    "total": f"exact_sum({FIGURE})",
    "average": f"exact_sum({FIGURE}) / count(*)",
    "highest": f"max({FIGURE})",
    "lowest": f"min({FIGURE})",
}
_SIGNS = {"is": "=", "is not": "<>", "over": ">", "under": "<", "at least": ">=", "at most": "<="}
_NOT_STATED = ""


@dataclass(frozen=True)
class Tally:
    sql: str
    values: list[object]
    """What the query gives over the files that surely match."""
    matching: list[str]
    open: list[str]
    """The files that may match, or whose figure is not known."""


class Query:
    """Raises `UsageError` if a condition's value is no number or date."""

    def __init__(self, survey: Survey, locale: str | None) -> None:
        self.survey = survey
        self.fields: dict[str, Field] = {}
        self._units: dict[str, str] = {}
        self._negated: set[str] = set()
        tests = [self._test(it, locale) for it in survey.where]
        self._where = " AND ".join(tests) or "TRUE"
        if survey.needs_a_figure:
            self.fields[FIGURE] = Field(type="number", question=survey.figure)

    def run(self, rows: Sequence[FileRow]) -> Tally:
        with closing(sqlite3.connect(":memory:")) as db:
            db.create_function("names", 2, _names, deterministic=True)
            db.create_aggregate("exact_sum", 1, _ExactSum)  # type: ignore[arg-type]
            db.execute(f"CREATE TABLE files (file, {', '.join(self.fields)})")
            db.executemany(
                f"INSERT INTO files VALUES (?{', ?' * len(self.fields)})",
                ([it.file, *(self._stored(n, it.cells[n]) for n in self.fields)] for it in rows),
            )

            def column(sql: str) -> list[object]:
                return [row[0] for row in db.execute(sql)]

            where = self._where + f" AND {FIGURE} IS NOT NULL" * self.survey.needs_a_figure
            matching = column(f"SELECT file FROM files WHERE {where}")
            possible = column(f"SELECT file FROM files WHERE ({self._where}) IS NOT FALSE")
            sure, sql = set(matching), self._sql(where)
            undecided = [str(it) for it in possible if it not in sure]
            return Tally(sql, column(sql), list(map(str, matching)), undecided)

    def _sql(self, where: str) -> str:
        job = self.survey.job
        if job in _SELECTED:
            return f"SELECT {_SELECTED[job]} FROM files WHERE {where}"
        extreme = f"SELECT {_SELECTED[job.removeprefix('name ')]} FROM files WHERE {where}"
        return f"SELECT file FROM files WHERE {where} AND {FIGURE} = ({extreme})"

    def _stored(self, name: str, cell: Cell) -> object:
        if cell.status == "not_found":
            # That a file does not say "Oslo" is no proof that it is not from Oslo.
            return None if name == FIGURE or name in self._negated else _NOT_STATED
        units = {plain_unit(it) for it in (cell.unit, self._units.get(name)) if it}
        if cell.status != "found" or len(units) > 1:
            return None
        return float(cell.value) if isinstance(cell.value, int | float) else cell.value

    def _test(self, condition: Condition, locale: str | None) -> str:
        field = Field(type=condition.type, question=condition.ask)
        known = (name for name, it in self.fields.items() if it == field)
        name = next(known, f"answer{len(self.fields) + 1}")
        self.fields[name] = field
        test, value = condition.test, condition.value
        is_negated = (test == "is not") != (condition.type == "yes_no" and value.lower() == "no")
        if is_negated:
            self._negated.add(name)
        match condition.type:
            case "yes_no":
                sql = f"{name} = {'FALSE' if is_negated else 'TRUE'}"
            case "text":
                quoted = value.replace("'", "''").replace("\0", "")
                sql = f"{'NOT ' * is_negated}names({name}, '{quoted}')"
            case "number":
                if not (number := next(numbers_in(value), None)):
                    raise UsageError(f'"{value}" is no number.')
                self._units[name] = unit_beside(value, number.start, number.end)
                sql = f"{name} {_SIGNS[test]} {number.value:f}"
            case "date":
                first, last = _span(value, locale)
                edge = last if test in ("over", "at most") else first
                between = f"{'NOT ' * is_negated}BETWEEN '{first}' AND '{last}'"
                is_span = test in ("is", "is not")
                sql = f"{name} {between}" if is_span else f"{name} {_SIGNS[test]} '{edge}'"
        return f"{name} <> '' AND {sql}"


def _span(text: str, locale: str | None) -> tuple[datetime.date, datetime.date]:
    """The first and last day of a year, a month or a day."""
    if written := dates_written_in(text):
        day = Conventions(locale).date(written[0], Result(status="pending"))
        if not day.value:
            raise UsageError(day.note)
        return day.value, day.value
    found = re.fullmatch(r"(?:([^\W\d]+)\.?,? )?([12]\d{3})", text.strip().lower())
    month = months_named([found[1]]).get(found[1]) if found and found[1] else None
    if not found or (found[1] and not month):
        raise UsageError(f'"{text}" is no year, month or day.')
    year, last = int(found[2]), month or 12
    end = datetime.date(year, last, calendar.monthrange(year, last)[1])
    return datetime.date(year, month or 1, 1), end


def _names(cell: str | None, value: str) -> bool | None:
    """NULL where one may or may not be the other, as with "Virginia" and "West Virginia"."""
    if cell is None:
        return None
    if locate(value, cell, Form()):
        return True
    return None if find(value, cell) or find(cell, value) else False


class _ExactSum:
    """In floating point, 0.1 and 0.2 do not come to 0.3."""

    def __init__(self) -> None:
        self._sum = Decimal(0)

    def step(self, value: float) -> None:
        self._sum += Decimal(repr(value))

    def finalize(self) -> float:
        return float(self._sum)
