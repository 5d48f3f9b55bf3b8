from pydantic import BaseModel

from surefoot.audit.computations import Computation
from surefoot.errors import ToolError
from surefoot.policy.operations import LOCAL_SEARCH
from surefoot.sources.source import Table
from surefoot.sources.view import View
from surefoot.tools.catalogue import tables_of
from surefoot.tools.outputs import filed, observed, premises
from surefoot.tools.tool import Observation, Tool, Workspace


class Arguments(BaseModel):
    sql: str


def run(arguments: Arguments, work: Workspace, view: View) -> Observation:
    # Imported here: it is slow to load, and most questions never need it.
    from surefoot.audit.queries import audit_query

    tables_of(work)
    found = work.database.query(arguments.sql, work.perception.stop, for_one_value=True)
    # A sum of cells that could not be read is not one of no rows.
    if all(cell == "NULL" for row in found.rows for cell in row) and not (
        found.rows and found.doubts and found.covers
    ):
        raise ToolError(
            " ".join(["No row matches. Look at how the cells are written.", *found.notes])
        )
    # Beside the answer, a model often selects what it sorted by. The answer comes first.
    is_value = len(found.columns) == 1 or (len(found.columns) == 2 and found.total_rows == 1)
    is_value &= found.total_rows == len(found.rows)
    output = Table(columns=found.columns, rows=[list(row) for row in found.rows])
    ran = Computation(
        language="sql",
        code=arguments.sql,
        output=filed(output, found.notes, work),
        value=_value(found.rows) if is_value else "",
        tables=found.tables,
        doubts=found.doubts,
        other_values=list(map(_value, found.other_results)) if is_value else [],
        warnings=found.warnings,
    )
    return observed(audit_query(ran, premises(view, work)), work)


def _value(rows: list[list[str]]) -> str:
    firsts = [row[0] for row in rows]
    return ", ".join(firsts if len(set(firsts)) > 1 else firsts[:1])


TOOL = Tool(
    "query_table",
    "sql: one DuckDB SELECT over the listed tables. Use it for any count, sum, extreme or filter.",
    Arguments,
    LOCAL_SEARCH,
    lambda work: bool(tables_of(work)),
    run,
)
