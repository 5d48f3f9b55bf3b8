"""The graph."""

from collections.abc import Callable
from typing import Any, Literal

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from nodes.plan import plan
from nodes.prepare import prepare
from nodes.research import research
from nodes.retry import retry
from nodes.validate import validate
from state import Question, TaskState, Update
from surefoot.research.case import Case
from surefoot.research.log import Chosen

Node = Callable[[TaskState, Runtime[Case]], Update]


def after_research(state: TaskState) -> Literal["research", "validate", "__end__"]:
    if state.result:
        return "__end__"
    return "validate" if isinstance(state.log[-1], Chosen) else "research"


def after_validation(state: TaskState) -> Literal["retry", "__end__"]:
    return "__end__" if state.result else "retry"


def build(wrap: Callable[[Node], Any] = lambda node: node) -> StateGraph[TaskState, Any, Question]:
    graph: StateGraph[TaskState, Any, Question] = StateGraph(TaskState, input_schema=Question)
    for node in (prepare, plan):
        graph.add_node(node.__name__, wrap(node), input_schema=TaskState)
    _add_research(graph, wrap)
    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "plan")
    graph.add_edge("plan", "research")
    return graph


def build_for_cells() -> StateGraph[TaskState, Any, TaskState]:
    """The same from `research` on. A file is prepared once for all of its fields, and a field is
    planned once for all files, so a cell starts with both in its log."""
    graph: StateGraph[TaskState, Any, TaskState] = StateGraph(TaskState)
    _add_research(graph, lambda node: node)
    graph.add_edge(START, "research")
    return graph


def _add_research(graph: StateGraph[TaskState, Any, Any], wrap: Callable[[Node], Any]) -> None:
    for node in (research, validate, retry):
        graph.add_node(node.__name__, wrap(node), input_schema=TaskState)
    graph.add_conditional_edges("research", after_research)
    graph.add_conditional_edges("validate", after_validation)
    graph.add_edge("retry", "research")
