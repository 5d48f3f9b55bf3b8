"""Putting the best passages of a search in order, by a model that reads each with the query."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from surefoot.corpus.windows import windows_of
from surefoot.sources.source import Source

if TYPE_CHECKING:
    from surefoot.models.embedding.reranker import Reranker

CANDIDATES = 20
"""Thirty found no more in `bench.retrieval`, and each costs a run of the model."""
EXCERPT_BYTES = 1200
"""The reranker judges a paragraph far better than one sentence of it."""
FIRST_SCORE_WEIGHT = 15
"""Brings the first ranking's score to the scale of the reranker's log-odds. The sum orders
paraphrases better than either does alone."""


class Candidate(NamedTuple):
    source: Source
    score: float
    """The score of the first ranking, by words and vectors."""
    window: int
    """The passage's window that is nearest to the query."""


def reranked(query: str, candidates: Mapping[int, Candidate], reranker: "Reranker") -> list[int]:
    """`candidates` come best first. Tables keep their places: the reranker was trained on prose,
    and the rows that match may be anywhere in a long table."""
    order = list(candidates)
    places = [n for n, id in enumerate(order[:CANDIDATES]) if not candidates[id].source.tables]
    passages = [order[place] for place in places]
    fits = reranker.scores(query, [_excerpt(candidates[id]) for id in passages])
    scores = {
        id: fit + FIRST_SCORE_WEIGHT * candidates[id].score
        for id, fit in zip(passages, fits, strict=True)
    }
    for place, id in zip(places, sorted(passages, key=lambda id: -scores[id]), strict=True):
        order[place] = id
    return order


def _excerpt(candidate: Candidate) -> str:
    """The passage's title and heading, and as much around its nearest window as fits."""
    windows = [window.partition("\n") for window in windows_of(candidate.source)]
    kept: list[int] = []
    room = EXCERPT_BYTES
    for number in sorted(range(len(windows)), key=lambda n: abs(n - candidate.window)):
        room -= len(windows[number][2].encode(errors="replace"))
        if kept and room < 0:
            break
        kept.append(number)
    return " ".join([windows[0][0], *(windows[number][2] for number in sorted(kept))])
