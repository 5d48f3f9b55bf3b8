"""Whether a query works its result out from the tables."""

import re
from decimal import Decimal

import sqlglot
from sqlglot import exp

from surefoot.audit.computations import VERDICTS, Computation, Constant, Premises, spells_out

_CHANCE = (exp.Rand, exp.Uuid, exp.TableSample, exp.CurrentTimestamp, exp.CurrentTime)
_FILTERS = (exp.Predicate, exp.Limit, exp.Offset, exp.Order, exp.Group, exp.Window, exp.DataType)
_SETTINGS = ("decimals", "start", "length", "part_index", "group", "format", "separator")


def audit_query(ran: Computation, premises: Premises) -> Computation:
    """Adds the lines that it drew on, its assumptions, and any fault or doubt."""
    try:
        tree = sqlglot.parse_one(ran.code, read="duckdb")
        constants = [(it, _constant(it)) for it in tree.find_all(exp.Literal) if _is_data(it)]
    except (sqlglot.errors.SqlglotError, ArithmeticError, RecursionError):
        return ran.model_copy(update={"fault": "it could not be checked; write it more plainly"})
    selected = tree.selects[:1] if isinstance(tree, exp.Query) else [tree]
    fault = doubt = ""
    if tree.find(*_CHANCE):
        fault = "it gives another result each time"
    elif not ran.tables or not any(it.find(exp.Column, exp.Star, exp.Count) for it in selected):
        fault = "its result does not depend on a table"
    elif _echoes(tree, selected[0], ran.value) or any(
        spells_out(it, ran.value) and not _may_give(node, premises) for node, it in constants
    ):
        fault = "it spells its result out instead of working it out"
    elif ran.value == "0" and tree.find(exp.Predicate):
        doubt = "Its filter matches no row."
    elif day := _unasked_day(tree, premises):
        doubt = f"The question does not name the day {day}. Use BETWEEN for a month or a year."
    foreign = [
        str(it)
        for _, it in constants
        if it not in premises and str(it).lower() not in VERDICTS and _may_show(it, ran.value)
    ]
    return ran.model_copy(
        update={
            "lines": premises.lines_of(it for _, it in constants if isinstance(it, Decimal)),
            "assumptions": list(dict.fromkeys(foreign)),
            "fault": fault,
            "doubt": doubt,
        }
    )


def _unasked_day(tree: exp.Expr, premises: Premises) -> str:
    """Asked about a month, a small model looks for its first day."""
    literals = tree.find_all(exp.Literal)
    sought = (it.this for it in literals if isinstance(it.find_ancestor(exp.Predicate), exp.EQ))
    days = filter(None, (re.fullmatch(r"\d{4}-\d\d-(\d\d)", text) for text in sought))
    return next((day[0] for day in days if not premises.is_asked(Decimal(day[1]))), "")


def _echoes(tree: exp.Expr, selected: exp.Expr, value: str) -> bool:
    """As `SELECT town ... WHERE town = 'Tarn'` does. A choice between two is no echo."""
    column = selected.unalias()
    tests = [
        it
        for it in tree.find_all(exp.EQ, exp.Like, exp.ILike, exp.In)
        if isinstance(column, exp.Column)
        and it.parent_select is tree
        and isinstance(it.this, exp.Column)
        and it.this.name.lower() == column.name.lower()
    ]
    sought = {
        str(it.this).strip("%").lower() for test in tests for it in test.find_all(exp.Literal)
    }
    is_plain = not any(it.find(exp.Select) or it.find_ancestor(exp.Or, exp.Not) for it in tests)
    return is_plain and sought == {value.lower()}


def _constant(literal: exp.Literal) -> Constant:
    return str(literal.this) if literal.is_string else Decimal(literal.this)


def _is_data(literal: exp.Literal) -> bool:
    """As against a filter's bound, a limit or a function's setting."""
    tallies = literal.find_ancestor(exp.Count) or (
        literal.this in ("0", "1") and literal.find_ancestor(exp.AggFunc, exp.Coalesce)
    )
    return not (tallies or literal.find_ancestor(*_FILTERS) or literal.arg_key in _SETTINGS)


def _may_give(literal: exp.Literal, premises: Premises) -> bool:
    """A branch may give a verdict or a name from the question, and a sum may equal a term."""
    if literal.find_ancestor(exp.Case, exp.If):
        return literal.this.lower() in VERDICTS or _constant(literal) in premises
    return isinstance(literal.parent, exp.Binary) and _constant(literal) in premises


def _may_show(constant: Constant, value: str) -> bool:
    if isinstance(constant, Decimal):
        return constant not in (0, 1)
    return any(map(str.isalnum, constant)) and constant.lower() in value.lower()
