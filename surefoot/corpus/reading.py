"""From a file to its chunks."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NoReturn

from surefoot.corpus.chunks import Chunk, chunks_of
from surefoot.corpus.passages import read_passages
from surefoot.corpus.update import Reader
from surefoot.corpus.walk import why_private
from surefoot.errors import ModelError, ModelUnavailable
from surefoot.readers.formats import read
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.sources.source import Source


def read_chunks(
    file: Attachment, origin: str, perception: Perception
) -> tuple[list[Chunk], list[str]]:
    """The chunks, and notes on what was left out. JSONL without passages is read as data."""
    notes: list[str] = []
    if file.name.lower().endswith((".jsonl", ".ndjson")):
        passages = read_passages(file.data, origin, notes)
        if chunks := [chunk for source in passages for chunk in chunks_of(source)]:
            return chunks, notes
        notes.clear()
    sources = _sources(file, origin, perception, notes)
    return [chunk for source in sources for chunk in chunks_of(source)], notes


def reader_for_many(perception: Perception) -> Reader:
    """Once the model has stayed away, later files that need it fail at once with the same cause,
    instead of each waiting for it again."""

    def read_one(file: Attachment, origin: str) -> tuple[list[Chunk], list[str]]:
        nonlocal perception
        try:
            return read_chunks(file, origin, perception)
        except ModelUnavailable as error:
            cause = str(error)

            def no_model() -> NoReturn:
                # Not `ModelUnavailable`, on which readers would settle for a poorer reading.
                raise ModelError(cause)

            perception = replace(perception, models=no_model)
            raise

    return read_one


def _sources(
    file: Attachment, origin: str, perception: Perception, notes: list[str]
) -> Iterator[Source]:
    for source in read(file, perception):
        archive, _, member = (source.origin or source.title).partition("/")
        parts = member.split("/") if archive == file.name and member else []
        if any(why_private(part) for part in parts if part != "."):
            notes.append(f"Left out {member}, which is hidden, generated or named like a secret.")
            continue
        notes += source.notes
        yield source.model_copy(update={"origin": "/".join([origin, *parts])})
