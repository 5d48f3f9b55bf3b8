"""The constants in a piece of Python or SQL, sorted by the part that they play."""

import ast
from collections import defaultdict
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
    combines: bool = False
    """Whether all that it prints comes from several numbers, and so may happen to equal one."""


_ECHOES = {"print", "str", "int", "float", "repr", "format", "round", "abs", "strip"}
_PICKS = {"max", "min", "sorted", "sort", "len", "count", "median", "mode", "most_common", "gcd"}
_BRANCHES = (ast.Compare, ast.For, ast.While, ast.comprehension)


def python_literals(code: str) -> Literals:
    tree = ast.parse(code)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    found = Literals(combines=_combines(tree))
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


def _combines(tree: ast.Module) -> bool:
    assigned: defaultdict[str, list[ast.expr]] = defaultdict(list)
    printed = [last.value for last in tree.body[-1:] if isinstance(last, ast.Expr)]
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AugAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                assigned[getattr(target, "id", "")].append(node.value)
        elif isinstance(node, ast.Call) and _called(node) == "print":
            printed.append(node)

    def is_worked_out(output: ast.expr) -> bool:
        nodes, followed = list(ast.walk(output)), set()
        for node in nodes:  # Grows as names are followed back to their values.
            if isinstance(node, ast.Name) and node.id not in followed:
                followed.add(node.id)
                nodes += [part for value in assigned[node.id] for part in ast.walk(value)]
        numbers = [n.value for n in nodes if isinstance(n, ast.Constant)]
        data = [n for n in numbers if isinstance(n, int | float) and n != 1]
        operates = any(isinstance(node, ast.BinOp) for node in nodes)
        return operates and len(data) > 1 and 0 not in data

    return bool(printed) and all(map(is_worked_out, printed))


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
