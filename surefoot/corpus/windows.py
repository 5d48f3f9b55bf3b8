"""A chunk as the short texts that each get a vector.

The model was trained on sentences, and finds a fact better in one or two than in a paragraph.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from surefoot.sources.lines import sentences
from surefoot.sources.source import Source, Table
from surefoot.values.terms import CJK

WINDOW_BYTES = 200
"""Bytes of UTF-8 follow tokens across scripts more closely than characters do."""
LONGEST = 600
"""Characters of one sentence or cell in a window."""
MOST_FOR_A_TABLE = 2000
_ROWS_FOR_LABELS = 100
_UNSPACED_PROSE = re.compile(f"[{CJK}]{{10}}")


def windows_of(source: Source) -> list[str]:
    """The chunk's windows, of which there is at least one. Each is a label, a line break and
    text."""
    if source.tables:
        [table] = source.tables
        label, texts = table.title, list(islice(_of_table(table), MOST_FOR_A_TABLE))
    else:
        passages = [block for block in source.blocks if not isinstance(block, Table)]
        label = passages[0].heading
        texts = list(_packed(line for it in passages for line in sentences(it.text)))
    label = " ".join(f"{source.title} {label}".split())[:100]
    return [f"{label}:\n{text}" for text in texts or [""]]


def _of_table(table: Table) -> Iterator[str]:
    """Numbers and codes mean nothing to the model, and a million rows would take it an hour."""
    labels = dict.fromkeys(_texts(table.rows[:_ROWS_FOR_LABELS]))
    short = (cell for cell in labels if not _is_prose(cell) and any(map(str.isalpha, cell)))
    yield ", ".join(table.columns)[:LONGEST]
    yield from islice(_packed(short), 1)
    for cell in filter(_is_prose, dict.fromkeys(_texts(table.rows))):
        yield from _packed(sentences(cell))


def _texts(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    return (cell for row in rows for cell in row if isinstance(cell, str))


def _is_prose(cell: str) -> bool:
    """Longer than most names and labels."""
    if len(cell) >= 30 and cell.count(" ") >= 3:
        return True
    return not cell.isascii() and bool(_UNSPACED_PROSE.search(cell))


def _packed(lines: Iterable[str]) -> Iterator[str]:
    window = ""
    for line in lines:
        for start in range(0, len(line), LONGEST):
            piece = line[start : start + LONGEST]
            if window and len((window + piece).encode()) > WINDOW_BYTES:
                yield window
                window = ""
            window = f"{window} {piece}".lstrip()
    if window:
        yield window
