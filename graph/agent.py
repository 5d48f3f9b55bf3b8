"""Runs, resumes and streams the graph."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Overwrite

from graph.assembly import Assembly, assemble
from graph.failures import failure
from graph.filling import Filler, resumable
from graph.storage import (
    Damaged,
    SourceStore,
    forget_thread,
    kept_pages,
    namespace,
    open_thread,
    reading_a_thread,
    restart_thread,
)
from graph.tracing import tracing
from graph.wiring import build
from state import Question, TaskState
from surefoot.console import one_line, say
from surefoot.extraction.across import Across, has_many_documents
from surefoot.graph_loader import Interface
from surefoot.research.fields import can_fill
from surefoot.research.follow_up import whole_question
from surefoot.research.log import AnyEntry
from surefoot.research.trace import step_of, with_trace
from surefoot.results import Agent, Exchange, Result, Task, Watcher
from surefoot.results.agent import FileTask
from surefoot.settings import READER, Settings
from surefoot.sources.library import Library
from surefoot.sources.ranking import LineIndex
from surefoot.stop import Stop


class GraphAgent:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self._graph = build().compile()
        self._filler = Filler()
        self._indexes: dict[str, LineIndex] | None = None

    def answer(
        self,
        task: Task,
        *,
        thread: str | None = None,
        watch: Watcher | None = None,
        stop: Stop | None = None,
    ) -> Result:
        log: list[AnyEntry] = []
        stop = Stop(self._assembly.settings.task_deadline, parent=stop)
        try:
            with tracing(self._assembly.settings):
                try:
                    return self._either_way(task, thread, watch, stop, log)
                except Damaged as damage:
                    if not thread:
                        raise
                    say(f"{one_line(task.question, 60)}: {damage} It starts afresh.")
                    restart_thread(self._assembly.settings, thread)
                    log.clear()
                    return self._either_way(task, thread, watch, stop, log)
        except Exception as error:  # noqa: BLE001 - the cause goes to the result
            return with_trace(failure(error), log)

    def fill(
        self,
        task: FileTask,
        *,
        thread: str | None = None,
        watch: Callable[[str, Exchange], None] | None = None,
        stop: Stop | None = None,
    ) -> dict[str, Result]:
        stop = Stop(self._assembly.settings.task_deadline, parent=stop)
        try:
            with tracing(self._assembly.settings), resumable(self._assembly, thread) as assembly:
                return self._filler.fill(assembly, task, watch, stop)
        except Exception as error:  # noqa: BLE001 - the cause goes to each result
            return dict.fromkeys(task.fields, failure(error))

    def whole_question(
        self, follow_up: str, earlier: Sequence[tuple[str, str]], *, stop: Stop | None = None
    ) -> str:
        if not earlier or self._assembly.settings.model.name == READER or len(follow_up) > 500:
            return follow_up
        return whole_question(follow_up, earlier, self._assembly.session(Stop(parent=stop)))

    def sharing(self) -> Agent:
        agent = copy(self)
        agent._indexes = {}
        return agent

    def forget(self, thread: str) -> None:
        forget_thread(self._assembly.settings, thread)

    def _either_way(
        self, task: Task, thread: str | None, watch: Watcher | None, stop: Stop, log: list[AnyEntry]
    ) -> Result:
        """A question about all of a folder's documents is put to each of them."""
        if not (has_many_documents(task) and can_fill(self._assembly.strategy)):
            return self._run(task, thread, watch, stop, log)
        tell = watch or (lambda _: None)
        with resumable(self._assembly, thread) as assembly:

            def fill(row: FileTask) -> dict[str, Result]:
                results = self._filler.fill(assembly, row, lambda _, said: tell(said), stop)
                stop.check()
                return results

            across = Across(
                task,
                task.locale or assembly.settings.locale,
                assembly.session(stop, watch),
                fill,
                tell,
            )
            if result := across.answer():
                return result
        return across.with_steps(self._run(task, thread, watch, stop, log))

    def _run(
        self, task: Task, thread: str | None, watch: Watcher | None, stop: Stop, log: list[AnyEntry]
    ) -> Result:
        with ExitStack() as stack:
            graph = self._graph
            start: Question | None = Question(question=task.question)
            config: RunnableConfig = {"configurable": {"thread_id": thread}}
            options: dict[str, Any] = {}
            sources: SourceStore | None = None
            kept: list[str] = []
            where = namespace(self._assembly.settings, thread)
            if thread:
                saver, store = stack.enter_context(open_thread(self._assembly.settings, thread))
                graph = graph.copy({"checkpointer": saver, "store": store})
                sources = SourceStore(store, where)
                options["durability"] = "sync"
                with reading_a_thread():
                    saved = TaskState(**{"question": "", **graph.get_state(config).values})
                    kept = [] if saved.log and not saved.result else kept_pages(store, where)
                # Research that ended on an unreachable web has nothing left to try, so restarts.
                if saved.result and saved.result.status != "failed":
                    return saved.result
                if saved.log and not saved.result:
                    start = None
                    log += saved.log
            library = Library(sources, stop, self._indexes)
            case = stack.enter_context(self._assembly.case(task, library, stop, watch, kept))
            # Each step costs something or ends a round, so the budget bounds the steps.
            config["recursion_limit"] = case.budget + 20
            result = None
            stop.check()
            for chunk in graph.stream(
                start, config, context=case, stream_mode="updates", **options
            ):
                for update in filter(None, chunk.values()):
                    added = update.get("log", [])
                    for entry in added.value if isinstance(added, Overwrite) else added:
                        log.append(entry)
                        if watch:
                            watch(step_of(entry))
                    result = update.get("result")
                if not result:
                    stop.check()
            return Result.model_validate(result)


@contextmanager
def open_agent(
    settings: Settings, *, yes: bool = False, interface: Interface = "command"
) -> Iterator[Agent]:
    with assemble(settings, yes=yes, interface=interface) as assembly:
        yield GraphAgent(assembly)
