"""Which lines of long material a prompt has room for."""

import re
from collections.abc import Sequence
from itertools import islice

from surefoot.sources.library import Library
from surefoot.sources.lines import Line
from surefoot.sources.ranking import LineRef
from surefoot.sources.view import View

SLACK = 1.4
"""How much more is shown if that makes the material whole."""
LEADERS = 3
"""The best lines, and the sources, that come before all else."""
OPENING_SHARE, PAGE_SHARE, BLOCK_SHARE = 0.2, 0.7, 0.45
"""Of the room: for a document's opening, a page that was asked for, and one paragraph or table."""
_END_NUMBER = re.compile(r"^\d{1,4}(?= )|(?<= )\d{1,4}$")


def excerpt(
    library: Library,
    ids: Sequence[str],
    ranked: Sequence[LineRef],
    tokens: int,
    *,
    page: int = 0,
    first: Sequence[LineRef] = (),
) -> View:
    """All of the sources if they fit. Else `first` and the page, then the best lines with what
    stands around them. A lone document also shows its opening, which says what it is, who made it
    and when, and seldom in the question's words."""
    every = (ref for ref in library.in_order(ids) if library.line(ref).kind != "link")
    whole = library.fit(every, int(tokens * SLACK))
    if len(whole) == sum(library.index(key).readable for key in ids):
        return View(library, dict.fromkeys([*(it for it in ranked if it in whole), *whole]), ids)
    ranked = _without_repeats(library, ranked)
    # One source's lines would crowd out the other half of a comparison or a chain.
    best_of = {ref[0]: ref for ref in reversed(ranked)}
    leaders = [best_of[key] for key in dict.fromkeys(key for key, _ in ranked)][:LEADERS]
    on_page = [ref for key in ids[:LEADERS] for ref in library.page(key, page)] if page else []
    is_short = len(library.fit(on_page, int(tokens * PAGE_SHARE))) == len(on_page)
    on_page = on_page if is_short else [*filter(set(on_page).__contains__, ranked), *on_page]
    opening = list(islice(library.in_order(ids), 40)) if len(ids) == 1 and not on_page else []
    wanted = [
        *first,
        *library.fit(on_page, int(tokens * PAGE_SHARE)),
        *ranked[:LEADERS],
        *leaders,
        *(near for ref in ranked[:2] for near in library.neighbours(ref)),
        *library.fit(opening, int(tokens * OPENING_SHARE)),
        *(line for ref in ranked[:1] for line in _around(library, ref, int(tokens * BLOCK_SHARE))),
        *(line for ref in ranked[:40] for line in (ref, *_completion(library, ref))),
        *ranked,
        *whole,
    ]
    return View(library, library.fit(wanted, tokens))


def _without_repeats(library: Library, ranked: Sequence[LineRef]) -> list[LineRef]:
    """A running head is on every page, and a folder's files share one header."""
    readable = [ref for ref in ranked if library.line(ref).kind != "link"]
    firsts: dict[object, LineRef] = {}
    for ref in readable:
        line = library.line(ref)
        firsts.setdefault((_unnumbered(line), line.kind == "header" or ref[0]), ref)
    return list(firsts.values())


def _unnumbered(line: Line) -> str:
    """A number at either end counts by its distance from the page's, which is the same on every
    page for a running foot."""
    if line.kind != "text" or not line.pages:
        return line.text
    return _END_NUMBER.sub(lambda number: str(int(number[0]) - line.pages[0]), line.text)


def _around(library: Library, ref: LineRef, tokens: int) -> list[LineRef]:
    """The line's paragraph or table, outwards from the line."""
    block = library.block(ref[0], library.line(ref).block)
    return library.fit(sorted(block, key=lambda it: abs(it[1] - ref[1])), tokens)


def _completion(library: Library, ref: LineRef) -> list[LineRef]:
    """A label or a heading says nothing without the line that follows it."""
    line, lines = library.line(ref), library.index(ref[0]).lines
    is_label = line.kind == "text" and len(line.text) < 60 and not line.text.endswith(".")
    has_next = ref[1] + 1 < len(lines) and lines[ref[1] + 1].kind != "link"
    return [(ref[0], ref[1] + 1)] if has_next and (is_label or line.kind == "header") else []
