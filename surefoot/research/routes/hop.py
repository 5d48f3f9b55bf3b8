"""The model notes what it has learnt and names what to find next. Code searches and fetches."""

from pydantic import BaseModel, Field

from surefoot.policy.operations import LOCAL_SEARCH, MODEL_CALL, WEB_CALL, News
from surefoot.research.case import Case, Route
from surefoot.research.gathering import Gathered, gather
from surefoot.research.log import Attempt, Retried, attempts, tries
from surefoot.research.material import FIRST_READING, prompt_over, view_of
from surefoot.research.tally import has_a_contender
from surefoot.sources.view import LineNumber
from surefoot.tools.tool import Kind, Words

JOB = """\
Do not answer yet. Say what to search for next. Reply in JSON, on one line:
known: the numbers of any lines that give a part of what the question needs.
query: a short question that asks for the one fact still missing, and names its subject."""
DATED = """
when: if the question asks about a page as it stood at a past time, that YYYY-MM-DD, else ""."""
POOR_COVERAGE = 0.4


class Hop(BaseModel):
    known: list[LineNumber] = Field([], json_schema_extra={"maxItems": 4})
    query: Words


class WebHop(Hop):
    when: str = Field("", json_schema_extra={"maxLength": 10})


def prior(case: Case) -> float:
    if case.needs_the_web:
        # With an answer in hand, one search that finds nothing better is enough.
        is_spent = has_a_contender(case.log) and len(tries(case.log, "hop")) > case.level.patience
        return 0.6 if attempts(case.log, "search") and not is_spent else 0
    if not case.task.corpus and view_of(case, 3 * FIRST_READING).whole:
        return 0
    is_lost = case.ranking.coverage < POOR_COVERAGE or case.plan.approach == "link"
    return 0.3 if is_lost else 0.1


def cost(case: Case) -> int:
    return MODEL_CALL + (2 * WEB_CALL if case.task.web else LOCAL_SEARCH)


def run(case: Case) -> Attempt:
    view, web = view_of(case, FIRST_READING), case.task.web
    earlier = [attempt.need for attempt in attempts(case.log, "hop")]
    notes = [f"Already searched for: {query}" for query in earlier if query]
    notes += [entry.feedback for entry in case.log if isinstance(entry, Retried)]
    prompt = prompt_over(
        view, case, "\n".join([*notes, JOB + (DATED if web else "")]), numbered=True
    )
    sample = len(earlier) - len(set(earlier))
    hop = case.models.ask("research", prompt, WebHop if web else Hop, 150, sample).value
    query = " ".join(hop.query.split())
    facts = [ref for ref in view.cited(hop.known) if ref not in case.facts]
    if not query or query in earlier:
        return Attempt(summary="nothing new to search for", need=query, cost=MODEL_CALL)
    opened: dict[str, Kind] = dict.fromkeys(case.library.add(case.find(query)), "given")
    found = gather([query], case, as_of=hop.when) if isinstance(hop, WebHop) else Gathered()
    opened |= found.opened
    best = case.library.rank(query, dict.fromkeys([*case.material, *opened])).refs[:2]
    read = {*view.refs, *(ref for attempt in attempts(case.log) for ref in attempt.shown)}
    # A search nearly always opens some page. Only better lines are worth another reading.
    is_stale = set(best) <= read
    news: News = "none" if is_stale else "evidence" if facts else "lead"
    return Attempt(
        summary=f'"{query}" finds {"nothing new" if news == "none" else "more to read"}',
        call=f'a search for "{query}"',
        need=query,
        facts=facts,
        opened=opened,
        news=news,
        visited=found.visited,
        unreachable=found.unreachable,
    )


ROUTE = Route("hop", "hop", "evidence", 3, cost, prior, run)
