"""A question's sources by id, and the parts of them that can be asked for."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol

from surefoot.sources.lines import Line, each_line, locator
from surefoot.sources.ranking import LineIndex, LineRef, Ranking, rank
from surefoot.sources.source import Source
from surefoot.sources.tokens import estimate_tokens
from surefoot.stop import Stop

PLACE_CHARACTERS = 300
SHEET_NOTES = 200
"""Characters."""


class TextStore(Protocol):
    """Where source text outlives a step."""

    def put(self, texts: Mapping[str, str]) -> None: ...
    def get(self, source_id: str) -> str: ...


def is_past(source: Source) -> bool:
    """Whether it is a revision or a capture of a page."""
    return bool(source.date) and not source.date.startswith("fetched")


def is_sheet(source: Source) -> bool:
    """Whether it is tables alone, but for a title or a footnote to each."""
    prose = sum(len(it.text) for it in source.blocks if it.kind != "table")
    return prose < SHEET_NOTES * len(source.tables) and "://" not in source.origin


class Library:
    """An id is a digest of the content, so what is found under one never changes."""

    def __init__(
        self, store: TextStore | None, stop: Stop, indexes: dict[str, LineIndex] | None = None
    ) -> None:
        """A question that cannot be resumed needs no store. A batch may share `indexes`."""
        self._store, self._stop = store, stop
        self._sources: dict[str, Source] = {}
        self._indexes = {} if indexes is None else indexes

    def add(self, sources: Iterable[Source]) -> list[str]:
        by_id = {source.id: source for source in sources}
        new = {key: source for key, source in by_id.items() if key not in self._sources}
        if new and self._store:
            self._store.put({key: source.model_dump_json() for key, source in new.items()})
        self._sources |= new
        return list(by_id)

    def source(self, source_id: str) -> Source:
        if source_id not in self._sources and self._store:
            self._sources[source_id] = Source.model_validate_json(self._store.get(source_id))
        return self._sources[source_id]

    def index(self, source_id: str) -> LineIndex:
        if source_id not in self._indexes:
            source = self.source(source_id)
            self._indexes[source_id] = LineIndex(
                source_id, source.title, self._stop.watch(each_line(source))
            )
        return self._indexes[source_id]

    def line(self, ref: LineRef) -> Line:
        return self.index(ref[0]).lines[ref[1]]

    def text(self, refs: Iterable[LineRef]) -> str:
        return "\n".join(self.line(ref).text for ref in refs)

    def rank(self, query: str, ids: Iterable[str]) -> Ranking:
        return rank([self.index(key) for key in ids], query)

    def in_order(self, ids: Iterable[str]) -> Iterator[LineRef]:
        return ((key, n) for key in ids for n in range(len(self.index(key).lines)))

    def fit(self, refs: Iterable[LineRef], tokens: int) -> list[LineRef]:
        """As many as fit, from the front, and never none. A row brings its table's header."""
        taken: dict[LineRef, None] = {}
        places: set[tuple[str, str]] = set()
        named: set[str] = set()
        for ref in refs:
            if ref in taken:
                continue
            new = [r for r in (*self.header(ref), ref) if r not in taken]
            tokens -= sum(estimate_tokens(self.line(r).text) + 1 for r in new)
            if (place := (ref[0], self.place(ref))) not in places:
                # A view names each source only once.
                tokens -= estimate_tokens(self.place(ref, named=ref[0] not in named)) + 2
                places.add(place)
                named.add(ref[0])
            if tokens < 0 and taken:
                break
            taken |= dict.fromkeys(new)
        return list(taken)

    def block(self, source_id: str, block: int) -> list[LineRef]:
        """All the lines of a table or a paragraph."""
        return [(source_id, n) for n in self.index(source_id).blocks.get(block, ())]

    def page(self, source_id: str, number: int) -> list[LineRef]:
        """The lines of a page or a slide. -1 is the last."""
        lines = self.index(source_id).lines
        if number < 0:
            number += 1 + max((it.pages[-1] for it in lines if it.pages), default=0)
        return [(source_id, n) for n, line in enumerate(lines) if number in line.pages]

    def header(self, ref: LineRef) -> list[LineRef]:
        line = self.line(ref)
        above = self.index(ref[0]).headers.get(line.block, ()) if line.kind == "row" else ()
        return [(ref[0], n) for n in above]

    def neighbours(self, ref: LineRef, reach: int = 1) -> list[LineRef]:
        """Nearest first. Text goes on across paragraphs; a row stays within its table."""
        lines = self.index(ref[0]).lines
        line = lines[ref[1]]
        return [
            (ref[0], n)
            for distance in range(1, reach + 1)
            for n in (ref[1] - distance, ref[1] + distance)
            if 0 <= n < len(lines)
            and lines[n].kind == line.kind != "link"
            and (line.kind == "text" or lines[n].block == line.block)
        ]

    def place(self, ref: LineRef, *, named: bool = True, address: bool = False) -> str:
        """What a model is told of where a line stands."""
        source, line = self.source(ref[0]), self.line(ref)
        parts = [source.title] * named
        if address and "://" in source.origin:
            parts += [source.origin, source.date]
        elif is_past(source):
            parts.append(source.date)
        if line.kind != "link":
            block = source.blocks[line.block]
            parts += [line.heading, "" if block.where.startswith("line ") else block.where]
        return ", ".join(
            " ".join(part.split())[:PLACE_CHARACTERS] for part in dict.fromkeys(parts) if part
        )

    def locator(self, ref: LineRef) -> str:
        return locator(self.source(ref[0]), self.line(ref).where)
