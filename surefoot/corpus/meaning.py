"""The second half of `index`: getting the models, and giving every chunk its vectors."""

import sqlite3
import sys
import time

from surefoot import console
from surefoot.corpus.progress import ProgressLine
from surefoot.corpus.scope import Scope
from surefoot.errors import ModelUnavailable, UsageError
from surefoot.models.embedding import store
from surefoot.settings import Settings

_WORDS_ONLY = "Search goes by words only."
_WITHOUT_MEANING = "To do without search by meaning, set `corpus.by_meaning` to false."
_NOT_RERANKED = "Search works, but finds more with a second model that reranks its results."
_WITHOUT_RERANKING = "To do without it, set `corpus.rerank` to false."


def add_meaning(db: sqlite3.Connection, settings: Settings, *, yes: bool) -> list[str]:
    """Returns warnings. Without the model, the corpus can still be searched by words."""
    try:
        _install(settings, store.EMBEDDER, yes=yes)
        embedder = store.load(settings)
    except (ModelUnavailable, UsageError) as error:
        return [f"{_WORDS_ONLY} {str(error).strip()} {_WITHOUT_MEANING}"]
    if settings.corpus.rerank:
        try:
            _install(settings, store.RERANKER, yes=yes)
        except (ModelUnavailable, UsageError) as error:
            console.say(f"{_NOT_RERANKED} {str(error).strip()} {_WITHOUT_RERANKING}")
    from surefoot.corpus import vectors

    vectors.adopt(db, embedder)
    ids = vectors.without_vectors(db, Scope())
    line, started = ProgressLine(), time.monotonic()

    def progress(done: int) -> None:
        minutes = done and round((time.monotonic() - started) * (len(ids) / done - 1) / 60)
        left = f", about {minutes:,} min left" if minutes else ""
        line(done, len(ids), f"Indexing by meaning{left}. Words can be searched now.")

    try:
        vectors.fill(db, embedder, ids, progress)
    except KeyboardInterrupt:
        line.clear()
        console.say("The words are all indexed. The same command goes on with the meaning.")
        raise
    line.clear()
    return []


def _install(settings: Settings, kind: store.Kind, *, yes: bool) -> None:
    can_ask = console.has_terminal() and sys.stderr.isatty()
    if store.needs_download(settings, kind) and not (yes or can_ask):
        raise UsageError(f"Run this again with --yes, which downloads {kind.model(settings)}.")
    if not store.is_installed(settings, kind):
        store.install(settings, kind, yes=yes)
