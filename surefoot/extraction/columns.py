"""A row as plain columns: the file, each field's value, and the unit beside a number."""

import datetime
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from surefoot.results.fields import Cell, Field, Fields, FileRow


class Row(dict[str, Any]):
    """A file's values by column, as pandas takes them. A value that was not found is None."""

    cells: Mapping[str, Cell]
    """Each field's status, guess and evidence."""


def unit_columns(fields: Fields) -> dict[str, str]:
    """By the name of each field that is a number."""
    return {
        name: unused(f"{name}_unit", fields) for name, it in fields.items() if it.type == "number"
    }


def headers(fields: Fields) -> list[str]:
    units = unit_columns(fields)
    return ["file", *(it for name in fields for it in (name, units.get(name)) if it)]


def flat(fields: Fields, row: FileRow) -> Row:
    units, values = unit_columns(fields), Row(file=row.file)
    for name, field in fields.items():
        values[name] = _value(field, row.cells[name])
        if name in units:
            values[units[name]] = row.cells[name].unit or None
    values.cells = row.cells
    return values


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return "; ".join(value)
    return "" if value is None else str(value)


def unused(name: str, taken: Collection[str]) -> str:
    return unused(f"{name}_", taken) if name in taken else name


def _value(field: Field, cell: Cell) -> object:
    if field.type == "date" and isinstance(cell.value, str):
        with suppress(ValueError):
            return datetime.date.fromisoformat(cell.value)
    return cell.value
