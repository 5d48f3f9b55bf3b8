"""Slips in a model's SQL that can mean only one thing."""

import re
from collections.abc import Mapping, Sequence

import sqlglot
from sqlglot import exp

from surefoot.errors import ToolError
from surefoot.values.terms import terms

_FUNCTIONS = ("corr", "median")
"""A model invents longer names for these."""
_BACKTICKS = re.compile(r"""('[^']*'|"[^"]*")|`([^`"]*)`""")


def mended(
    sql: str, table: str, columns: Mapping[str, Sequence[str]], only: bool
) -> tuple[str, exp.Expr]:
    """The query as it is to run, and its tree. `table` is the likeliest one, and may be the `only`
    one; `columns` has the other spellings of each of its columns."""
    sql = _BACKTICKS.sub(lambda found: found[1] or f'"{found[2]}"', sql).strip().rstrip(";")
    try:
        tree = sqlglot.parse_one(sql, read="duckdb")
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        raise ToolError("That is no SQL that can be checked. Write one plain SELECT.") from error
    before = tree.copy()
    own = {it.alias.lower() for it in tree.find_all(exp.Alias, exp.CTE)}
    names = {
        _key(spelling): name for name, others in columns.items() for spelling in (*others, name)
    }
    for source in tree.find_all(exp.Table) if only else ():
        if source.name and not re.match(r"t\d", source.name) and source.name.lower() not in own:
            source.set("alias", source.args.get("alias") or exp.TableAlias(this=source.this))
            source.set("this", exp.to_identifier(table))
    for column in list(tree.find_all(exp.Column)):
        if column.name.lower() in (*own, *columns) or not _key(column.name):
            continue
        words = _words(column.name)
        longer = [
            name for name, others in columns.items() if others and words <= _words(name, *others)
        ]
        if name := names.get(_key(column.name), longer[0] if words and len(longer) == 1 else ""):
            column.set("this", exp.to_identifier(name))
        elif column.this.quoted and column.arg_key == "expression" and only:
            column.replace(exp.Literal.string(column.name))
    for call in list(tree.find_all(exp.Anonymous)):
        if call.name.lower() == "count_distinct":
            call.replace(exp.Count(this=exp.Distinct(expressions=call.expressions)))
            continue
        call.set(
            "this", next((it for it in _FUNCTIONS if call.name.lower().startswith(it)), call.this)
        )
    for count in list(tree.find_all(exp.Count)):
        _count_only_matches(count)
    if isinstance(tree, exp.Select):
        reads = any(it.parent_select is tree for it in tree.find_all(exp.Column, exp.Star))
        if reads and not tree.args.get("from_"):
            tree.from_(table, copy=False)
        # An empty cell is no category, so it cannot be the commonest.
        first = tree.selects[0].unalias() if tree.selects else None
        if tree.args.get("group") and tree.args.get("limit") and isinstance(first, exp.Column):
            tree.where(first.is_(exp.null()).not_(), copy=False)
        # Only the question can order rounding, and then code does it.
        for selected in (it.unalias() for it in tree.selects):
            if isinstance(selected, exp.Round):
                selected.replace(selected.this)
    return (sql if tree == before else tree.sql("duckdb")), tree


def _count_only_matches(count: exp.Count) -> None:
    """SQL counts a FALSE and a 0 too, so `count(x = 1)` would count every row."""
    counted = count.this.unnest() if count.this else None
    if isinstance(counted, exp.Predicate | exp.Connector | exp.Not):
        count.set("this", exp.case().when(counted, exp.Literal.number(1)))
    elif isinstance(counted, exp.Case | exp.If):
        otherwise = "default" if isinstance(counted, exp.Case) else "false"
        if counted.args.get(otherwise) in (exp.Literal.number(0), exp.false()):
            counted.set(otherwise, None)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _words(*names: str) -> set[str]:
    return set(terms(" ".join(names).replace("_", " ")))
