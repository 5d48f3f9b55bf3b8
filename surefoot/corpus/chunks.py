"""A source cut into the pieces that a search finds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from surefoot.sources.lines import sentences
from surefoot.sources.source import Passage, Source, Table

CHUNK_CHARACTERS = 1500
_FIRST_LINE = re.compile(r"\bline (\d+)$")


@dataclass(frozen=True, slots=True)
class Chunk:
    source: str
    """The `Source` that a match gives, as JSON."""
    texts: list[str]
    """What is matched. A table has a text for every few rows, and each leads to all of it."""
    table: Source | None = None
    """The source itself, if it is a table."""


def chunks_of(source: Source) -> Iterator[Chunk]:
    """Passages stay together while they are short and stand under one heading."""
    run: list[Passage] = []
    size = 0
    for block in source.blocks:
        if isinstance(block, Table):
            yield _table_chunk(source, block)
            continue
        for piece in _pieces(block):
            if run and (
                size + len(piece.text) > CHUNK_CHARACTERS or piece.heading != run[0].heading
            ):
                yield _text_chunk(source, run)
                run, size = [], 0
            run.append(piece)
            size += len(piece.text)
    if run:
        yield _text_chunk(source, run)


def _text_chunk(source: Source, run: list[Passage]) -> Chunk:
    text = " ".join([source.title, run[0].heading, *(passage.text for passage in run)])
    return Chunk(_holding(source, [*run]).model_dump_json(), [text])


def _table_chunk(source: Source, table: Table) -> Chunk:
    head = " ".join([source.title, table.title, *table.columns])
    rows = (" ".join(map(str, row)) for row in table.rows)
    # The header goes with every group, so a wide one must not outweigh the rows.
    groups = _packed(rows, max(CHUNK_CHARACTERS, len(head)))
    part = _holding(source, [table])
    return Chunk(part.model_dump_json(), [" ".join([head, *g]) for g in groups] or [head], part)


def _holding(source: Source, blocks: list[Passage | Table]) -> Source:
    return source.model_copy(update={"blocks": blocks, "links": [], "pictures": []})


def _pieces(passage: Passage) -> Iterator[Passage]:
    if len(passage.text) <= CHUNK_CHARACTERS:
        if passage.text.strip():
            yield passage
        return
    lines_passed = 0
    for group in _packed(_units(passage), CHUNK_CHARACTERS):
        text = "".join(group)
        if text.strip():
            where = _moved_down(passage.where, lines_passed) if passage.kind == "verbatim" else None
            yield passage.model_copy(
                update={"text": text.rstrip(), "where": where or passage.where}
            )
        lines_passed += text.count("\n")


def _moved_down(where: str, lines: int) -> str:
    return _FIRST_LINE.sub(lambda found: f"line {int(found[1]) + lines}", where)


def _units(passage: Passage) -> Iterator[str]:
    """Lines; for a line too long, sentences; for a sentence too long, runs of words."""
    for line in passage.text.splitlines(keepends=True):
        if len(line) <= CHUNK_CHARACTERS:
            yield line
        elif passage.kind == "verbatim":
            yield from _cut(line)
        else:
            for sentence in sentences(line):
                yield from _cut(sentence + " ")
            yield "\n"


def _cut(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + CHUNK_CHARACTERS
        if end < len(text):
            end = text.rfind(" ", start + CHUNK_CHARACTERS // 2, end) + 1 or end
        yield text[start:end]
        start = end


def _packed(units: Iterable[str], characters: int) -> Iterator[list[str]]:
    group: list[str] = []
    size = 0
    for unit in units:
        if group and size + len(unit) > characters:
            yield group
            group, size = [], 0
        group.append(unit)
        size += len(unit)
    if group:
        yield group
