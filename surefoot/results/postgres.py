"""Results in Postgres, shared between machines.

A claim is an advisory lock, and all of a task's writes go through the connection that holds it.
Taking a task over ends that connection, so the previous holder can write nothing more.
"""

import re
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from functools import cache
from typing import Any, Self

from surefoot.errors import DatabaseDown, UsageError
from surefoot.results.store import MATERIAL_TABLE, Values

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict, make_conninfo
except ImportError as error:
    raise UsageError(
        "SUREFOOT_DATABASE_URL needs the `postgres` extra. In the clone: uv sync --extra postgres"
    ) from error

FORMAT_VERSION = 2
"""Raise it, and add a step, whenever a table changes or a result gains a field."""
_FIRST_TABLES = """
CREATE SCHEMA IF NOT EXISTS surefoot;
CREATE TABLE format (version integer NOT NULL);
INSERT INTO format VALUES (1);
CREATE TABLE tasks (
    rowid bigserial, profile text, suite text, task_id text, key text NOT NULL,
    question text NOT NULL, PRIMARY KEY (profile, suite, task_id));
CREATE TABLE results (key text PRIMARY KEY, result text NOT NULL);
CREATE TABLE exchanges (id bigserial PRIMARY KEY, key text NOT NULL,
    settled integer NOT NULL DEFAULT 0, exchange text NOT NULL);
CREATE INDEX ON exchanges (key);
CREATE TABLE work (
    key text PRIMARY KEY, queue text NOT NULL, owner text, task bytea, job_id bigint,
    running boolean NOT NULL DEFAULT false, crashes integer NOT NULL DEFAULT 0,
    since timestamptz NOT NULL DEFAULT now());
CREATE INDEX ON work (since);
CREATE INDEX ON work (owner) WHERE task IS NOT NULL;
"""
_SECOND_FORMAT = f"""
{MATERIAL_TABLE}
DELETE FROM material
    WHERE key IN (SELECT key FROM work WHERE owner IS NOT NULL OR task IS NOT NULL);
ALTER TABLE work ADD keep_days double precision, ADD expires timestamptz;
DROP INDEX work_since_idx;
CREATE INDEX ON work (expires);
"""
_STEPS = (_SECOND_FORMAT,)
"""The statements that lead to each format after the first from the one before."""
# Without these, a connection that is cut off would be waited on for hours, at either end.
_TIMEOUTS = {
    **{"connect_timeout": "10", "tcp_user_timeout": "20000"},
    **{"keepalives_idle": "10", "keepalives_interval": "3", "keepalives_count": "3"},
}
_OPTIONS = "-c search_path=surefoot -c idle_in_transaction_session_timeout=20s"
_LOCK = "hashtextextended(:key, 0)"
_END_HOLDER = f"""
SELECT pg_terminate_backend(pid) FROM pg_locks
WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = {_LOCK}
AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""


class Connection(psycopg.Connection[Any]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.turn = threading.RLock()
        """Held for a whole transaction. LangGraph writes from a thread of its own."""


_claimed: ContextVar[Connection | None] = ContextVar("claimed", default=None)


class Statements:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def execute(self, sql: str, values: Values | None = None, /) -> psycopg.Cursor[Any]:
        return self.connection.execute(_named(sql), _storable(values or {}))

    def executemany(self, sql: str, values: Iterable[Values], /) -> None:
        self.connection.cursor().executemany(_named(sql), map(_storable, values))


class Postgres:
    keyed_tables: tuple[str, ...] = ("tasks", "results", "exchanges", "material", "work")

    def __init__(self, url: str) -> None:
        self.conninfo = _conninfo(url)
        self._held: Connection | None = None
        with self._explained():
            _set_up(self.conninfo)

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """Within a claim, gives the connection that holds the claim. Otherwise opens a new one."""
        with self._explained():
            if held := self._held or _claimed.get():
                yield held
            else:
                with Connection.connect(self.conninfo, autocommit=True) as connection:
                    yield connection

    @contextmanager
    def transaction(self) -> Iterator[Statements]:
        with self.connection() as connection, connection.turn, connection.transaction():
            yield Statements(connection)

    @contextmanager
    def claim(self, key: str, *, take_over: bool = False) -> Iterator[Self | None]:
        with self._explained(), Connection.connect(self.conninfo, autocommit=True) as connection:
            sql, named = Statements(connection), {"key": key}
            while not _one(sql.execute(f"SELECT pg_try_advisory_lock({_LOCK})", named)):
                if not take_over:
                    yield None
                    return
                sql.execute(_END_HOLDER, named)
                time.sleep(0.05)
            claimed, token = copy(self), _claimed.set(connection)
            claimed._held = connection
            try:
                yield claimed
            finally:
                _claimed.reset(token)

    def scrub(self) -> None:
        """Postgres reuses the space in its own time, and offers no way to overwrite it."""

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise DatabaseDown(
                f"Cannot use the database in SUREFOOT_DATABASE_URL: {' '.join(str(error).split())}"
            ) from None


def is_accepting_connections(url: str) -> bool:
    """False while the server is down or starting. The password and database are not checked."""
    return psycopg.pq.PGconn.ping(_conninfo(url).encode()) == psycopg.pq.Ping.OK


@contextmanager
def setting_up(connection: Connection) -> Iterator[None]:
    """Lets one process at a time change the schema. The lock is polled, since a statement that
    waited for it would stall LangGraph's CREATE INDEX CONCURRENTLY."""
    while not _one(connection.execute("SELECT pg_try_advisory_lock(0, 0)")):
        time.sleep(0.1)
    try:
        yield
    finally:
        connection.execute("SELECT pg_advisory_unlock(0, 0)")


@cache
def _set_up(conninfo: str) -> None:
    with Connection.connect(conninfo, autocommit=True) as connection, setting_up(connection):
        if not _one(connection.execute("SELECT to_regclass('format')")):
            from procrastinate.schema import SchemaManager

            with connection.transaction():
                connection.execute(_FIRST_TABLES.encode())
                connection.execute(SchemaManager.get_schema())
        version = _one(connection.execute("SELECT version FROM format"))
        if version > FORMAT_VERSION:
            raise UsageError("The database was written by a newer Surefoot. Upgrade this one.")
        for step in _STEPS[version - 1 :]:
            with connection.transaction():
                connection.execute(f"{step} UPDATE format SET version = version + 1".encode())


def _conninfo(url: str) -> str:
    """No part of a malformed address is repeated, since any part of it may be the password."""
    wrong = UsageError(
        "SUREFOOT_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE, with any"
        " @, /, ? or % in the password percent-encoded."
    )
    if not re.fullmatch(r"postgres(?:ql)?://(?:[^@/?]*@)?[^@]*", url):
        raise wrong
    try:
        given = conninfo_to_dict(url)
    except psycopg.Error:
        raise wrong from None
    options = {"options": f"{given.get('options', '')} {_OPTIONS}", "client_encoding": "utf8"}
    return make_conninfo("", **(_TIMEOUTS | given | options))


def _one(cursor: psycopg.Cursor[Any]) -> Any:
    return cursor.fetchall()[0][0]


def _named(sql: str) -> bytes:
    return re.sub(r"(?<!:):(\w+)", r"%(\1)s", sql).encode()


def _storable(values: Values) -> Values:
    """Postgres cannot store the NUL character in text."""
    return {k: v.replace("\0", "\ufffd") if isinstance(v, str) else v for k, v in values.items()}
