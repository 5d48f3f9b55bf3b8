"""JSON and JSON Lines. Lists of records become tables, and the rest `path: value` lines."""

import json
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from surefoot.errors import UnreadableFile
from surefoot.readers.header import column_names, stands_out
from surefoot.readers.perception import Perception
from surefoot.readers.spans import check_size
from surefoot.readers.text.plain import decode, unfenced
from surefoot.results import Attachment
from surefoot.sources.source import Cell, Passage, Source, Table

Record = dict[str, Any]

_BETWEEN_VALUES = re.compile(r"(?:[\s,]+|//[^\n]*)*+")


def read_json(attachment: Attachment, _: Perception) -> list[Source]:
    name = attachment.name
    text, notes = decode(attachment)
    values, numbers = _values(unfenced(text), name)
    is_lines = len(values) > 1 or name.lower().endswith((".jsonl", ".ndjson"))
    if is_lines and _are_records(values):
        return [Source(title=name, blocks=list(tables_of(values, "", name, numbers)), notes=notes)]
    blocks = _blocks(values[0] if len(values) == 1 else values, "", name) if values else []
    return [Source(title=name, blocks=list(blocks), notes=notes)]


def tables_of(
    records: Sequence[Record], path: str, name: str, numbers: Sequence[int] = ()
) -> Iterator[Table]:
    """The records' table, then one for each list of records inside them."""
    rows: list[dict[str, Cell]] = []
    inner: dict[str, list[Record]] = {}
    for number, record in zip(numbers or range(1, len(records) + 1), records, strict=True):
        row: dict[str, Cell] = {}
        for key, value in _fields(record, ""):
            if _are_records(value):
                # The parent's first field usually names it.
                parent = {"parent row": number} | {
                    f"parent {k}": row[k]
                    for k in [k for k in row if not k.startswith("parent ")][:1]
                }
                inner.setdefault(key, []).extend(
                    _record([*parent.items(), *v.items()]) for v in value
                )
                value = f"({len(value)} in table {_joined(path, key)})"
            row[_unused(key, row)] = cell_of(value)
        rows.append(row)
    columns = list(dict.fromkeys(key for row in rows for key in row))
    check_size(len(rows), len(columns), name)
    if columns:
        yield Table(
            title=path,
            where=path,
            columns=columns,
            rows=[[row.get(column, "") for column in columns] for row in rows],
            row_numbers=list(numbers),
        )
    for key, children in inner.items():
        yield from tables_of(children, _joined(path, key), name)


def _values(text: str, name: str) -> tuple[list[Any], list[int]]:
    """Each top-level value, and the line that it starts on."""
    decoder = json.JSONDecoder(object_pairs_hook=_record, parse_constant=str, strict=False)
    values, numbers = [], []
    counted, line, end = 0, 1, 0
    while (start := _skipped(text, end)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise UnreadableFile(
                f"{name} is not valid JSON at line {error.lineno}, column {error.colno}:"
                f" {error.msg}. Correct it, or rename the file to .txt to read it as text."
            ) from error
        values.append(value)
        numbers.append(line)
    return values, numbers


def _skipped(text: str, start: int) -> int:
    between = _BETWEEN_VALUES.match(text, start)
    return between.end() if between else start


def _record(pairs: list[tuple[str, Any]]) -> Record:
    """A key that is written twice keeps both values."""
    record: Record = {}
    for key, value in pairs:
        record[_unused(_clean(key), record)] = value
    return record


def _unused(key: str, record: Record) -> str:
    return f"{key} ({len(record) + 1})" if key in record else key


def _blocks(value: Any, path: str, name: str) -> Iterator[Passage | Table]:
    if _are_records(value) and (len(value) > 1 or not path):
        yield from tables_of(value, path, name)
    elif _are_keyed_records(value):
        keyed = [_record([("key", key), *record.items()]) for key, record in value.items()]
        yield from tables_of(keyed, path, name)
    elif _is_matrix(value):
        rows = [[cell_of(cell) for cell in row] for row in value]
        depth = int(stands_out(rows[0], rows[1:]))
        columns = column_names(rows[:depth], len(rows[0]))
        yield Table(title=path, where=path, columns=columns, rows=rows[depth:])
    elif isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _blocks(item, _joined(path, key), name)
    elif isinstance(value, list) and value:
        if all(map(_is_scalar, value)) and len(value) > 1:
            yield Table(title=path, where=path, columns=[path], rows=[[cell_of(v)] for v in value])
            return
        for index, item in enumerate(value):
            yield from _blocks(item, f"{path}[{index}]", name)
    else:
        text = "null" if value is None else cell_of(value)
        yield Passage(text=f"{path}: {text}" if path else str(text), where=path)


def _fields(record: Record, path: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and value:
            yield from _fields(value, _joined(path, key))
        else:
            yield _joined(path, key), value


def cell_of(value: Any) -> Cell:
    if isinstance(value, str):
        return _clean(value)
    if value is None:
        return ""
    if type(value) is int and abs(value) < 2**63:
        return value
    if type(value) is float and math.isfinite(value):
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    return _clean(json.dumps(value, ensure_ascii=False))


def _clean(text: str) -> str:
    """An escape can spell half a surrogate pair, which cannot be stored."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    return text.replace("\0", "").strip()


def _joined(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def _is_scalar(value: Any) -> bool:
    return not isinstance(value, dict | list)


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _are_keyed_records(value: Any) -> bool:
    if not isinstance(value, dict) or len(value) < 2 or not _are_records(list(value.values())):
        return False
    keys = [set(record) for record in value.values()]
    return len(set.intersection(*keys)) * 2 > len(set.union(*keys))


def _is_matrix(value: Any) -> bool:
    return (
        isinstance(value, list)
        and len(value) > 1
        and all(isinstance(row, list) and len(row) == len(value[0]) > 0 for row in value)
        and all(_is_scalar(cell) for row in value for cell in row)
    )
