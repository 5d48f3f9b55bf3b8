"""A random pivot or ledger gives its true sums or a doubt, and never another number."""

import csv
import random
from dataclasses import dataclass, field
from io import BytesIO, StringIO

import pytest
from openpyxl import Workbook
from openpyxl.styles import Alignment

from surefoot.stop import Stop

REGIONS = ["North", "South", "East", "West", "Coast"]
ITEMS = ["Apples", "Pears", "Plums", "Rope", "Tar", "Nets", "Oars", "Salt", "Tea", "Wax"]
LIKE_TOTALS = ["Total", "Average", "Total Care", "All Saints", "Net curtains", "Balance board"]


@dataclass
class Sheet:
    header: list[str]
    rows: list[list] = field(default_factory=list)
    depths: dict[int, int] = field(default_factory=dict)
    sums: dict[str, int] = field(default_factory=dict)
    """In cents, by the condition that picks the rows."""

    def count(self, cents, *conditions):
        for condition in ("true", *conditions):
            self.sums[condition] = self.sums.get(condition, 0) + cents


def amounts(chance):
    most, step = chance.choice([(99, 100), (999, 100), (40, 5000), (99_999, 1)])
    return lambda: chance.randint(1, most) * step


def items(chance, least=1):
    names = chance.sample(ITEMS, chance.randint(least, 5))
    return [chance.choice(LIKE_TOTALS) if chance.random() < 0.06 else name for name in names]


def pivot(chance):
    """Groups within groups, with totals above or below, labelled or not."""
    layout = chance.choice(["compact", "tabular", "repeated", "outline"])
    is_wide, amount = layout != "compact", amounts(chance)
    sheet = Sheet(["region", "item", "amount"] if is_wide else ["item", "amount"])
    is_above = layout == "outline" or (layout == "compact" and chance.random() < 0.5)
    pattern = "{}" if is_above else chance.choice(["{} Total", "Total {}", "Subtotal", "{}", ""])
    has_subtotals = layout in ("compact", "outline") or chance.random() < 0.8

    def group(name, depth):
        start, total = len(sheet.rows), 0
        if depth == 0 and not is_wide and chance.random() < 0.3:
            total = sum(group(f"{name} {half}", 1) for half in ("inner", "outer"))
        for n, item in enumerate([] if total else items(chance, 1 if pattern[2:] else 2)):
            total += (cents := amount())
            written = name if layout == "repeated" or (layout == "tabular" and not n) else ""
            sheet.rows.append([depth + 1, *[written] * is_wide, item, cents])
            sheet.count(cents, *[f"region = '{name}'"] * is_wide)
        if has_subtotals:
            row = [depth, pattern.format(name), *[""] * is_wide, total]
            sheet.rows.insert(start if is_above else len(sheet.rows), row)
        return total

    total = sum(group(name, 0) for name in chance.sample(REGIONS, chance.randint(2, 4)))
    if chance.random() < 0.7:
        sheet.rows.append([0, chance.choice(["Grand Total", "Total"]), *[""] * is_wide, total])
    depths = {n: row.pop(0) for n, row in enumerate(sheet.rows)}
    sheet.depths = depths if not is_wide and chance.random() < 0.5 else {}
    return sheet


def ledger(chance):
    """Payments between balances, over pages, with a date on each row or once a day."""
    sheet, amount = Sheet(["day", "item", "amount"]), amounts(chance)
    is_once, balance = chance.random() < 0.5, chance.choice([0, amount()])
    if balance:
        sheet.rows.append([chance.choice(["", "2024-03-01"]), "Opening balance", balance])
    for day in sorted(chance.sample(range(2, 29), chance.randint(2, 6))):
        for n, item in enumerate(items(chance)):
            balance += (cents := amount() * chance.choice([1, 1, -1]))
            sheet.rows.append(["" if is_once and n else f"2024-03-{day:02}", item, cents])
            sheet.count(cents, f"day = '2024-03-{day:02}'")
        if chance.random() < 0.2:
            sheet.rows += [["", f"{it} forward", balance] for it in ("Carried", "Brought")]
    if chance.random() < 0.8:
        sheet.rows.append([chance.choice(["", "2024-03-31"]), "Closing balance", balance])
    return sheet


def saved(sheet, chance):
    rows = [sheet.header, *([*row[:-1], row[-1] / 100] for row in sheet.rows)]
    gap = chance.randrange(3, 40)
    if chance.random() < 0.5:
        for n, depth in sheet.depths.items():
            rows[n + 1][0] = "   " * depth + rows[n + 1][0]
        csv.writer(file := StringIO()).writerows([*rows[:gap], [], *rows[gap:]])
        return "a.csv", file.getvalue().encode()
    book = Workbook()
    for row in rows:
        book.active.append([cell or None if isinstance(cell, str) else cell for cell in row])
    is_grouped = chance.random() < 0.5
    for n, depth in sheet.depths.items():
        book.active.row_dimensions[n + 2].outline_level = depth * is_grouped
        book.active.cell(n + 2, 1).alignment = Alignment(indent=depth * (not is_grouped))
    book.save(file := BytesIO())
    return "a.xlsx", file.getvalue()


def outcomes(build, seed, database, tables_in):
    """For the whole table and one group: `right`, `doubt`, or what is wrong."""
    sheet = build(chance := random.Random(seed))
    [table] = tables_in(*saved(sheet, chance))
    database.add("t9000", table)
    for condition in dict.fromkeys(["true", chance.choice(list(sheet.sums))]):
        found = database.query(f"SELECT sum(amount) * 100 FROM t9000 WHERE {condition}", Stop())
        is_right = found.rows == [[str(sheet.sums[condition])]]
        yield "doubt" if found.doubts else "right" if is_right else (seed, condition, sheet.rows)


@pytest.mark.parametrize("build", [pivot, ledger])
def test_a_sum_is_right_or_in_doubt_and_mostly_right(database, tables_in, build):
    found = [it for seed in range(120) for it in outcomes(build, seed, database, tables_in)]
    assert [it for it in found if it not in ("right", "doubt")] == []
    assert found.count("right") > 0.75 * len(found)
