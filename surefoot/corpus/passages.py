"""JSONL with one `{"text", "title", "id"}` a line."""

import json
from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict, ValidationError

from surefoot.sources.source import Passage, Source

_LINES_NAMED = 5


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="allow")

    text: str
    title: str | None = None
    id: str | None = None


def read_passages(data: bytes, origin: str, notes: list[str]) -> Iterator[Source]:
    """A source for each good line. Whatever is left out is added to `notes` at the end."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeError:
        return
    bad: list[int] = []
    other_fields: set[str] = set()
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = _Record.model_validate_json(line)
        except ValidationError:
            bad.append(number)
            continue
        other_fields.update(record.model_extra or ())
        where = f"line {number}, id {record.id}" if record.id else f"line {number}"
        passage = Passage(text=record.text, where=where)
        yield Source(title=record.title or origin, origin=origin, blocks=[passage])
    if bad:
        notes.append(f'Left out, for not being an object with "text": line {_some(bad)}.')
    if other_fields:
        notes.append(f"Fields that are not indexed: {_some(sorted(other_fields))}.")


def _some(items: list[int] | list[str]) -> str:
    more = len(items) - _LINES_NAMED
    return ", ".join(map(str, items[:_LINES_NAMED])) + (f" and {more} more" if more > 0 else "")
