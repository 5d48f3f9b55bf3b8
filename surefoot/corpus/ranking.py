"""From a question to the best chunks, by BM25."""

import re
import sqlite3

from surefoot.corpus.database import PART_BITS
from surefoot.corpus.words import words_of
from surefoot.evidence.sources import Source
from surefoot.evidence.terms import CJK

MAX_QUERY_TERMS = 200
"""Of a query with more, the rarest are used."""
COMMON = 3000
"""A term in this many chunks is too slow to score wherever it occurs."""
_LONE_CHARACTER = re.compile(f"[{CJK}]")


def best_sources(db: sqlite3.Connection, query: str, limit: int) -> list[Source]:
    # One snapshot, or `index` could take a source away between the match and the fetch.
    db.execute("BEGIN")
    try:
        ids = _best_ids(db, query, limit) if limit > 0 else []
        rows = [db.execute("SELECT json FROM sources WHERE id = ?", [id]).fetchone() for id in ids]
    finally:
        db.rollback()
    return [Source.model_validate_json(row[0]) for row in rows]


def _best_ids(db: sqlite3.Connection, query: str, limit: int) -> list[int]:
    """Scores the chunks that hold a rare term or all the common ones, and others only if short."""
    wanted = dict.fromkeys(words_of(query))
    counts = {phrase: _count(db, phrase) for phrase in map(_phrase, wanted)}
    phrases = sorted(filter(counts.__getitem__, counts), key=counts.__getitem__)[:MAX_QUERY_TERMS]
    rare = [phrase for phrase in phrases if counts[phrase] < COMMON]
    common = phrases[len(rare) :]
    scores: dict[int, float] = {}
    if rare and common:
        matches = [f"({_any(rare)}) AND ({_any(common)})", _any(rare)]
        if len(common) > 2:
            matches.append(" AND ".join(common))
        for match in matches:
            for id, score in _scores(db, match, limit).items():
                scores[id] = min(score, scores.get(id, 0))
    if phrases and len(scores) < limit:
        scores = _scores(db, _any(phrases), limit)
    return sorted(scores, key=lambda id: (scores[id], id))[:limit]


def _phrase(term: str) -> str:
    # CJK is indexed in pairs, so one character is a pair's start.
    return f'"{term}"*' if _LONE_CHARACTER.fullmatch(term) else f'"{term}"'


def _any(phrases: list[str]) -> str:
    return " OR ".join(phrases)


def _count(db: sqlite3.Connection, phrase: str) -> int:
    sql = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    return int(db.execute(sql, (phrase, COMMON)).fetchone()[0])


def _scores(db: sqlite3.Connection, match: str, limit: int) -> dict[int, float]:
    """The best sources' ids, each with its best score. Lower is better."""
    sql = "SELECT rowid, bm25(words) FROM words WHERE words MATCH ? ORDER BY 2, 1 LIMIT ?"
    scores: dict[int, float] = {}
    # The second pass is for when the rows of one table fill the first.
    for rows_wanted in (min(limit * 8, 2**31), -1):
        rows = db.execute(sql, (match, rows_wanted)).fetchall()
        for rowid, score in rows:
            scores.setdefault(rowid >> PART_BITS, score)
        if len(scores) >= limit or len(rows) < rows_wanted:
            break
    return scores
