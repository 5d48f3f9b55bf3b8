"""Runs, resumes and streams the graph."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from langgraph.types import Overwrite

from graph.assembly import Assembly, Door, assemble
from graph.storage import StoreShelf, forget_thread, open_thread
from graph.tracing import tracing
from graph.wiring import build
from nodes.endings import totalled
from state import Question
from surefoot.errors import SurefootError
from surefoot.evidence.library import Library
from surefoot.evidence.ranking import LineIndex
from surefoot.results import Agent, Result, Step, Task, Watcher
from surefoot.settings import Settings
from surefoot.stop import Stop

log = logging.getLogger(__name__)


class GraphAgent:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self._graph = build().compile()
        self._indexes: dict[str, LineIndex] | None = None

    def answer(
        self,
        task: Task,
        *,
        thread: str | None = None,
        watch: Watcher | None = None,
        stop: Stop | None = None,
    ) -> Result:
        trace: list[Step] = []
        stop = Stop(self._assembly.settings.task_deadline, parent=stop)
        try:
            with tracing(self._assembly.settings):
                return self._run(task, thread, watch, stop, trace)
        except SurefootError as error:
            return totalled(Result.failure(error), trace)
        except Exception as error:
            # One task's crash must not end a run or a server. The cause goes to the result.
            log.exception("A task crashed")
            reason = f"Surefoot itself failed ({type(error).__name__}: {error}). Please report it."
            return totalled(Result(status="failed", cause="bug", reason=reason), trace)

    def sharing(self) -> Agent:
        agent = copy(self)
        agent._indexes = {}
        return agent

    def forget(self, thread: str) -> None:
        forget_thread(self._assembly.settings.home, thread)

    def _run(
        self, task: Task, thread: str | None, watch: Watcher | None, stop: Stop, trace: list[Step]
    ) -> Result:
        with ExitStack() as stack:
            graph = self._graph
            start: Question | None = Question(question=task.question)
            config: RunnableConfig = {"configurable": {"thread_id": thread}}
            options: dict[str, Any] = {}
            store: BaseStore = InMemoryStore()
            if thread:
                saver, store = stack.enter_context(
                    open_thread(self._assembly.settings.home, thread)
                )
                graph = graph.copy({"checkpointer": saver, "store": store})
                options["durability"] = "sync"
                saved = graph.get_state(config).values
                if saved.get("result"):
                    return Result.model_validate(saved["result"])
                if saved.get("trace"):
                    start = None
                    trace += saved["trace"]
            library = Library(StoreShelf(store), self._indexes)
            context = stack.enter_context(self._assembly.context(task, library, stop, watch))
            # Each step costs something or ends a round, so the budget bounds the steps.
            config["recursion_limit"] = context.budget + 20
            result = None
            stop.check()
            for chunk in graph.stream(
                start, config, context=context, stream_mode="updates", **options
            ):
                for update in filter(None, chunk.values()):
                    added = update.get("trace", [])
                    for step in added.value if isinstance(added, Overwrite) else added:
                        trace.append(step)
                        if watch:
                            watch(step)
                    result = update.get("result")
                if not result:
                    stop.check()
            return Result.model_validate(result)


@contextmanager
def open_agent(settings: Settings, *, yes: bool = False, door: Door = "command") -> Iterator[Agent]:
    with assemble(settings, yes=yes, door=door) as assembly:
        yield GraphAgent(assembly)
