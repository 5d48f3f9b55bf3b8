"""A first look at sources: all of them if they fit, else what best matches the need."""

from collections.abc import Sequence
from itertools import chain, islice, zip_longest

from surefoot.sources.ranking import LineRef
from surefoot.tools.tool import Observation, Workspace

OPENING_LINES = 3
LINKS = 8
ROWS_PER_TABLE = 12


def overview(ids: Sequence[str], queries: Sequence[str], work: Workspace) -> Observation:
    library = work.library
    total = sum(len(library.index(key).lines) for key in ids)
    remarks = [
        f"Note on {source.title}: {note}"
        for source in map(library.source, ids)
        for note in source.notes
    ]
    whole = library.fit(library.in_order(ids), work.room)
    if len(whole) == total:
        return Observation(f"all {total} lines", whole, remarks)
    rankings = [library.rank(query, ids).refs for query in queries]
    ranked = list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*rankings)))))
    links = [ref for ref in ranked if library.line(ref).kind == "link"][:LINKS]
    best = _few_rows([ref for ref in ranked if library.line(ref).kind != "link"], work)
    around = [near for ref in best[:3] for near in library.neighbours(ref, reach=2)]
    opening = [ref for key in ids[:3] for ref in islice(library.in_order([key]), OPENING_LINES)]
    wanted = [*best[:6], *links[:3], *opening, *around, *links[3:], *best[6:]]
    refs = library.fit(wanted if best else [*links, *whole], work.room)
    remarks.append("Only some lines are shown. search_documents and read_more reach the rest.")
    return Observation(f"{len(refs)} of {total} lines", refs, remarks)


def _few_rows(refs: list[LineRef], work: Workspace) -> list[LineRef]:
    """Rows are for SQL; too many of them would crowd out the text."""
    kept: list[LineRef] = []
    rows: dict[tuple[str, int], int] = {}
    for ref in refs:
        line = work.library.line(ref)
        table = (ref[0], line.block)
        rows[table] = rows.get(table, 0) + (line.kind == "row")
        if rows[table] <= ROWS_PER_TABLE:
            kept.append(ref)
    return kept
