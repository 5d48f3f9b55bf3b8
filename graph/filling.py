"""Puts several fields to one file. The file is read once, and each cell then runs the graph."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from graph.assembly import Assembly
from graph.failures import failure
from graph.replies import ReplyStore
from graph.storage import Damaged, forget_thread, namespace, open_thread
from graph.wiring import build_for_cells
from state import TaskState
from surefoot.models.session import Session
from surefoot.research import fields
from surefoot.research.case import Case
from surefoot.research.preparation import open_sources
from surefoot.research.routes import reword
from surefoot.research.steps import take_step
from surefoot.results import Exchange, Result, Task, Usage
from surefoot.results.agent import FileTask
from surefoot.results.fields import Field
from surefoot.sources.library import Library
from surefoot.stop import Stop

WORDINGS = 500
"""How many fields' wordings a process remembers."""
ENDS_THE_ROW = ("model_down", "cancelled", "deadline")


class Filler:
    """Safe to call from many threads at once."""

    def __init__(self) -> None:
        self._graph = build_for_cells().compile()
        self._wordings: dict[str, str] = {}
        self._planning = threading.Lock()

    def fill(
        self,
        assembly: Assembly,
        task: FileTask,
        watch: Callable[[str, Exchange], None] | None,
        stop: Stop,
    ) -> dict[str, Result]:
        names = list(task.fields)
        at_work = names[0]

        def note(exchange: Exchange) -> None:
            if watch:
                watch(at_work, exchange)

        questions = " ".join(it.question for it in task.fields.values())[:2000]
        whole = Task(questions, files=(task.file,), effort=task.effort, locale=task.locale)
        with assembly.case(whole, Library(None, stop), stop, note) as case:
            _, case = take_step(case, [], open_sources)
            cases = {}
            for at_work in names:
                cases[at_work] = self._planned(task.fields[at_work], case, at_work == names[0])
            results: dict[str, Result] = {}
            for at_work, cell in fields.with_routes(task.fields, cases).items():
                ended = [it for it in results.values() if it.cause in ENDS_THE_ROW]
                results[at_work] = ended[0] if ended else self._answer(cell)
            return results

    def _planned(self, field: Field, case: Case, is_first: bool) -> Case:
        # What it took to read the file is counted once, with the first field.
        log = [it if is_first else it.model_copy(update={"usage": Usage()}) for it in case.log]
        case = replace(case, task=replace(case.task, question=fields.question_of(field)))
        return take_step(case, log, lambda it: fields.plan_of(field, it, self._wording))[1]

    def _wording(self, question: str, models: Session) -> str:
        with self._planning:
            if question not in self._wordings:
                if len(self._wordings) >= WORDINGS:
                    del self._wordings[next(iter(self._wordings))]
                self._wordings[question] = reword.wording(question, models)
            return self._wordings[question]

    def _answer(self, case: Case) -> Result:
        start = TaskState(question=case.task.question, log=list(case.log))
        try:
            end = self._graph.invoke(start, {"recursion_limit": case.budget + 20}, context=case)
        except Exception as error:  # noqa: BLE001 - it costs this cell alone
            return failure(error)
        result: Result = end["result"]
        return fields.concluded(result, replace(case, log=end["log"]))


@contextmanager
def resumable(assembly: Assembly, thread: str | None) -> Iterator[Assembly]:
    """With a thread, the model's replies are kept in it."""
    if not thread:
        yield assembly
        return
    settings = assembly.settings
    with ExitStack() as stack:
        try:
            _, store = stack.enter_context(open_thread(settings, thread))
        except Damaged:
            forget_thread(settings, thread)
            _, store = stack.enter_context(open_thread(settings, thread))
        yield assembly.keeping_replies(ReplyStore(store, namespace(settings, thread)))
