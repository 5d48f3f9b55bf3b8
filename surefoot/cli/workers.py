"""`enqueue` and `worker`."""

import signal
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from surefoot.cli.asking import OpenAgent
from surefoot.console import one_line, out, out_json, say
from surefoot.errors import SurefootError
from surefoot.results import Result
from surefoot.runs.batch import Batch, Options
from surefoot.runs.shared import wait_for_queue
from surefoot.runs.tasks import Assignment
from surefoot.settings import Settings

if TYPE_CHECKING:
    from surefoot.runs.queue import Queue


def enqueue(
    queue: "Queue",
    suite: str,
    assignments: Sequence[Assignment],
    options: Options,
    *,
    as_json: bool,
) -> int:
    batch = Batch(queue.table, suite, assignments, options)
    added = failed = 0
    for row in batch.to_do:
        try:
            task = batch.task(row)
        except SurefootError as error:
            say(one_line(f"{row.task_id}: {error}"))
            queue.table.save(row.key, Result.failure(error))
            failed += 1
        else:
            queue.table.note_material(row.key, batch.material(row))
            added += queue.add(row.key, task, again=options.force)
    others = len(batch.rows()) - added - failed
    if as_json:
        out_json({"enqueued": added, "waiting_or_done": others, "failed": failed})
    else:
        out(f"Enqueued for {queue.table.profile}: {added:,}. Waiting or done before: {others:,}.")
    return 1 if failed else 0


def work(settings: Settings, open_agent: OpenAgent, at_once: int, *, until_done: bool) -> None:
    # As a container's first process, it would ignore SIGTERM while it waits for the database.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    queue = wait_for_queue(settings)
    from surefoot.runs.worker import Worker

    with open_agent() as agent:
        worker = Worker(queue, agent, at_once, until_done=until_done)
        # From here on SIGTERM acts like Ctrl-C: the tasks go back, and count no crash.
        signal.signal(signal.SIGTERM, lambda *_: worker.end())
        say(f"Taking tasks for {settings.profile}, {at_once} at a time.")
        worker.run()
