"""Which lines to show first. A line is scored by its own words, and by those of the paragraph or
table and of the page or section that it stands in."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from surefoot.sources.lines import Line
from surefoot.values.terms import terms

K1, B = 1.0, 0.4
"""BM25's: how fast repeats of a word stop counting, and how much length counts against a text."""
BLOCK_WEIGHT = 0.8
"""A line that says "it" owes its subject to its paragraph, and a row to its header and title."""
UNIT_WEIGHT = 0.5
TITLE_WEIGHT = 0.3
"""A word of a source's title tells which source is meant, and hardly which of its many lines."""
PHRASE_WEIGHT = 0.4
"""Added for two words of the query that stand side by side in a line too."""
MANY_LINES = 30
PARAGRAPH_LINES = 12
"""A whole page given as one paragraph says less about any one of its lines."""
HOP_WEIGHT = 0.9
"""The share of a good line's score that passes to a source which that line names."""
HOP_FROM_LINES = 5
RANKED = 400
ASIDE = re.compile(r"\s*\(.*\)$")
"""As in "Mirage (film)"."""

LineRef = tuple[str, int]
"""A source's id, and a line's index in that source."""
_Scores = dict[tuple[int, int], float]


class LineIndex:
    """One source's postings. Built once, and searched together with any others."""

    def __init__(self, source_id: str, title: str, lines: Iterable[Line]) -> None:
        self.source_id = source_id
        self.lines: list[Line] = []
        self.title = set(terms(title))
        self.name = set(terms(ASIDE.sub("", title)))
        self.postings: defaultdict[str, list[int]] = defaultdict(list)
        self.lengths: list[int] = []
        self.blocks: defaultdict[int, list[int]] = defaultdict(list)
        self.paragraphs: set[int] = set()
        self.headers: defaultdict[int, list[int]] = defaultdict(list)
        self.headed: defaultdict[str, set[int]] = defaultdict(set)
        """By word, the blocks that have it in their heading, or in a table's title or header."""
        self.unit_lengths: Counter[str] = Counter()
        for index, line in enumerate(lines):
            self.lines.append(line)
            found = terms(f"{line.text} {line.heading}" if line.kind == "link" else line.text)
            self.lengths.append(len(found))
            self.unit_lengths[line.unit] += len(found)
            for term in found:
                self.postings[term].append(index)
            above = [] if line.block in self.blocks or line.block < 0 else terms(line.heading)
            self.blocks[line.block].append(index)
            if line.kind == "text":
                self.paragraphs.add(line.block)
            elif line.kind == "header":
                self.headers[line.block].append(index)
                above += found
            for term in above:
                self.headed[term].add(line.block)
        self.readable = len(self.lines) - len(self.blocks.get(-1, ()))
        """How many lines are not links."""


@dataclass(frozen=True)
class Ranking:
    refs: list[LineRef]
    """Best first."""
    coverage: float
    """The share of the query, rare words weighing most, that the best paragraph holds."""


def rank(indexes: Sequence[LineIndex], query: str) -> Ranking:
    wanted = terms(query)
    count = sum(len(index.lines) for index in indexes)
    weights = {
        term: rarity(sum(len(set(it.postings.get(term, ()))) for it in indexes), count)
        for term in wanted
    }
    average = sum(sum(index.lengths) for index in indexes) / max(1, count) or 1
    scores: _Scores = {}
    covered = 0.0
    for place, index in enumerate(indexes):
        own, best = _line_scores(index, weights, average)
        units = _unit_scores(index, weights)
        for line, score in own.items():
            scores[place, line] = score + UNIT_WEIGHT * units.get(index.lines[line].unit, 0)
        covered = max(covered, best)
    phrases = set(pairwise(wanted))
    for place, line in _best(scores, RANKED // 2):
        shared = phrases.intersection(pairwise(terms(indexes[place].lines[line].text)))
        scores[place, line] += PHRASE_WEIGHT * sum(min(weights[a], weights[b]) for a, b in shared)
    _follow_names(indexes, scores, set(weights))
    refs = [(indexes[place].source_id, line) for place, line in _best(scores, RANKED)]
    return Ranking(refs, covered / (sum(weights.values()) or 1))


def rarity(holding: int, total: int) -> float:
    """The weight of a word that stands in `holding` of `total` texts."""
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


def _best(scores: _Scores, count: int) -> list[tuple[int, int]]:
    return heapq.nsmallest(count, scores, key=lambda key: (-scores[key], key))


def _saturated(times: int, relative_length: float) -> float:
    return times * (K1 + 1) / (times + K1 * (1 - B + B * relative_length))


def _line_scores(
    index: LineIndex, weights: dict[str, float], average: float
) -> tuple[dict[int, float], float]:
    """Each matching line's score, and the weight of the words in the best paragraph."""
    scores: defaultdict[int, float] = defaultdict(float)
    blocks: defaultdict[int, float] = defaultdict(float)
    in_title = 0.0
    for term, weight in weights.items():
        own = weight * (
            TITLE_WEIGHT if term in index.title and len(index.lines) > MANY_LINES else 1
        )
        holding = set(index.headed.get(term, ()))
        for line, times in Counter(index.postings.get(term, ())).items():
            scores[line] += own * _saturated(times, index.lengths[line] / average)
            if index.lines[line].kind == "text":
                holding.add(index.lines[line].block)
            elif index.lines[line].kind != "header" and index.lines[line].block not in holding:
                scores[line] += BLOCK_WEIGHT * own
        in_title += weight * (term in index.title)
        for block in () if term in index.title else holding:
            blocks[block] += weight
    for line in [it for it in scores if index.lines[it].kind != "text"]:
        scores[line] += BLOCK_WEIGHT * (blocks.get(index.lines[line].block, 0) + in_title)
    paragraphs = [it for it in (index.paragraphs if in_title else blocks) if it in index.paragraphs]
    for block in paragraphs:
        members = index.blocks[block]
        share = min(1.0, PARAGRAPH_LINES / len(members)) * (blocks[block] + in_title)
        for line in members:
            scores[line] += BLOCK_WEIGHT * share
    return scores, max((blocks[block] + in_title for block in paragraphs), default=0.0)


def _unit_scores(index: LineIndex, weights: dict[str, float]) -> dict[str, float]:
    """BM25 over a source's pages or sections."""
    lengths = index.unit_lengths
    if len(lengths) < 2:
        return {}
    average = lengths.total() / len(lengths) or 1
    scores: defaultdict[str, float] = defaultdict(float)
    for term in weights:
        counts = Counter(index.lines[line].unit for line in index.postings.get(term, ()))
        for unit, times in counts.items():
            weight = rarity(len(counts), len(lengths))
            scores[unit] += weight * _saturated(times, lengths[unit] / average)
    return scores


def _follow_names(indexes: Sequence[LineIndex], scores: _Scores, query: set[str]) -> None:
    """The second hop: a source named by a good line, or by the query, has a relevant opening."""
    namesakes = Counter(frozenset(index.name) for index in indexes)
    # Of "Paris" and "Paris (film)", the name means the one with no aside.
    bare = Counter(frozenset(index.name) for index in indexes if index.name == index.title)
    rivals = [(bare if it.name == it.title else namesakes)[frozenset(it.name)] for it in indexes]
    lifted: dict[int, float] = {}
    for place, line in _best(scores, HOP_FROM_LINES):
        mentioned = query | set(terms(indexes[place].lines[line].text))
        for other, index in enumerate(indexes):
            unique = index.name and rivals[other] == 1
            if other != place and unique and index.name <= mentioned:
                lifted.setdefault(other, HOP_WEIGHT * scores[place, line])
    for place, score in lifted.items():
        for line in range(min(6, len(indexes[place].lines))):
            scores[place, line] = scores.get((place, line), 0.0) + score * 0.85**line
