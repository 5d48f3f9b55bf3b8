"""`ask`'s result, `status` and `explain` as text."""

from collections import Counter
from collections.abc import Sequence

from surefoot.console import one_line, out, out_json, say
from surefoot.errors import UsageError
from surefoot.results import Result, Score, Step
from surefoot.results.table import ASK, CELLS, ResultsTable, Row


def show_result(result: Result) -> None:
    if result.answer is None:
        out(f"No answer ({result.status}). {one_line(result.reason)}")
        if result.best_guess:
            out(f"Best guess, not verified: {one_line(result.best_guess)}")
        if result.looked_at:
            out(f"Looked at: {one_line('; '.join(result.looked_at), 500)}")
    else:
        out(result.answer)
        out(f"\nEvidence ({result.basis}):")
    for item in result.evidence:
        out("  " + item.text.replace("\n", "\n  "))
        out(f"    - {one_line(item.locator)}")
    if result.rows:
        out("\nRows behind it:")
    for row in result.rows:
        place = ", ".join(filter(None, [row.file, row.sheet, f"row {row.row}"]))
        out(f"  {one_line(place, 200)}: {one_line(' | '.join(row.cells.values()), 200)}")
    if result.more_rows:
        out(f"  and {result.more_rows:,} more")
    for warning in result.warnings:
        out(f"Warning: {one_line(warning, 1000)}")


def show_status(rows: Sequence[Row], *, as_json: bool) -> None:
    if as_json:
        out_json([as_record(row) for row in rows])
        return
    suites = list(dict.fromkeys(row.suite for row in rows))
    for suite in suites:
        members = [row for row in rows if row.suite == suite]
        if len(suites) > 1:
            out(f"{one_line(suite)}:")
        width = max(len(row.task_id) for row in members)
        for row in members:
            result = row.result
            said = result.answer or result.reason or row.question
            out(f"{one_line(row.task_id, 200):<{width}}  {result.status:<9}  {one_line(said, 100)}")
        counts = Counter(row.result.status for row in members)
        out(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))


def listed_rows(table: ResultsTable, suite: str | None) -> list[Row]:
    """The tasks of one suite or, if none is named, of every list that `run` has worked on."""
    rows = table.rows(suite)
    if suite is None:
        rows = [
            row
            for row in rows
            if row.suite not in (ASK, CELLS) and not row.suite.startswith("eval ")
        ]
    if not rows:
        others = [name for name in table.profiles() if name != table.profile]
        hint = (
            f" Other models have some: {'; '.join(others)}. Choose one with --model."
            if others
            else ""
        )
        say(f"No tasks yet for {table.profile}. `run` starts on them.{hint}")
    return rows


def find_row(table: ResultsTable, task_id: str) -> Row:
    """Finds a task by its id or the start of it. If several lists have that id, the latest task
    with a result is taken."""
    rows = table.rows()
    found = [row for row in rows if row.task_id == task_id] or [
        row for row in rows if row.task_id.startswith(task_id)
    ]
    if not found:
        raise UsageError(f'{table.profile} has no task "{task_id}". See `status`, or pass --model.')
    if len(ids := {row.task_id for row in found}) > 1:
        raise UsageError(f'{len(ids)} task ids start with "{task_id}". Give more of it.')
    return max(reversed(found), key=lambda row: row.result.status != "pending")


def as_record(row: Row) -> dict[str, object]:
    return {"task_id": row.task_id, "question": row.question, **row.result.model_dump(mode="json")}


def show_explanation(row: Row) -> None:
    result, usage = row.result, row.result.usage
    out(one_line(f"{row.task_id}: {row.question}") + "\n")
    for number, step in enumerate(result.trace, 1):
        _show_step(number, step)
    out()
    show_result(result)
    out(
        f"\nCost {result.cost}; {usage.calls} model calls; {usage.prompt_tokens} prompt and"
        f" {usage.completion_tokens} reply tokens; {usage.seconds:.1f} s."
    )


def _show_step(number: int, step: Step) -> None:
    out(f"{number:>2}. {step.operation}: {one_line(step.summary)}")
    for detail in filter(None, step.details):
        out(f"      {one_line(detail, 2000)}")
    if decision := step.decision:
        others = ", ".join(f"{score.operation} {score.total:.3f}" for score in decision.runners_up)
        parts = [_score(decision.chosen), others and f"runners-up: {others}"]
        out(f"      ({'; '.join(filter(None, [*parts, f'budget left {decision.budget_left}']))})")


def _score(score: Score | None) -> str:
    if score is None:
        return ""
    return (
        f"score {score.total:.3f} = gain {score.gain:.3f} - cost {score.cost:.3f}"
        f" + lookahead {score.lookahead:.3f}"
    )
