"""The `sql` verb: files' tables as the agent gets them."""

import json
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from surefoot.console import out, out_json, say
from surefoot.corpus.tables import indexed
from surefoot.errors import UnreadableFile, UsageError
from surefoot.readers.formats import is_archive
from surefoot.readers.perception import Perception
from surefoot.research.attachments import entries_of, loaded, read_all
from surefoot.settings import Settings
from surefoot.sources.lines import row_text
from surefoot.sources.source import Unread
from surefoot.tables.database import Database, Limits
from surefoot.tables.gathering import gathered, places_of
from surefoot.tables.typed import Member, member_of

LIMITS = Limits(seconds=120, megabytes=4096, rows=100_000, characters=2_000_000)


def sql(
    settings: Settings,
    query: str | None,
    paths: Sequence[Path],
    perception: Perception,
    *,
    as_json: bool,
) -> None:
    if not paths:
        raise UsageError("Name a file or a folder with --file.")
    with closing(Database(LIMITS, settings.locale)) as database:
        if query:
            database.start()
        members, warnings, database.unread = _read(settings, paths, perception)
        if not members:
            raise UnreadableFile(" ".join(["There is no table in these files.", *warnings[:5]]))
        tables = {f"t{n}": group for n, group in enumerate(gathered(members), 1)}
        for name, group in tables.items():
            database.add(name, group)
        if query:
            found = database.query(query, perception.stop)
            columns, rows = found.columns, found.rows
            warnings += [*found.doubts, *found.warnings]
            lines = list(map(row_text, [columns, *rows]))
        else:
            columns, rows, lines = ["table", "from", "schema", "notes"], [], []
            for name, group in tables.items():
                (schema, *notes), origin = database.describe(name), places_of(group)
                doubts = database.doubts(name)
                rows.append([name, origin, schema, " ".join(notes)])
                lines += [schema, *(f"  {line}" for line in [f"from {origin}", *notes])]
                warnings += [f"{name}: {doubt.text}" for doubt in doubts]
    if as_json:
        out_json({"columns": columns, "rows": rows, "warnings": warnings})
        return
    out("\n".join(lines))
    for warning in warnings:
        say(f"Warning: {warning}")


def _read(
    settings: Settings, paths: Sequence[Path], perception: Perception
) -> tuple[list[Member], list[str], list[Unread]]:
    """The tables in the order of the files, notes, and the files that could not be read. What is
    indexed is not read again, except an archive with notes, which may have unread files in it."""
    entries = entries_of(paths)
    kept = indexed(settings, (it.path for it in entries if it.in_folder and not it.trouble))
    kept = {
        path: it for path, it in kept.items() if not (json.loads(it[1].notes) and is_archive(path))
    }
    sources, notes = read_all(loaded([it for it in entries if it.path not in kept]), perception)
    notes += [f"{source.title}: {note}" for source in sources for note in source.notes]
    members = [member_of(table, it.origin or it.title) for it in sources for table in it.tables]
    for entry in entries:
        if entry.path in kept:
            tables, known = kept[entry.path]
            notes += [f"{entry.name}: {note}" for note in json.loads(known.notes)]
            for member in tables:
                member.file, member.path = entry.name + member.file[len(known.name) :], entry.path
            members += tables
    order = {entry.name: n for n, entry in enumerate(entries)}
    if kept:
        members.sort(key=lambda member: _place(member.file, order))
    unread = [it for source in sources for it in source.unread]
    if not sources:
        missed = (it.name for it in entries if it.path not in kept)
        unread = [Unread(name=name, message=f"{name} could not be read.") for name in missed]
    return members, notes, unread


def _place(file: str, order: dict[str, int]) -> int:
    """A file's index in `order`. A file inside an archive has the archive's."""
    while file and file not in order:
        file = file.rpartition("/")[0]
    return order.get(file, len(order))
