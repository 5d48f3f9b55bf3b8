"""One SELECT over the question's tables: mended, run and audited."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from pydantic import BaseModel

from surefoot.audit.computations import Computation, Constant
from surefoot.errors import ToolError
from surefoot.policy.operations import LOCAL_SEARCH
from surefoot.sources.source import Table
from surefoot.sources.view import View
from surefoot.tables.definition import ROWS_SEARCHED, short_names
from surefoot.tables.stack import Stack
from surefoot.tools.catalogue import Offer, likeliest_table, tables_of
from surefoot.tools.outputs import filed, observed, premises
from surefoot.tools.tool import Observation, Tool, Workspace
from surefoot.values.numbers import numbers_in

if TYPE_CHECKING:
    from sqlglot import exp

_YEAR = re.compile(r"(?<![\d.])(?:1[6-9]|20)\d\d(?![\d.])")
LONGEST_NAME = 6
"""In words."""


class Arguments(BaseModel):
    sql: str


def run(arguments: Arguments, work: Workspace, view: View) -> Observation:
    # Imported here: sqlglot is slow to load, and most questions never need it.
    from surefoot.audit.queries import audit_query
    from surefoot.audit.query_values import Value, value_of
    from surefoot.tools.sql_mending import mended

    tables = tables_of(work)
    likeliest = (likeliest_table(work) or next(iter(tables.values()))).name
    stack = work.database.stack(likeliest)
    short = short_names(stack)
    headers: dict[str, Sequence[str]] = {
        it.name: (it.header, short[it.name]) for it in stack.columns
    }
    headers |= {name: () for name in stack.fields if name not in headers}
    sql, tree = mended(arguments.sql, likeliest, headers, only=len(tables) == 1)
    found = work.database.query(sql, work.perception.stop)
    # A sum of cells that could not be read is not one of no rows.
    if all(cell == "NULL" for row in found.rows for cell in row) and not (
        found.rows and found.doubts and found.covers
    ):
        advice = "No row matches. Look at how the cells are written."
        raise ToolError(" ".join([advice, *found.notes]))
    value, others, misfit = Value("NULL"), [], ""
    try:
        if found.total_rows > len(found.rows):
            raise ToolError("It gave too much. Select only what is asked for.")
        if found.rows != [["NULL"]]:
            value = value_of(found.rows, tree, work.kind, is_sure=work.is_sure_of_kind)
        others = [it[0][value.column] for it in found.other_results if it and it[0]]
    except ToolError as error:
        value, misfit = Value(""), str(error)
    stacks = list(map(work.database.stack, found.tables))
    output = Table(columns=found.columns, rows=[list(row) for row in found.rows])
    ran = Computation(
        language="sql",
        code=sql,
        output=filed(output, found.notes, work),
        value=value.text,
        is_table=value.is_table,
        tables=found.tables,
        headers=[it.header for stack in stacks for it in stack.columns if it.name in sql.lower()],
        ambiguities=found.doubts,
        tie=_tie(tree, value.column, work) if value.text else "",
        other_values=others,
        warnings=found.warnings,
    )
    named, years = _named(stacks[0], tables[stacks[0].name], sql, work) if stacks else ([], [])
    year = years[0] if len(years) == 1 else ""
    seen = observed(audit_query(ran, tree, value.column, premises(view, work), named, year), work)
    return replace(seen, remarks=[*filter(None, [misfit]), *seen.remarks])


def _tie(tree: "exp.Expr", column: int, work: Workspace) -> str:
    """Says so if the winner that it picks has an equal."""
    from surefoot.audit.queries import tie_breaks

    winners: list[set[str]] = []
    for sql in tie_breaks(tree):
        with suppress(ToolError):
            rows = work.database.query(sql, work.perception.stop).rows
            winners.append({row[column] for row in rows})
    if len(winners) < 2 or winners[0] == winners[1]:
        return ""
    return f"There is a tie, which takes in {' and '.join(sorted(winners[0] ^ winners[1]))}."


def _named(
    table: Stack, offer: Offer, sql: str, work: Workspace
) -> tuple[list[Constant], list[str]]:
    """The question's numbers, and the names in it that stand in some rows and not in others. Those
    that the table's own title or header has may be about all of it. Then the table's years."""
    question = work.topic
    page = work.library.source(offer.places[0][0]).title
    title = " ".join([page, offer.origin, *(it.header for it in table.columns)]).casefold()
    columns = [set(islice(table.data(it.name), ROWS_SEARCHED)) for it in table.columns]
    cells = {cell for column in columns if len(column) > 1 for cell in column}
    years = [*{year for cell in cells for year in _YEAR.findall(cell)}]
    named: list[Constant] = [
        abs(number.value)
        for number in numbers_in(question)
        if (text := question[number.start : number.end]).casefold() not in title
        and number.value > 1
        and text[0].isdigit()
        and (years or not _YEAR.fullmatch(text))
    ]
    # A lone word in lower case, such as "average", may be a cell only by chance, unless it is one
    # of a column that the query reads.
    read = {
        cell.casefold()
        for it, column in zip(table.columns, columns, strict=True)
        if it.name in sql.lower()
        for cell in column
    }
    words = re.findall(r"[\w'’.-]*\w", question)[1:]
    spans = (words[n : n + size] for n in range(len(words)) for size in range(1, LONGEST_NAME + 1))
    folded = {cell.casefold() for cell in cells if not cell[:1].isdigit()}
    for span in spans:
        name = " ".join(span)
        is_name = len(span) > 1 or (len(name) > 3 and (name[0].isupper() or name in read))
        if is_name and name.casefold() in folded and name.casefold() not in title:
            named.append(name)
    return named, years


TOOL = Tool(
    "query_table",
    "sql: one DuckDB SELECT over the listed tables. Use it for any count, sum, extreme or filter.",
    Arguments,
    LOCAL_SEARCH,
    lambda work: bool(tables_of(work)),
    run,
)
