"""Takes the shared database's tasks, for as long as it is left running."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress

from procrastinate import App, JobContext, PsycopgConnector
from procrastinate.exceptions import ConnectorException
from psycopg import Error as PostgresError

from surefoot.console import say
from surefoot.errors import DatabaseDown, ModelUnavailable
from surefoot.results import Agent, Exchange, Result, Step
from surefoot.runs import queue as queues
from surefoot.runs.batch import settle
from surefoot.runs.cells import settle_row
from surefoot.runs.queue import CRASHES, JOB, Queue
from surefoot.runs.shared import DATABASE_IS_BACK, WAITING_FOR_DATABASE
from surefoot.stop import Stop

_CRASHED = Result(
    status="failed",
    cause="bug",
    reason=f"A worker died {CRASHES} times on this task. The task may need more memory.",
)


class Worker:
    def __init__(self, queue: Queue, agent: Agent, at_once: int, *, until_done: bool) -> None:
        self._queue, self._agent, self._at_once = queue, agent, at_once
        self._until_done, self._is_ending = until_done, False
        self._threads = ThreadPoolExecutor(at_once)
        self._one_suspect_at_a_time = threading.Lock()
        self._interrupted: set[int] = set()
        self._model_down: ModelUnavailable | None = None
        self._heartbeat = queues.SILENT_SECONDS / 5

    def end(self) -> None:
        self._is_ending = True

    def run(self) -> None:
        """Raises `ModelUnavailable` if the model stays away. The worker's tasks then go back to the
        queue with their inputs and checkpoints."""
        # These libraries would print a traceback for each statement while Postgres is away.
        for name in ("procrastinate", "psycopg", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            # psycopg cannot use Windows's default loop.
            with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
                runner.run(self._work_through_outages())
        finally:
            self._threads.shutdown()
            with suppress(DatabaseDown):
                self._queue.hand_back(list(self._interrupted))
        if self._model_down:
            raise self._model_down

    async def _work_through_outages(self) -> None:
        is_away = False
        while not self._is_ending:
            try:
                await asyncio.to_thread(self._queue.hand_back, list(self._interrupted))
                if is_away:
                    say(DATABASE_IS_BACK)
                is_away = False
                if await self._serve():
                    return
            except (DatabaseDown, ConnectorException, PostgresError):
                if not is_away:
                    say(WAITING_FOR_DATABASE)
                is_away = True
            await asyncio.sleep(1)

    async def _serve(self) -> bool:
        """Takes jobs until the worker should end (True), or the database goes away (False)."""
        connector = PsycopgConnector(
            conninfo=self._queue.database.conninfo, min_size=1, max_size=2, timeout=self._heartbeat
        )
        app = App(connector=connector)
        app.task(name=JOB, pass_context=True)(self._job())
        async with app.open_async():
            working = asyncio.ensure_future(
                app.run_worker_async(
                    queues=[self._queue.name],
                    concurrency=self._at_once,
                    delete_jobs="always",
                    install_signal_handlers=False,
                    shutdown_graceful_timeout=0,
                    update_heartbeat_interval=self._heartbeat,
                    # This only tidies the table of workers. It is long because a worker whose row
                    # has been removed can fetch no more jobs.
                    stalled_worker_timeout=3600,
                )
            )
            try:
                while not (await asyncio.wait([working], timeout=self._heartbeat))[0]:
                    if await asyncio.to_thread(self._housekeep):
                        return True
                return False
            finally:
                working.cancel()
                await asyncio.gather(working, return_exceptions=True)

    def _housekeep(self) -> bool:
        """Recovers and expires tasks. Returns whether the worker should end."""
        if self._model_down or self._is_ending:
            return True
        self._queue.recover()
        self._queue.expire()
        return self._until_done and not self._queue.unfinished()

    def _job(self) -> Callable[..., object]:
        async def answer(context: JobContext, key: str) -> None:
            stop, job_id = Stop(), context.job.id or 0
            self._interrupted.add(job_id)
            try:
                loop = asyncio.get_running_loop()
                await loop.run_in_executor(self._threads, self._take, key, job_id, stop)
                if self._model_down:
                    # Keeps this place taken until the worker ends, so that it fetches no more jobs.
                    await asyncio.Future()
                self._interrupted.discard(job_id)
            finally:
                stop.cancel()

        return answer

    def _take(self, key: str, job_id: int, stop: Stop) -> None:
        queue = self._queue
        if (crashes := queue.crashes(key, job_id)) is None:
            return
        # Tasks that were running when a worker died are retried one at a time, so that a further
        # death counts only against the task that causes it.
        with (
            self._one_suspect_at_a_time if crashes else nullcontext(),
            queue.database.claim(key, take_over=True) as claimed,
        ):
            if not (claimed and (work := queue.start(key, job_id))):
                return
            table = queue.table.through(claimed)

            def watch(event: Step | Exchange) -> None:
                if isinstance(event, Exchange) and not work.is_private:
                    table.log(key, event)

            if crashes >= CRASHES:
                self._save(key, _CRASHED)
            elif work.row:
                settle_row(self._agent, table, key, work.row, stop, self._save)
            else:
                settle(self._agent, key, lambda: work.task, watch, self._save, stop)

    def _save(self, key: str, result: Result) -> None:
        if result.cause == "model_down":
            self._model_down = ModelUnavailable(f"Stopped. {result.reason}")
            return
        self._queue.finish(key, result)
        say(f"{key[:12]} {result.status} {result.cause or ''}")
