"""Live progress on stderr, with an estimate of the time left."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from rich.console import Console
from rich.live import Live
from rich.text import Text

from surefoot.console import one_line, say
from surefoot.results import Agent, Result, Step
from surefoot.runs.batch import Batch


def work_through(batch: Batch, open_agent: Callable[[], AbstractContextManager[Agent]]) -> None:
    """Starts no model unless there is something to do."""
    if not batch.to_do:
        say("Nothing is left to do. --force starts afresh.")
        return
    with open_agent() as agent:
        progress = Progress()
        if not sys.stderr.isatty():
            batch.run(agent, progress)
            return
        with Live(get_renderable=progress.line, console=Console(stderr=True), transient=True):
            batch.run(agent, progress)


class Progress:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._to_do = self._finished = self._worked = 0
        self._started = self._last_finish = time.monotonic()
        self._latest = "starting"

    def begin(self, to_do: int, done_before: int) -> None:
        self._to_do = to_do
        if to_do > 1 or done_before:
            say(f"{to_do} to do" + (f", {done_before} done before." if done_before else "."))

    def step(self, task_id: str, step: Step) -> None:
        self._latest = f"{step.operation}: {step.summary}"
        if self._to_do == 1:
            say(f"  {one_line(self._latest, 160)}")

    def finish(self, task_id: str, result: Result | None) -> None:
        with self._lock:
            self._finished += 1
            self._worked += result is not None
            self._last_finish = time.monotonic()
            if result is None:
                outcome = "another run has it"
            else:
                outcome = f"{result.status}: {one_line(result.answer or result.reason, 300)}"
            if self._to_do > 1 or result is None:
                count = f"[{self._finished}/{self._to_do}]"
                say(f"{count} {one_line(task_id)} {outcome}{self._time_left()}")

    def line(self) -> Text:
        elapsed = duration(time.monotonic() - self._started)
        text = f"{self._finished}/{self._to_do} in {elapsed}{self._time_left()} {self._latest}"
        return Text(one_line(text, 300), style="dim", no_wrap=True, overflow="ellipsis")

    def _time_left(self) -> str:
        left = self._to_do - self._finished
        if not (left and self._worked):
            return ""
        each = (self._last_finish - self._started) / self._worked
        return f" (about {duration(each * left)} left)"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
