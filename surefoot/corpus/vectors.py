"""Each chunk's vectors: making them, and finding those nearest to a query's.

A vector is stored as a byte for each number, and again as a bit for each sign. A search compares
all the bits, which stay in memory, and then reads the bytes of the few that came close.
"""

import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from surefoot.corpus.database import listed, mark_changed
from surefoot.corpus.schema import PART_BITS
from surefoot.corpus.scope import Scope
from surefoot.corpus.windows import windows_of
from surefoot.sources.source import Source

if TYPE_CHECKING:
    from surefoot.models.embedding.embedder import Embedder

WINDOWS_AT_ONCE = 1000
"""How many vectors are made between commits, and so about how many a kill can lose."""
SHORTLIST = 400
"""Chunks whose bytes are read."""
WINDOWS_COMPARED = 8
CORPORA_IN_MEMORY = 4


class Nearness(NamedTuple):
    cosine: float
    window: int
    is_table: bool


class _Chunk(NamedTuple):
    id: int
    file: int
    key: bytes
    is_table: bool
    windows: list[str]


def adopt(db: sqlite3.Connection, embedder: "Embedder") -> None:
    """Drops the vectors that another embedding model made."""
    if db.execute("UPDATE state SET model = ?1 WHERE model != ?1", [embedder.identity]).rowcount:
        db.execute("DELETE FROM vectors")
        db.execute("DELETE FROM signs")
        mark_changed(db)
    db.commit()


def without_vectors(db: sqlite3.Connection, scope: Scope) -> list[int]:
    sql = f"SELECT id FROM sources WHERE id NOT IN (SELECT source FROM signs) {scope.sql('id')}"
    return sorted(id for [id] in db.execute(sql))


def fill(
    db: sqlite3.Connection,
    embedder: "Embedder",
    ids: Sequence[int],
    progress: Callable[[int], None] = lambda done: None,
) -> None:
    """The model runs outside any transaction, so a search can store a changed file meanwhile."""
    done = 0
    for batch in _batches(db, ids):
        progress(done)
        texts = list(dict.fromkeys(text for chunk in batch for text in chunk.windows))
        made = embedder.embed(texts)
        small = np.rint(made * 127 / np.abs(made).max(axis=1, keepdims=True)).astype(np.int8)
        places = {text: place for place, text in enumerate(texts)}
        mark_changed(db)
        for chunk in batch:
            _store(db, embedder.identity, chunk, small[[places[it] for it in chunk.windows]])
        db.commit()
        done += len(batch)


def _batches(db: sqlite3.Connection, ids: Sequence[int]) -> Iterator[list[_Chunk]]:
    batch: list[_Chunk] = []
    size = 0
    for id in ids:
        rows = db.execute("SELECT file, key, json FROM sources WHERE id = ?", [id]).fetchall()
        for file, key, stored in rows:
            source = Source.model_validate_json(stored)
            batch.append(_Chunk(id, file, key, bool(source.tables), windows_of(source)))
            size += len(batch[-1].windows)
        if size >= WINDOWS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _store(db: sqlite3.Connection, model: str, chunk: _Chunk, vectors: NDArray[np.int8]) -> None:
    still_wanted = "SELECT 1 FROM sources, state WHERE id = ? AND key = ? AND model = ?"
    if db.execute(still_wanted, (chunk.id, chunk.key, model)).fetchall():
        row = chunk.id, chunk.file, chunk.is_table, _signs(vectors).tobytes()
        db.execute("REPLACE INTO signs VALUES (?, ?, ?, ?)", row)
        rows = enumerate((vector.tobytes() for vector in vectors), chunk.id << PART_BITS)
        db.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)


def _signs(vectors: NDArray[np.int8] | NDArray[np.float32]) -> NDArray[np.uint64]:
    padded = np.pad(vectors > 0, [(0, 0), (0, -vectors.shape[1] % 64)])
    return np.packbits(padded, axis=1).view(np.uint64)


class Signs:
    """All of one edition of an index."""

    def __init__(self, db: sqlite3.Connection, words: int) -> None:
        rows = db.execute("SELECT source, file, is_table, bits FROM signs ORDER BY 1").fetchall()
        sources, files, tables, bits = zip(*rows, strict=True) if rows else ((), (), (), ())
        self._sources, self._files, self._tables = map(np.array, (sources, files, tables))
        self._ends = np.cumsum(np.fromiter(map(len, bits), int)) // (8 * words)
        self._starts = np.append(0, self._ends)[:-1]
        self._bits = np.frombuffer(b"".join(bits), np.uint64).reshape(-1, words).T.copy()
        self.covered = len(rows)
        self.total: int = db.execute("SELECT count(*) FROM sources").fetchone()[0]

    def nearest(
        self,
        db: sqlite3.Connection,
        query: NDArray[np.float32],
        scope: Scope,
        limit: int,
        also: Collection[int],
    ) -> dict[int, Nearness]:
        """For more than the `limit` nearest chunks, and for those of `also` that have vectors."""
        distances = np.zeros(self._bits.shape[1], np.uint16)
        for bits, word in zip(self._bits, _signs(query[None])[0], strict=True):
            distances += np.bitwise_count(bits ^ word)
        allowed = ~np.isin(self._files, list(scope.without))
        if scope.only is not None:
            allowed &= np.isin(self._files, list(scope.only))
        if not len(places := np.flatnonzero(allowed)):
            return {}
        closest = np.minimum.reduceat(distances, self._starts)[places]
        places = places[np.argsort(closest, kind="stable")[: SHORTLIST + limit]]
        places = np.union1d(places, np.flatnonzero(np.isin(self._sources, list(also))))
        tables = set(self._sources[places][self._tables[places] == 1].tolist())
        wanted = [
            (id << PART_BITS) + window
            for id, start, end in zip(
                *(it[places].tolist() for it in (self._sources, self._starts, self._ends)),
                strict=True,
            )
            for window in distances[start:end].argsort(kind="stable")[:WINDOWS_COMPARED].tolist()
        ]
        # Each chunk's best window comes last, and so stays.
        return {
            (id := rowid >> PART_BITS): Nearness(cosine, rowid - (id << PART_BITS), id in tables)
            for cosine, rowid in sorted(_cosines(db, wanted, query))
        }


def _cosines(
    db: sqlite3.Connection, rowids: list[int], query: NDArray[np.float32]
) -> Iterator[tuple[float, int]]:
    rows = db.execute(f"SELECT id, vector FROM vectors WHERE id IN {listed(rowids)}")
    ids, stored = zip(*rows, strict=True)
    vectors = np.frombuffer(b"".join(stored), np.int8).reshape(len(ids), -1).astype(np.float32)
    cosines = np.einsum("ij,j->i", vectors, query) / np.linalg.norm(vectors, axis=1)
    return zip(cosines.tolist(), ids, strict=True)


_LOADING = threading.Lock()
_LOADED: dict[str, tuple[bytes, Signs]] = {}


def signs_of(db: sqlite3.Connection, width: int) -> Signs:
    """Call it inside the transaction that goes on to use them."""
    [[edition]] = db.execute("SELECT edition FROM state")
    path = db.execute("PRAGMA database_list").fetchone()[2]
    with _LOADING:
        loaded = _LOADED.pop(path, None)
        if not loaded or loaded[0] != edition:
            loaded = edition, Signs(db, -(-width // 64))
        _LOADED[path] = loaded
        if len(_LOADED) > CORPORA_IN_MEMORY:
            del _LOADED[next(iter(_LOADED))]
        return loaded[1]
