"""The fallback, for what no fixed route fits: the model picks one tool and its arguments."""

import json
import operator
from functools import cache, reduce
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from surefoot.errors import ToolError
from surefoot.policy.operations import News, cost_of
from surefoot.research.agent_prompt import agent_prompt
from surefoot.research.case import Case, Route
from surefoot.research.grounding import proposing
from surefoot.research.log import AnyAttempt, Searched, tries
from surefoot.sources.view import LineNumber, View
from surefoot.tools import ask_image
from surefoot.tools.tool import AnyTool
from surefoot.tools.toolbox import TOOLS
from surefoot.web.guard import Unreachable


class FinalAnswer(BaseModel):
    answer: str = Field(json_schema_extra={"minLength": 1, "maxLength": 400})
    lines: list[LineNumber] = Field([], json_schema_extra={"maxItems": 20})


def applies(case: Case) -> bool:
    """Over text and tables alone, a tool would seldom find what a fixed route cannot."""
    # Once it has ended twice on an answer, or on none, it has nothing more to try.
    ended = sum(not isinstance(it, Searched) for it in tries(case.log, "agent_turn"))
    if ended > 1 + case.level.patience:
        return False
    if case.level.patience or ask_image.TOOL.offered(case):
        return True
    return (case.needs_the_web or case.stands_alone) and case.wanted == "any"


def _asking(case: Case) -> int:
    """On the web, the prompt holds more tools and their results."""
    return cost_of(900 if case.task.web else 500, 60)


def cost(case: Case) -> int:
    return _asking(case) + max(tool.cost for tool in TOOLS if tool.offered(case))


def run(case: Case, sample: int) -> AnyAttempt:
    """After a turn that brought nothing, the likeliest reply would be the same one again."""
    tools = tuple(tool for tool in TOOLS if tool.offered(case))
    prompt, view = agent_prompt(tools, case)
    longest = min(1000, max(500, case.models.window("research") // 12))
    turn: Any = case.models.ask("research", prompt, _schema(tools), longest, sample).value
    if isinstance(action := turn.next, FinalAnswer):
        attempt = proposing(action.answer, view.cited(action.lines), view, case)
        return attempt.model_copy(update={"details": [turn.analysis], "cost": _asking(case)})
    called = _call(next(tool for tool in tools if tool.name == action.action), action, view, case)
    facts = [ref for ref in view.cited(turn.known) if ref not in case.facts]
    news = "evidence" if facts and called.news != "none" else called.news
    return called.model_copy(update={"details": [turn.analysis], "facts": facts, "news": news})


def _call(tool: AnyTool, action: BaseModel, view: View, case: Case) -> Searched:
    given = [value for name, value in action if name != "action" and value not in ("", False)]
    call = f"{tool.name}({json.dumps(given, ensure_ascii=False)[1:-1][:600]})"
    cost = _asking(case) + tool.cost
    try:
        seen = tool.run(action, case, view)
    except ToolError as error:
        gist = " ".join(str(error).strip().splitlines()[0].split())[:160]
        remarks = [] if gist == str(error) else [str(error)[:1500]]
        return Searched(
            summary=f"{call} -> failed: {gist}",
            remarks=remarks,
            cost=cost,
            unreachable=gist if isinstance(error, Unreachable) else "",
        )
    known = {case.library.line(ref).text for it in case.searches for ref in it.shown}
    is_sound = not (seen.computation and seen.computation.fault)
    is_new = is_sound and any(case.library.line(ref).text not in known for ref in seen.refs)
    news: News = "lead" if is_new else "none"
    outcome = " ".join(seen.outcome.split()) + ("" if is_new or not seen.refs else "; nothing new")
    return Searched(
        summary=f"{call} -> {outcome}",
        shown=list(seen.refs),
        remarks=seen.remarks,
        opened=seen.opened,
        computation=seen.computation,
        need=getattr(action, "query", "") or getattr(action, "find", ""),
        news=news,
        cost=cost,
    )


@cache
def _schema(tools: tuple[AnyTool, ...]) -> type[BaseModel]:
    arguments = {tool.name: tool.arguments for tool in tools} | {"final_answer": FinalAnswer}
    actions = []
    for name, fields in arguments.items():
        only_this: Any = Literal[name]
        # The last base's fields come first, and the model must name the tool before its arguments.
        # Some servers sort the fields, and "action" sorts before any argument.
        named = create_model("Named", action=(only_this, ...))
        actions.append(create_model(name, __base__=(fields, named)))
    return create_model(
        "Turn",
        analysis=(str, Field("", json_schema_extra={"maxLength": 600})),
        known=(list[LineNumber], Field([], json_schema_extra={"maxItems": 4})),
        next=(reduce(operator.or_, actions), Field(discriminator="action")),
    )


ROUTE = Route("agent_turn", "evidence", 0.35, 6, applies, cost, run)
