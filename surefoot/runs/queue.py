"""Tasks that wait in the shared database. A row of `work` holds a task until it is finished, and
procrastinate's jobs hand the rows out."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from procrastinate import App, SyncPsycopgConnector
from pydantic import BaseModel, ConfigDict

from surefoot import graph_loader
from surefoot.errors import Cancelled, DeadlineExceeded, SurefootError
from surefoot.research.attachments import FolderFile
from surefoot.results import Result, Task
from surefoot.results.agent import FileTask
from surefoot.results.fields import Field
from surefoot.results.postgres import Postgres, Statements
from surefoot.runs.cells import RowWork
from surefoot.settings import Settings

JOB = "answer"
SILENT_SECONDS = 25.0
"""A worker that sends no heartbeat for this long counts as gone."""
CRASHES = 3
"""A task fails once this many workers have died while on it."""
_FOR_EVER_DAYS = 365_000.0
"""Caps `keep_days`, since Postgres's timestamps have an end."""
State = Literal["queued", "running", "done"]
# The unfinished tasks whose job is missing, or whose worker has gone silent. Just after Postgres
# restarts, every worker looks silent, so none is blamed then.
_DROPPED = """
SELECT key, queue, job_id, crashes + (running AND job.id IS NOT NULL)::int
FROM work LEFT JOIN procrastinate_jobs job ON job.id = job_id
WHERE task IS NOT NULL AND (job.id IS NULL OR job.status <> 'todo'
    AND pg_postmaster_start_time() < now() - :silent * interval '1 second'
    AND NOT EXISTS (SELECT FROM procrastinate_workers worker WHERE worker.id = job.worker_id
        AND last_heartbeat > now() - :silent * interval '1 second'))
FOR UPDATE OF work SKIP LOCKED"""


class _Stored(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
    task: Task
    folder_files: dict[int, str] = {}
    """For each attachment that came from a folder: its number, and why it is unread, if it is.
    `task` alone would store it as a file that was named, whose being unreadable fails the task."""
    fields: dict[str, tuple[Field, str]] = {}
    """Of a table's row: each field, and the key of its cell. The task then has the row's file."""

    @classmethod
    def of(cls, task: Task) -> Self:
        troubles = {n: it.trouble for n, it in enumerate(task.files) if isinstance(it, FolderFile)}
        return cls(task=task, folder_files=troubles)

    def restored(self) -> Task:
        files = list(self.task.files)
        for number, trouble in self.folder_files.items():
            files[number] = FolderFile(files[number].name, files[number].data, trouble)
        return replace(self.task, files=tuple(files))

    def row(self) -> RowWork | None:
        if not self.fields:
            return None
        task, fields = self.task, {name: field for name, (field, _) in self.fields.items()}
        keys = {name: key for name, (_, key) in self.fields.items()}
        return RowWork(FileTask(task.files[0], fields, task.effort, task.locale), keys)


@dataclass(frozen=True)
class Work:
    task: Task
    is_private: bool
    """True for a job of the service, whose prompts are never stored."""
    row: RowWork | None = None


class Queue:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.table = settings, settings.results()
        assert isinstance(self.table.store, Postgres)
        self.database = self.table.store
        self.name = hashlib.sha256(settings.profile.encode()).hexdigest()[:24]
        self._days = min(settings.keep_days, _FOR_EVER_DAYS)
        self._app = App(connector=SyncPsycopgConnector())
        # Forgetting a thread that does not exist makes LangGraph set up its tables, which it cannot
        # do later, inside one of our transactions.
        graph_loader.forget(settings, "none")

    def add(self, key: str, task: Task, *, owner: str | None = None, again: bool = False) -> bool:
        """False if the task is waiting already or, unless `again`, has an answer or an abstention.

        This process's `keep_days` is stored with the task, and no other's setting changes it.
        """
        return self._add(key, _Stored.of(task), owner, again)

    def add_row(self, key: str, work: RowWork) -> bool:
        """False if the row is waiting already."""
        row = work.task
        # A worker that knows nothing of rows fails at once on the empty question.
        task = Task("", files=(row.file,), effort=row.effort, locale=row.locale)
        fields = {name: (field, work.keys[name]) for name, field in row.fields.items()}
        self.table.discard(key)
        return self._add(key, _Stored(task=task, fields=fields), None, False)

    def _add(self, key: str, task: _Stored, owner: str | None, again: bool) -> bool:
        stored = task.model_dump_json().encode()
        row = {"key": key, "queue": self.name, "owner": owner, "task": stored, "days": self._days}
        with self.database.claim(key) as claimed:
            if not claimed:
                return False
            with claimed.transaction() as sql:
                is_settled = self.table.result(key).status in ("answered", "abstained")
                if (is_settled and not again) or not sql.execute(
                    "INSERT INTO work (key, queue, owner, task, keep_days, expires)"
                    " VALUES (:key, :queue, :owner, :task, :days, now() + :days * interval '1 day')"
                    " ON CONFLICT (key) DO UPDATE SET task = :task, crashes = 0, since = now(),"
                    " keep_days = :days, expires = excluded.expires WHERE work.task IS NULL",
                    row,
                ).rowcount:
                    return False
                if again:
                    graph_loader.forget(self.settings, key)
                self._hand_out(sql, key, self.name, 0)
            return True

    def start(self, key: str, job_id: int) -> Work | None:
        """Call it within the task's claim. None if the task has passed to another job."""
        with self.database.transaction() as sql:
            found = sql.execute(
                "UPDATE work SET running = true WHERE key = :key AND job_id = :job"
                " AND task IS NOT NULL RETURNING task, owner IS NOT NULL",
                {"key": key, "job": job_id},
            ).fetchone()
        if not found:
            return None
        stored = _Stored.model_validate_json(found[0])
        return Work(stored.restored(), found[1], stored.row())

    def crashes(self, key: str, job_id: int) -> int | None:
        """How many workers have died on the task. None if it has passed to another job."""
        with self.database.transaction() as sql:
            found = sql.execute(
                "SELECT crashes FROM work WHERE key = :key AND job_id = :job AND task IS NOT NULL",
                {"key": key, "job": job_id},
            ).fetchone()
        return found[0] if found else None

    def finish(self, key: str, result: Result) -> None:
        """Call it within the task's claim. Saves the result and deletes the inputs, or neither."""
        with self.database.transaction() as sql:
            ended = sql.execute(
                "UPDATE work SET task = NULL, running = false, since = now(),"
                " expires = now() + keep_days * interval '1 day'"
                " WHERE key = :key AND task IS NOT NULL RETURNING owner",
                {"key": key},
            ).fetchone()
            if ended:
                self.table.save(key, result)
            if ended and ended[0] is not None and result.status == "failed":
                graph_loader.forget(self.settings, key)

    def hand_back(self, job_ids: Sequence[int]) -> None:
        """Marks jobs as interrupted by a worker that is alive, so that they count no crash."""
        with self.database.transaction() as sql:
            sql.execute(
                "UPDATE work SET running = false WHERE job_id = ANY(:jobs)", {"jobs": list(job_ids)}
            )

    def cancel(self, key: str, why: SurefootError | None = None) -> None:
        with self.database.claim(key, take_over=True), self.database.transaction() as sql:
            found = sql.execute("SELECT job_id FROM work WHERE key = :key", {"key": key}).fetchone()
            self.finish(key, Result.failure(why or Cancelled("The job was cancelled.")))
            if found:
                self._app.job_manager.cancel_job_by_id(found[0], True, True, sql.connection)

    def state(self, key: str, owner: str) -> State | None:
        with self.database.transaction() as sql:
            found = sql.execute(
                "SELECT task IS NULL, running FROM work WHERE key = :key AND owner = :owner",
                {"key": key, "owner": owner},
            ).fetchone()
        return None if not found else "done" if found[0] else "running" if found[1] else "queued"

    def unfinished(self, owner: str | None = None) -> int:
        """Counts this model's unfinished tasks: all of them, or those of one owner."""
        with self.database.transaction() as sql:
            counted = sql.execute(
                "SELECT count(*) FROM work WHERE task IS NOT NULL AND queue = :queue"
                " AND (:owner::text IS NULL OR owner = :owner)",
                {"queue": self.name, "owner": owner},
            )
            return int(counted.fetchall()[0][0])

    def unfinished_among(self, keys: Sequence[str]) -> set[str]:
        with self.database.transaction() as sql:
            found = sql.execute(
                "SELECT key FROM work WHERE task IS NOT NULL AND key = ANY(:keys)",
                {"keys": list(keys)},
            )
            return {key for (key,) in found.fetchall()}

    def is_busy(self) -> bool:
        """Whether a worker is at work on any task of this model."""
        with self.database.transaction() as sql:
            found = sql.execute(
                "SELECT 1 FROM work WHERE running AND queue = :queue LIMIT 1", {"queue": self.name}
            )
            return bool(found.fetchall())

    def recover(self) -> None:
        """Gives a new job to each task whose worker is gone, or dropped it. The old job is deleted
        and not retried, so that its worker, should it come back, cannot end the new one."""
        with self.database.transaction() as sql:
            if not sql.execute("SELECT pg_try_advisory_xact_lock(0, 1)").fetchall()[0][0]:
                return
            for key, queue, job_id, crashes in sql.execute(
                _DROPPED, {"silent": SILENT_SECONDS}
            ).fetchall():
                sql.execute("DELETE FROM procrastinate_jobs WHERE id = :job", {"job": job_id})
                self._hand_out(sql, key, queue, crashes, priority=1)

    def erase(self, key: str) -> None:
        """Deletes all that is stored of a task, and stops it if it is running."""
        self.cancel(key)
        with self.database.claim(key, take_over=True), self.database.transaction():
            graph_loader.forget(self.settings, key)
            self.table.erase(key)

    def expire(self, *, is_service: bool = False) -> None:
        """Fails the tasks that have waited too long, and deletes what has been kept long enough."""
        with self.database.transaction() as sql:
            # Format 1 stored no `keep_days`. Only the service knows what it promised for its jobs.
            sql.execute(
                "UPDATE work SET keep_days = :days, expires = since + :days * interval '1 day'"
                " WHERE expires IS NULL AND (owner IS NULL OR :is_service)",
                {"days": self._days, "is_service": is_service},
            )
            old = sql.execute(
                "SELECT key, task IS NULL, owner, keep_days FROM work WHERE expires < now()"
            ).fetchall()
        for key, is_finished, owner, days in old:
            if not is_finished:
                self.cancel(key, DeadlineExceeded(f"No worker finished it in {days:g} days."))
            with self.database.claim(key) as claimed, self.database.transaction() as sql:
                if claimed:
                    self._delete_expired(sql, key, is_finished, owner)

    def _delete_expired(
        self, sql: Statements, key: str, is_finished: bool, owner: str | None
    ) -> None:
        graph_loader.forget(self.settings, key)
        sql.execute("DELETE FROM exchanges WHERE key = :key AND settled = 0", {"key": key})
        if is_finished:
            sql.execute("DELETE FROM work WHERE key = :key AND task IS NULL", {"key": key})
            if owner is not None:
                self.table.discard(key)

    def _hand_out(
        self, sql: Statements, key: str, queue: str, crashes: int, priority: int = 0
    ) -> None:
        job = self._app.configure_task(
            JOB, queue=queue, priority=priority, connection=sql.connection
        )
        sql.execute(
            "UPDATE work SET job_id = :job, running = false, crashes = :crashes WHERE key = :key",
            {"job": job.defer(key=key), "crashes": crashes, "key": key},
        )
