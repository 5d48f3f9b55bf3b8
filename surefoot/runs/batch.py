"""Working through a list of tasks: skip, resume, retry, and share the list with other runs."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import Protocol

from surefoot.console import one_line, say
from surefoot.errors import ModelUnavailable, SurefootError, UsageError
from surefoot.results import Agent, Effort, Exchange, Result, Step, Task, Watcher
from surefoot.results.table import ASK, Material, ResultsTable, Row
from surefoot.runs.tasks import Assignment
from surefoot.stop import Stop


@dataclass(frozen=True)
class Options:
    only: Sequence[str] = ()
    """Task ids. Empty means all."""
    force: bool = False
    skip_abstained: bool = False
    workers: int = 1
    web: bool | None = None
    budget: int | None = None
    variant: str = ""
    """Names the settings of an evaluation. Results are kept apart for each variant."""
    effort: Effort = "normal"
    corpus_name: str | None = None
    under: tuple[str, ...] = ()
    locale: str | None = None


class Progress(Protocol):
    def begin(self, to_do: int, done_before: int) -> None: ...
    def step(self, task_id: str, step: Step) -> None: ...
    def finish(self, task_id: str, result: Result | None) -> None:
        """`result` is None when another run took the task."""


def enrol(
    table: ResultsTable, suite: str, assignments: Sequence[Assignment], variant: str = ""
) -> None:
    """Records the tasks, so that `status` lists them before any model is started."""
    tasks = [(it.task_id, it.key(table.profile, variant), it.question) for it in assignments]
    table.enrol(suite, tasks, whole=suite != ASK)


class Batch:
    """Raises `UsageError` before any task runs if the web is neither on nor off for one."""

    def __init__(
        self, table: ResultsTable, suite: str, assignments: Sequence[Assignment], options: Options
    ) -> None:
        self._table, self._suite, self._options = table, suite, options
        self._assignments = {assignment.task_id: assignment for assignment in assignments}
        if unknown := [name for name in options.only if name not in self._assignments]:
            raise UsageError(f'No task has the id "{unknown[0]}". `status` lists the ids.')
        enrol(table, suite, assignments, options.variant)
        skipped = {"answered", "abstained"} if options.skip_abstained else {"answered"}
        self.to_do = sorted(
            (row for row in self.rows() if options.force or row.result.status not in skipped),
            key=lambda row: row.result.status == "abstained",
        )
        for row in self.to_do:
            self._assignments[row.task_id].uses_web(options.web)

    def rows(self) -> list[Row]:
        """The chosen tasks as they stand now."""
        chosen = set(self._options.only or self._assignments)
        return [row for row in self._table.rows(self._suite) if row.task_id in chosen]

    def run(self, agent: Agent, progress: Progress) -> None:
        """Raises `ModelUnavailable` when the model is gone, and leaves the waiting tasks as they
        are. Any other failure ends only its own task."""
        progress.begin(len(self.to_do), len(self.rows()) - len(self.to_do))
        stop = Stop()
        with ThreadPoolExecutor(self._options.workers) as pool:
            try:
                waiting = {pool.submit(self._take, agent, r, progress, stop) for r in self.to_do}
                while waiting:
                    # Without a time-out, Windows would not deliver Ctrl-C.
                    done, waiting = wait(waiting, timeout=0.2, return_when=FIRST_EXCEPTION)
                    errors = [error for future in done if (error := future.exception())]
                    if errors:
                        raise errors[0]
            finally:
                stop.cancel()
                pool.shutdown(cancel_futures=True)

    def task(self, row: Row) -> Task:
        chosen = self._options
        return replace(
            self._assignments[row.task_id].task(chosen.web, chosen.budget),
            effort=chosen.effort,
            corpus_name=chosen.corpus_name,
            under=chosen.under,
            locale=chosen.locale,
        )

    def material(self, row: Row) -> list[Material]:
        assignment = self._assignments[row.task_id]
        attached = [Material("attached", os.path.realpath(path)) for path in assignment.files]
        corpus = Material("corpus", self._options.corpus_name or "")
        return [*attached, corpus] if assignment.corpus else attached

    def _take(self, agent: Agent, row: Row, progress: Progress, stop: Stop) -> None:
        with self._table.claim(row.key) as table:
            if not table or table.result(row.key) != row.result:
                progress.finish(row.task_id, None)
                return
            if row.result.status == "pending" and row.result.reason:
                say(one_line(f"{row.task_id}: {row.result.reason}"))
            if self._options.force:
                agent.forget(row.key)
            table.note_material(row.key, self.material(row))

            def watch(event: Step | Exchange) -> None:
                if isinstance(event, Step):
                    progress.step(row.task_id, event)
                else:
                    table.log(row.key, event)

            result = settle(agent, row.key, lambda: self.task(row), watch, table.save, stop)
        if result.cause == "cancelled":
            return
        progress.finish(row.task_id, result)
        if result.cause == "model_down":
            stop.cancel()
            raise ModelUnavailable(f"Stopped early. {result.reason}")


def settle(
    agent: Agent,
    key: str,
    load: Callable[[], Task],
    watch: Watcher | None,
    save: Callable[[str, Result], None],
    stop: Stop,
) -> Result:
    """Works on a claimed task, from its checkpoint if it has one. `run` and `worker` share this."""
    try:
        stop.check()
        task = load()
    except SurefootError as error:
        result = Result.failure(error)
    else:
        result = agent.answer(task, thread=key, watch=watch, stop=stop)
    if result.cause != "cancelled":
        save(key, result)
    if result.status != "failed":
        agent.forget(key)
    return result
