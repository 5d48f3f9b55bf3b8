"""The threads that answer, and the bounded line in front of them."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from surefoot.errors import DeadlineExceeded, SurefootError
from surefoot.results import Agent, Exchange, Result, Step, Task
from surefoot.service.metrics import Metrics
from surefoot.settings import ServiceSettings
from surefoot.stop import Stop

HEARTBEAT_SECONDS = 15
"""Proxies and clients give up on a silence as long as a slow model's."""
GRACE_SECONDS = 0.5
"""After the deadline, the time that the agent has to hand back its trace."""
VIEWERS = 2
"""Threads for showing sources, so that a page need not wait for other people's questions."""
_Value = TypeVar("_Value")


class QueueFull(SurefootError):
    def __init__(self, retry_after: int) -> None:
        super().__init__(f"The queue is full. Try again in {retry_after} s.")
        self.retry_after = retry_after


class Workers:
    """Used from one event loop."""

    def __init__(self, limits: ServiceSettings) -> None:
        self.metrics = Metrics()
        self._limits = limits
        self._threads = ThreadPoolExecutor(limits.workers, "answer")
        self._free = asyncio.Semaphore(limits.workers)
        self._viewers = ThreadPoolExecutor(VIEWERS, "view")
        self._stop = Stop()
        self._admitted = 0
        self._usual_seconds = 1.0

    @contextmanager
    def place(self) -> Iterator[None]:
        """Held from before a request's body is read, so that the queue bounds memory too."""
        if self._admitted >= self._limits.workers + self._limits.queue:
            raise QueueFull(max(1, math.ceil(self._usual_seconds / self._limits.workers)))
        self._admitted += 1
        try:
            yield
        finally:
            self._admitted -= 1

    async def answer(
        self, agent: Callable[[], Agent], task: Task, watch: Callable[[Step], None] | None = None
    ) -> Result:
        """`watch` runs on the event loop. Cancelling the call stops the work."""
        loop, started = asyncio.get_running_loop(), time.monotonic()

        def relay(event: Step | Exchange) -> None:
            if watch and isinstance(event, Step) and not loop.is_closed():
                loop.call_soon_threadsafe(watch, event)

        def work(stop: Stop) -> Result:
            if task.files:
                from surefoot.service.expansion import check_expansion

                check_expansion(task.files, self._limits)
            return agent().answer(task, watch=relay if watch else None, stop=stop)

        try:
            result = await self.run(work)
        except SurefootError as error:
            result = Result.failure(error)
        self.metrics.count(result, time.monotonic() - started)
        return result

    async def run(self, work: Callable[[Stop], _Value], *, needs_model: bool = True) -> _Value:
        """On a worker, in its turn and within the deadline. Cancelling the call stops the work."""
        stop = Stop(self._limits.deadline, self._stop)
        try:
            async with asyncio.timeout(self._limits.deadline + GRACE_SECONDS):
                return await (self._in_turn if needs_model else self._aside)(work, stop)
        except TimeoutError:
            raise DeadlineExceeded(f"The deadline of {self._limits.deadline:g} s passed.") from None
        except asyncio.CancelledError:
            self.metrics.hang_ups.inc(needs_model)
            raise
        finally:
            stop.cancel()

    async def follow(
        self, agent: Callable[[], Agent], task: Task
    ) -> AsyncGenerator[Step | Result | None, None]:
        """Each step as it happens, then the result. None marks a long silence."""
        steps: asyncio.Queue[Step | None] = asyncio.Queue()
        work = asyncio.create_task(self.answer(agent, task, steps.put_nowait))
        work.add_done_callback(lambda _: steps.put_nowait(None))
        try:
            while True:
                try:
                    async with asyncio.timeout(HEARTBEAT_SECONDS):
                        step = await steps.get()
                except TimeoutError:
                    yield None
                    continue
                yield step or work.result()
                if step is None:
                    return
        finally:
            work.cancel()

    def interrupt(self) -> None:
        """Every question, in hand or to come, ends as `cancelled`."""
        self._stop.cancel()

    def close(self) -> None:
        self.interrupt()
        self._threads.shutdown()
        self._viewers.shutdown()

    async def _aside(self, work: Callable[[Stop], _Value], stop: Stop) -> _Value:
        def attempt() -> _Value:
            stop.check()
            return work(stop)

        return await asyncio.get_running_loop().run_in_executor(self._viewers, attempt)

    async def _in_turn(self, work: Callable[[Stop], _Value], stop: Stop) -> _Value:
        def attempt() -> _Value | SurefootError:
            # Raised here, an error that nobody waits for any more would be logged.
            try:
                stop.check()
                return work(stop)
            except SurefootError as error:
                return error

        def release(_: object) -> None:
            self._usual_seconds += (time.monotonic() - started - self._usual_seconds) / 5
            self.metrics.working.dec()
            self._free.release()

        with self.metrics.waiting.track_inprogress():
            await self._free.acquire()
        started = time.monotonic()
        self.metrics.working.inc()
        running = asyncio.get_running_loop().run_in_executor(self._threads, attempt)
        # A worker is free when its thread returns, which may be after its client has left.
        running.add_done_callback(release)
        outcome = await asyncio.shield(running)
        if isinstance(outcome, SurefootError):
            raise outcome
        return outcome
