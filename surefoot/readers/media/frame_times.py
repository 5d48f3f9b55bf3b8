"""Which moments of a video to look at. Times are in seconds."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from surefoot.readers.media.timestamps import times_in
from surefoot.sources.source import Passage
from surefoot.values.terms import terms

MAX_FRAMES = 16
MAX_AIMED = 9
"""The most frames that the question may place. The rest are spread evenly, since a thing can be
shown at a time when nobody speaks of it."""
SECONDS_BETWEEN_FRAMES = 2
CLOSER_PLACES = 2
CLOSER_FRAMES = 4
"""The second look takes this many frames around each of the `CLOSER_PLACES` best ones."""
_CAPTIONS = 3
_CAPTION_SECONDS = 20


def first_look(seconds: float, question: str, said: Sequence[Passage]) -> list[float]:
    """The times that the question names, the times when its words are said, and an even spread."""
    named = times_in(question)
    wanted = [time + offset for offset in (0.5, -1.5, 2.5) for time in named]
    wanted += _when_said(question, said)
    aimed = [time for time in wanted if 0 <= time < seconds][:MAX_AIMED]
    count = max(1, min(MAX_FRAMES - len(aimed), round(seconds / SECONDS_BETWEEN_FRAMES)))
    return _distinct([*aimed, *((n + 0.5) * seconds / count for n in range(count))], [])


def second_look(seconds: float, merits: Mapping[float, float]) -> list[float]:
    """Times on both sides of the frames that were most relevant, up to the frames next to them."""
    seen = sorted(merits)
    best = sorted((time for time in seen if merits[time] > 0), key=lambda time: -merits[time])
    each_side = CLOSER_FRAMES // 2
    wanted = []
    for time in best[:CLOSER_PLACES]:
        place = seen.index(time)
        for neighbour in [0, *seen, seconds][place : place + 3 : 2]:
            step = (neighbour - time) / (each_side + 1)
            wanted += [time + step * (n + 1) for n in range(each_side)]
    return _distinct(wanted, seen)


def overlaps(question: str, texts: Sequence[str]) -> list[float]:
    """How much of the question each text has. A word that few of them have counts for more."""
    wanted = set(terms(question))
    shared = [wanted.intersection(terms(text)) for text in texts]
    counts = Counter(word for words in shared for word in words)
    return [
        math.fsum(math.log((1 + len(texts)) / counts[word]) for word in words) for words in shared
    ]


def _when_said(question: str, said: Sequence[Passage]) -> list[float]:
    timed = [(times, passage.text) for passage in said if (times := times_in(passage.where))]
    merits = overlaps(question, [text for _, text in timed])
    spans = []
    for (times, _), following in zip_longest(timed, [times[0] for times, _ in timed[1:]]):
        end = min(following or math.inf, times[0] + _CAPTION_SECONDS)
        spans.append((times[0], times[1] if times[1:] else end))
    best = sorted((n for n, merit in enumerate(merits) if merit), key=lambda n: -merits[n])
    return [
        start + share * (end - start)
        for start, end in (spans[n] for n in best[:_CAPTIONS])
        for share in (0.1, 0.5, 0.9)
    ]


def _distinct(wanted: Sequence[float], seen: Sequence[float]) -> list[float]:
    """Keeps one unseen time for each second, since a locator shows only whole seconds."""
    by_second = {int(time): time for time in reversed([*seen, *wanted])}
    return sorted(set(by_second.values()) - set(seen))
