"""Puts what was filled in on a page beside its printed label, where a person sees it."""

from itertools import pairwise

from surefoot.readers.pdf.geometry import Word, is_figure
from surefoot.readers.runs import TICKS

LABEL_WORDS = 12
"""Text typed after a longer line is a remark in the margin, and not the answer to a label."""
CAPTION_ROOM = 7
"""In points: the least gap between two boxes in which a caption fits."""


def put_beside_label(words: list[Word], entry: Word, boxes: list[Word], *, is_typed: bool) -> bool:
    """Inserts the entry, whose place is its whole box, among the words of a page. False if no
    printed text is near it. `boxes` are all of the page's, empty ones too. `is_typed` is for a
    text tool's box, which may also be a comment."""
    level = [word for word in words if entry.top <= word.middle <= entry.bottom and not word.turn]
    blanks = [word for word in level if _overlap(word, entry) and not word.text.strip("_.… ")]
    level = [word for word in level if word not in blanks]
    above = [
        word
        for word in words
        if 0 < entry.top - word.middle < 2 * word.height and _overlap(word, entry) and not word.turn
    ]
    if not (level or is_typed or _is_in_a_column(entry, boxes)):
        return _join_caption(words, entry, above)
    if not (level or above):
        return False
    label = min(level or above, key=lambda word: _distance(word, entry))
    line = [word for word in level or above if abs(word.middle - label.middle) < word.height / 2]
    line.sort(key=lambda word: word.left)
    before = [word for word in line if word.left < entry.left] if level else line
    is_in_line = any(word.left > entry.left for word in line)
    if is_typed and not blanks and (not before or (len(before) > LABEL_WORDS and not is_in_line)):
        return False
    width = min(entry.right - entry.left, len(entry.text) * label.height / 2)
    left = _left_edge(entry, width, line, boxes) if level else entry.left
    top = label.top if level else max(entry.top, label.bottom)
    placed = Word(entry.text, left, top, left + width, top + label.height, order=label.order)
    # The order of drawing decides which block of text a word belongs to.
    words.insert(max(map(words.index, before or [label])) + bool(before), placed)
    words[:] = [word for word in words if word not in blanks]
    return True


def _is_in_a_column(entry: Word, boxes: list[Word]) -> bool:
    """Whether another box lies right above or below, with no room for a caption between them."""
    others = (it for it in boxes if it is not entry and _overlap(it, entry))
    return any(max(it.top - entry.bottom, entry.top - it.bottom) < CAPTION_ROOM for it in others)


def _join_caption(words: list[Word], entry: Word, above: list[Word]) -> bool:
    """Adds the value to the caption above or below its box, whichever is nearer. On a line of
    their own, the values of boxes side by side could not be told apart."""
    below = [it for it in words if 0 < it.middle - entry.bottom < it.height and _overlap(it, entry)]
    if not (above or below):
        return False
    last = min(above + below, key=lambda it: max(entry.top - it.middle, it.middle - entry.bottom))
    line = (it for it in words if abs(it.middle - last.middle) < last.height / 2)
    for word in sorted(line, key=lambda it: it.left):
        if last.left < word.left < last.right + last.height:
            last = word
    joint = " " if last.text.endswith((":", "?", ".")) else ": "
    words[words.index(last)] = last._replace(text=last.text + joint + entry.text)
    return True


def _left_edge(entry: Word, width: float, line: list[Word], boxes: list[Word]) -> float:
    """A space away from its label, unless it is a cell of a table and must keep its column."""
    height = line[0].height
    after = [word for word in line if word.left > entry.left]
    if entry.text in TICKS.values() and after and after[0].left - entry.right < 1.5 * height:
        return after[0].left - width - height / 4
    others = [it for it in boxes if it is not entry and entry.top < it.middle < entry.bottom]
    start = max((it.left for it in others if it.left < entry.left), default=-float("inf"))
    label = [
        word for word in line if start < word.left < entry.left and word.text not in TICKS.values()
    ]
    label = [word for word in label if not any(_overlap(word, it) for it in others)]
    end = after[0].left if after else float("inf")
    if (
        not label
        or is_figure(label[-1].text)
        or any(entry.left < it.left < end for it in others)
        or any(right.left - left.right > height for left, right in pairwise(label))
    ):
        return entry.left
    return min(entry.left, label[-1].right + height / 4)


def _overlap(word: Word, entry: Word) -> bool:
    return word.left < entry.right and entry.left < word.right


def _distance(word: Word, entry: Word) -> tuple[int, float]:
    """A tall box belongs to the first line that it is level with."""
    lines = abs(word.top - entry.top) // max(word.height, 1)
    return int(lines), max(entry.left - word.right, word.left - entry.right, 0)
