"""What a query reads, from DuckDB's own syntax tree."""

from dataclasses import dataclass, field
from itertools import product
from typing import Any

_READING = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE"}
_RANKING = {"min", "max", "arg_min", "arg_max", "min_by", "max_by"}
_BY_SIZE = ("COMPARE_LESSTHAN", "COMPARE_GREATERTHAN", "COMPARE_BETWEEN")
_COVERING = _RANKING | {
    *("count", "count_star", "count_if", "countif", "sum", "fsum", "avg", "mean", "median", "mode"),
    *("list", "array_agg", "string_agg", "bool_and", "bool_or", "product", "stddev", "variance"),
    *("stddev_samp", "stddev_pop", "quantile", "quantile_cont", "quantile_disc"),
}
_ADDING = {"sum", "fsum", "avg", "mean"}
_PATTERNS = dict.fromkeys(["COMPARE_EQUAL", "COMPARE_IN", "~~", "~~*"], "{}") | {
    "contains": "%{}%",
    "starts_with": "{}%",
    "ends_with": "%{}",
}
_PARSING = {"strptime", "try_strptime", "split_part", "regexp_extract", "substr", "substring"}
_Scope = dict[str, tuple[Any, "_Scope"]]


@dataclass
class Usage:
    tables: list[str] = field(default_factory=list)
    """Tables that the result can depend on. A WITH clause that nothing reads adds none."""
    columns: list[str] = field(default_factory=list)
    ranked: list[str] = field(default_factory=list)
    """Columns that are sorted, or compared by size."""
    matches: list[tuple[str, str]] = field(default_factory=list)
    """Each column that is compared with a string, and that string."""
    bounds: list[tuple[str, str]] = field(default_factory=list)
    """The same, for comparisons by size."""
    compared: list[tuple[str, str]] = field(default_factory=list)
    """Each column that is compared with any constant, and that constant."""
    converted: list[str] = field(default_factory=list)
    """Columns that are cast or taken apart."""
    covers: bool = False
    """Whether it counts, sums or ranks, so that any further row could change its result."""
    table_functions: list[str] = field(default_factory=list)
    star: bool = False
    whole_rows: bool = False
    """Whether it uses columns without naming them, as a natural join does."""
    aliases: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    """Columns that are summed or averaged as they stand."""
    aggregated: list[str] = field(default_factory=list)
    """Columns that are part of a sum or an average in any way."""
    grouped: list[str] = field(default_factory=list)
    """Columns of which a GROUP BY shows every group."""
    references: list[tuple[str, int, int, bool, list[tuple[str, str]]]] = field(
        default_factory=list
    )
    """Each place where a table is read: its name, its first byte in the query and its length,
    whether it has an alias, and the filters that pick its rows as a column and a LIKE pattern."""


def only_reads(node: Any) -> bool:
    """A SELECT may hold a DELETE in a WITH clause, which runs even if nothing reads it."""
    if isinstance(node, dict):
        kind = str(node.get("type"))
        return (kind in _READING or not kind.endswith("_NODE")) and only_reads([*node.values()])
    return not isinstance(node, list) or all(map(only_reads, node))


def usage_of(tree: Any) -> Usage:
    usage = Usage()
    _walk(tree, {}, usage, set())
    usage.whole_rows |= not set(usage.columns).isdisjoint(usage.tables + usage.aliases)
    return usage


def _walk(node: Any, scope: _Scope, usage: Usage, entered: set[int]) -> None:
    if isinstance(node, list):
        for item in node:
            _walk(item, scope, usage, entered)
    if not isinstance(node, dict):
        return
    for clause in node.get("cte_map", {}).get("map", []):
        scope = scope | {clause["key"].lower(): (clause["value"], scope)}
    if node.get("type") == "RECURSIVE_CTE_NODE":
        scope = scope | {node["cte_name"].lower(): (None, scope)}
    if node.get("type") == "SELECT_NODE":
        _record_select(node, scope, usage)
    if node.get("type") == "BASE_TABLE":
        name = node["table_name"].lower()
        if name not in scope or node["schema_name"]:
            usage.tables.append(name)
        elif id(scope[name][0]) not in entered:
            entered.add(id(scope[name][0]))
            _walk(*scope[name], usage, entered)
    _record(node, usage)
    _walk([value for key, value in node.items() if key != "cte_map"], scope, usage, entered)


def _record_select(select: dict[str, Any], scope: _Scope, usage: Usage) -> None:
    if select["group_expressions"] or select["aggregate_handling"] != "STANDARD_HANDLING":
        is_cut = any(it["type"] == "LIMIT_MODIFIER" for it in select["modifiers"])
        usage.grouped += [] if is_cut else _names(select["select_list"])
    sources = _nodes(select["from_table"])
    filters = _filters([select["where_clause"], *(it.get("condition") for it in sources)])
    # In `sum(CASE WHEN item = 'Total' THEN x END) / sum(x)`, the second sum must not see it.
    picked = [_picked(it) for it in _nodes(select["select_list"]) if _is_aggregate(it)]
    if len({frozenset(column for _, column, _ in found) for found in picked}) == 1:
        filters += [it for found in picked for it in found]
    for table in sources:
        if table.get("type") == "BASE_TABLE" and (name := table["table_name"].lower()) not in scope:
            own = {"", table["alias"].lower() or name}
            found = [(column, pattern) for owner, column, pattern in filters if owner in own]
            place = table["query_location"], table["query_location_length"]
            usage.references.append((name, *place, bool(table["alias"]), found))


def _picked(aggregate: dict[str, Any]) -> list[tuple[str, str, str]]:
    cases = (it for it in _arguments(aggregate) if it["class"] == "CASE")
    checks = [it["case_checks"] for it in cases if not _within(it["else_expr"])]
    conditions = [check["when_expr"] for found in checks for check in found]
    return _filters([aggregate.get("filter"), *conditions])


def _filters(conditions: list[Any]) -> list[tuple[str, str, str]]:
    """What the conditions look for, and not what they exclude: a table, a column and a pattern."""
    found = []
    for node in filter(None, conditions):
        operands = [node.get("left"), node.get("right"), *_arguments(node)]
        if node["class"] == "CONJUNCTION":
            found += _filters(operands)
        elif form := _PATTERNS.get(node.get("function_name") or node["type"]):
            for column in (it for it in _nodes(operands) if it.get("type") == "COLUMN_REF"):
                *_, owner, name = ["", *map(str.lower, column["column_names"])]
                texts = _strings([it for it in _nodes(operands) if it.get("class") == "CONSTANT"])
                found += [(owner, name, form.format(text)) for text in texts]
    return found


def _is_aggregate(node: dict[str, Any]) -> bool:
    return node.get("function_name") in _COVERING


def _record(node: dict[str, Any], usage: Usage) -> None:
    kind = str(node.get("type"))
    # In `price.abs()` the column stands where a schema would.
    names = [*node.get("column_names", [])[-1:], *node.get("using_columns", []), node.get("schema")]
    usage.columns += [name.lower() for name in names if name]
    usage.star |= kind == "STAR"
    usage.whole_rows |= kind in ("POSITIONAL_REFERENCE", "PIVOT", "SHOW_REF")
    usage.whole_rows |= node.get("ref_type") == "NATURAL" or bool(node.get("column_name_alias"))
    if kind == "BASE_TABLE":
        usage.aliases.append(node["alias"].lower())
    operands = [
        node.get(side) for side in ("left", "right", "input", "lower", "upper")
    ] + _arguments(node)
    if kind == "SHOW_REF" and not node.get("query"):
        # It would list only the tables that happen to be loaded.
        usage.table_functions.append("SHOW")
    if kind == "TABLE_FUNCTION":
        usage.table_functions.append(node["function"].get("function_name", "").lower())
    if kind.startswith(_BY_SIZE) or node.get("function_name") in _RANKING:
        usage.ranked += _names(operands)
        usage.bounds += product(_names(operands), _strings(operands))
    usage.ranked += _names([order["expression"] for order in node.get("orders", [])])
    usage.covers |= _is_aggregate(node) or bool(node.get("orders"))
    if node.get("function_name") in _ADDING:
        usage.added += _names(operands)
        usage.aggregated += _within(operands)
    if kind.startswith("COMPARE_"):
        usage.compared += product(_within(operands), _constants(operands))
    if node.get("class") == "CAST" or node.get("function_name") in _PARSING:
        usage.converted += _within(node)
    if kind in ("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_IN", "COMPARE_NOT_IN"):
        usage.matches += product(_names(operands), _strings(operands))


def _arguments(node: dict[str, Any]) -> list[Any]:
    return [*node.get("children", []), *(a["expression"] for a in node.get("arguments", []))]


def _names(nodes: list[Any]) -> list[str]:
    return [n["column_names"][-1].lower() for n in nodes if n and n.get("type") == "COLUMN_REF"]


def _within(node: Any) -> list[str]:
    return _names(_nodes(node))


def _constants(node: Any) -> list[str]:
    return [str(n["literal"].get("text")) for n in _nodes(node) if n.get("class") == "CONSTANT"]


def _nodes(node: Any) -> list[Any]:
    """Those of one expression, without its subqueries."""
    if isinstance(node, dict):
        return [node, *_nodes([value for key, value in node.items() if key != "subquery"])]
    return [it for item in node for it in _nodes(item)] if isinstance(node, list) else []


def _strings(nodes: list[Any]) -> list[str]:
    literals = [n["literal"] for n in nodes if n and n.get("class") == "CONSTANT"]
    return [literal["text"] for literal in literals if literal["kind"] == "STRING"]
