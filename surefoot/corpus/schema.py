"""The index's tables, and the way to them from each earlier format."""

import json
import os
import sqlite3

FORMAT = 3
"""Raise it, and add a step, when the tables, `Source`, `words_of` or `windows_of` change."""
PART_BITS = 24
"""A row of `words` or `vectors` has its source's id above this many bits, and its number below."""
OUTDATED = -1
"""In `has_columns`: an earlier release read the file, so `index` reads it again."""

_FIRST = """
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path BLOB UNIQUE NOT NULL, stamp TEXT, digest TEXT, notes TEXT
);
CREATE TABLE folders (path BLOB PRIMARY KEY, identity TEXT NOT NULL);
CREATE TABLE sources (
    id INTEGER PRIMARY KEY, file INTEGER NOT NULL, key BLOB NOT NULL, json TEXT NOT NULL
);
CREATE INDEX sources_by_file ON sources (file);
CREATE VIRTUAL TABLE words USING fts5 (terms, tokenize = 'porter ascii')
"""
_SECOND = """
ALTER TABLE files ADD name TEXT NOT NULL DEFAULT '';
ALTER TABLE files ADD has_columns INTEGER NOT NULL DEFAULT 0;
CREATE TABLE roots (path BLOB PRIMARY KEY, state TEXT NOT NULL);
CREATE TABLE left_out (path BLOB PRIMARY KEY, kind TEXT NOT NULL, reason TEXT NOT NULL);
CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE signs (
    source INTEGER PRIMARY KEY, file INTEGER NOT NULL, is_table INTEGER NOT NULL, bits BLOB NOT NULL
);
CREATE TABLE state (model TEXT NOT NULL, edition BLOB NOT NULL);
INSERT INTO state VALUES ('', randomblob(16))
"""
# Earlier readers kept no formulas, indents or merged cells, and read text under a white box.
# What a model read in a picture or a recording is as good as before, and slow to read again.
_THIRD = f"""
UPDATE files SET has_columns = {OUTDATED} WHERE id NOT IN (
    SELECT file FROM sources GROUP BY file
    HAVING max(instr(json, '"perceived":true')) AND NOT max(instr(json, '"kind":"table"'))
)
"""


def format_of(db: sqlite3.Connection) -> int:
    """The index's format, or 0 if its tables have not been made yet."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection) -> None:
    """Migrates in one transaction, so that of several processes only one does it."""
    db.execute("BEGIN IMMEDIATE")
    start = format_of(db)
    for script in (_FIRST, _SECOND, _THIRD)[start:]:
        for statement in script.split(";"):
            db.execute(statement)
    if start == 1:
        _recover_names(db)
    db.execute(f"PRAGMA user_version = {FORMAT}")
    db.commit()


def _recover_names(db: sqlite3.Connection) -> None:
    """Format 1 kept a file's name, which starts at the indexed folder, only in its citations."""
    first_source = "SELECT json FROM sources WHERE file = files.id LIMIT 1"
    for id, path, source in db.execute(f"SELECT id, path, ({first_source}) FROM files").fetchall():
        parts = path.split(os.sep.encode())
        spelt = [part.decode(errors="replace") for part in parts]
        # A citation of an archive's member goes on past the file's name.
        cited = json.loads(source)["origin"].split("/")
        depth = next((n for n in range(len(cited), 0, -1) if cited[:n] == spelt[-n:]), 1)
        db.execute("UPDATE files SET name = ? WHERE id = ?", ("/".join(spelt[-depth:]), id))
        root = os.sep.encode().join(parts[: len(parts) - depth + 1])
        db.execute("REPLACE INTO roots VALUES (?, 'inferred')", [root])
