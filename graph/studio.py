"""The graph for `langgraph dev`, which brings its own checkpointer and store."""

import atexit
import threading
from base64 import b64decode
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from typing import Any

import langsmith
from langgraph.runtime import Runtime

from graph.assembly import Assembly, assemble
from graph.storage import SourceStore
from graph.wiring import Node, build
from state import TaskState, Update
from surefoot.results import Attachment, Document, Task
from surefoot.settings import load_settings
from surefoot.sources.library import Library
from surefoot.stop import Stop

_starting = threading.Lock()
_settings = load_settings()
langsmith.configure(enabled=_settings.tracing)


@cache
def _assembly() -> Assembly:
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(assemble(_settings))


def _with_context(node: Node) -> Any:
    """The server's context arrives as JSON, so ours is assembled here, from the input."""

    def run(state: TaskState, runtime: Runtime[Any]) -> Update:
        assert runtime.store, "the server provides a store"
        with _starting:
            assembly = _assembly()
        task = Task(
            state.question,
            _documents(state.documents),
            _documents(state.web_documents),
            files=tuple(Attachment(it.name, b64decode(it.base64)) for it in state.files),
            web=state.web,
            effort=state.effort,
            budget=state.budget,
        )
        stop = Stop()
        with assembly.case(task, Library(SourceStore(runtime.store), stop), stop) as case:
            return node(state, replace(runtime, context=case))

    return run


def _documents(given: list[Document | str]) -> tuple[Document, ...]:
    return tuple(Document(text=item) if isinstance(item, str) else item for item in given)


graph = build(_with_context).compile()
