"""Combining the ranking by words with the ranking by meaning.

Scores are added, not ranks: a query in other words still has a best match by words, and a poor
one must count for little.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from surefoot.corpus.ranking import Matches

if TYPE_CHECKING:
    from surefoot.corpus.vectors import Nearness

WORDS = 0.75
"""The weight of the word score beside the cosine. It shrinks with the square of the share of the
query that the best chunk holds, since a low share means that the query is in other words."""
EVERY_WORD = 1.0
"""A bonus that puts a chunk with all of the query's words first. The embedding model cannot tell
one code or name from the next."""
UNRELATED = 0.25
"""Below this cosine, a chunk that has none of the words is no hit."""


def fuse(matches: Matches, near: Mapping[int, "Nearness"], limit: int) -> dict[int, float]:
    """The best chunks with their scores, best first."""
    scores = {id: it.cosine for id, it in near.items() if it.cosine >= UNRELATED}
    weight = WORDS * min(1, max(matches.shares.values(), default=0)) ** 2
    for id, share in matches.shares.items():
        cosine = near[id].cosine if id in near else 0.0
        if id not in near or near[id].is_table:
            # The words may be in rows that have no vector: take the cosine usual for such a match.
            cosine = max(cosine, UNRELATED + min(share, 1) / 2)
        scores[id] = cosine + weight * share + EVERY_WORD * (id in matches.complete)
    return {id: scores[id] for id in sorted(scores, key=lambda id: (-scores[id], id))[:limit]}
