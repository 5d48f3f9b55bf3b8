"""The tables of an SQLite database, read from a copy in memory."""

import sqlite3
from contextlib import closing

from surefoot.errors import UnreadableFile
from surefoot.readers.messages import listed
from surefoot.readers.package import check_unpacked
from surefoot.readers.perception import Perception
from surefoot.readers.spans import check_size
from surefoot.readers.text.records import cell_of
from surefoot.results import Attachment
from surefoot.sources.source import Cell, Source, Table

_HEADER = b"SQLite format 3\0"
_JOURNAL = slice(18, 20)


def read_sqlite(attachment: Attachment, perception: Perception) -> list[Source]:
    name, data = attachment.name, bytearray(attachment.data)
    if not data.startswith(_HEADER):
        raise UnreadableFile(f"{name} is no SQLite database, or is encrypted. Export it as CSV.")
    source = Source(title=name, blocks=[])
    if data[_JOURNAL] == b"\2\2":
        data[_JOURNAL] = b"\1\1"
        source.notes.append(
            "If a program has it open, its latest changes are in a -wal file, unread."
        )
    with closing(sqlite3.connect(":memory:")) as db:
        db.deserialize(data)
        db.text_factory = lambda text: text.decode(errors="replace")
        db.executescript("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON")
        # A generated column can be of any size.
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, max(len(data), 2**20))
        entries = db.execute(
            "SELECT name, rootpage > 0 FROM sqlite_master"
            " WHERE type IN ('table', 'view') AND substr(name, 1, 7) != 'sqlite_'"
        ).fetchall()
        if computed := [table for table, is_stored in entries if not is_stored]:
            source.notes.append(f"Views and virtual tables were not read: {listed(computed)}.")
        cells = characters = 0
        for table in (table for table, is_stored in entries if is_stored):
            cursor = db.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))
            columns, rows = [column[0] for column in cursor.description], []
            for row in perception.stop.watch(cursor):
                rows.append(list(map(_cell, row)))
                characters += sum(len(it) for it in row if isinstance(it, str | bytes))
                check_size(cells // len(columns) + len(rows), len(columns), name)
                check_unpacked(name, characters, 1)
            cells += len(rows) * len(columns)
            source.blocks.append(
                Table(title=table, where=f"table {table}", columns=columns, rows=rows)
            )
    return [source]


def _cell(value: object) -> Cell:
    return f"({len(value)} bytes)" if isinstance(value, bytes) else cell_of(value)
