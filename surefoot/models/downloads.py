"""What every large download shares: consent, a lock and a progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
from rich import progress
from rich.console import Console

from surefoot.console import confirm, say
from surefoot.errors import UsageError

ASK_ABOVE = 1_000_000_000
_ANOTHER = "Name another with --model; `tiny` is 0.7 GB."


def size_text(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def agree_to(
    model: str, size: int, yes: bool, advice: str = _ANOTHER, *, named: bool = True
) -> None:
    """Asks before a download, unless the user `named` the model and it is small.

    `advice` ends the error if the user declines.
    """
    statement = f"{model} is a download of about {size_text(size)}."
    if yes or (named and size <= ASK_ABOVE):
        say(statement)
    elif not confirm(f"{statement} Download it?"):
        raise UsageError(f"{model} was not downloaded. {advice}")


@contextmanager
def alone_in(cache: Path) -> Iterator[None]:
    """Lets one process at a time install or download. A kill frees the lock."""
    lock = filelock.FileLock(cache / "downloads.lock")
    try:
        cache.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            say("Waiting for another Surefoot to finish its download.")
            lock.acquire()
    except OSError as error:
        raise UsageError(
            f"Cannot write to {cache}: {error.strerror}. Set SUREFOOT_CACHE to a folder of yours."
        ) from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Yields `update(done, total)`, in bytes. A log gets a line at each tenth instead of a bar."""
    if sys.stderr.isatty():
        with progress.Progress(
            progress.BarColumn(),
            progress.DownloadColumn(),
            progress.TransferSpeedColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
        ) as bar:
            task = bar.add_task("", total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    tenths_told = 0

    def tell(done: int, total: int) -> None:
        nonlocal tenths_told
        if (tenths := 10 * done // total) > tenths_told:
            tenths_told = tenths
            say(f"  {size_text(done)} of {size_text(total)}")

    yield tell
