from pydantic import BaseModel

from surefoot.errors import ToolError
from surefoot.policy.operations import LOCAL_SEARCH
from surefoot.sources.view import LineNumber, View
from surefoot.tools import search_documents
from surefoot.tools.tool import Observation, Tool, Workspace

LINES_BEFORE = 3


class Arguments(BaseModel):
    line: LineNumber


def run(arguments: Arguments, work: Workspace, view: View) -> Observation:
    library = work.library
    if not (cited := view.cited([arguments.line])):
        raise ToolError(f"No line has the number {arguments.line}.")
    source_id, position = cited[0]
    total = len(library.index(source_id).lines)
    start = max(0, position - LINES_BEFORE)
    refs = library.fit(((source_id, n) for n in range(start, total)), work.room)
    left = total - refs[-1][1] - 1
    more = f"{left} more lines follow" if left else "that is its end"
    return Observation(f"{len(refs)} lines of {library.source(source_id).title}; {more}", refs)


TOOL = Tool(
    "read_more",
    "line: a line number. Reads on from that line.",
    Arguments,
    LOCAL_SEARCH,
    search_documents.TOOL.offered,
    run,
)
