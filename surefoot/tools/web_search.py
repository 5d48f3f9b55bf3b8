from pydantic import BaseModel

from surefoot.evidence.sources import Passage, Source
from surefoot.policy.operations import WEB_CALL
from surefoot.tools.tool import Observation, Tool, Words, Workspace

HITS = 8


class Arguments(BaseModel):
    query: Words


def run(arguments: Arguments, work: Workspace) -> Observation:
    stop = work.equipment.perception.stop
    hits = work.equipment.browser().search(
        arguments.query, stop, benchmark=work.task.benchmark, question=work.task.question
    )
    sources = [
        Source(
            title=hit.title,
            origin=hit.url,
            blocks=[
                Passage(
                    kind="verbatim",
                    text=" ".join((hit.snippet or hit.title or hit.url).split()),
                    where="search result",
                )
            ],
        )
        for hit in hits[:HITS]
    ]
    work.desk.add(sources, "snippet")
    refs = work.desk.fit(work.desk.in_order(source.id for source in sources), work.room)
    return Observation(f"{len(sources)} results" if sources else "no results", refs)


TOOL = Tool(
    "web_search",
    "query: a few words. Gives addresses with short extracts.",
    Arguments,
    WEB_CALL,
    lambda work: work.task.web,
    run,
)
