"""Fills in a form that is held to the sheet's own names. Code writes the query from it."""

from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from surefoot.models.session import Prompt
from surefoot.policy.operations import cost_of
from surefoot.research.case import Case, Route
from surefoot.research.log import AnyAttempt
from surefoot.research.routes import query
from surefoot.tables.definition import Definition
from surefoot.tools.tool import Words

_GROUPED = "SELECT {{column}} FROM {{rows}} GROUP BY 1 ORDER BY {} LIMIT 1"
QUERIES = {
    "count rows": "SELECT count(*) FROM {rows}",
    "percent of rows": "SELECT 100.0 * count(*) / (SELECT count(*) FROM {table}) FROM {rows}",
    "count distinct": "SELECT count(DISTINCT {column}) FROM {rows}",
    "sum": "SELECT sum({column}) FROM {rows}",
    "mean": "SELECT avg({column}) FROM {rows}",
    "median": "SELECT median({column}) FROM {rows}",
    "min": "SELECT min({column}) FROM {rows}",
    "max": "SELECT max({column}) FROM {rows}",
    "range": "SELECT max({column}) - min({column}) FROM {rows}",
    "standard deviation": "SELECT stddev({column}) FROM {rows}",
    "most common": _GROUPED.format("count({column}) DESC"),
    "least common": _GROUPED.format("nullif(count({column}), 0)"),
    "look up": "SELECT DISTINCT {column} FROM {rows}",
    "correlation": "SELECT corr({column}, {other}) FROM {rows}",
    "with highest": "SELECT {column} FROM {rows} ORDER BY {other} DESC LIMIT 1",
    "with lowest": "SELECT {column} FROM {rows} ORDER BY {other} LIMIT 1",
    "with highest total": _GROUPED.format("sum({other}) DESC"),
    "with highest mean": _GROUPED.format("avg({other}) DESC"),
}
TESTS = {
    **{sign: f"{{}} {sign} {{}}" for sign in ("=", "!=", "<", "<=", ">", ">=")},
    "contains": "{}::TEXT ILIKE '%' || {} || '%'",
    "missing": "{} IS NULL",
}
INSTRUCTIONS = f"""\
Fill in the form that answers the question from the table. JSON:
calculate: {", ".join(QUERIES)}.
column: the one that the answer comes from.
other: the second column of a correlation, or the one that is highest or lowest; else "".
where: [] unless the question keeps to some rows. Then each has column, \
is ({" ".join(TESTS)}), value."""
EXAMPLES = (
    (
        "Question: Which ship from Oslo carried the most tons?",
        '{"calculate":"with highest","column":"ship","other":"tons",'
        '"where":[{"column":"port","is":"=","value":"Oslo"}]}',
    ),
    (
        "Question: How many ships are there?",
        '{"calculate":"count rows","column":"ship","other":"","where":[]}',
    ),
)
VERDICT = "yes_if: the test of the result that makes the answer yes, with is and value."
VERDICT_EXAMPLES = (
    (
        "Question: Is the heaviest ship called Tern?",
        '{"calculate":"with highest","column":"ship","other":"tons","where":[],'
        '"yes_if":{"is":"=","value":"Tern"}}',
    ),
    (
        "Question: Are most ships from Oslo?",
        '{"calculate":"percent of rows","column":"ship","other":"",'
        '"where":[{"column":"port","is":"=","value":"Oslo"}],"yes_if":{"is":">","value":50}}',
    ),
)


def applies(case: Case) -> bool:
    """A table that is short enough is read instead, which takes in more kinds of question."""
    return query.applies(case) and not case.table_lines and case.kind not in ("list", "table")


def run(case: Case, turn: int) -> AnyAttempt:
    assert case.table, "it applies only to a table"
    definition = Definition(case.database.stack(case.table.name), case.need)
    is_verdict = case.kind == "yes_no"
    prompt = Prompt(
        f"{INSTRUCTIONS}\n{VERDICT}" if is_verdict else INSTRUCTIONS,
        "\n".join([*definition.lines(), f"Question: {case.task.question}"]),
        VERDICT_EXAMPLES if is_verdict else EXAMPLES,
    )
    schema = _schema(tuple(definition.names[it.name] for it in definition.columns), is_verdict)
    form = case.models.ask("research", prompt, schema, 200, turn).value.model_dump()
    return query.querying(sql_of(form, case.table.name), case)


def sql_of(form: dict[str, Any], table: str) -> str:
    tests = " AND ".join(map(_test, form["where"]))
    rows = f"{table} WHERE {tests}" if tests else table
    names = {"column": form["column"], "other": form["other"] or form["column"]}
    sql = QUERIES[form["calculate"]].format(table=table, rows=rows, **names)
    return f"SELECT {_test(form['yes_if'] | {'column': f'({sql})'})}" if "yes_if" in form else sql


def _test(test: dict[str, Any]) -> str:
    """DuckDB reads a quoted whole number as whatever type the column has."""
    value = test["value"]
    text = str(value).replace("'", "''")
    return TESTS[test["is"]].format(
        test["column"], text if isinstance(value, float) else f"'{text}'"
    )


def _schema(columns: tuple[str, ...], is_verdict: bool) -> type[BaseModel]:
    def one_of(*values: str) -> Any:
        choices: Any = Literal[values]
        return choices, ...

    test: dict[str, Any] = {
        "is": one_of(*TESTS),
        "value": (int | float | Words, ...),
    }
    where: Any = create_model("Where", column=one_of(*columns), **test)
    then: dict[str, Any] = {"yes_if": (create_model("Then", **test), ...)} if is_verdict else {}
    return create_model(
        "QueryForm",
        calculate=one_of(*QUERIES),
        column=one_of(*columns),
        other=one_of("", *columns),
        where=(list[where], Field(json_schema_extra={"maxItems": 4})),
        **then,
    )


ROUTE = Route("query_form", "candidate", 0.7, 1, applies, lambda _: cost_of(550, 50), run)
