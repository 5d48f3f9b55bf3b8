"""A formula over named figures: its inputs, its value, and whether it makes sense.

Code works it out, and applies any scale, percentage and rounding itself. So a model's own rounding
and powers of ten are dropped, unless the question states one.
"""

import ast
import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Decimal
from functools import reduce

from surefoot.audit.computations import Premises
from surefoot.errors import ToolError

_OPERATORS: dict[type[ast.AST], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_FUNCTIONS: dict[str, Callable[..., Decimal]] = {"abs": abs, "min": min, "max": max}
MAX_NODES = 400
MAX_EXPONENT = 50
TOLERANCE = Decimal("1e-12")


class Formula:
    """One expression, with every step written into it. Raises `ToolError` for a bad one."""

    def __init__(
        self, steps: Sequence[str], premises: Premises, known: Collection[str] = ()
    ) -> None:
        """`known` names figures that have been found already."""
        self._premises, self._known = premises, known
        self._defined: dict[str, ast.expr] = {}
        for step in steps:
            name, _, text = (part.strip() for part in step.partition("="))
            try:
                node = ast.parse(text, mode="eval").body
            except (SyntaxError, ValueError, RecursionError) as error:
                raise ToolError(f"This is no Python: {step[:100]}") from error
            self._tree = self._defined[name] = self._step(name, node)
            if sum(1 for _ in ast.walk(self._tree)) > MAX_NODES:
                raise ToolError("The formula is too long.")
        if not steps or not self.inputs:
            raise ToolError("The formula uses no figure of the document.")

    @property
    def inputs(self) -> list[str]:
        names = (it.id for it in ast.walk(self._tree) if isinstance(it, ast.Name))
        return [it for it in dict.fromkeys(names) if it not in _FUNCTIONS]

    def add_once(self, kept: str, dropped: str) -> None:
        """Where a sum has both of these names, which stand for one figure, it loses the second."""
        self._tree = _added_once(self._tree, kept, dropped)

    @property
    def is_look_up(self) -> bool:
        return isinstance(self._tree, ast.Name)

    def __str__(self) -> str:
        return ast.unparse(self._tree)

    def value(self, figures: Mapping[str, Decimal]) -> Decimal:
        try:
            return _value(self._tree, figures)
        except (ArithmeticError, TypeError) as error:
            raise ToolError("The formula cannot be worked out from these figures.") from error

    def is_ratio(self, figures: Mapping[str, Decimal]) -> bool:
        """Doubling every figure leaves a ratio as it is."""
        doubled = self.value({name: 2 * value for name, value in figures.items()})
        return abs(doubled - self.value(figures)) <= TOLERANCE * abs(doubled)

    def fault(self, figures: Mapping[str, Decimal]) -> str:
        """Why its value can ground no answer. A mean may divide by how many it takes in."""
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Constant):
                number = Decimal(str(node.value))
                is_count = number == number.to_integral() and number <= len(self.inputs) + 1
                if not is_count and number not in self._premises:
                    return f"{number} is neither in the question nor a figure"
        value = self.value(figures)
        for name in self.inputs:
            changed = ({**figures, name: figures[name] * it + 1} for it in (1000, -1000))
            if all(self.value(it) == value for it in changed if _is_defined(self, it)):
                return f"its result does not depend on {name}"
        doubled = self.value({name: 2 * it for name, it in figures.items()})
        if value and all(
            abs(doubled / value - it) > TOLERANCE for it in map(Decimal, (0.5, 1, 2, 4))
        ):
            return "it adds an amount to a ratio or to a bare number"
        return ""

    def _step(self, name: str, node: ast.expr) -> ast.expr:
        """A step that only fetches a figure, or makes one up, names an input by its left side."""
        plain = self._plain(node)
        is_new = isinstance(plain, ast.Name) and not _names(node) & {*self._defined, *self._known}
        if is_new and isinstance(plain, ast.Name) and name != "answer":
            years = [it for it in plain.id.split("_") if it[-4:].isdigit() and it[-4:] not in name]
            return ast.Name("_".join([name, *years]))
        if isinstance(plain, ast.Constant) and Decimal(str(plain.value)) not in self._premises:
            return ast.Name(name)
        return plain

    def _plain(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Name(id=name):
                return self._defined.get(name, node)
            case ast.Constant(value=int() | float()):
                return node
            case ast.Call(func=ast.Name(id="round"), args=[inner, *_]):
                return self._plain(inner)
            case ast.Call(func=ast.Name(id=name), args=[_, *_]) if name in _FUNCTIONS:
                return ast.Call(node.func, list(map(self._plain, node.args)), [])
            case ast.UnaryOp(op=ast.USub()):
                return ast.UnaryOp(node.op, self._plain(node.operand))
            case ast.BinOp(op=op) if type(op) in _OPERATORS:
                left, right = self._plain(node.left), self._plain(node.right)
                if isinstance(op, ast.Mult | ast.Div) and self._is_spare(right):
                    return left
                is_spare = isinstance(op, ast.Mult) and self._is_spare(left)
                return right if is_spare else ast.BinOp(left, op, right)
        raise ToolError("Use only variables, numbers and + - * /.")

    def _is_spare(self, node: ast.expr) -> bool:
        number = Decimal(str(node.value)) if isinstance(node, ast.Constant) else Decimal(0)
        is_power = number >= 10 and number.normalize().as_tuple().digits == (1,)
        return is_power and number not in self._premises and not self._premises.has_percentage


def _names(node: ast.expr) -> set[str]:
    return {it.id for it in ast.walk(node) if isinstance(it, ast.Name)}


def _added_once(node: ast.expr, kept: str, dropped: str) -> ast.expr:
    if not isinstance(node, ast.BinOp):
        return node
    terms = _terms(node)
    if {kept, dropped} <= set(map(ast.unparse, terms)):
        rest = (it for it in terms if ast.unparse(it) != dropped)
        return reduce(lambda total, term: ast.BinOp(total, ast.Add(), term), rest)
    left, right = (_added_once(it, kept, dropped) for it in (node.left, node.right))
    return ast.BinOp(left, node.op, right)


def _terms(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return [*_terms(node.left), *_terms(node.right)]
    return [node]


def _is_defined(formula: Formula, figures: Mapping[str, Decimal]) -> bool:
    try:
        formula.value(figures)
    except ToolError:
        return False
    return True


def _value(node: ast.expr, figures: Mapping[str, Decimal]) -> Decimal:
    match node:
        case ast.Name(id=name):
            return figures[name]
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return _FUNCTIONS[name](*(_value(it, figures) for it in arguments))
        case ast.UnaryOp(operand=operand):
            return -_value(operand, figures)
        case ast.BinOp(left=left, op=op, right=right):
            second = _value(right, figures)
            if isinstance(op, ast.Pow) and abs(second) > MAX_EXPONENT:
                raise OverflowError
            return _OPERATORS[type(op)](_value(left, figures), second)
    assert isinstance(node, ast.Constant), "nothing else is let in"
    return Decimal(str(node.value))
