"""DuckDB's errors in words that a small model can act on."""

import re

from surefoot.console import one_line
from surefoot.tables.notes import extras_line, likeliest, schema_line
from surefoot.tables.stack import Stack

_HINTS = [
    (
        r"(?i)column .*not found|does not have a column",
        "Use the column names below. Text values go in 'single quotes'.",
    ),
    (
        r"must appear in the GROUP BY",
        "For the row with the largest value, write ORDER BY ... DESC LIMIT 1 instead of MAX.",
    ),
    (r"Overflow in", "Cast one side to DOUBLE or HUGEINT."),
    (r"No function matches.*BOOLEAN", "To use a BOOLEAN as 0 or 1, cast it: x::INTEGER."),
    (r"(?i)division by zero", "Divide by NULLIF(x, 0)."),
    (
        r"Conversion Error|Cannot compare values|No function matches",
        "Mind the types below: write numbers bare (1234.5), dates as '2001-12-31' or year(d),"
        " and use LIKE only on TEXT. Add _text to a column's name for its text as written.",
    ),
]


def advice(error: str, tables: list[Stack], sql: str) -> str:
    cause = re.split(r"\n\s*\n|\n\s*Candidate|\nLINE \d|You might need to add", error)[0]
    first = one_line(re.sub(r"^[\w ]+ Error: ", "", cause), 300)
    lines = [first if first.endswith((".", "?", "!")) else f"{first}."]
    if error.startswith("Parser Error"):
        lines.append("Write one DuckDB SELECT, with column names exactly as the schema has them.")
    lines += [hint for pattern, hint in _HINTS if re.search(pattern, error)][:1]
    for table in tables:
        columns = likeliest(table, sql)
        lines += [schema_line(table, columns), extras_line(table, columns)]
    return "\n".join(lines)
