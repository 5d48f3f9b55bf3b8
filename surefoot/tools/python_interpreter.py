import re
from dataclasses import replace
from functools import partial

from pydantic import BaseModel

from surefoot.audit.computations import Computation
from surefoot.audit.programs import audit_program
from surefoot.errors import ToolError
from surefoot.policy.operations import LOCAL_SEARCH
from surefoot.sandbox.libraries import importable
from surefoot.sandbox.python import Limits, Tables, run_python
from surefoot.sources.source import Passage
from surefoot.sources.view import View
from surefoot.tables.export import typed_rows
from surefoot.tools.catalogue import tables_of
from surefoot.tools.outputs import filed, observed, premises
from surefoot.tools.tool import Observation, Tool, Workspace

_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception)\b")
_ON_OTHER_DATA = Limits(seconds=10)
"""Changed data can make a loop endless."""


class Arguments(BaseModel):
    code: str


def run(arguments: Arguments, work: Workspace, view: View) -> Observation:
    cache, stop, files = work.perception.settings.cache, work.perception.stop, work.task.files
    tables: Tables = {name: partial(_rows, name, work) for name in tables_of(work)}
    ran = run_python(arguments.code, files, cache, stop, tables=tables)
    if ran.error:
        # The first line is all that later turns are reminded of.
        lines = sorted(ran.error.splitlines(), key=lambda line: not _EXCEPTION.match(line))
        printed = ran.output[-300:].strip()
        raise ToolError("\n".join([*lines, *([f"It had printed: {printed}"] if printed else [])]))
    if not ran.output.strip():
        raise ToolError("The code printed nothing. End it with print(...).")

    def again(code: str, emptied: bool) -> str | None:
        given = [replace(file, data=b"") for file in files] if emptied else files
        limits = None if code == arguments.code else _ON_OTHER_DATA
        rows: Tables = dict.fromkeys(tables, list) if emptied else tables
        trial = run_python(code, given, cache, stop, limits, rows)
        return None if trial.error else trial.output

    output = filed(Passage(kind="verbatim", text=ran.output), [], work)
    computation = Computation(
        language="python", code=arguments.code, output=output, files=ran.opened, tables=ran.tables
    )
    return observed(audit_program(computation, ran.output, premises(view, work), again), work)


def _rows(name: str, work: Workspace) -> list[dict[str, object]]:
    return typed_rows(work.database.stack(name))


TOOL = Tool(
    "python_interpreter",
    f"code: Python that prints its result. {importable()} table('t1') gives a table as a list of"
    " dicts. Attached files open by name;"
    " runpy.run_path(name, run_name='__main__') runs one.",
    Arguments,
    LOCAL_SEARCH,
    lambda work: True,
    run,
)
