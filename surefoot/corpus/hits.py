"""What a search found, cut down for a person or another agent to read."""

from collections.abc import Sequence
from itertools import zip_longest

from surefoot.corpus.retrievers import Search
from surefoot.corpus.search import Found
from surefoot.results.records import Record
from surefoot.sources.lines import Line, lines_of, locator
from surefoot.sources.source import Source
from surefoot.values.terms import terms

ROWS_SHOWN = 5


class Hit(Record):
    title: str
    locator: str
    """The file, and the page, line or cells."""
    text: str
    """The passage, or a table's header and the rows that match best."""


def find_hits(searches: Sequence[Search | None], query: str, limit: int) -> list[Hit]:
    """The scores of different searches cannot be compared, so their hits are interleaved."""
    ranks = zip_longest(*(search(query, limit) for search in searches if search))
    return [_hit(s, query) for s in [s for rank in ranks for s in rank if s][:limit]]


def _hit(source: Source, query: str) -> Hit:
    lines, wanted = lines_of(source), set(terms(query))
    nearest = source.nearest if isinstance(source, Found) else ""

    def fit(line: Line) -> int:
        is_nearest = nearest and (nearest in line.text or line.text in nearest)
        return len(wanted.intersection(terms(line.text))) + bool(is_nearest)

    rows = [line for line in lines if line.kind == "row"]
    if not rows:
        best = max(lines, key=fit, default=None)
        where = best.where if best else ""
        text = "\n".join(line.text for line in lines)
        return Hit(title=source.title, locator=locator(source, where), text=text)
    matched = [(fit(row), row) for row in rows]
    matched.sort(key=lambda pair: -pair[0])
    shown = [row for count, row in matched[:ROWS_SHOWN] if count] or rows[:ROWS_SHOWN]
    texts = [line.text for line in lines if line.kind == "header"] + [row.text for row in shown]
    if len(shown) < len(rows):
        texts.append(f"({len(shown)} of {len(source.tables[0].rows):,} rows)")
    return Hit(title=source.title, locator=locator(source, shown[0].where), text="\n".join(texts))
