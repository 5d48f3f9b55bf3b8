"""What goes out for a task, to the course or to the leaderboard."""

from collections.abc import Sequence

from surefoot.console import confirm, has_terminal, say
from surefoot.errors import SurefootError
from surefoot.results import Result
from surefoot.results.table import Row
from surefoot.settings import Settings


def outgoing(result: Result, include_guesses: bool) -> str | None:
    if result.answer is not None:
        return result.answer
    return (result.best_guess or None) if include_guesses else None


def stored_rows(settings: Settings, suites: Sequence[str], command: str) -> list[Row]:
    """The rows of the first of `suites` that this model has worked on.

    If there are none, the error tells the user to run `command`.
    """
    table = settings.results()
    for suite in suites:
        if rows := table.rows(suite):
            return rows
    others = [
        profile
        for profile in table.profiles()
        if any(row.suite in suites for row in settings.results(profile).rows())
    ]
    choice = f", or pass --model for the results of {' or '.join(others)}" if others else ""
    raise SurefootError(f"{settings.profile} has no results yet. Use `{command}` first{choice}.")


def offer_guesses(rows: Sequence[Row]) -> bool:
    guesses = sum(row.result.answer is None and bool(row.result.best_guess) for row in rows)
    return bool(guesses and has_terminal()) and confirm(
        f"Tasks with only an unverified guess: {guesses} of {len(rows)}. A wrong answer scores the"
        " same as none. Include the guesses?"
    )


def say_what_is_left_out(rows: Sequence[Row], include_guesses: bool) -> None:
    left_out = [row.result for row in rows if outgoing(row.result, include_guesses) is None]
    if unfinished := sum(result.status in ("failed", "pending") for result in left_out):
        say(f"Not finished: {unfinished} of {len(rows)} tasks. Another run resumes them.")
    if guesses := sum(bool(result.best_guess) for result in left_out):
        say(
            f"Unverified guesses left out: {guesses}. A wrong answer scores the same as none,"
            " so --include-guesses can only help the score."
        )
