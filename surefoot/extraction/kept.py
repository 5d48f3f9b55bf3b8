"""Completes a stored table: here, or with the workers of the shared database if one is set."""

from collections.abc import Callable

from surefoot.extraction.spreading import spread
from surefoot.extraction.stored import StoredTable
from surefoot.extraction.working import Finished, work_here
from surefoot.results import Agent
from surefoot.runs.shared import open_queue
from surefoot.settings import Settings


def complete(
    stored: StoredTable,
    settings: Settings,
    agent: Callable[[], Agent],
    at_once: int,
    finished: Finished,
) -> None:
    """Starts no model unless there is something for it to do."""
    if stored.to_do and settings.database_url:
        spread(stored, open_queue(settings), agent, finished)
    elif stored.to_do:
        work_here(stored, agent(), at_once, finished)
