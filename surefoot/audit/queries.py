"""Whether a query works its result out from the tables, and from what the question says."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from sqlglot import exp

from surefoot.audit.computations import VERDICTS, Computation, Constant, Premises, spells_out
from surefoot.values.numbers import numbers_in
from surefoot.values.terms import terms

_CHANCE = (exp.Rand, exp.Uuid, exp.TableSample, exp.CurrentTimestamp, exp.CurrentTime)
_FILTERS = (exp.Predicate, exp.Limit, exp.Offset, exp.Order, exp.Group, exp.Window, exp.DataType)
_SETTINGS = ("decimals", "start", "length", "part_index", "group", "format", "separator")
HALF = (Decimal("0.5"), 2, 50, 100)
"""The numbers that "more than half" may be written with."""
_DAY = re.compile(r"(\d{4})-\d\d(?:-(\d\d))?")


def audit_query(
    ran: Computation,
    tree: exp.Expr,
    column: int,
    premises: Premises,
    named: Sequence[Constant],
    year: str = "",
) -> Computation:
    """Adds the lines that it drew on, its assumptions, and any fault or doubt. `column` holds the
    answer, and `named` are the values in the question that the query should use. `year` is
    the table's only one, if it has just one, which the question need not name."""
    constants = [(it, _constant(it)) for it in tree.find_all(exp.Literal) if _is_data(it)]
    selected = tree.selects[column : column + 1] if isinstance(tree, exp.Query) else []
    selected = selected or [tree]
    fault = doubt = ""
    if tree.find(*_CHANCE):
        fault = "it gives another result each time"
    elif not ran.tables or not selected[0].find(exp.Column, exp.Star, exp.Count):
        fault = "its result does not depend on a table"
    elif echoes(tree, selected[0], ran.value) or any(
        spells_out(it, ran.value) and not _may_give(node, premises) for node, it in constants
    ):
        fault = "it spells its result out instead of working it out"
    elif unasked := next(_unasked(tree, premises, year), ""):
        fault = f"it filters on {unasked}, which the question does not name"
    elif unused := next((it for it in named if not _uses(ran, it)), ""):
        doubt = f"The question names {unused}, and the query does not use it."
    elif ran.value == "0" and tree.find(exp.EQ, exp.Like, exp.ILike, exp.In):
        doubt = "Its filter matches no row."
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


def tie_breaks(tree: exp.Expr) -> list[str]:
    """The query with its ties broken one way, and the other. None if it picks no winner."""
    variants = []
    for is_descending in (False, True):
        copy, picks = tree.copy(), False
        for select in copy.find_all(exp.Select):
            if (order := select.args.get("order")) and select.args.get("limit"):
                for place in range(1, len(select.selects) + 1):
                    order.append("expressions", _ordered(exp.Literal.number(place), is_descending))
                picks = True
        for call in list(copy.find_all(exp.Mode, exp.ArgMax, exp.ArgMin)):
            last = "expression" if call.args.get("expression") else "this"
            if call.this and not call.find(exp.Order):
                by = [_ordered(call.this.copy(), is_descending)]
                call.set(last, exp.Order(this=call.args[last], expressions=by))
                picks = True
        variants += [copy.sql("duckdb")] * picks
    return variants


def echoes(tree: exp.Expr, selected: exp.Expr, *values: str) -> bool:
    """As `SELECT town ... WHERE town = 'Tarn'` does. A choice between two is no echo."""
    column = selected.unalias()
    tests = [
        it
        for it in tree.find_all(exp.EQ, exp.Like, exp.ILike, exp.In)
        if it.parent_select is tree and it.this.sql().lower() == column.sql().lower()
    ]
    sought = {
        str(it.this).strip("%").lower() for test in tests for it in test.find_all(exp.Literal)
    }
    is_plain = not any(it.find(exp.Select) or it.find_ancestor(exp.Or, exp.Not) for it in tests)
    return is_plain and sought == set(map(str.lower, values))


def _ordered(key: exp.Expr, is_descending: bool) -> exp.Ordered:
    return exp.Ordered(this=key, desc=is_descending, nulls_first=False)


def _unasked(tree: exp.Expr, premises: Premises, year: str) -> Iterator[str]:
    """The numbers and dates in its filters that come from nowhere. 0 and 1 stand for no and yes."""
    for literal in tree.find_all(exp.Literal):
        test, text = literal.find_ancestor(exp.Predicate), str(literal.this)
        if not test or literal.arg_key in _SETTINGS or literal.find_ancestor(exp.Limit, exp.Offset):
            continue
        # "Before 2020" may be written as "up to 2019".
        steps = (0,) if isinstance(test, exp.EQ | exp.Like | exp.ILike | exp.In) else (0, 1, -1)
        if day := _DAY.match(text):
            wanted = [day[1], *([day[2]] if day[2] and isinstance(test, exp.EQ) else [])]
        else:
            wanted = re.findall(r"^%?(-?\d+(?:\.\d+)?)%?$", text)
        for number in (Decimal(it) for it in wanted if it != year):
            is_flag = number in (0, 1) and not day
            is_flag |= number in HALF and _tests_a_share(test)
            if not is_flag and all(number + step not in premises for step in steps):
                yield text


def _tests_a_share(test: exp.Expr) -> bool:
    """As "most" does. Such a test gives the verdict, and keeps no row out."""
    return bool(test.find(exp.Count, exp.CountIf)) and not test.find_ancestor(exp.Where, exp.Having)


def _uses(ran: Computation, value: Constant) -> bool:
    said = f"{ran.code} {ran.value}".replace("_", " ")
    if isinstance(value, Decimal):
        numbers = {abs(it.value) for it in numbers_in(re.sub(r"[,-]", " ", said))}
        return bool(numbers & {value, value + 1, value - 1, value / 100})
    return bool(set(terms(value)) & set(terms(said)))


def _constant(literal: exp.Literal) -> Constant:
    return str(literal.this) if literal.is_string else Decimal(literal.this)


def _is_data(literal: exp.Literal) -> bool:
    """As against a filter's bound, a limit or a function's setting."""
    tallies = literal.find_ancestor(exp.Count) or (
        literal.this in ("0", "1") and literal.find_ancestor(exp.AggFunc, exp.Coalesce)
    )
    is_setting = literal.arg_key in _SETTINGS or isinstance(
        literal.parent, exp.PercentileCont | exp.PercentileDisc
    )
    return not (tallies or literal.find_ancestor(*_FILTERS) or is_setting)


def _may_give(literal: exp.Literal, premises: Premises) -> bool:
    """A branch may give a verdict or a name from the question, and a sum may equal a term."""
    if literal.find_ancestor(exp.Case, exp.If):
        is_verdict = literal.this.lower() in (*VERDICTS, "0", "1")
        return is_verdict or _constant(literal) in premises
    return isinstance(literal.parent, exp.Binary) and _constant(literal) in premises


def _may_show(constant: Constant, value: str) -> bool:
    """100 makes a percentage."""
    if isinstance(constant, Decimal):
        return constant not in (0, 1, 100)
    return any(map(str.isalnum, constant)) and constant.lower() in value.lower()
