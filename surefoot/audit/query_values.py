"""Which part of a query's result is the answer, given the kind of answer that is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from surefoot.audit.computations import VERDICTS
from surefoot.audit.queries import echoes
from surefoot.errors import ToolError
from surefoot.values.form import AnswerKind
from surefoot.values.numbers import as_number

MAX_ROWS, MAX_COLUMNS = 50, 4
"""Of a list or a table that is an answer."""
_MEASURES = (exp.Count, exp.Sum, exp.Avg, exp.Median, exp.Max, exp.Min)

Rows = Sequence[list[str]]


@dataclass(frozen=True)
class Value:
    text: str
    column: int = 0
    is_table: bool = False


def value_of(rows: Rows, tree: exp.Expr, kind: AnswerKind, *, is_sure: bool) -> Value:
    """Raises `ToolError`, with what to do differently, if no part is of that kind. A plan that is
    not sure that a number is wanted does not rule out a name."""
    width = len(rows[0])
    selects = list(tree.selects) if isinstance(tree, exp.Query) else []
    if len(selects) != width or width > MAX_COLUMNS or len(rows) > MAX_ROWS:
        if width > 1 or len({row[0] for row in rows}) > MAX_ROWS:
            raise ToolError("It gave too much. Select only what is asked for.")
        selects = [exp.Null()]
    if kind == "table" and width > 1:
        ordered = rows if tree.args.get("order") else sorted(rows)
        return Value("; ".join(f"{it[0]}: {', '.join(it[1:])}" for it in ordered), is_table=True)
    column = _column(rows, selects, tree, kind)
    values = [row[column] for row in rows]
    if len(set(values)) > 1 and kind not in ("list", "table"):
        raise ToolError("It gave several rows, and one value is wanted.")
    if not "".join(values).strip("-–—? "):
        raise ToolError("It gave a mark for an empty cell. Leave such rows out.")
    if kind == "yes_no":
        return Value(_verdict(values[0], selects[column]), column)
    if kind == "number" and is_sure and not any(map(str.isdigit, values[0])):
        raise ToolError("It gave no number, and a number is wanted.")
    if kind == "name" and values[0] in ("true", "false"):
        raise ToolError("It gave TRUE or FALSE, and the question asks which or who.")
    if kind == "name" and _is_measure(selects[column]) and as_number(values[0]):
        raise ToolError("It gave an amount, and the question asks which or who.")
    return Value(", ".join(values if len(set(values)) > 1 else values[:1]), column)


def _column(rows: Rows, selects: list[exp.Expr], tree: exp.Expr, kind: AnswerKind) -> int:
    """Beside the answer, a model often selects what it filtered on or sorted by."""
    row, columns = rows[0], zip(*rows, strict=True)
    left = [n for n, cells in enumerate(columns) if not echoes(tree, selects[n], *cells)] or [0]
    if kind == "number":
        left = [n for n in left if as_number(row[n])] or left
    elif kind == "yes_no":
        left = [n for n in left if row[n].lower() in VERDICTS] or left
    else:
        order = tree.args.get("order")
        keys = {it.this.sql() for it in order.expressions} if order else set()
        sorted_by = [n for n in left if {selects[n].unalias().sql(), selects[n].alias} & keys]
        left = [n for n in left if n not in sorted_by and not _is_measure(selects[n])] or left
    if len(left) > 1:
        raise ToolError("It gave several columns. Select only the one that is asked for.")
    return left[0]


def _verdict(cell: str, selected: exp.Expr) -> str:
    """A count is no verdict: whether 3 means yes depends on the question."""
    if cell in ("0", "1") and isinstance(selected.unalias(), exp.Case | exp.If):
        return "true" if cell == "1" else "false"
    if cell.lower() not in VERDICTS:
        raise ToolError("It must end on a comparison, which gives TRUE or FALSE.")
    return cell


def _is_measure(selected: exp.Expr) -> bool:
    return not selected.find(exp.Select, exp.Case) and bool(selected.find(*_MEASURES))
