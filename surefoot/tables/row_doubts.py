"""What a result owes to the way that a table's rows were understood: rows that were left out or
may be no data, cells that were filled in, and totals that do not add up."""

from collections.abc import Iterator

from surefoot.tables.doubts import Doubt
from surefoot.tables.reading import is_like, plain_number, without
from surefoot.tables.stack import Cells, Column, Rows, Stack, Variant
from surefoot.tables.usage import Usage

_LEFT_OUT = {
    "total": "totals of other rows",
    "balance": "balances",
    "part": "parts of the row above",
    "header": "repeats of the header",
    "heading": "headings",
}


def merged_once(stack: Stack, usage: Usage) -> dict[str, Cells]:
    """The edits that make a sum count a merged figure once, as its spreadsheet does."""
    return {
        column.name: cells
        for column in stack.columns
        if column.name in usage.added and (cells := _copied(stack, column, "merged", "mild"))
    }


def row_doubts(stack: Stack, usage: Usage, kept: Rows | None) -> Iterator[Doubt]:
    """`kept` are the totals that the query has asked for, or None if it reads `t1_all`."""
    if kept is None:
        yield from _totals_added(stack, usage)
        return
    for kind, noun in _LEFT_OUT.items():
        rows = {
            m: {n for n, it in member.typed.roles.aside.items() if it == kind} - kept.get(m, set())
            for m, member in enumerate(stack.members)
        }
        if any(rows.values()):
            variants = [] if usage.covers and not usage.matches else [[Variant(kept=rows)]]
            yield Doubt(
                f"Left out as {noun}: {stack.named(rows)}.", "mild", variants, len(variants)
            )
    yield from _suspects(stack, usage)
    for column in stack.columns:
        if usage.star or usage.whole_rows or column.name in usage.columns:
            yield from _empty_cells(stack, column, usage)
        if column.name in usage.columns and column.type == "VARCHAR":
            yield from _missing_words(stack, column)
        if column.name in usage.aggregated:
            yield from _merged(stack, column, usage)
            yield from _mismatches(stack, column)
    if usage.added:
        yield from _signs(stack)


def _totals_added(stack: Stack, usage: Usage) -> Iterator[Doubt]:
    """A sum over `t1_all` may take in totals, or data, but both count the same thing twice."""
    totals = {m: set(it.aside) for m, it in enumerate(stack.members) if it.aside}
    data = {m: set(range(stack.members[m].typed.size)) - rows for m, rows in totals.items()}
    if totals and usage.aggregated:
        message = f"The sum takes in data together with rows that are none: {stack.named(totals)}."
        yield Doubt(message, "grave", [[Variant(dropped=totals)], [Variant(dropped=data)]], needs=2)


def _suspects(stack: Stack, usage: Usage) -> Iterator[Doubt]:
    """A query that names just such rows, to find them or to leave them out, has settled them."""
    patterns = [text for _, text in usage.matches]
    patterns += [pattern for *_, filters in usage.references for _, pattern in filters]
    patterns = [it for it in patterns if "%" not in it or not usage.aggregated]
    for gravity in ("grave", "mild"):
        rows: Rows = {}
        for m, typed in enumerate(member.typed for member in stack.members):
            labels = {n: typed.labels[n] for n, it in typed.roles.suspects.items() if it == gravity}
            named = {it for it in set(labels.values()) if any(is_like(it, p) for p in patterns)}
            for column in stack.columns if named else ():
                named -= set(without(stack.cells(column.name, m), {*labels, *typed.roles.aside}))
            if unsettled := {n for n, label in labels.items() if label not in named}:
                rows[m] = unsettled
        if rows:
            yield Doubt(
                f"Counted as data, but may be a total, a balance or a heading: {stack.named(rows)}."
                " Delete the row if it is one, or write it as a formula; if it is data, add a Total"
                " row that adds up with it.",
                gravity,
                [[Variant(dropped=rows)]],
            )


def _mismatches(stack: Stack, column: Column) -> Iterator[Doubt]:
    """Where rows may be missing, only a sum from the first row to the last is in doubt."""
    found = [
        (m, it)
        for m, part in column.parts.items()
        for it in stack.members[m].typed.roles.mismatches
        if it.place == part.place
    ]
    for is_short in (False, True):
        ends: list[Rows] = [{}, {}] if is_short else [{}]
        for m, it in (chosen := [pair for pair in found if pair[1].is_short == is_short]):
            groups = [[it.first], [it.last]] if is_short else [range(it.first, it.last + 1)]
            for rows, group in zip(ends, groups, strict=True):
                rows.setdefault(m, set()).update({*group} - {it.row})
        for m, it in chosen[:1]:
            yield Doubt(
                f"The table states a total of {stack.named({m: [it.row]}, column)}, but its rows"
                f" come to {plain_number(f'{it.summed:.6f}')}. Correct or delete that total, or"
                " the row that is wrong.",
                "grave",
                [[Variant(dropped=rows)] for rows in ends],
                needs=len(ends),
            )


def _signs(stack: Stack) -> Iterator[Doubt]:
    minus = {m: set(it.typed.roles.subtracted) for m, it in enumerate(stack.members)}
    plus = {m: set(range(stack.members[m].typed.size)) - rows for m, rows in minus.items() if rows}
    if plus:
        firsts = [stack.place(m, min(minus[m])) for m in plus]
        yield Doubt(
            f"The sum adds rows that the table's own totals subtract, starting at {firsts[0]}. Ask"
            " for one of its totals, or about the rows of one section.",
            "grave",
            [[Variant(dropped=minus)], [Variant(dropped=plus)]],
            needs=2,
        )


def _empty_cells(stack: Stack, column: Column, usage: Usage) -> Iterator[Doubt]:
    if cells := _copied(stack, column, "filled", "mild"):
        message = f"Filled in from the cell above: {stack.named(cells, column)}."
        yield Doubt(message, "mild", [[Variant({column.name: cells})]])
    cells = _copied(stack, column, "filled", "grave") | _copied(stack, column, "empty", "grave")
    if cells and column.name not in usage.aggregated:
        yield Doubt(
            "These empty cells may repeat the cell above them, or have no value:"
            f" {stack.named(cells, column)}. Write the value, or a dash, in each.",
            "grave",
            [[Variant({column.name: cells})]],
        )


def _missing_words(stack: Stack, column: Column) -> Iterator[Doubt]:
    cells: Cells = {}
    for m in (m for m, part in column.parts.items() if part.unread):
        pairs = enumerate(zip(stack.texts(column, m), stack.cells(column.name, m), strict=True))
        cells[m] = {n: text for n, (text, value) in pairs if text and not value}
    if any(cells.values()):
        message = f"Read as missing values: {stack.named(cells, column)}."
        yield Doubt(message, "mild", [[Variant({column.name: cells})]])


def _merged(stack: Stack, column: Column, usage: Usage) -> Iterator[Doubt]:
    cells = _copied(stack, column, "merged", "mild")
    if cells and column.name in usage.added:
        message = f"A merged cell is counted once, and not again at {stack.named(cells, column)}."
        yield Doubt(message, "mild", [[Variant({column.name: {}})]])
        cells = {}
    if cells := cells | _copied(stack, column, "merged", "grave"):
        yield Doubt(
            "A merged cell may count once, or again in each row that it covers:"
            f" {stack.named(cells, column)}. Unmerge it, and write it where it counts.",
            "grave",
            [[Variant({column.name: cells})]],
        )


def _copied(stack: Stack, column: Column, how: str, gravity: str) -> Cells:
    """The data cells that are copied in this way, each with the value of its other reading."""
    cells: Cells = {}
    for m, part in column.parts.items():
        if (part.copying, part.copying_gravity) == (how, gravity):
            member, values = stack.members[m], stack.cells(column.name, m)
            cells[m] = {
                n: values[int(source)] if how == "empty" else ""
                for n, source in enumerate(member.cells(f"{part.place}.from"))
                if source and n not in member.aside
            }
    return cells
