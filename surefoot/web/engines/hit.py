"""What an engine returns."""

import html
import re
from dataclasses import dataclass, field

MAX_HITS = 10
MAX_SNIPPET = 400
"""Characters, where an engine gives whole paragraphs."""


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    snippet: str
    copies: tuple[str, ...] = ()
    """Other addresses of the same paper, the best first."""
    may_be_stored: bool = field(default=True, compare=False)
    """False if the engine's terms forbid keeping the title and the snippet on disk."""


Answer = list[Hit] | None
"""None if the engine gave nothing and cannot say whether it was throttled."""


def plain(markup: str) -> str:
    return html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", markup))


def shortened(text: str, characters: int, words: int | None = None) -> str:
    """Cut between words, since half of a number would pass for a number."""
    text = " ".join(text.split()[:words])
    return (
        text if len(text) <= characters else text[: characters + 1].rsplit(" ", 1)[0][:characters]
    )
