"""From a question to the chunks that have its words, by BM25."""

import math
import re
import sqlite3
from typing import NamedTuple

from surefoot.corpus.schema import PART_BITS
from surefoot.corpus.scope import Scope
from surefoot.corpus.words import words_of
from surefoot.values.terms import CJK

MAX_QUERY_TERMS = 200
"""A query with more terms than this is searched by its rarest ones."""
COMMON = 3000
"""A term in this many chunks is too slow to score wherever it occurs."""
_LONE_CHARACTER = re.compile(f"[{CJK}]")


class Matches(NamedTuple):
    shares: dict[int, float]
    """Each chunk's BM25, over that of an average chunk with each word of the query once."""
    complete: set[int]
    """The scored chunks that have every word of the query."""

    def best(self, limit: int) -> list[int]:
        return sorted(self.shares, key=lambda id: (-self.shares[id], id))[:limit]


def match_words(db: sqlite3.Connection, query: str, limit: int, scope: Scope) -> Matches:
    """Scores the chunks that hold a rare term or all the common ones, and other chunks only if that
    finds too few."""
    wanted = dict.fromkeys(words_of(query))
    counts = {phrase: _count(db, phrase) for phrase in map(_phrase, wanted)}
    phrases = sorted(filter(counts.__getitem__, counts), key=counts.__getitem__)[:MAX_QUERY_TERMS]
    rare = [phrase for phrase in phrases if counts[phrase] < COMMON]
    common = phrases[len(rare) :]
    within = scope.sql(f"rowid >> {PART_BITS}")
    scores: dict[int, float] = {}
    if rare and common:
        matches = [f"({_any(rare)}) AND ({_any(common)})", _any(rare)]
        if len(common) > 2:
            matches.append(" AND ".join(common))
        for match in matches:
            for id, score in _scores(db, match, limit, within).items():
                scores[id] = max(score, scores.get(id, 0))
    if phrases and len(scores) < limit:
        scores = _scores(db, _any(phrases), limit, within)
    if not scores:
        return Matches({}, set())
    # FTS5's own weights. A word that is nowhere counts in full: the query is in other words.
    [[rows]] = db.execute("SELECT count(*) FROM words_docsize")
    ideal = sum(max(1e-6, math.log((rows - n + 0.5) / (n + 0.5))) for n in counts.values())
    complete = _holding_all(db, phrases) & scores.keys() if len(phrases) == len(counts) else set()
    return Matches({id: score / ideal for id, score in scores.items()}, complete)


def _phrase(term: str) -> str:
    # CJK is indexed in pairs, so one character is a pair's start.
    return f'"{term}"*' if _LONE_CHARACTER.fullmatch(term) else f'"{term}"'


def _any(phrases: list[str]) -> str:
    return " OR ".join(phrases)


def _count(db: sqlite3.Connection, phrase: str) -> int:
    sql = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    return int(db.execute(sql, (phrase, COMMON)).fetchone()[0])


def _holding_all(db: sqlite3.Connection, phrases: list[str]) -> set[int]:
    rows = db.execute("SELECT rowid FROM words WHERE words MATCH ?", [" AND ".join(phrases)])
    return {rowid >> PART_BITS for [rowid] in rows}


def _scores(db: sqlite3.Connection, match: str, limit: int, within: str) -> dict[int, float]:
    """The best sources' ids, each with its best score."""
    sql = f"SELECT rowid, bm25(words) FROM words WHERE words MATCH ? {within} ORDER BY 2, 1 LIMIT ?"
    scores: dict[int, float] = {}
    # The second pass is for when the rows of one table fill the first.
    for rows_wanted in (min(max(limit * 8, 200), 2**31), -1):
        rows = db.execute(sql, (match, rows_wanted)).fetchall()
        for rowid, score in rows:
            scores.setdefault(rowid >> PART_BITS, -score)
        if len(scores) >= limit or len(rows) < rows_wanted:
            break
    return scores
