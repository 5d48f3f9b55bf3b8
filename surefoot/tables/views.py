"""Each table as one query reads it. `t1` has no totals, so that a plain sum is right, but a query
that asks for a total by its label must find it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from surefoot.tables.labels import word_in
from surefoot.tables.reading import is_like, is_placeholder
from surefoot.tables.row_doubts import merged_once
from surefoot.tables.stack import Cells, Rows, Stack, Variant
from surefoot.tables.usage import Usage

_TABLE_NAME = re.compile(rb'(?is).*?\bt\d+"?')


class View(NamedTuple):
    """DuckDB knows it by its table's name and the suffix."""

    table: Stack
    suffix: str
    base: Variant
    rivals: Rows
    """Totals that the query may or may not mean: it also finds data rows, or they overlap."""


def views_for(sql: str, usage: Usage, read: Iterable[tuple[Stack, str]]) -> tuple[str, list[View]]:
    """The query with a view of its own for each part that asks for totals, and all its views."""
    views = [
        View(table, suffix, Variant(merged_once(table, usage) | _as_written(table, usage)), {})
        for table, suffix in read
    ]
    plain = {view.table.name: view for view in views if not view.suffix}
    text = sql.encode()
    for name, start, length, has_alias, filters in sorted(usage.references, key=lambda it: -it[1]):
        if name not in plain or not any(it.aside for it in plain[name].table.members):
            continue
        table, _, base, _ = plain[name]
        asked, rivals = _asked_for(table, filters, usage)
        if asked or rivals:
            views.append(View(table, f"_with{len(views)}", Variant(base.cells, kept=asked), rivals))
            written = text[start : start + length]
            alias = _TABLE_NAME.sub(b"", written, 1) if has_alias else f" AS {name}".encode()
            renamed = (name + views[-1].suffix).encode() + alias
            text = text[:start] + renamed + text[start + length :]
    return text.decode(), views


def _asked_for(table: Stack, filters: Iterable[tuple[str, str]], usage: Usage) -> tuple[Rows, Rows]:
    """The totals that the filters ask for, and the rivals. A filter that finds data rows means
    those, or else a sum over `LIKE 'North%'` would take in `North Total`."""
    asked: Rows = {}
    rivals: Rows = {}
    for name, pattern in filters:
        if name not in table.fields or table.fields[name].type != "VARCHAR":
            continue
        hits: Cells = {}
        for m in range(len(table.members)):
            cells = table.cells(name, m)
            if found := {it for it in set(cells) if it and is_like(it, pattern)}:
                hits[m] = {n: cell for n, cell in enumerate(cells) if cell in found}
        roles = {m: table.members[m].typed.roles for m in hits}
        finds_data = any(
            hits[m].keys() - it.aside.keys() - it.suspects.keys() for m, it in roles.items()
        )
        for m, rows in hits.items():
            aside, spans = roles[m].aside, roles[m].spans
            totals = {n for n in rows if aside.get(n) in ("total", "balance", "part")}
            parts = {n: range(spans[n][0], spans[n][1] + 1) for n in totals if n in spans}
            if not finds_data or ("%" in pattern and not usage.covers):
                asked[m] = asked.get(m, set()) | totals
                open_ = {n for n in parts if usage.aggregated and not totals.isdisjoint(parts[n])}
            else:
                # Where the filter finds all of a total's parts, they stand for it.
                whole = {n for n in parts if all(it in rows or it in aside for it in parts[n])}
                open_ = {n for n in totals - whole if word_in(rows[n])}
            rivals[m] = rivals.get(m, set()) | open_
    return {m: it for m, it in asked.items() if it}, {m: it for m, it in rivals.items() if it}


def _as_written(table: Stack, usage: Usage) -> dict[str, Cells]:
    """The edits that let `= 'N/A'` find the cells that say so, which are otherwise NULL."""
    edits: dict[str, Cells] = {}
    for column in (it for it in table.columns if it.type == "VARCHAR"):
        sought = {text.lower() for name, text in usage.matches if name == column.name}
        for m in column.parts if any(map(is_placeholder, sought - {""})) else ():
            cells = {n: it for n, it in enumerate(table.texts(column, m)) if it.lower() in sought}
            edits.setdefault(column.name, {})[m] = cells
    return edits
