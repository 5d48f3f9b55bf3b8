"""Naming a query's tables so that they can be found again, after the files are read anew."""

from collections.abc import Iterable, Mapping, Sequence

from surefoot.errors import UsageError
from surefoot.results import QueriedTable
from surefoot.tables.database import Database
from surefoot.tables.typed import Member

Group = Sequence[Member]


def queried_table(name: str, groups: Mapping[str, Group], database: Database) -> QueriedTable:
    first = groups[name][0]
    table = QueriedTable(name=name, file=first.file, where=first.where, keys=list(first.keys))
    # A search finds only some of the corpus's tables, and in an order of its own.
    is_indexed = database.in_corpus(first) is groups[name]
    alike = _alike(table, database.corpus_tables if is_indexed else groups.values())
    return table.model_copy(update={"nth": alike.index(groups[name])})


def add_again(tables: Sequence[QueriedTable], groups: Sequence[Group], database: Database) -> None:
    """The other groups are added too, since a file's tables show each other's number format."""
    named: dict[str, Group] = {}
    for table in tables:
        if table.nth >= len(alike := _alike(table, groups)):
            raise UsageError(f"{table.file} no longer has the table that was used. Ask again.")
        named[table.name] = alike[table.nth]
    free = (f"t{n}" for n in range(len(groups) + len(named)) if f"t{n}" not in named)
    others = [group for group in groups if group not in named.values()]
    for name, group in (named | dict(zip(free, others, strict=False))).items():
        database.add(name, group)


def _alike(table: QueriedTable, groups: Iterable[Group]) -> list[Group]:
    wanted = table.file, table.where, tuple(table.keys)
    return [it for it in groups if (it[0].file, it[0].where, it[0].keys) == wanted]
