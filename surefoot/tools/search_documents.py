from pydantic import BaseModel

from surefoot.policy.operations import LOCAL_SEARCH
from surefoot.sources.view import View
from surefoot.tools.tool import Observation, Tool, Words, Workspace


class Arguments(BaseModel):
    query: Words


def run(arguments: Arguments, work: Workspace, view: View) -> Observation:
    library = work.library
    found = library.add(work.find(arguments.query))
    ids = dict.fromkeys([*work.ids("given", "second", "page"), *found])
    # A hit by meaning may share no word with the query.
    ranked = library.rank(arguments.query, ids).refs or list(library.in_order(found[:3]))
    if not ranked:
        return Observation("no line has any of these words")
    around = [near for ref in ranked[:2] for near in library.neighbours(ref)]
    refs = library.fit([*ranked[:6], *around, *ranked[6:20]], work.room // 2)
    return Observation(f"{len(refs)} lines", refs, opened=dict.fromkeys(found, "given"))


TOOL = Tool(
    "search_documents",
    "query: a few words. Searches all documents, files and pages opened so far.",
    Arguments,
    LOCAL_SEARCH,
    lambda work: work.task.corpus or bool(work.ids("given", "second", "page")),
    run,
)
