"""Tasks that wait in the shared database. A row of `work` holds a task until it is finished, and
procrastinate's jobs hand the rows out."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from procrastinate import App, SyncPsycopgConnector
from pydantic import BaseModel, ConfigDict

from surefoot import graph_loader
from surefoot.errors import Cancelled, DeadlineExceeded, SurefootError
from surefoot.results import Result, Task
from surefoot.results.postgres import Postgres, Statements
from surefoot.settings import Settings

JOB = "answer"
SILENT_SECONDS = 25.0
"""After which a worker counts as gone."""
CRASHES = 3
State = Literal["queued", "running", "done"]
# After a restart of Postgres every worker has been silent, through no fault of its own.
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


@dataclass(frozen=True)
class Work:
    task: Task
    is_private: bool
    """A job of the service, of which nothing but the result is kept."""


class Queue:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.table = settings, settings.results()
        assert isinstance(self.table.store, Postgres)
        self.database = self.table.store
        self.name = hashlib.sha256(settings.profile.encode()).hexdigest()[:24]
        self._app = App(connector=SyncPsycopgConnector())
        # This sets LangGraph's tables up, which cannot be done inside a later transaction.
        graph_loader.forget(settings, "none")

    def add(self, key: str, task: Task, *, owner: str | None = None, again: bool = False) -> bool:
        """False if it waits already or, unless `again`, has an answer or an abstention."""
        stored = _Stored(task=task).model_dump_json().encode()
        with self.database.claim(key) as claimed:
            if not claimed:
                return False
            with claimed.transaction() as sql:
                is_settled = self.table.result(key).status in ("answered", "abstained")
                if (is_settled and not again) or not sql.execute(
                    "INSERT INTO work (key, queue, owner, task)"
                    " VALUES (:key, :queue, :owner, :task)"
                    " ON CONFLICT (key) DO UPDATE SET task = :task, crashes = 0, since = now()"
                    " WHERE work.task IS NULL",
                    {"key": key, "queue": self.name, "owner": owner, "task": stored},
                ).rowcount:
                    return False
                if again:
                    graph_loader.forget(self.settings, key)
                self._hand_out(sql, key, self.name, 0)
            return True

    def start(self, key: str, job_id: int) -> Work | None:
        """Within the claim. None if the task has passed to another job."""
        with self.database.transaction() as sql:
            found = sql.execute(
                "UPDATE work SET running = true WHERE key = :key AND job_id = :job"
                " AND task IS NOT NULL RETURNING task, owner IS NOT NULL",
                {"key": key, "job": job_id},
            ).fetchone()
        return Work(_Stored.model_validate_json(found[0]).task, found[1]) if found else None

    def crashes(self, key: str, job_id: int) -> int | None:
        """None if the task has passed to another job."""
        with self.database.transaction() as sql:
            found = sql.execute(
                "SELECT crashes FROM work WHERE key = :key AND job_id = :job AND task IS NOT NULL",
                {"key": key, "job": job_id},
            ).fetchone()
        return found[0] if found else None

    def finish(self, key: str, result: Result) -> None:
        """Within the claim. The result is saved and the inputs are deleted, or neither."""
        with self.database.transaction() as sql:
            ended = sql.execute(
                "UPDATE work SET task = NULL, running = false, since = now()"
                " WHERE key = :key AND task IS NOT NULL RETURNING owner",
                {"key": key},
            ).fetchone()
            if ended:
                self.table.save(key, result)
            if ended and ended[0] is not None and result.status == "failed":
                graph_loader.forget(self.settings, key)

    def excuse(self, job_ids: Sequence[int]) -> None:
        """These were broken off by something other than the worker's death."""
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
        """Of this model, and of one owner if one is named."""
        with self.database.transaction() as sql:
            counted = sql.execute(
                "SELECT count(*) FROM work WHERE task IS NOT NULL AND queue = :queue"
                " AND (:owner::text IS NULL OR owner = :owner)",
                {"queue": self.name, "owner": owner},
            )
            return int(counted.fetchall()[0][0])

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

    def expire(self) -> None:
        days = self.settings.keep_days
        with self.database.transaction() as sql:
            old = sql.execute(
                "SELECT key, task IS NULL, owner FROM work"
                " WHERE since < now() - :days * interval '1 day'",
                {"days": days},
            ).fetchall()
        for key, is_finished, owner in old:
            if not is_finished:
                self.cancel(key, DeadlineExceeded(f"No worker finished it in {days:g} days."))
            with self.database.claim(key) as claimed, self.database.transaction() as sql:
                if claimed:
                    self._erase(sql, key, is_finished, owner)

    def _erase(self, sql: Statements, key: str, is_finished: bool, owner: str | None) -> None:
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
