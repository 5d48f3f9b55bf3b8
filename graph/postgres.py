"""Checkpoints and source text in the shared database."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.serde.base import SerializerProtocol
from langgraph.store.postgres import PostgresStore
from pydantic import SecretStr

from surefoot.results.postgres import Postgres, setting_up


@contextmanager
def open_shared(
    url: SecretStr, serde: SerializerProtocol
) -> Iterator[tuple[PostgresSaver, PostgresStore]]:
    with _ready(url).connection() as connection:
        saver, store = PostgresSaver(connection, serde=serde), PostgresStore(connection)
        store.lock = saver.lock = connection.turn  # type: ignore[assignment]
        yield saver, store


def forget_shared(url: SecretStr, thread: str, namespace: tuple[str, ...]) -> None:
    with _ready(url).connection() as connection, connection.turn, connection.transaction():
        PostgresSaver(connection).delete_thread(thread)
        connection.execute("DELETE FROM store WHERE prefix = %s", [".".join(namespace)])


@cache
def _ready(url: SecretStr) -> Postgres:
    database = Postgres(url.get_secret_value())
    with database.connection() as connection, setting_up(connection):
        PostgresSaver(connection).setup()
        PostgresStore(connection).setup()
    return database
