"""The small corpus that a fresh `serve` answers from."""

import sqlite3
import threading
from functools import cache
from importlib.resources import files

from surefoot.corpus.chunks import chunks_of
from surefoot.corpus.database import set_chunks, stored_source
from surefoot.corpus.passages import read_passages
from surefoot.corpus.ranking import match_words
from surefoot.corpus.schema import migrate
from surefoot.corpus.scope import Scope
from surefoot.sources.source import Source

_LOCK = threading.Lock()


def search_sample(query: str, limit: int) -> list[Source]:
    with _LOCK:
        db = _indexed()
        ids = match_words(db, query, limit, Scope()).best(limit)
        return [Source.model_validate_json(stored_source(db, id)) for id in ids]


@cache
def _indexed() -> sqlite3.Connection:
    data = files("surefoot.corpus").joinpath("kb.jsonl").read_bytes()
    db = sqlite3.connect(":memory:", check_same_thread=False)
    migrate(db)
    sources = read_passages(data, "kb.jsonl", [])
    set_chunks(db, 1, (chunk for source in sources for chunk in chunks_of(source)))
    db.commit()
    return db
