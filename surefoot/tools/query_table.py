from collections import Counter

from pydantic import BaseModel

from surefoot.errors import ToolError
from surefoot.evidence.lines import locator, row_text
from surefoot.evidence.notebook import Computation
from surefoot.evidence.sources import Table
from surefoot.evidence.tokens import estimate_tokens
from surefoot.policy.operations import LOCAL_SEARCH
from surefoot.tools.outputs import filed
from surefoot.tools.tool import Observation, Tool, Workspace

SAMPLE_ROWS = 3
DESCRIBED_TABLES = 4


class Arguments(BaseModel):
    sql: str


def run(arguments: Arguments, work: Workspace) -> Observation:
    database = work.equipment.database
    for name, (_, _, table) in work.desk.tables().items():
        database.add(name, table)
    found = database.query(arguments.sql, work.equipment.perception.stop)
    if not found.rows:
        raise ToolError(
            " ".join(["No row matches. Look at how the cells are written.", *found.notes])
        )
    notes = list(found.notes)
    if found.total_rows > len(found.rows):
        notes.append(f"These are the first {len(found.rows)} of {found.total_rows} rows.")
    output = Table(columns=found.columns, rows=[list(row) for row in found.rows])
    return filed(
        output, Computation(language="sql", code=arguments.sql, tables=found.tables), notes, work
    )


def catalogue(work: Workspace) -> list[str]:
    """The likeliest tables with their schemas and sample rows, and the others by their headers."""
    tables = work.desk.tables()
    text: list[str] = []
    room = work.room
    unlisted: list[str] = []
    for place, name in enumerate(_by_relevance(work)):
        table = tables[name][2]
        brief = (
            f"{name} ({len(table.rows)} rows) {table.title[:60]}: {row_text(table.columns)[:120]}"
        )
        entry = described(name, work) if place < DESCRIBED_TABLES else [brief]
        if text and estimate_tokens("\n".join(entry)) > room:
            entry = [brief]
        room -= estimate_tokens("\n".join(entry))
        if room < 0 and text:
            unlisted.append(name)
        else:
            text += entry
    if unlisted:
        text.append(f"Also {', '.join(unlisted[:60])}. SELECT * FROM one LIMIT 3 shows it.")
    return text


def described(name: str, work: Workspace) -> list[str]:
    source_id, _, table = work.desk.tables()[name]
    work.equipment.database.add(name, table)
    schema, *notes = work.equipment.database.describe(name)
    where = f"{locator(work.desk.library.source(source_id), table.where)} {table.title}"
    samples = [f"e.g. {row_text(row)[:400]}" for row in table.rows[:SAMPLE_ROWS]]
    rest = [f"from {' '.join(where.split())[:300]}", *samples, *notes]
    return [schema, *(f"  {line}" for line in rest)]


def _by_relevance(work: Workspace) -> list[str]:
    """Tables whose lines match the need best come first; among equals, the larger."""
    tables = work.desk.tables()
    if len(tables) < 2:
        return list(tables)
    ranked = work.desk.rank(work.need, dict.fromkeys(key for key, _, _ in tables.values())).refs
    merit: Counter[tuple[str, int]] = Counter()
    for place, ref in enumerate(ranked):
        line = work.desk.library.line(ref)
        merit[ref[0], line.block] += (30 if line.kind == "header" else 10) * 100 // (place + 10)
    recent = {
        work.desk.ref(n)[0] for call in work.desk.notebook.calls[-2:] for n in call.view.lines
    }

    def standing(name: str) -> tuple[bool, bool, int, int]:
        key, block, table = tables[name]
        is_data = len(table.rows) > 2 and len(table.columns) > 1 and any(table.columns)
        return key in recent, is_data, merit[key, block], len(table.rows)

    return sorted(tables, key=standing, reverse=True)


TOOL = Tool(
    "query_table",
    "sql: one DuckDB SELECT over the listed tables. Use it for any count, sum, extreme or filter.",
    Arguments,
    LOCAL_SEARCH,
    lambda work: work.task.web or work.task.corpus or bool(work.desk.tables()),
    run,
)
