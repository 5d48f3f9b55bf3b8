"""Sources cut into the lines that a model is shown and cites."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from surefoot.sources.source import Cell, Passage, Source, Table

MAX_LINE_CHARACTERS = 700
"""Longer text goes on in the next line, so that any line fits any prompt."""

_SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]*(?:\[\w{1,3}\])*\s+(?=["'“‘(\[]?\w)|[。！？]""")
_BREAK = re.compile(r"(?<![,;:\s])[^\S\n]*\n\s*(?![(\s])")
_PAGES = re.compile(r"(?:pages?|slide) (\d+)(?:-(\d+))?")
_ABBREVIATION = re.compile(
    r"(?:\b[^\W\d]|\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Col|Lt|Sgt|Capt|Rev|Gov|Sen|Hon|Inc|Ltd|Co"
    r"|Corp|Bros|No|Nos|Vol|Fig|vs|ca|cf|al|pp|approx|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|^\d{1,2})\.$"
)


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    kind: Literal["text", "header", "row", "link"]
    block: int
    """Its block's index in the source; -1 for a link."""
    where: str = ""
    heading: str = ""
    perceived: bool = False
    unit: str = ""
    """The page or slide that it is on, or else the heading of its section."""
    row: int = -1
    """Of a row, its index in its table."""

    @property
    def pages(self) -> range:
        found = _PAGES.match(self.unit)
        return range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)


def lines_of(source: Source) -> list[Line]:
    return list(each_line(source))


def each_line(source: Source) -> Iterator[Line]:
    for index, block in enumerate(source.blocks):
        yield from _rows(block, index) if isinstance(block, Table) else _text(block, index)
    for link in source.links:
        yield Line(f"Link “{link.text}”: {link.url}", "link", -1, heading=link.context)


def locator(source: Source, where: str = "") -> str:
    name = source.origin or source.title
    return ", ".join(filter(None, [f"{name} ({source.date})" if source.date else name, where]))


def sentences(text: str) -> Iterator[str]:
    for paragraph in text.splitlines():
        start = 0
        for end in _SENTENCE_END.finditer(paragraph):
            tail = paragraph[max(start, end.start() - 8) : end.start() + 1]
            if _ABBREVIATION.search(tail) or paragraph[end.end() : end.end() + 1].islower():
                continue
            yield " ".join(paragraph[start : end.end()].split())
            start = end.end()
        if rest := " ".join(paragraph[start:].split()):
            yield rest


def row_text(cells: list[Cell] | list[str]) -> str:
    return " | ".join(" ".join(_BREAK.sub("; ", str(cell).strip()).split()) for cell in cells)


def _text(passage: Passage, block: int) -> Iterator[Line]:
    prose, unit = passage.kind == "prose", _unit(passage.where, passage.heading)
    for text in sentences(passage.text) if prose else passage.text.splitlines():
        for piece in _pieces(text.rstrip()):
            yield Line(
                piece, "text", block, passage.where, passage.heading, passage.perceived, unit
            )


def _rows(table: Table, block: int) -> Iterator[Line]:
    unit = _unit(table.where, table.title)
    for piece in _pieces(row_text(table.columns)):
        yield Line(piece, "header", block, table.where, table.title, unit=unit)
    first = table.first_column
    left, right = (column_letters((first or 0) + n - 1) for n in (0, len(table.columns) - 1))
    prefix = f"{table.where}, " if table.where else ""
    for index, row in enumerate(table.rows):
        n = table.row_numbers[index] if table.row_numbers else index + 1
        where = f"{prefix}{left}{n}:{right}{n}" if first else f"{prefix}row {n}"
        for piece in _pieces(row_text(row)):
            yield Line(piece, "row", block, where, table.title, unit=unit, row=index)


def _unit(where: str, heading: str) -> str:
    return where if _PAGES.match(where) else heading


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > MAX_LINE_CHARACTERS:
        space = text.rfind(" ", start + MAX_LINE_CHARACTERS // 2, start + MAX_LINE_CHARACTERS)
        end = space + 1 if space > 0 else start + MAX_LINE_CHARACTERS
        yield text[start:end].rstrip()
        start = end
    if text[start:].strip():
        yield text[start:]


def column_letters(index: int) -> str:
    """A for 0."""
    return column_letters(index // 26 - 1) + chr(65 + index % 26) if index >= 0 else ""
