"""DuckDB, in the child."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime, time
from decimal import Decimal
from typing import Any

import duckdb

from surefoot.sandbox.child import Message, serve
from surefoot.tables.usage import only_reads, usage_of

_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    # With no folder for it, nothing is spilled to disk.
    "temp_directory": "",
    # A division by zero is an error, not `inf`.
    "ieee_floating_point_ops": False,
    "default_collation": "nocase",
    # One thread gives ties and groups the same order in every run.
    "threads": 1,
}
_BATCH = 10_000
_WIDTH = 100


class Engine:
    def __init__(self) -> None:
        self._database = duckdb.connect(config=_SETTINGS)

    def answer(self, request: Message) -> Message:
        steps: dict[str, Callable[..., Message]] = {
            step.__name__: step for step in (self.lock, self.parse, self.load, self.run)
        }
        try:
            return steps[request.pop("step")](**request)
        except (duckdb.OutOfMemoryException, MemoryError):
            return {"error": "", "memory": True}
        except RecursionError:
            return {"error": "The query is nested too deeply. Simplify it."}
        except duckdb.Error as error:
            return {"error": str(error)[:2000]}

    def lock(self, megabytes: int) -> Message:
        self._database.execute(f"SET memory_limit = '{megabytes:d}MiB'")
        self._database.execute("SET lock_configuration = true")
        return {}

    def parse(self, sql: str) -> Message:
        [(text,)] = self._database.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()
        tree = json.loads(text)
        if tree["error"] and tree["error_type"] == "parser":
            return {"error": f"Parser Error: {tree['error_message']}"}
        if tree["error"] or len(tree["statements"]) != 1 or not only_reads(tree):
            return {"error": "Send exactly one SELECT statement. The tables cannot be changed."}
        return asdict(usage_of(tree["statements"]))

    def load(
        self, name: str, columns: list[tuple[str, str, str]], rows: int, first: bool
    ) -> Message:
        """Names and types are Surefoot's own. Cells arrive as parameters, a line each."""
        numbered = list(enumerate(columns, 1))
        # The time to plan one SELECT grows with the square of its columns.
        parts = (_select(numbered[n : n + _WIDTH]) for n in range(0, len(columns), _WIDTH))
        into = f'CREATE OR REPLACE TABLE "{name}" AS' if first else f'INSERT INTO "{name}"'
        self._database.execute(
            f"{into} SELECT * FROM {' POSITIONAL JOIN '.join(parts)} LIMIT {rows:d}",
            [values for _, _, values in columns],
        )
        return {}

    def run(self, sql: str, rows: int, characters: int) -> Message:
        with self._database.cursor() as cursor:
            cursor.execute("BEGIN TRANSACTION READ ONLY")
            result = cursor.execute(sql)
            columns = [column[0] for column in result.description]
            casts = ["::VARCHAR" * (str(column[1]) == "INTERVAL") for column in result.description]
            if any(casts):
                # Python has no months, so an interval of one year would arrive as 360 days.
                fields = ", ".join(f"#{n}{cast}" for n, cast in enumerate(casts, 1))
                result = cursor.execute(f"SELECT {fields} FROM query(?)", [sql])
            return {"columns": columns} | _rows(result, rows, characters)


def _rows(result: duckdb.DuckDBPyConnection, rows: int, characters: int) -> Message:
    kept: list[list[str]] = []
    total = 0
    while batch := result.fetchmany(_BATCH):
        total += len(batch)
        for row in batch[: max(rows - len(kept), 0)] if characters >= 0 else ():
            texts = [_text(value) for value in row]
            characters -= sum(map(len, texts))
            if characters < 0:
                break
            kept.append(texts)
    return {"rows": kept, "total": total}


def _select(columns: list[tuple[int, tuple[str, str, str]]]) -> str:
    lists = ", ".join(f"unnest(string_split(${n} COLLATE C, chr(10))) AS c{n}" for n, _ in columns)
    casts = ", ".join(f'{_cast(f"c{n}", type_)} AS "{name}"' for n, (name, type_, _) in columns)
    return f"(SELECT {casts} FROM (SELECT {lists}))"


def _cast(column: str, type_: str) -> str:
    value = f"CAST(CASE WHEN strlen({column}) > 0 THEN {column} END AS {type_})"
    if type_.startswith("DECIMAL"):
        # Narrow decimals are quick to parse, but their products overflow.
        return f"CAST({value} AS DECIMAL(38,{type_.partition(',')[2]})"
    return value


def _text(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).lower()
        case float() if math.isfinite(value):
            # Noise in the last digits is dropped, as in 0.30000000000000004. Real ones stay.
            digits = f"{value + 0:.13g}"
            digits = digits if float(digits) == float(f"{value:.15g}") else repr(value)
            return _text(Decimal(digits)) if 1e-20 < abs(value) < 1e21 else digits
        case Decimal():
            digits = f"{value:f}"
            return digits.rstrip("0").rstrip(".") if "." in digits else digits
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case list() | tuple():
            return f"[{', '.join(map(_text, value))}]"
        case dict():
            return "{" + ", ".join(f"{_text(k)}: {_text(v)}" for k, v in value.items()) + "}"
    return str(value)


if __name__ == "__main__":
    serve(Engine().answer)
