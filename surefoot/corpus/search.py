"""One search. It ranks by words and meaning, and again if a hit's file has changed or gone."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from pydantic import Field

from surefoot.console import one_line
from surefoot.corpus import files
from surefoot.corpus.database import connect, listed, stored_source
from surefoot.corpus.freshness import LOCK_SECONDS, Rereader, state_of
from surefoot.corpus.fusion import fuse
from surefoot.corpus.names import database_path, index_command
from surefoot.corpus.ranking import match_words
from surefoot.corpus.reranking import CANDIDATES, Candidate, reranked
from surefoot.corpus.scope import Scope
from surefoot.corpus.windows import windows_of
from surefoot.errors import ModelUnavailable, ServiceUnavailable
from surefoot.models.embedding import store
from surefoot.settings import Settings
from surefoot.sources.source import Source

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from surefoot.corpus.vectors import Nearness
    from surefoot.models.embedding.embedder import Embedder

EMBEDDED_IN_A_SEARCH = 50
"""Chunks of changed files that get vectors during one search. The rest wait for `index`."""
_ROUNDS_BEFORE_CHECKING_ALL = 3
_NAMES_SHOWN = 3


class Found(Source):
    nearest: str = Field("", exclude=True)
    """The sentences or the cell nearest to the query in meaning, if that was compared."""


class _Ranking(NamedTuple):
    scores: dict[int, float]
    """By chunk, best first."""
    near: dict[int, "Nearness"]
    has_every_word: bool
    """Whether some chunk holds all the words of the query."""


class OneSearch:
    def __init__(self, settings: Settings, name: str, db: sqlite3.Connection, scope: Scope) -> None:
        self._path, self._db, self._scope = database_path(settings, name), db, scope
        self._rereader = Rereader(settings, self._path)
        self._advice = f"Run: {index_command(name, 'FOLDER')}"
        self._shortfalls: dict[str, str] = {}
        self._embeddings_left = EMBEDDED_IN_A_SEARCH
        self._stale: dict[str, dict[int, str]] = {"reread": {}, "changed": {}, "gone": {}}
        self._embedder = self._open_embedder(settings) if settings.corpus.by_meaning else None
        self._settings = settings
        self._reranks = (
            self._embedder is not None
            and settings.corpus.rerank
            and store.is_installed(settings, store.RERANKER)
        )

    def run(self, query: str, limit: int) -> list[Source]:
        vector = self._embedder.embed([query])[0] if self._embedder else None
        rounds = 0
        while True:
            # One snapshot, or `index` could take a source away between the match and the fetch.
            self._db.execute("BEGIN")
            try:
                ranking = self._rank(query, vector, max(limit, CANDIDATES * self._reranks))
                of_hits = f"SELECT file FROM sources WHERE id IN {listed(ranking.scores)}"
                known = files.known(self._db, f"id IN ({of_hits})")
                stale = [(file, state) for file in known if (state := state_of(file)) != "same"]
                if not stale:
                    found = {id: self._found(id, ranking.near.get(id)) for id in ranking.scores}
                    break
            finally:
                self._db.rollback()
            for file, state in stale:
                self._refresh(file, state)
            rounds += 1
            if rounds == _ROUNDS_BEFORE_CHECKING_ALL:
                self._leave_out_all_stale()
        return [found[id] for id in self._final_order(query, ranking, found)[:limit]]

    def warnings(self) -> list[str]:
        said = {
            "reread": "Changed since `index`, and read again: {}.",
            "changed": "Changed since `index`, and left out: {}. ",
            "gone": "Gone or out of reach since `index`, and left out: {}. ",
        }
        stale = [
            said[kind].format(_some(sorted(names.values()))) + self._advice * (kind != "reread")
            for kind, names in self._stale.items()
            if names
        ]
        return [*self._shortfalls.values(), *stale]

    def _open_embedder(self, settings: Settings) -> "Embedder | None":
        [[made_by]] = self._db.execute("SELECT model FROM state")
        if not store.is_installed(settings):
            why = f"the model for search by meaning is not installed. {self._advice} --yes"
        elif not made_by:
            why = f"the corpus is not yet indexed by meaning. {self._advice}"
        else:
            try:
                embedder = store.load(settings)
                if embedder.identity == made_by:
                    return embedder
                why = f"another model indexed the corpus. {self._advice}"
            except ModelUnavailable as error:
                why = f"of a fault. {error}"
        self._shortfalls["meaning"] = f"Searched by words only, because {why}"
        return None

    def _rank(self, query: str, vector: "NDArray[np.float32] | None", limit: int) -> _Ranking:
        matches = match_words(self._db, query, limit, self._scope)
        if vector is None:
            return _Ranking({id: matches.shares[id] for id in matches.best(limit)}, {}, False)
        from surefoot.corpus.vectors import signs_of

        signs = signs_of(self._db, len(vector))
        if missing := signs.total - signs.covered:
            self._shortfalls["meaning"] = (
                f"Searched {missing:,} of {signs.total:,} passages by words only, because they are"
                f" not yet indexed by meaning. {self._advice}"
            )
        near = signs.nearest(self._db, vector, self._scope, limit, matches.shares)
        return _Ranking(fuse(matches, near, limit), near, bool(matches.complete))

    def _final_order(self, query: str, ranking: _Ranking, found: dict[int, Found]) -> list[int]:
        # A look-up of a name or a code is settled by its words, and need not wait for the model.
        if not self._reranks or ranking.has_every_word:
            return list(ranking.scores)
        try:
            reranker = store.load_reranker(self._settings)
        except ModelUnavailable as error:
            self._shortfalls["reranking"] = f"The results were not reranked. {error}"
            return list(ranking.scores)
        candidates = {
            id: Candidate(found[id], score, ranking.near[id].window if id in ranking.near else 0)
            for id, score in ranking.scores.items()
        }
        return reranked(query, candidates, reranker)

    def _found(self, id: int, near: "Nearness | None") -> Found:
        found = Found.model_validate_json(stored_source(self._db, id))
        if not near:
            return found
        nearest = windows_of(found)[near.window].partition("\n")[2]
        return found.model_copy(update={"nearest": nearest})

    def _refresh(self, file: files.Known, state: str) -> None:
        """A file is read again once: one that keeps changing is left out."""
        is_first_time = self._stale["reread"].pop(file.id, None) is None
        if state == "changed" and is_first_time and self._rereader.reread(file):
            self._stale["reread"][file.id] = file.name
            self._embed(file.id)
        else:
            self._leave_out([(file, state)])

    def _embed(self, file: int) -> None:
        if not self._embedder:
            return
        from surefoot.corpus.vectors import fill, without_vectors

        # If the index is busy, the file is found by its words, and `_rank` says so.
        with suppress(ServiceUnavailable), connect(self._path, LOCK_SECONDS) as db:
            ids = without_vectors(db, Scope(frozenset([file])))[: self._embeddings_left]
            self._embeddings_left -= len(ids)
            fill(db, self._embedder, ids)

    def _leave_out_all_stale(self) -> None:
        """When a whole folder has gone, finding that out a few hits at a time would take long."""
        only, without = self._scope.only, self._scope.without
        rest = (it for it in files.known(self._db) if only is None or it.id in only)
        states = ((file, state_of(file)) for file in rest if file.id not in without)
        self._leave_out([(file, state) for file, state in states if state != "same"])

    def _leave_out(self, stale: Sequence[tuple[files.Known, str]]) -> None:
        for file, state in stale:
            self._stale[state][file.id] = file.name
        without = self._scope.without | {file.id for file, _ in stale}
        self._scope = replace(self._scope, without=without)


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    shown = one_line(", ".join(names[:_NAMES_SHOWN]))
    return shown + (f" and {more:,} more" if more > 0 else "")
