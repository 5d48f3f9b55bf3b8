"""The small corpus that a fresh `serve` answers from."""

import sqlite3
import threading
from functools import cache
from importlib.resources import files

from surefoot.corpus.chunks import chunks_of
from surefoot.corpus.database import SCHEMA, set_chunks
from surefoot.corpus.passages import read_passages
from surefoot.corpus.ranking import best_sources
from surefoot.evidence.sources import Source

_LOCK = threading.Lock()


def search_sample(query: str, limit: int) -> list[Source]:
    with _LOCK:
        return best_sources(_indexed(), query, limit)


@cache
def _indexed() -> sqlite3.Connection:
    data = files("surefoot.corpus").joinpath("kb.jsonl").read_bytes()
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.executescript(SCHEMA)
    sources = read_passages(data, "kb.jsonl", [])
    set_chunks(db, 1, (chunk for source in sources for chunk in chunks_of(source)))
    db.commit()
    return db
