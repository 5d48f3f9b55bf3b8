"""Opening the shared queue, whose libraries are an extra."""

from typing import TYPE_CHECKING

from surefoot.errors import UsageError
from surefoot.settings import Settings

if TYPE_CHECKING:
    from surefoot.runs.queue import Queue


def open_queue(settings: Settings) -> "Queue":
    if not settings.database_url:
        raise UsageError("Set SUREFOOT_DATABASE_URL to a Postgres database. On one machine, `run`.")
    settings.results()  # Says so if the extra is missing.
    from surefoot.runs.queue import Queue

    return Queue(settings)
