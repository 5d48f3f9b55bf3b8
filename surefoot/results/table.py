"""The results table: plain SQL, so that `status` needs no graph."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import SecretStr, ValidationError

from surefoot.results.records import Exchange, Result
from surefoot.results.sqlite import SqliteFile
from surefoot.results.store import Store, Transaction

ASK = "ask"
"""The suite of the questions that were put with `ask`."""
CELLS = "extract"
"""The suite of the cells of every table that `extract` has made."""


@dataclass(frozen=True)
class Row:
    suite: str
    """`course`, `ask`, a tasks file's path, or another name for a list of tasks."""
    task_id: str
    key: str
    """A digest of the models, the question and its material. A change makes a new task."""
    question: str
    result: Result


class Material(NamedTuple):
    """Something that a task could read, and so may quote."""

    kind: Literal["attached", "corpus", "unrecorded"]
    """A task is `unrecorded` if an earlier release ran it."""
    place: str
    """An attachment's full path, or a corpus's name. Empty if it is not known."""


class ResultsTable:
    """One profile's results: in the home, or in Postgres if its `url` is given."""

    def __init__(self, home: Path, profile: str, url: SecretStr | None = None) -> None:
        self.profile = profile
        if url:
            from surefoot.results.postgres import Postgres

            self.store: Store = Postgres(url.get_secret_value())
        else:
            self.store = SqliteFile(home)

    def through(self, store: Store) -> Self:
        table = copy(self)
        table.store = store
        return table

    @contextmanager
    def claim(self, key: str) -> Iterator[Self | None]:
        """Gives the table to write a task through, or None while another run has the task."""
        with self.store.claim(key) as store:
            yield self.through(store) if store else None

    @contextmanager
    def together(self) -> Iterator[Self]:
        """Gives a table whose reads and writes are all one transaction."""
        with self.store.transaction() as sql:
            yield self.through(_Within(self.store, sql))

    def enrol(self, suite: str, tasks: Iterable[tuple[str, str, str]], *, whole: bool) -> None:
        """Records (task id, key, question). With `whole`, the suite's other tasks are dropped."""
        scope = {"profile": self.profile, "suite": suite}
        with self.store.transaction() as sql:
            if whole:
                sql.execute("DELETE FROM tasks WHERE profile = :profile AND suite = :suite", scope)
            sql.executemany(
                "INSERT INTO tasks (profile, suite, task_id, key, question)"
                " VALUES (:profile, :suite, :id, :key, :question)"
                " ON CONFLICT (profile, suite, task_id)"
                " DO UPDATE SET key = excluded.key, question = excluded.question",
                [scope | {"id": name, "key": key, "question": text} for name, key, text in tasks],
            )

    def rows(self, suite: str | None = None) -> list[Row]:
        with self.store.transaction() as sql:
            found = sql.execute(
                "SELECT suite, task_id, key, question, result FROM tasks LEFT JOIN results"
                " USING (key) WHERE profile = :profile AND suite = coalesce(:suite, suite)"
                " ORDER BY tasks.rowid",
                {"profile": self.profile, "suite": suite},
            ).fetchall()
        return [Row(s, task_id, key, q, _parse(result)) for s, task_id, key, q, result in found]

    def profiles(self) -> list[str]:
        with self.store.transaction() as sql:
            return [name for (name,) in sql.execute("SELECT DISTINCT profile FROM tasks")]

    def result(self, key: str) -> Result:
        with self.store.transaction() as sql:
            return _stored(sql, key)

    def results_of(self, keys: Sequence[str]) -> dict[str, Result]:
        """Those that are stored, by key."""
        named = {f"key{n}": key for n, key in enumerate(keys)}
        listed = ", ".join(f":{name}" for name in named)
        with self.store.transaction() as sql:
            found = sql.execute(f"SELECT key, result FROM results WHERE key IN ({listed})", named)
            return {key: _parse(text) for key, text in found.fetchall()}

    def save(self, key: str, result: Result) -> None:
        """A stored answer is replaced only by another answer. Prompts become `settled` when their
        attempt ends, and only those of the result that is kept stay."""
        with self.store.transaction() as sql:
            replaces = bool(result.answer) or not _stored(sql, key).answer
            if replaces:
                sql.execute(
                    "INSERT INTO results VALUES (:key, :result)"
                    " ON CONFLICT (key) DO UPDATE SET result = excluded.result",
                    {"key": key, "result": result.model_dump_json()},
                )
            if result.status != "failed":
                sql.execute(
                    "DELETE FROM exchanges WHERE key = :key AND settled = :settled",
                    {"key": key, "settled": int(replaces)},
                )
                sql.execute("UPDATE exchanges SET settled = 1 WHERE key = :key", {"key": key})

    def discard(self, key: str) -> None:
        with self.store.transaction() as sql:
            sql.execute("DELETE FROM results WHERE key = :key", {"key": key})
            sql.execute("DELETE FROM exchanges WHERE key = :key AND settled = 1", {"key": key})

    def erase(self, key: str) -> None:
        """Deletes the task with its question, result and prompts, in every list that has it."""
        with self.store.transaction() as sql:
            for table in self.store.keyed_tables:
                sql.execute(f"DELETE FROM {table} WHERE key = :key", {"key": key})

    def superseded(self) -> list[str]:
        """The keys of work that no task leads to any more, since its question or file changed."""
        with self.store.transaction() as sql:
            found = sql.execute(
                "SELECT key FROM results UNION SELECT key FROM exchanges"
                " EXCEPT SELECT key FROM tasks"
            )
            return [key for (key,) in found]

    def erase_prompts(self, key: str) -> None:
        with self.store.transaction() as sql:
            sql.execute("DELETE FROM exchanges WHERE key = :key", {"key": key})

    def note_material(self, key: str, material: Iterable[Material]) -> None:
        """Call it before the task is worked on. `index --forget` finds quotations by it."""
        with self.store.transaction() as sql:
            sql.execute(
                "DELETE FROM material WHERE key = :key AND kind = 'unrecorded'", {"key": key}
            )
            sql.executemany(
                "INSERT INTO material VALUES (:key, :kind, :place) ON CONFLICT DO NOTHING",
                # As JSON, since a path need not be valid Unicode.
                [{"key": key, "kind": it.kind, "place": json.dumps(it.place)} for it in material],
            )

    def material(self) -> dict[str, list[Material]]:
        """By key, for the tasks of every profile."""
        found: dict[str, list[Material]] = {}
        with self.store.transaction() as sql:
            for key, kind, place in sql.execute("SELECT key, kind, place FROM material"):
                found.setdefault(key, []).append(Material(kind, json.loads(place)))
        return found

    def log(self, key: str, exchange: Exchange) -> None:
        with self.store.transaction() as sql:
            sql.execute(
                "INSERT INTO exchanges (key, exchange) VALUES (:key, :exchange)",
                {"key": key, "exchange": exchange.model_dump_json()},
            )

    def exchanges(self, key: str) -> list[Exchange]:
        with self.store.transaction() as sql:
            found = sql.execute(
                "SELECT exchange FROM exchanges WHERE key = :key ORDER BY id", {"key": key}
            ).fetchall()
        return [exchange for (text,) in found if (exchange := _exchange(text))]


class _Within:
    """A store within one of its transactions."""

    def __init__(self, store: Store, sql: Transaction) -> None:
        self.keyed_tables, self._store, self._sql = store.keyed_tables, store, sql

    def transaction(self) -> AbstractContextManager[Transaction]:
        return nullcontext(self._sql)

    def claim(self, key: str) -> AbstractContextManager[Store | None]:
        return self._store.claim(key)

    def scrub(self) -> None:
        self._store.scrub()


def _stored(sql: Transaction, key: str) -> Result:
    found = sql.execute("SELECT result FROM results WHERE key = :key", {"key": key}).fetchone()
    return _parse(found[0] if found else None)


def _parse(text: str | bytes | None) -> Result:
    try:
        return Result.model_validate_json(text) if text else Result(status="pending")
    except ValidationError:
        return Result(status="pending", reason="Its stored result is damaged, so it starts afresh.")


def _exchange(text: str | bytes) -> Exchange | None:
    try:
        return Exchange.model_validate_json(text)
    except ValidationError:
        return None
