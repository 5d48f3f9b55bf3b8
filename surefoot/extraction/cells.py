"""From a field's result to a typed cell."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal

from surefoot.extraction.conventions import Conventions, Settled
from surefoot.extraction.units import unit_beside
from surefoot.research.written_dates import dates_written_in
from surefoot.research.written_numbers import numbers_written_in
from surefoot.results import Result
from surefoot.results.fields import Cell, Field, Fields, FileRow, Status, Value
from surefoot.values.equality import quantity
from surefoot.values.numbers import numbers_in

STATUSES: tuple[Status, ...] = ("found", "not_found", "unsure", "failed")


def row_of(
    file: str, fields: Fields, results: Mapping[str, Result], conventions: Conventions
) -> FileRow:
    cells = {name: cell_of(field, results[name], conventions) for name, field in fields.items()}
    return FileRow(file=file, cells=cells)


def is_settled(row: FileRow, results: Mapping[str, Result]) -> bool:
    """False if a value's reading depends on the other files."""
    return not any(
        results[name].answer and (cell.status != "found" or cell.warnings != results[name].warnings)
        for name, cell in row.cells.items()
    )


def cell_of(field: Field, result: Result, conventions: Conventions) -> Cell:
    cell = Cell(
        status="unsure", reason=result.reason, evidence=result.evidence, warnings=result.warnings
    )
    if result.status in ("failed", "pending"):
        return cell.model_copy(update={"status": "failed"})
    if result.answer is None:
        status = "not_found" if result.cause == "no_evidence" else "unsure"
        guess = None if status == "not_found" else result.best_guess
        return cell.model_copy(update={"status": status, "guess": guess})
    typed = _typed(field, result.answer, result, conventions)
    if typed.value is None:
        return cell.model_copy(update={"guess": result.answer, "reason": typed.note})
    return Cell(
        status="found",
        value=typed.value,
        unit=_unit(result.answer, result) if field.type == "number" else "",
        evidence=result.evidence,
        warnings=[*result.warnings, *filter(None, [typed.note])],
    )


def counted(counts: Counter[Status]) -> dict[Status, int]:
    """With every status, in one order."""
    return {status: counts[status] for status in STATUSES}


def _typed(field: Field, answer: str, result: Result, conventions: Conventions) -> Settled[Value]:
    match field.type:
        case "text":
            return Settled(answer)
        case "list":
            return Settled([it.strip() for it in answer.split(";") if it.strip()])
        case "yes_no" if answer.lower() in ("yes", "no"):
            return Settled(answer.lower() == "yes")
        case "choice":
            for option in field.options:
                if option.casefold().rstrip(".") == answer.casefold().rstrip("."):
                    return Settled(option)
        case "date" if len(dates := dates_written_in(answer)) == 1:
            date = conventions.date(dates[0], result)
            return Settled(date.value.isoformat() if date.value else None, date.note)
        case "number":
            return _number(answer, result, conventions)
    return Settled(None, f'"{answer}" is no value of the type {field.type}.')


def _number(answer: str, result: Result, conventions: Conventions) -> Settled[Value]:
    figures = numbers_written_in(answer)
    spelt = {it.value for it in numbers_in(answer)}
    if len(figures) == 1:
        number = conventions.number(figures[0], result)
    elif not figures and len(spelt) == 1:
        number = Settled(spelt.pop())
    else:
        return Settled(None, f'"{answer}" is not one number.')
    if number.value is None:
        return Settled(None, number.note)
    return Settled(
        _plain(-number.value if _is_a_loss(number.value, result) else number.value), number.note
    )


def _plain(value: Decimal) -> int | float:
    return int(value) if value == value.to_integral() else float(value)


def _is_a_loss(value: Decimal, result: Result) -> bool:
    """In a table, brackets stand for a minus sign."""
    line = result.evidence[0] if result.evidence else None
    if value <= 0 or not (line and line.marks and line.place and line.place.row):
        return False
    start, end = line.marks[0]
    cell = line.text[:start].rpartition("|")[2] + "0" + line.text[end:].partition("|")[0]
    return "".join(it for it in cell if it in "()" or it.isalnum()) == "(0)"


def _unit(answer: str, result: Result) -> str:
    """The line's own, or else what the answer counts, as in "12 horses"."""
    spans = [(it.text, *it.marks[0]) for it in result.evidence[:1] if it.marks]
    for text, start, end in [*spans, (answer, 0, len(answer))]:
        figure = next((it for it in numbers_written_in(text) if start <= it.start < end), None)
        spelt = next((it for it in numbers_in(text) if start <= it.start < end), None)
        if figure and (unit := unit_beside(text, figure.start, figure.start + len(figure.text))):
            return unit
        if spelt and not figure and (unit := unit_beside(text, spelt.start, spelt.end)):
            return unit
    return counts[1] if (counts := quantity(answer)) else ""
