from pydantic import BaseModel

from surefoot.policy.operations import LOCAL_SEARCH
from surefoot.tools.tool import Observation, Tool, Words, Workspace


class Arguments(BaseModel):
    query: Words


def run(arguments: Arguments, work: Workspace) -> Observation:
    desk = work.desk
    desk.add(work.equipment.find(arguments.query), "given")
    ranked = desk.rank(arguments.query, desk.ids("given", "second", "page")).refs
    if not ranked:
        return Observation("no line has any of these words")
    around = [near for ref in ranked[:2] for near in desk.neighbours(ref)]
    refs = desk.fit([*ranked[:6], *around, *ranked[6:20]], work.room // 2)
    return Observation(f"{len(refs)} lines", refs)


TOOL = Tool(
    "search_documents",
    "query: a few words. Searches all documents, files and pages opened so far.",
    Arguments,
    LOCAL_SEARCH,
    lambda work: work.task.web or work.task.corpus or bool(work.desk.ids("given", "second")),
    run,
)
