"""Queries for the rows that another query's result rests on."""

import re

import sqlglot
from sqlglot import exp

_TABLE = re.compile(r"t\d+(?:_all|_with\d+)?")


def row_queries(sql: str) -> dict[str, list[str]]:
    """By table. Each gives row numbers, from 0, in a column called `n`."""
    try:
        tree = sqlglot.parse_one(sql, read="duckdb")
    except (sqlglot.errors.SqlglotError, RecursionError):
        return {}
    clauses = list(tree.find_all(exp.CTE))
    named = {clause.alias.lower() for clause in clauses}
    reading = [
        (select, table)
        for table in tree.find_all(exp.Table)
        if _TABLE.fullmatch(table.name.lower()) and table.name.lower() not in named
        if (select := table.find_ancestor(exp.Select))
    ]
    queries: dict[str, list[str]] = {}
    for select, table in reading:
        # The rows that a filter's subquery went through are not those that it let pass.
        if not select.find_ancestor(exp.Where, exp.Having) or not any(
            it is select.parent_select for it, _ in reading
        ):
            prefix = f"WITH {', '.join(it.sql('duckdb') for it in clauses)} " if clauses else ""
            queries.setdefault(table.name.lower(), []).append(prefix + _rows_of(select, table))
    return queries


def _rows_of(select: exp.Select, table: exp.Table) -> str:
    probe, number = select.copy(), f'"{table.alias_or_name}".rowid'
    probe.set("with_", None)
    aggregates = [it for it in select.find_all(exp.AggFunc) if it.parent_select is select]
    is_summary = any(not it.find_ancestor(exp.Window) for it in aggregates)
    if select.args.get("distinct"):
        for clause in ("distinct", "limit", "offset"):
            probe.set(clause, None)
    if select.args.get("group"):
        probe = probe.select(f"list({number}) AS surefoot_row", dialect="duckdb")
        return f"SELECT unnest(surefoot_row) AS n FROM ({probe.sql('duckdb')})"
    if is_summary:
        for clause in ("expressions", "having", "order", "limit", "offset"):
            probe.set(clause, None)
    probe = probe.select(f"{number} AS surefoot_row", dialect="duckdb")
    return f"SELECT surefoot_row AS n FROM ({probe.sql('duckdb')})"
