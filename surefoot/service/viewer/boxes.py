"""Where a quotation stands among the words of a page.

Only letters and digits are compared, so spacing, hyphens at line ends and a row's bars do not
matter. A near match is allowed, since a model's reading of a scan is not quite that of OCR.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, takewhile
from typing import Literal, NamedTuple

from surefoot.readers.media.ocr_lines import Box
from surefoot.service.viewer.quotes import Quote
from surefoot.service.viewer.schemas import Highlight

NEAR = 0.7
"""The share of a quotation's letters that a near match must have."""
LONG_RUN = 40
"""So many letters in a row are a match alone: the rest of the sentence may be on another page."""
MAX_OCCURRENCES = 20
_SEED = 4
_TRIED_PLACES = 5


class Word(NamedTuple):
    text: str
    box: Box
    line: int


@dataclass(frozen=True)
class Found:
    how: Literal["exactly", "several", "nearly", "no"] = "no"
    share: float = 0
    highlights: Sequence[Highlight] = ()


Match = dict[int, int]
"""From the index of each letter of the quotation that was found, to its index on the page."""


def find(quote: Quote, *orders: Sequence[Word]) -> Found:
    """Each order has the same words. A table may be drawn by column, and read by row."""
    return max((_find(quote, list(_split(words))) for words in orders), key=lambda it: it.share)


def _find(quote: Quote, words: list[Word]) -> Found:
    sought, offsets = _letters(quote.text)
    page, owners = _letters(*(word.text for word in words), by_text=True)
    if not sought or not page:
        return Found()
    matches = _exact(quote, sought, page, owners)
    how: Literal["exactly", "several", "nearly"] = "several" if len(matches) > 1 else "exactly"
    if not matches:
        how, matches = "nearly", _near(sought, page)
    highlights = []
    for match in matches:
        highlights += _highlights(words, {owners[at] for at in match.values()}, is_answer=False)
        for start, end in quote.marks:
            marked = [n for n, offset in enumerate(offsets) if start <= offset < end]
            places = _places(marked, match)
            highlights += _highlights(words, {owners[at] for at in places}, is_answer=True)
    return Found(how, len(matches[0]) / len(sought), highlights) if matches else Found()


def _letters(*texts: str, by_text: bool = False) -> tuple[str, list[int]]:
    """The letters and digits, each with its offset, or with the index of its text."""
    pairs = [
        (letter, n if by_text else offset)
        for n, text in enumerate(texts)
        for offset, character in enumerate(text)
        for letter in unicodedata.normalize("NFKD", character).casefold()
        if letter.isalnum()
    ]
    return "".join(letter for letter, _ in pairs), [owner for _, owner in pairs]


def _split(words: Sequence[Word]) -> Iterator[Word]:
    """Chinese and Japanese have no spaces, so each of their characters counts as a word."""
    for text, (left, top, right, bottom), line in words:
        is_wide = any(unicodedata.east_asian_width(it) == "W" for it in text)
        parts = list(text) if is_wide else [text]
        step = (right - left) / len(parts)
        for n, part in enumerate(parts):
            yield Word(part, (left + n * step, top, left + (n + 1) * step, bottom), line)


def _exact(quote: Quote, sought: str, page: str, owners: list[int]) -> list[Match]:
    """The best occurrences: whole words first, and then those between the quoted neighbours."""
    before, after = _letters(quote.before[-200:])[0][::-1], _letters(quote.after[:200])[0]

    def merit(start: int) -> tuple[bool, int]:
        end = start + len(sought)
        cuts_a_word = any(
            0 < at < len(page) and owners[at - 1] == owners[at] for at in (start, end)
        )
        above = _shared(before, page[max(start - 200, 0) : start][::-1])
        below = _shared(after, page[end : end + 200])
        return not cuts_a_word, sum(it for it in (above, below) if it >= _SEED)

    merits = {it.start(): merit(it.start()) for it in re.finditer(re.escape(sought), page)}
    best = max(merits.values(), default=None)
    starts = [start for start, it in merits.items() if it == best][:MAX_OCCURRENCES]
    return [{n: start + n for n in range(len(sought))} for start in starts]


def _shared(one: str, other: str) -> int:
    """How many letters both begin with."""
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _near(sought: str, page: str) -> list[Match]:
    """Runs of letters vote for where the quotation starts, and the likeliest places are tried."""
    seeds: dict[str, list[int]] = {}
    for at in range(len(sought) - _SEED + 1):
        seeds.setdefault(sought[at : at + _SEED], []).append(at)
    slack, votes = len(sought) // 2 + 8, dict[int, int]()
    for at in range(len(page)):
        for offset in seeds.get(page[at : at + _SEED], [])[:_TRIED_PLACES]:
            votes[at - offset] = votes.get(at - offset, 0) + 1
    best: Match = {}
    for start in sorted(votes, key=votes.__getitem__, reverse=True)[:_TRIED_PLACES]:
        low = max(start - slack, 0)
        stretch = page[low : start + len(sought) + slack]
        blocks = SequenceMatcher(None, sought, stretch, autojunk=False).get_matching_blocks()
        for shortest, needed in ((3, NEAR * len(sought)), (LONG_RUN, LONG_RUN)):
            runs = [it for it in blocks if it.size >= shortest]
            match = {a + n: low + b + n for a, b, size in runs for n in range(size)}
            if len(match) >= needed and len(match) > len(best):
                best = match
    return [best] if best else []


def _places(marked: list[int], match: Match) -> Sequence[int]:
    """Where the answer's letters are. If they are misread, what stands between their neighbours."""
    places = [match[n] for n in marked if n in match]
    if not marked or len(places) * 2 >= len(marked):
        return places
    above, below = match.get(marked[0] - 1), match.get(marked[-1] + 1)
    if above is None or below is None or below - above > 2 * len(marked) + 1:
        return []
    return range(above + 1, below)


def _highlights(words: list[Word], chosen: set[int], *, is_answer: bool) -> list[Highlight]:
    """A box for each line of the words."""
    highlights = []
    for _, line in groupby((words[n] for n in sorted(chosen)), key=lambda word: word.line):
        lefts, tops, rights, bottoms = zip(*(word.box for word in line), strict=True)
        whole = min(lefts), min(tops), max(rights), max(bottoms)
        highlights.append(Highlight(box=whole, is_answer=is_answer))
    return highlights
