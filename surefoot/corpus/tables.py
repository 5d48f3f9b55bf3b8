"""The tables of all of a corpus's files, so that a total covers more than a search finds."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from surefoot.corpus import files
from surefoot.corpus.database import connect
from surefoot.corpus.names import database_path
from surefoot.errors import SurefootError, UnreadableFile
from surefoot.readers.files import MAX_FILE_BYTES, load_attachment
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.settings import Settings
from surefoot.sources.source import Source, Unread
from surefoot.tables.gathering import TABLE_ENDINGS, Collection
from surefoot.tables.store import stored
from surefoot.tables.typed import Member, member_of

if TYPE_CHECKING:
    from surefoot.corpus.index import Corpus

_AGAIN = "It is not indexed as it is now. Run `index` on its folder."
_TABLE, _UNREAD = '"kind":"table"', '"unread":['
"""What the JSON of a source has in it, if the source has a table, or names unread files."""


def tables_in(corpus: "Corpus", perception: Perception) -> Collection:
    """A spreadsheet that is new, changed or indexed by an earlier release is read now. Any other
    such file is named as unread."""
    survey = corpus.survey()
    if not survey.files:
        return Collection()
    kept = stored(corpus.path, (it.id for it in survey.files if it.id and it.is_fresh))
    members: list[Member] = []
    unread = [_unread(name, why) for name, why in survey.skipped if not is_hidden(name)]
    with connect(corpus.path) as db:
        has_notes = {it.id for it in files.known(db, "notes != '[]'")}
        room = MAX_FILE_BYTES
        for file in survey.files:
            holds_sheets = file.name.lower().endswith((*TABLE_ENDINGS, ".eml", ".msg"))
            if file.id and file.id in kept:
                found = kept[file.id]
                sources = _indexed_sources(db, file.id, _UNREAD) if file.id in has_notes else []
            elif file.id and file.is_fresh and not holds_sheets:
                found = _members(sources := _indexed_sources(db, file.id, _TABLE))
            elif file.problem or room < 0 or not holds_sheets:
                is_folder = not file.id and file.problem and Path(file.path).is_dir()
                unread.append(_unread(file.name + "/" * bool(is_folder), file.problem or _AGAIN))
                continue
            else:
                try:
                    attachment = load_attachment(Path(file.path))
                    room -= len(attachment.data)
                    found = _members(sources := _read(attachment, file.name, perception))
                except UnreadableFile as error:
                    unread.append(_unread(file.name, str(error)))
                    continue
            unread += [it for source in sources for it in source.unread]
            for member in found:
                member.path = file.path
            members += found
    return Collection(members, unread, frozenset(file.name for file in survey.files))


def _indexed_sources(db: sqlite3.Connection, file: int, holding: str) -> list[Source]:
    sql = "SELECT json FROM sources WHERE file = ? AND instr(json, ?) ORDER BY id"
    return [Source.model_validate_json(it) for (it,) in db.execute(sql, (file, holding))]


def _read(attachment: Attachment, name: str, perception: Perception) -> list[Source]:
    # Imported here: it loads the readers, which most questions do not need.
    from surefoot.corpus.reading import read_chunks

    chunks, _ = read_chunks(attachment, name, perception)
    wanted = (it for it in chunks if it.table or _UNREAD in it.source)
    return [it.table or Source.model_validate_json(it.source) for it in wanted]


def _members(sources: list[Source]) -> list[Member]:
    return [member_of(table, it.origin) for it in sources for table in it.tables]


def _unread(name: str, why: str) -> Unread:
    return Unread(name=name, message=f"{name}: {why}")


def indexed(
    settings: Settings, paths: Iterable[str]
) -> dict[str, tuple[list[Member], files.Known]]:
    """The tables of those of the files that the corpus holds as they are now."""
    database = database_path(settings, None)
    fresh = {}
    # Without a usable index, the files are simply read.
    with suppress(SurefootError):
        if database.exists():
            with connect(database) as db:
                known = {file.path: file for file in files.known(db)}
            for path in filter(known.__contains__, paths):
                with suppress(OSError):
                    if files.stamp_of(os.stat(path)) == known[path].stamp:  # noqa: PTH116
                        fresh[known[path].id] = known[path]
    kept = stored(database, fresh) if fresh else {}
    return {fresh[id].path: (members, fresh[id]) for id, members in kept.items()}


def is_hidden(name: str) -> bool:
    """Such as `.git`, or the `~$book.xlsx` that Excel leaves beside an open workbook."""
    return name.rpartition("/")[2].startswith((".", "~$")) or name.endswith("__MACOSX")
