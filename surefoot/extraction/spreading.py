"""Hands a stored table's rows to the workers of the shared database."""

import time
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from surefoot.extraction.stored import Entry, StoredTable
from surefoot.extraction.working import POLL_SECONDS, Finished, take
from surefoot.results import Agent, Result
from surefoot.stop import Stop

if TYPE_CHECKING:
    from surefoot.runs.queue import Queue

WAITING_ROWS = 200
"""The database holds no more files than this at a time."""
PATIENCE_SECONDS = 10.0
"""With no worker at work for this long, the rows are worked on here until one turns up."""
_OLD_WORKER = Result(
    status="failed",
    cause="service",
    reason="A worker of an older Surefoot took this file. Upgrade it, and run this again.",
)


def spread(
    stored: StoredTable, queue: "Queue", agent: Callable[[], Agent], finished: Finished
) -> None:
    """`agent` is called only if no worker takes the rows."""
    to_send = deque(stored.to_do)
    sent: dict[str, list[Entry]] = {}
    last_sign = time.monotonic()
    while to_send or sent:
        while to_send and len(sent) < WAITING_ROWS:
            entry = to_send.popleft()
            key = stored.row_key(entry)
            if key in sent:
                sent[key].append(entry)
            elif not stored.is_done(entry) and (work := stored.work(entry)):
                queue.add_row(key, work)
                sent[key] = [entry]
            else:
                finished(entry)
        queue.recover()
        ended = set(sent) - queue.unfinished_among(list(sent))
        if ended or queue.is_busy():
            last_sign = time.monotonic()
        elif sent and time.monotonic() - last_sign > PATIENCE_SECONDS:
            key = next(iter(sent))
            queue.cancel(key)
            take(stored, sent[key][0], agent(), Stop())
            ended = {key}
        for key in ended:
            _collect(stored, queue, key, sent[key][0])
            for entry in sent.pop(key):
                finished(entry)
        if not ended:
            time.sleep(POLL_SECONDS)


def _collect(stored: StoredTable, queue: "Queue", key: str, entry: Entry) -> None:
    """A row that ended with no cells, as when workers keep dying on it, fails each of them."""
    whole = queue.table.result(key)
    missing = [name for name, it in stored.results(entry).items() if it.status == "pending"]
    if missing and whole.status == "failed":
        failure = _OLD_WORKER if whole.cause == "input" else whole
        for name in missing:
            queue.table.save(stored.key(entry, name), failure)
    queue.erase(key)
