"""What a table of cells says in answer to a question about all of its files."""

from collections.abc import Sequence
from decimal import Decimal

from surefoot.console import one_line
from surefoot.extraction.columns import as_text
from surefoot.extraction.tally import FIGURE, Query, Tally
from surefoot.extraction.units import plain_unit
from surefoot.results import Abstention, AnswerTable, Evidence, Result
from surefoot.results.fields import Cell, FileRow
from surefoot.tables.reading import listed
from surefoot.values.numbers import denoised

SHOWN = 50
"""Files that a result names or quotes. Its `table` has them all."""
CHECKS = (
    "the question was put to every file, and each cell that counts passed its own checks",
    "two plans agree, and use the question's names and numbers and no others",
    "code wrote the query from the plan",
)


def conclusion(
    query: Query, rows: Sequence[FileRow], others: Sequence[str], is_thorough: bool
) -> Result:
    """`others` are the folder's files that are no documents. `is_thorough` says that a file was
    read whole before it was taken not to state a value."""
    tally = query.run(rows)
    read = sum(any(it.status != "failed" for it in row.cells.values()) for row in rows)
    coverage = f"{read:,} of {len(rows):,} files read"
    table = AnswerTable(
        columns=["file", *(it.question for it in query.fields.values())],
        rows=[[row.file, *map(_shown, row.cells.values())] for row in rows],
    )
    sure = set(tally.matching)
    matching = [row for row in rows if row.file in sure]
    result = Result(
        status="abstained",
        table=table,
        evidence=_evidence(tally, table, matching, coverage),
        warnings=_warnings(rows, others, tally, is_thorough),
    )
    units = {plain_unit(unit): unit for unit in _units(matching)}
    answer = _answer(tally, next(iter(units.values()), ""))
    if doubt := _doubt(query, tally, answer, list(units.values())):
        return result.model_copy(update={"cause": doubt[0], "reason": f"{doubt[1]} {coverage}."})
    answered = {"status": "answered", "answer": answer, "basis": "computed", "checks": [*CHECKS]}
    return result.model_copy(update=answered | {"reason": f"{coverage}."})


def _doubt(
    query: Query, tally: Tally, answer: str, units: list[str]
) -> tuple[Abstention, str] | None:
    job, sure = query.survey.job, len(tally.matching)
    if len(units) > 1:
        return "ambiguous", f"The figures are in different units: {listed(units)}."
    if tally.open:
        unsure = f"Unsure of: {listed(tally.open, SHOWN)}."
        if job in ("count", "list"):
            some = f" These surely do: {listed(tally.matching, SHOWN)}." * (
                job == "list" and sure > 0
            )
            return "unsure", f"{sure:,} to {sure + len(tally.open):,} files match.{some} {unsure}"
        partial = f"The {sure:,} files that are sure give {answer}. " if sure else ""
        return "unsure", f"{partial}{unsure}"
    if not sure and job != "count":
        return "no_evidence", "No file matches."
    if job.startswith("name") and len(tally.values) > 1:
        return "ambiguous", f"These tie: {listed(map(str, tally.values), SHOWN)}."
    return None


def _answer(tally: Tally, unit: str) -> str:
    values = [it for it in tally.values if it is not None]
    if values and isinstance(values[0], float):
        return f"{denoised(Decimal(repr(values[0]))):f} {unit}".strip()
    return ", ".join(map(str, values))


def _units(rows: Sequence[FileRow]) -> list[str]:
    return [it.cells[FIGURE].unit for it in rows if FIGURE in it.cells and it.cells[FIGURE].unit]


def _shown(cell: Cell) -> str:
    if cell.status == "found":
        return f"{as_text(cell.value)} {cell.unit}".strip()
    return f"({cell.status}, guess: {cell.guess})" if cell.guess else f"({cell.status})"


def _evidence(
    tally: Tally, table: AnswerTable, matching: Sequence[FileRow], coverage: str
) -> list[Evidence]:
    lines = [" | ".join(map(one_line, row)) for row in [table.columns, *table.rows[:SHOWN]]]
    lines += [f"and {more:,} more" for more in [len(table.rows[SHOWN:])] if more]
    quoted = [
        it for row in matching[:SHOWN] for cell in row.cells.values() for it in cell.evidence[:1]
    ]
    return [
        Evidence(text="\n".join(lines), locator=coverage),
        Evidence(text=tally.sql, locator="sql code, run on that table"),
        *quoted,
    ]


def _warnings(
    rows: Sequence[FileRow], others: Sequence[str], tally: Tally, is_thorough: bool
) -> list[str]:
    cells = [(row.file, it) for row in rows for it in row.cells.values()]
    silent = [file for file, it in cells if it.status == "not_found" and file not in tally.open]
    where = "" if is_thorough else " in their likeliest passages"
    notes = [f"Left out, as no answer was found{where}: {listed(silent, SHOWN)}."] if silent else []
    notes += [f"Not read, as they are no documents: {listed(others)}."] if others else []
    notes += [f"{file}: {it.reason}" for file, it in cells if it.status == "failed"]
    notes += [note for _, it in cells for note in it.warnings]
    return list(dict.fromkeys(notes))[:SHOWN]
