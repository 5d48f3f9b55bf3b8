"""The constants in a piece of Python or SQL, sorted by the part that they play."""

import ast
from dataclasses import dataclass, field
from decimal import Decimal


@dataclass
class Literals:
    numbers: list[Decimal] = field(default_factory=list)
    """Those that are data, as against an index, a limit or a filter's bound."""
    strings: list[str] = field(default_factory=list)
    """Those that are data, as against a label or a pattern."""
    labels: list[str] = field(default_factory=list)
    """Every other string that could reach the output."""
    operates: bool = False
    """Whether anything is worked out at all."""
    selects: bool = False
    """Whether it picks among values, so that its output may rightly equal one of them."""


_ECHOES = {"print", "str", "int", "float", "repr", "format", "round", "abs", "strip"}
_PICKS = {"max", "min", "sorted", "sort", "len", "count", "median", "mode", "most_common", "gcd"}
_BRANCHES = (ast.Compare, ast.For, ast.While, ast.comprehension)


def python_literals(code: str) -> Literals:
    tree = ast.parse(code)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    found = Literals()
    for node in ast.walk(tree):
        called = _called(node)
        found.selects |= isinstance(node, _BRANCHES) or called in _PICKS
        found.operates |= isinstance(node, (ast.BinOp, ast.AugAssign, ast.Slice, *_BRANCHES))
        found.operates |= bool(called) and called not in _ECHOES
        if not isinstance(node, ast.Constant) or isinstance(node.value, bool):
            continue
        parent = parents[node]
        if isinstance(node.value, str):
            is_data = isinstance(parent, ast.List | ast.Tuple | ast.Set | ast.Assign)
            (found.strings if is_data else found.labels).append(node.value)
        elif isinstance(node.value, int | float) and not _is_structural(node, parents):
            found.numbers.append(Decimal(str(node.value)))
    return found


def sql_literals(sql: str) -> Literals:
    # Imported here: it is slow to load, and most questions never need it.
    import sqlglot
    from sqlglot import exp

    try:
        tree = sqlglot.parse_one(sql, read="duckdb")
    except sqlglot.errors.SqlglotError as error:
        raise SyntaxError(str(error)) from error
    found = Literals(operates=bool(tree.find(exp.Column, exp.Star, exp.Binary, exp.Func)))
    filters = (exp.Predicate, exp.Limit, exp.Offset, exp.Order, exp.Group, exp.Window, exp.DataType)
    for literal in tree.find_all(exp.Literal):
        tallies = literal.find_ancestor(exp.Count) or (
            literal.this in ("0", "1") and literal.find_ancestor(exp.AggFunc, exp.Coalesce)
        )
        if tallies or literal.find_ancestor(*filters):
            continue
        if literal.is_string:
            (found.strings if literal.find_ancestor(exp.Values) else found.labels).append(
                literal.this
            )
        elif literal.arg_key not in ("decimals", "start", "length", "part_index", "group"):
            found.numbers.append(Decimal(literal.this))
    found.selects = bool(tree.find(exp.Values, exp.Greatest, exp.Least))
    return found


def _called(node: ast.AST) -> str:
    if not isinstance(node, ast.Call):
        return ""
    return node.func.attr if isinstance(node.func, ast.Attribute) else getattr(node.func, "id", "?")


def _is_structural(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> bool:
    parent = parents[node]
    if isinstance(parent, ast.UnaryOp):
        return _is_structural(parent, parents)
    if isinstance(parent, ast.Call) and _called(parent) == "round":
        return node in parent.args[1:]
    return isinstance(parent, ast.Subscript | ast.Slice) or _called(parent) in {"range", "seed"}
