"""Whether a program works its output out from its data: change those, and it must change."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import islice

from surefoot.audit.computations import VERDICTS, Computation, Constant, Premises, spells_out
from surefoot.values.numbers import as_number, denoised

MAX_TRIALS = 8
_FLOAT = re.compile(r"(?<![\w.:])\d+\.\d+(?!\.?\w)")

Run = Callable[[str, bool], str | None]
"""Code, and whether to empty the files and tables first, to what it prints. None if it fails."""


def audit_program(ran: Computation, printed: str, premises: Premises, run: Run) -> Computation:
    """Adds its value, the lines that it drew on, its assumptions, and any fault."""
    try:
        tree = ast.parse(ran.code)
    except (SyntaxError, RecursionError):
        return ran.model_copy(update={"fault": "it could not be checked; write it more plainly"})
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    constants = {
        node: it if isinstance(it := node.value, str) else Decimal(str(it))
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and type(node.value) in (str, int, float)
    }
    # An attached program's output stays as it is.
    is_attached = any(name.endswith(".py") for name in ran.files)
    last = printed.strip().rpartition("\n")[2].strip()
    value = last if is_attached else _value(last, list(constants.values()))
    has_files = bool(ran.files or ran.tables)
    data = [node for node, it in constants.items() if _is_given(it, parents[node], premises)]
    foreign = [
        it
        for node, it in constants.items()
        if node not in data and _matters(it, node, parents, value, has_files)
    ]
    figures = [it for it in map(constants.get, data) if isinstance(it, Decimal)]
    inputs = [node for node in data if not spells_out(constants[node], value)]
    fault = ""
    if any(isinstance(it, str) and spells_out(it, value) for it in foreign) or (
        not inputs and any(spells_out(it, value) for it in foreign)
    ):
        fault = "it spells its result out instead of working it out"
    elif run(ran.code, False) != printed:
        fault = "it gives another result each time"
    elif not (has_files and run(ran.code, True) != printed) and not any(
        (changed := run(code, False)) and _last(changed) != last
        for code in islice(_variants(tree, inputs, parents), MAX_TRIALS)
    ):
        fault = "its result does not depend on data from the question or the sources"
    return ran.model_copy(
        update={
            "value": value,
            "lines": premises.lines_of(constants[node] for node in data),
            "sources": premises.sources_of(it for it in figures if abs(it) > 1),
            "on_view": premises.sources_of(),
            "assumptions": list(dict.fromkeys(map(str, foreign))),
            "fault": fault,
        }
    )


def _last(printed: str) -> str:
    return printed.strip().rpartition("\n")[2].strip()


def _value(line: str, constants: Sequence[Constant]) -> str:
    """A number without the sentence printed around it, and 75 for 75.0."""
    bare = line
    for label in sorted((it for it in constants if isinstance(it, str)), key=len, reverse=True):
        if re.search(r"[^\W\d]", label):
            bare = bare.replace(label.strip(), "", 1)
    line = bare.strip(" :").removesuffix(".") if as_number(bare.strip(" :.")) else line
    spelt = {it for it in constants if isinstance(it, str)}
    return _FLOAT.sub(lambda m: m[0] if m[0] in spelt else f"{denoised(Decimal(m[0])):f}", line)


def _is_given(constant: Constant, parent: ast.AST, premises: Premises) -> bool:
    ends_range = isinstance(constant, Decimal) and _called(parent) == "range"
    return constant in premises or (ends_range and Decimal(constant) - 1 in premises)


def _matters(
    constant: Constant, node: ast.AST, parents: dict[ast.AST, ast.AST], value: str, files: bool
) -> bool:
    """Whether it is data, as against an index, a label or a pattern."""
    parent = parents[node]
    if isinstance(constant, str):
        word = re.sub(r"\W", "", constant).lower()
        is_data = isinstance(parent, ast.List | ast.Tuple | ast.Set | ast.Assign) and not files
        is_printed = len(word) > 1 and word in re.sub(r"\W", "", value).lower()
        return word not in ("", *VERDICTS) and (
            is_data or is_printed or spells_out(constant, value)
        )
    parent = parents[parent] if isinstance(parent, ast.UnaryOp) else parent
    is_index = isinstance(parent, ast.Subscript | ast.Slice)
    is_places = isinstance(parent, ast.Call) and _called(parent) == "round"
    return constant not in (0, 1) and not is_index and not is_places


def _variants(
    tree: ast.Module, inputs: list[ast.Constant], parents: dict[ast.AST, ast.AST]
) -> Iterator[str]:
    """The same program on other data: all of it changed, its lists longer, each datum changed."""

    def changed(nodes: list[ast.Constant], sign: int) -> str:
        before = [node.value for node in nodes]
        for node in nodes:
            node.value = _other(node.value, sign)
        code = ast.unparse(tree)
        for node, value in zip(nodes, before, strict=True):
            node.value = value
        return code

    if not inputs:
        return
    yield changed(inputs, 1)
    yield changed(inputs, -1)
    if lists := {p for node in inputs if isinstance(p := parents[node], ast.List | ast.Tuple)}:
        dropped = {sequence: sequence.elts.pop() for sequence in lists}
        yield ast.unparse(tree)
        for sequence, item in dropped.items():
            sequence.elts.append(item)
    # The largest first: of a date, that is the year.
    for node in sorted(inputs, key=lambda node: -len(re.sub(r"\D", "", str(node.value)))):
        yield changed([node], 1)


def _other(value: object, sign: int) -> str | int | float:
    if isinstance(value, int | float):
        return sign * (3 * value + 7)
    shifted = re.sub(r"\d(?=\d{3})", lambda digit: str(int(digit[0]) % 9 + 1), str(value), count=1)
    return shifted if shifted != value else f"{value}{value}" if sign > 0 else str(value)[::-1]


def _called(node: ast.AST) -> str:
    return getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""
