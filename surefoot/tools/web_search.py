from pydantic import BaseModel

from surefoot.policy.operations import WEB_CALL
from surefoot.sources.source import Passage, Source
from surefoot.sources.view import View
from surefoot.tools.tool import Observation, Tool, Words, Workspace
from surefoot.web.browser import Hit

HITS = 8


class Arguments(BaseModel):
    query: Words
    papers: bool = False


def search(query: str, papers: bool, work: Workspace) -> list[Hit]:
    browser, task = work.browser(), work.task
    engine = browser.search_papers if papers else browser.search
    return engine(query, work.perception.stop, benchmark=task.benchmark, question=task.question)


def extract(hit: Hit) -> Source:
    text = " ".join((hit.snippet or hit.title or hit.url).split())
    passage = Passage(kind="verbatim", text=text, where="search result")
    return Source(title=hit.title, origin=hit.url, blocks=[passage])


def run(arguments: Arguments, work: Workspace, view: View) -> Observation:
    sources = list(map(extract, search(arguments.query, arguments.papers, work)[:HITS]))
    ids = work.library.add(sources)
    refs = work.library.fit(work.library.in_order(ids), work.room)
    outcome = f"{len(sources)} results" if sources else "no results"
    return Observation(outcome, refs, opened=dict.fromkeys(ids, "snippet"))


TOOL = Tool(
    "web_search",
    "query: a few words; papers: true to search scholarly papers by title, author or topic."
    " Gives addresses with short extracts.",
    Arguments,
    WEB_CALL,
    lambda work: work.task.web,
    run,
)
