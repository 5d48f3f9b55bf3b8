"""Works through a stored table's rows on this machine."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from surefoot.extraction.live import check_can_go_on
from surefoot.extraction.stored import Entry, StoredTable
from surefoot.results import Agent
from surefoot.runs.cells import settle_row
from surefoot.stop import Stop

Finished = Callable[[Entry], None]
POLL_SECONDS = 0.2


def work_here(stored: StoredTable, agent: Agent, at_once: int, finished: Finished) -> None:
    """Raises `ModelUnavailable` when the model is gone. What was done until then is kept."""
    stop, waiting = Stop(), iter(stored.to_do)
    running: dict[Future[None], Entry] = {}
    with ThreadPoolExecutor(at_once) as pool:
        try:
            while True:
                for entry in islice(waiting, at_once - len(running)):
                    running[pool.submit(take, stored, entry, agent, stop)] = entry
                if not running:
                    return
                # Without a time-out, Windows would not deliver Ctrl-C.
                for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                    future.result()
                    finished(running.pop(future))
        finally:
            stop.cancel()


def take(stored: StoredTable, entry: Entry, agent: Agent, stop: Stop) -> None:
    """If another run has the row, this one waits for it, since its table needs the row too."""
    key = stored.row_key(entry)
    while True:
        with stored.table.claim(key) as table:
            if table:
                if not stored.is_done(entry) and (work := stored.work(entry)):
                    check_can_go_on(settle_row(agent, table, key, work, stop))
                    table.erase(key)
                return
        stop.sleep(POLL_SECONDS)
