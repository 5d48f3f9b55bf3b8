"""The agent turn: the model picks one tool and its arguments under a schema."""

import json
import operator
from functools import cache, partial, reduce
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model

from nodes.context import Move, Outcome, Work
from nodes.operations.briefing import briefing
from nodes.operations.conditions import STALLS, is_plain_text
from surefoot.errors import RunOn, ToolError
from surefoot.evidence.notebook import Call, Fact, LineNumber, Notebook, Proposal, View
from surefoot.policy.operations import MODEL_CALL, Operation, Progress
from surefoot.tools.overview import overview
from surefoot.tools.tool import AnyTool
from surefoot.tools.toolbox import TOOLS

CONFIDENT = 0.25
Lines = Annotated[list[LineNumber], Field(json_schema_extra={"maxItems": 20})]


class FinalAnswer(BaseModel):
    answer: str = Field(json_schema_extra={"minLength": 1, "maxLength": 400})
    lines: Lines = []
    inference: str = Field("", json_schema_extra={"maxLength": 300})


class GiveUp(BaseModel):
    reason: str = Field("", json_schema_extra={"maxLength": 200})


class Noted(BaseModel):
    fact: str = Field(json_schema_extra={"maxLength": 200})
    lines: list[LineNumber] = Field(json_schema_extra={"maxItems": 6})


def operation(tool_cost: int) -> Operation:
    return Operation(
        "agent_turn",
        "agent",
        MODEL_CALL + tool_cost,
        gains={"evidence": 0.3, "answered": 0.15, "grounded": 0.15},
        needs=frozenset({"something to try"}),
        unlocks=frozenset({"candidate"}),
        chance=0.15,
    )


def move(work: Work) -> Move:
    tools = [tool for tool in TOOLS if tool.offered(work)]
    return Move(operation(max(tool.cost for tool in tools)), partial(_turn, tools))


def _turn(tools: list[AnyTool], work: Work) -> Outcome:
    notebook = work.desk.notebook
    _first_look(work)
    barred = _in_a_rut(notebook)
    prompt, on_view = briefing(tools, barred, work)
    longest = min(1500, max(500, work.models.window("research") // 12))
    every, on_offer = _schema(tuple(tools), None), _schema(tuple(tools), barred)
    try:
        reply = work.models.ask("research", prompt, every, longest, narrower=on_offer)
    except RunOn:
        notebook.stalls += STALLS // 2
        notebook.calls.append(Call(text="no call", outcome="the reply went round in circles"))
        return Outcome("the model's reply went round in circles", cost=MODEL_CALL)
    turn: Any = reply.value
    noted = _note(turn.facts, work)
    details = [turn.reasoning, *(f"Noted: {fact.text}" for fact in noted)]
    action = turn.action
    progress: Progress = "evidence" if noted else "barren"
    if isinstance(action, FinalAnswer):
        # Should there be another turn, this answer was turned down.
        notebook.fruitless = [*notebook.fruitless[-1:], ("final_answer", action.answer)]
        proposal = Proposal(
            answer=action.answer,
            lines=action.lines,
            inference=action.inference.strip(),
            confidence=reply.confidence("answer"),
            needed_confidence=CONFIDENT,
        )
        return Outcome("", progress, proposal, on_view, details, MODEL_CALL)
    if isinstance(action, GiveUp):
        notebook.stalls += STALLS // 2
        notebook.fruitless = []
        advice = "not yet: try another query, source or tool first"
        notebook.calls.append(Call(text="give_up()", outcome=advice))
        return Outcome(f"the model gives up: {action.reason}", details=details, cost=MODEL_CALL)
    tool = next(tool for tool in tools if tool.name == action.tool)
    call, gained, cost = _call(tool, action, work)
    notebook.calls.append(call)
    barren = gained == "barren"
    notebook.fruitless = [*notebook.fruitless[-1:], (tool.name, call.text)] if barren else []
    stuck = barren and (not call.key or not cost or is_plain_text(work))
    notebook.stalls = notebook.stalls + (1 if cost else 2) if stuck and not noted else 0
    summary = f"{call.text} -> {call.outcome}"
    return Outcome(summary, progress if noted else gained, details=details, cost=MODEL_CALL + cost)


def _in_a_rut(notebook: Notebook) -> str | None:
    """The tool that was just used twice in the same way, to no end. A model that is told to do
    something else mostly does it a third time, so the schema leaves it out for a turn."""
    match notebook.fruitless:
        case [one, other] if one == other:
            return one[0]
    return None


def _first_look(work: Work) -> None:
    """So that the first turn need not be spent on opening what the user attached."""
    desk = work.desk
    has_read = is_plain_text(work) and "read_deep" in desk.notebook.done
    has_looked = has_read or any(call.key == "look" for call in desk.notebook.calls)
    if desk.ids("given") and not has_looked:
        seen = overview(desk.ids("given"), [work.need], work)
        view = View(lines=desk.number(seen.refs), remarks=seen.remarks)
        desk.notebook.calls.append(
            Call(text="a look at the sources", outcome=seen.outcome, view=view, key="look")
        )


def _note(offered: list[Noted], work: Work) -> list[Fact]:
    """Keeps the facts that cite a real line which no earlier fact cites."""
    facts = work.desk.notebook.facts
    before = len(facts)
    for fact in offered:
        lines = work.desk.valid(fact.lines)
        if set(lines) - {n for known in facts for n in known.lines}:
            facts.append(Fact(text=" ".join(fact.fact.split()), lines=lines))
    return facts[before:]


def _call(tool: AnyTool, action: BaseModel, work: Work) -> tuple[Call, Progress, int]:
    desk, calls = work.desk, work.desk.notebook.calls
    arguments = {name: value for name, value in action if name != "tool" and value not in ("", [])}
    written = ", ".join(json.dumps(value, ensure_ascii=False) for value in arguments.values())
    text = f"{tool.name}({written if len(written) < 600 else written[:600] + '…'})"
    # A search of what is open finds more once more is open.
    scope = len(desk.ids("given", "page")) if tool.name == "search_documents" else 0
    key = json.dumps([tool.name, arguments, scope])
    for number, earlier in enumerate(calls, 1):
        if earlier.key == key:
            outcome = f"a repeat of call {number}; do something else"
            return Call(text=text, outcome=outcome, view=earlier.view, key=key), "barren", 0
    known = len(desk.notebook.shown)
    try:
        seen = tool.run(action, work)
    except ToolError as error:
        gist = " ".join(str(error).strip().splitlines()[0].split())[:160]
        view = View(remarks=[] if gist == str(error) else [str(error)[:1500]])
        return Call(text=text, outcome=f"failed: {gist}", view=view), "barren", tool.cost
    view = View(lines=desk.number(seen.refs), remarks=seen.remarks)
    is_new = len(desk.notebook.shown) > known
    gained: Progress = seen.progress or ("lead" if is_new else "barren")
    return (
        Call(text=text, outcome=" ".join(seen.outcome.split()), view=view, key=key),
        gained,
        tool.cost,
    )


@cache
def _schema(tools: tuple[AnyTool, ...], barred: str | None) -> type[BaseModel]:
    arguments = {tool.name: tool.arguments for tool in tools}
    arguments |= {"final_answer": FinalAnswer, "give_up": GiveUp}
    actions = []
    for name, fields in arguments.items():
        if name == barred:
            continue
        only_this: Any = Literal[name]
        # The last base's fields come first, and the model must name the tool before its arguments.
        named = create_model("Named", tool=(only_this, ...))
        actions.append(create_model(name, __base__=(fields, named)))
    return create_model(
        "Turn",
        reasoning=(str, Field("", json_schema_extra={"maxLength": 1200})),
        facts=(list[Noted], Field([], json_schema_extra={"maxItems": 4})),
        action=(reduce(operator.or_, actions), Field(discriminator="tool")),
    )
