"""Opening the shared queue, whose libraries are an extra."""

import time
from typing import TYPE_CHECKING

from surefoot.console import say
from surefoot.errors import DatabaseDown, UsageError
from surefoot.settings import Settings

if TYPE_CHECKING:
    from surefoot.runs.queue import Queue

WAITING_FOR_DATABASE = "The database does not answer. Waiting for it."
DATABASE_IS_BACK = "The database answers now."


def open_queue(settings: Settings) -> "Queue":
    if not settings.database_url:
        raise UsageError(
            "Set SUREFOOT_DATABASE_URL to a Postgres database. To work on one machine, use `run`."
        )
    settings.results()  # If the extra is missing, this raises an error that names it.
    from surefoot.runs.queue import Queue

    return Queue(settings)


def wait_for_queue(settings: Settings) -> "Queue":
    """Waits for as long as Postgres is down or starting. A wrong password or database name is
    an error as soon as Postgres is up."""
    try:
        return open_queue(settings)
    except DatabaseDown as error:
        cause = str(error)
    from surefoot.results.postgres import is_accepting_connections

    assert settings.database_url
    url = settings.database_url.get_secret_value()
    if not is_accepting_connections(url):
        say(f"{cause}\n{WAITING_FOR_DATABASE}")
        while not is_accepting_connections(url):
            time.sleep(1)
        say(DATABASE_IS_BACK)
    return open_queue(settings)
