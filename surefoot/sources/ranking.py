"""Which lines to show first: BM25 over lines, helped by their paragraphs and by named sources."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from surefoot.sources.lines import Line
from surefoot.values.terms import terms

K1, B = 1.0, 0.4
PARAGRAPH_WEIGHT = 0.8
"""A line that says "it" owes its subject to its paragraph and title."""
TITLE_WEIGHT = 0.3
"""A word of the title tells which source is meant, and hardly which of its many lines."""
MANY_LINES = 30
HOP_WEIGHT = 0.9
"""The share of a good line's score that passes to a source which that line names."""
HOP_FROM_LINES = 5
ASIDE = re.compile(r"\s*\(.*\)$")

LineRef = tuple[str, int]
"""A source's id, and a line's index in that source."""


class LineIndex:
    """One source's postings. Built once, and searched together with any others."""

    def __init__(self, source_id: str, title: str, lines: Iterable[Line]) -> None:
        self.source_id = source_id
        self.lines: list[Line] = []
        self.title = set(terms(title))
        self.name = set(terms(ASIDE.sub("", title)))
        self.postings: defaultdict[str, list[int]] = defaultdict(list)
        self.lengths: list[int] = []
        self.paragraphs: defaultdict[int, list[int]] = defaultdict(list)
        self.headings: defaultdict[str, set[int]] = defaultdict(set)
        self.headers: defaultdict[int, list[int]] = defaultdict(list)
        self.over_tables: defaultdict[str, set[int]] = defaultdict(set)
        for index, line in enumerate(lines):
            self.lines.append(line)
            found = terms(f"{line.text} {line.heading}" if line.kind == "link" else line.text)
            self.lengths.append(len(found))
            for term in found:
                self.postings[term].append(index)
            if line.kind == "text":
                if line.block not in self.paragraphs:
                    for term in terms(line.heading):
                        self.headings[term].add(line.block)
                self.paragraphs[line.block].append(index)
            elif line.kind == "header":
                self.headers[line.block].append(index)
                for term in {*found, *terms(line.heading)}:
                    self.over_tables[term].add(line.block)


@dataclass(frozen=True)
class Ranking:
    refs: list[LineRef]
    """Best first."""
    coverage: float
    """The share of the query, rare words weighing most, that the best paragraph holds."""


def rank(indexes: Sequence[LineIndex], query: str, limit: int = 400) -> Ranking:
    weights = _term_weights(indexes, dict.fromkeys(terms(query)))
    count = sum(len(index.lengths) for index in indexes)
    average = sum(sum(index.lengths) for index in indexes) / max(1, count) or 1
    scores: dict[tuple[int, int], float] = {}
    covered = 0.0
    for place, index in enumerate(indexes):
        line_scores, best = _scores(index, weights, average)
        scores |= {(place, line): score for line, score in line_scores.items()}
        covered = max(covered, best)
    _follow_names(indexes, scores, set(weights))
    order = heapq.nsmallest(limit, scores, key=lambda key: (-scores[key], key))
    refs = [(indexes[place].source_id, line) for place, line in order]
    return Ranking(refs, covered / (sum(weights.values()) or 1))


def _term_weights(indexes: Sequence[LineIndex], wanted: Iterable[str]) -> dict[str, float]:
    total = sum(len(index.lengths) for index in indexes)
    holding = {t: sum(len(set(index.postings.get(t, ()))) for index in indexes) for t in wanted}
    return {term: math.log(1 + (total - n + 0.5) / (n + 0.5)) for term, n in holding.items()}


def _scores(
    index: LineIndex, weights: dict[str, float], average: float
) -> tuple[dict[int, float], float]:
    """Each matching line's score, and the weight of the terms in the best paragraph or row."""
    scores: defaultdict[int, float] = defaultdict(float)
    paragraphs: defaultdict[int, float] = defaultdict(float)
    tables: defaultdict[int, float] = defaultdict(float)
    is_long = len(index.lines) > MANY_LINES
    for term, weight in weights.items():
        for block in index.headers if term in index.title else index.over_tables.get(term, ()):
            tables[block] += weight
        own = weight * (TITLE_WEIGHT if term in index.title and is_long else 1)
        blocks = set(index.paragraphs if term in index.title else index.headings.get(term, ()))
        for line, times in Counter(index.postings.get(term, ())).items():
            norm = K1 * (1 - B + B * index.lengths[line] / average)
            scores[line] += own * times * (K1 + 1) / (times + norm)
            if index.lines[line].kind == "text":
                blocks.add(index.lines[line].block)
            elif index.lines[line].kind != "header":
                scores[line] += PARAGRAPH_WEIGHT * own
        for block in blocks:
            paragraphs[block] += weight
    # A row owes its subject to its header and title.
    for line in scores if tables else ():
        scores[line] += PARAGRAPH_WEIGHT * tables.get(index.lines[line].block, 0)
    for block, weight in paragraphs.items():
        members = index.paragraphs[block]
        # A whole page given as one paragraph says little about any one of its lines.
        share = PARAGRAPH_WEIGHT * weight * min(1.0, 12 / len(members))
        for line in members:
            scores[line] += share
    return scores, max(paragraphs.values(), default=0.0)


def _follow_names(
    indexes: Sequence[LineIndex], scores: dict[tuple[int, int], float], query: set[str]
) -> None:
    """The second hop: a source named by a good line, or by the query, has a relevant opening."""
    namesakes = Counter(frozenset(index.name) for index in indexes)
    # Of "Paris" and "Paris (film)", the name means the one with no aside.
    bare = Counter(frozenset(index.name) for index in indexes if index.name == index.title)
    rivals = [(bare if it.name == it.title else namesakes)[frozenset(it.name)] for it in indexes]
    best = heapq.nsmallest(HOP_FROM_LINES, scores.items(), key=lambda item: (-item[1], item[0]))
    lifted: dict[int, float] = {}
    for (place, line), score in best:
        mentioned = query | set(terms(indexes[place].lines[line].text))
        for other, index in enumerate(indexes):
            unique = index.name and rivals[other] == 1
            if other != place and unique and index.name <= mentioned:
                lifted.setdefault(other, HOP_WEIGHT * score)
    for place, score in lifted.items():
        for line in range(min(6, len(indexes[place].lines))):
            scores[place, line] = scores.get((place, line), 0.0) + score * 0.85**line
