"""The model notes what it has learnt and names what to find next. Code searches and fetches."""

from pydantic import BaseModel, Field

from surefoot.policy.operations import LOCAL_SEARCH, MODEL_CALL, WEB_CALL, News, cost_of
from surefoot.research.case import Case, Route
from surefoot.research.gathering import Gathered, gather
from surefoot.research.log import AnyAttempt, Attempt, Retried, Searched, records, tries
from surefoot.research.reasoning import prompt_over
from surefoot.sources.view import LineNumber
from surefoot.tools.tool import Kind, Words

JOB = """\
Do not answer yet. Say what to search for next. Reply in JSON, on one line:
known: the numbers of any lines that give a part of what the question needs.
query: a short question that asks for the one fact still missing, and names its subject."""
DATED = """
when: if the question asks about a page as it stood at a past time, that YYYY-MM-DD, else ""."""
TOKENS = 400


class Hop(BaseModel):
    known: list[LineNumber] = Field([], json_schema_extra={"maxItems": 4})
    query: Words


class WebHop(Hop):
    when: str = Field("", json_schema_extra={"maxLength": 10})


def applies(case: Case) -> bool:
    """On the web, a first search must have been made. With a candidate in hand, one hop that finds
    nothing better is enough."""
    is_spent = case.wanted != "any" and len(tries(case.log, "hop")) > case.level.patience
    has_searched = any(it.route == "search" for it in case.searches)
    return not is_spent and (has_searched if case.task.web else case.task.corpus)


def cost(case: Case) -> int:
    return cost_of(TOKENS + 100, 30) + (2 * WEB_CALL if case.task.web else LOCAL_SEARCH)


def run(case: Case, _: int) -> AnyAttempt:
    view, web = case.view(TOKENS), case.task.web
    earlier = [it.need for it in case.searches if it.route == "hop"]
    notes = [f"Already searched for: {query}" for query in earlier if query]
    notes += [entry.feedback for entry in records(case.log, Retried)]
    job = "\n".join([*notes, JOB + (DATED if web else "")])
    prompt, sample = prompt_over(view, case, job, numbered=True), len(earlier) - len(set(earlier))
    hop = case.models.ask("research", prompt, WebHop if web else Hop, 150, sample).value
    query = " ".join(hop.query.split())
    facts = [ref for ref in view.cited(hop.known) if ref not in case.facts]
    if not query or query in earlier:
        return Searched(summary="nothing new to search for", need=query, cost=MODEL_CALL)
    opened: dict[str, Kind] = dict.fromkeys(case.library.add(case.find(query)), "given")
    found = gather([query], case, as_of=hop.when) if isinstance(hop, WebHop) else Gathered()
    opened |= found.opened
    best = case.library.rank(query, dict.fromkeys([*case.material, *opened])).refs[:2]
    read = {*view.refs, *(ref for attempt in records(case.log, Attempt) for ref in attempt.shown)}
    # A search nearly always opens some page. Only better lines are worth another reading.
    news: News = "none" if set(best) <= read else "evidence" if facts else "lead"
    return Searched(
        summary=f'"{query}" finds {"nothing new" if news == "none" else "more to read"}',
        need=query,
        facts=facts,
        opened=opened,
        news=news,
        visited=found.visited,
        unreachable=found.unreachable,
    )


ROUTE = Route("hop", "evidence", 0.5, 3, applies, cost, run)
