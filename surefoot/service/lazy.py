"""An agent whose model may start late, or after a few tries."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext

from surefoot.results import Agent

OpenAgent = Callable[[], AbstractContextManager[Agent]]


class LazyAgent:
    def __init__(self, open_agent: OpenAgent) -> None:
        self._open = open_agent
        self._agent: Agent | None = None
        self._lock = threading.Lock()
        self._opened = ExitStack()

    def get(self) -> Agent:
        """Blocks while the model starts. After a failure, the next call tries again."""
        with self._lock:
            if self._agent is None:
                self._agent = self._opened.enter_context(self._open())
            return self._agent

    def sharing(self) -> "LazyAgent":
        """For one batch. There is nothing in it to close."""
        return LazyAgent(lambda: nullcontext(self.get().sharing()))

    def close(self) -> None:
        with self._lock:
            self._opened.close()
