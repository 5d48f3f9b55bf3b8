"""A task's sources by id, with their lines and indexes built when first needed."""

from collections.abc import Iterable, Mapping
from typing import Protocol

from surefoot.evidence.lines import Line, lines_of
from surefoot.evidence.ranking import LineIndex
from surefoot.evidence.sources import Source


class Shelf(Protocol):
    """Where source text outlives a step."""

    def put(self, texts: Mapping[str, str]) -> None: ...
    def get(self, source_id: str) -> str: ...


class Library:
    def __init__(self, shelf: Shelf, indexes: dict[str, LineIndex] | None = None) -> None:
        """`indexes` may be shared by the tasks of a batch: an id is a digest of the content."""
        self._shelf = shelf
        self._sources: dict[str, Source] = {}
        self._indexes = {} if indexes is None else indexes

    def add(self, sources: Iterable[Source]) -> None:
        new = {source.id: source for source in sources if source.id not in self._sources}
        if new:
            self._shelf.put({key: source.model_dump_json() for key, source in new.items()})
            self._sources |= new

    def source(self, source_id: str) -> Source:
        if source_id not in self._sources:
            self._sources[source_id] = Source.model_validate_json(self._shelf.get(source_id))
        return self._sources[source_id]

    def index(self, source_id: str) -> LineIndex:
        if source_id not in self._indexes:
            source = self.source(source_id)
            self._indexes[source_id] = LineIndex(source_id, source.title, lines_of(source))
        return self._indexes[source_id]

    def line(self, ref: tuple[str, int]) -> Line:
        return self.index(ref[0]).lines[ref[1]]
