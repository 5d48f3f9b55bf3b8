"""Checkpoints and source text: a SQLite file for each unfinished task, Postgres, or memory."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import get_args

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.base import BaseStore, PutOp
from langgraph.store.sqlite import SqliteStore

from surefoot.errors import SurefootError, UsageError
from surefoot.home import private_folder
from surefoot.research.log import AnyEntry, Reason
from surefoot.results import Result
from surefoot.settings import Settings
from surefoot.sources.source import Source, id_of

FORMAT_VERSION = 3
_STORED_TYPES = (*get_args(get_args(AnyEntry)[0]), Reason, Result)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_SOURCES = ("sources",)
Thread = tuple[BaseCheckpointSaver[str], BaseStore]


class Damaged(SurefootError):
    """A thread's file cannot be read. Only that task's progress is lost."""


class SourceStore:
    """Source text by hash in a LangGraph store."""

    def __init__(self, store: BaseStore, namespace: tuple[str, ...] = _SOURCES) -> None:
        self._store, self._namespace = store, namespace

    def put(self, texts: Mapping[str, str]) -> None:
        puts = [PutOp(self._namespace, key, {"json": text}) for key, text in texts.items()]
        self._store.batch(puts)

    def get(self, source_id: str) -> str:
        with reading_a_thread():
            text = str(self._store.get(self._namespace, source_id).value["json"])  # type: ignore[union-attr]
            if id_of(text) != source_id:
                raise ValueError("a source has changed")
        return text


@contextmanager
def reading_a_thread() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, NotImplementedError) as error:
        raise Damaged(f"Its checkpoint is damaged ({type(error).__name__}).") from error


def open_thread(settings: Settings, thread: str) -> AbstractContextManager[Thread]:
    allowed = [(kind.__module__, kind.__name__) for kind in _STORED_TYPES]
    serde = JsonPlusSerializer(allowed_msgpack_modules=allowed)
    if settings.database_url:
        from graph.postgres import open_shared

        return open_shared(settings.database_url, serde)
    return _open_file(_path(settings.home, thread), serde)


@contextmanager
def _open_file(path: Path, serde: JsonPlusSerializer) -> Iterator[Thread]:
    try:
        with closing(_connect(path)) as steps, closing(_connect(path)) as sources:
            version = steps.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise UsageError(f"{path} was written by a newer Surefoot. Upgrade this one.")
            if 0 < version < FORMAT_VERSION:
                # Its steps cannot be turned into today's. The sources stay, and research restarts.
                steps.executescript("DROP TABLE IF EXISTS writes; DROP TABLE IF EXISTS checkpoints")
            steps.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            steps.isolation_level = "IMMEDIATE"
            store = SqliteStore(sources)
            store.setup()
            yield SqliteSaver(steps, serde=serde), store
    except sqlite3.DatabaseError as error:
        if (
            str(error).startswith("Could not decode")
            or getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE
        ):
            raise Damaged(f"Its checkpoint is damaged ({error}).") from error
        raise SurefootError(
            f"Cannot use the checkpoints in {path}: {error}. Check the disk."
        ) from error


def namespace(settings: Settings, thread: str | None) -> tuple[str, ...]:
    """In Postgres all threads share one store."""
    return (*_SOURCES, thread) if settings.database_url and thread else _SOURCES


def kept_pages(store: BaseStore, namespace: tuple[str, ...]) -> list[str]:
    """The ids of the web pages in a thread's store."""
    items = sorted(store.search(namespace, limit=10_000), key=lambda item: item.created_at)
    sources = {
        item.key: Source.model_validate_json(item.value["json"])
        for item in items
        if "json" in item.value
    }
    return [key for key, source in sources.items() if "://" in source.origin and source.date]


def forget_thread(settings: Settings, thread: str) -> None:
    if settings.database_url:
        from graph.postgres import forget_shared

        forget_shared(settings.database_url, thread, namespace(settings, thread))
        return
    path = _path(settings.home, thread)
    # The main file first: SQLite discards a log that it finds beside an empty database.
    for ending in ("", "-wal", "-shm"):
        path.with_name(path.name + ending).unlink(missing_ok=True)


def restart_thread(settings: Settings, thread: str) -> None:
    """In Postgres only the steps can be unreadable, as an earlier release's are. The pages stay."""
    if settings.database_url:
        with open_thread(settings, thread) as (saver, _):
            saver.delete_thread(thread)
    else:
        forget_thread(settings, thread)


def _path(home: Path, thread: str) -> Path:
    return private_folder(home, "checkpoints") / f"{thread}.sqlite"


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=60, check_same_thread=False, isolation_level=None)
    try:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
    except sqlite3.DatabaseError:
        connection.close()  # Windows would not let the file be removed.
        raise
    return connection
