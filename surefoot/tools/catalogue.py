"""A question's tables: their names in SQL, and what a model is told of them."""

from collections import Counter
from dataclasses import dataclass, field

from surefoot.sources.library import is_sheet
from surefoot.sources.lines import locator, row_text
from surefoot.sources.source import Table
from surefoot.sources.tokens import estimate_tokens
from surefoot.tables.definition import Definition
from surefoot.tables.gathering import gathered, places_of
from surefoot.tables.typed import Member
from surefoot.tools.tool import Workspace
from surefoot.values.terms import terms

DESCRIBED_TABLES = 2
LISTED_TABLES = 8
"""Of the user's sheets. A document or a page has many tables, and few bear on the question."""


@dataclass
class Offer:
    members: list[Member]
    """Of a table in the corpus, also those that no search has found."""
    first: Table
    origin: str
    on_the_web: bool
    is_in_a_document: bool
    """As against a sheet."""
    name: str = ""
    places: list[tuple[str, int]] = field(default_factory=list)
    """The source and block of each member that is in the library."""


def tables_of(work: Workspace) -> dict[str, Offer]:
    """By name. The database has them all afterwards."""
    database, own = work.database, set(work.ids("given"))
    attached = {file.name for file in work.task.files}
    found: dict[Member, tuple[str, int, Table]] = {}
    firsts: dict[str, str] = {}
    unread = []
    for key in work.ids("given", "second", "page"):
        source = work.library.source(key)
        file = (source.origin or source.title) if key in own else ""
        # A file that is attached may be found in the corpus as well.
        if file in attached and firsts.setdefault(file, key) != key:
            continue
        unread += source.unread if file else []
        for index, block in enumerate(source.blocks):
            if isinstance(block, Table):
                found[database.member(block, file)] = key, index, block
    database.unread = unread
    groups = {it: [it] for it in found if not it.file}
    if work.task.corpus:
        hits = [it for it in found if it.file and it.file not in attached]
        groups |= {it: group for it in hits if (group := database.in_corpus(it))}
    groups |= {
        it: group for group in gathered(it for it in found if it not in groups) for it in group
    }
    offers: dict[int, Offer] = {}
    for member, (key, index, table) in found.items():
        group = groups[member]
        if id(group) not in offers:
            one = f"{locator(work.library.source(key), table.where)} {table.title}"
            origin = " ".join((places_of(group) if len(group) > 1 else one).split())[:300]
            offers[id(group)] = Offer(
                group, table, origin, not member.file, not is_sheet(work.library.source(key))
            )
        offers[id(group)].places.append((key, index))
    named = {f"t{n}": offer for n, offer in enumerate(offers.values(), 1)}
    for name, offer in named.items():
        offer.name = name
        database.add(name, offer.members)
    return named


def catalogue(work: Workspace, *, samples: bool = True) -> list[str]:
    """The likeliest tables with their schemas, and the user's other sheets by their headers."""
    tables = tables_of(work)
    first, *others = _by_relevance(tables, work) or [""]
    sheets = [it for it in others if not tables[it].is_in_a_document]
    text = described(first, work, samples=samples) if first else []
    for place, name in enumerate(sheets[:LISTED_TABLES], 1):
        entry = described(name, work, samples=samples) if place < DESCRIBED_TABLES else []
        if not entry or estimate_tokens("\n".join([*text, *entry])) > work.room:
            table = tables[name].first
            entry = [f"-- {name} {table.title[:60]}: {row_text(table.columns)[:120]}"]
        text += entry
    if unlisted := sheets[LISTED_TABLES:]:
        text.append(f"-- There are {len(unlisted)} more tables.")
    return text


def described(name: str, work: Workspace, *, samples: bool = True) -> list[str]:
    tables = tables_of(work)
    is_named = len(tables[name].members) == 1 and len(tables) > 1
    origin = [f"from {tables[name].origin}"] * is_named
    if samples:
        return [
            *(f"-- {it}" for it in origin),
            *Definition(work.database.stack(name), work.need).lines(),
        ]
    schema, *notes = work.database.describe(name, work.need)
    return [schema, *(f"  {line}" for line in [*origin, *notes])]


def likeliest_table(work: Workspace) -> Offer | None:
    """Unless it only lays a page out."""
    tables = tables_of(work)
    best = [tables[name] for name in _by_relevance(tables, work)[:1]]
    return next((it for it in best if _is_data(it) or not it.on_the_web), None)


def _is_data(offer: Offer) -> bool:
    table = offer.first
    return (
        len(table.rows) * len(offer.members) > 2 and len(table.columns) > 1 and any(table.columns)
    )


def _by_relevance(tables: dict[str, Offer], work: Workspace) -> list[str]:
    """Tables whose lines match the need best come first; among equals, the larger."""
    if len(tables) < 2:
        return list(tables)
    keys = dict.fromkeys(key for offer in tables.values() for key, _ in offer.places)
    merit: Counter[tuple[str, int]] = Counter()
    for place, ref in enumerate(ref for ref in work.ranking.refs if ref[0] in keys):
        line = work.library.line(ref)
        merit[ref[0], line.block] += (30 if line.kind == "header" else 10) * 100 // (place + 10)
    asked = set(terms(work.need))

    def standing(name: str) -> tuple[bool, int, int, int]:
        offer = tables[name]
        rows = len(offer.first.rows) * len(offer.members)
        # A sheet that is too long to read has no ranked lines, so its header must speak for it.
        named = asked & set(terms(" ".join([offer.origin, *offer.first.columns]).replace("_", " ")))
        return _is_data(offer), sum(merit[place] for place in offer.places), len(named), rows

    return sorted(tables, key=standing, reverse=True)
