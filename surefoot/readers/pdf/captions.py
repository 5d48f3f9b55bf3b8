"""A table's title: the lines beside it that say what it shows, and in what unit."""

import re
from collections.abc import Sequence
from itertools import takewhile

from surefoot.sources.lines import sentences
from surefoot.sources.source import Passage

MAX_LINES = 4
MAX_LINE_CHARACTERS = 110
MAX_CHARACTERS = 300

_NUMBERED = re.compile(r"[^\W\d]{3,}\.? ?[A-Z]?\d+(?:[.-]\d+)?[:.] +\w")
"""As in "Table 3: Results"."""


def caption(passages: Sequence[Passage], index: int) -> str:
    """`passages[index]` is empty, and stands in the table's place."""
    table = passages[index]

    def on_the_page(passage: Passage) -> bool:
        return passage.where == table.where and bool(passage.text)

    above = list(takewhile(on_the_page, reversed(passages[max(0, index - MAX_LINES) : index])))
    below = list(filter(on_the_page, passages[index + 1 : index + 2]))
    # Text between two tables is the caption of the first, if the document sets captions below.
    follows_a_table = index > 1 and not passages[index - 2].text
    for passage in [*below, *above[:1]] if follows_a_table else [*above[:1], *below]:
        if _NUMBERED.match(passage.text):
            return " ".join(list(sentences(passage.text))[:2])[:MAX_CHARACTERS]
    lines = [line for passage in above for line in reversed(passage.text.splitlines())]
    lead_in = [[*sentences(it)][-1][-MAX_CHARACTERS:] for it in lines[:1] if not _is_title(it)]
    titles = list(takewhile(_is_title, lines[len(lead_in) : MAX_LINES]))
    if titles and not lead_in:
        return ", ".join(reversed(titles))
    return ", ".join(filter(None, [*(reversed(titles) if titles else [table.heading]), *lead_in]))


def _is_title(line: str) -> bool:
    """Whether the text is a title and not a sentence. "Acme Inc." ends on a full stop too."""
    is_sentence = line.endswith(".") and len(line.split()) > 5
    return len(line) <= MAX_LINE_CHARACTERS and not is_sentence
