import calendar
import datetime
import re
from collections.abc import Sequence

from pydantic import BaseModel

from surefoot.errors import ToolError
from surefoot.policy.operations import WEB_CALL
from surefoot.sources.source import Source
from surefoot.sources.view import View
from surefoot.tools.addresses import permitted, spelt_out
from surefoot.tools.overview import overview
from surefoot.tools.tool import Address, Observation, Tool, Words, Workspace


class Arguments(BaseModel):
    url: Address
    find: Words = ""
    date: Words = ""


def run(arguments: Arguments, work: Workspace, view: View) -> Observation:
    return visit(
        permitted(spelt_out(arguments.url, work, view), work), arguments.date, arguments.find, work
    )


def visit(url: str, date: str, find: str, work: Workspace) -> Observation:
    sources = work.browser().visit(
        url,
        work.perception,
        date=last_day(date),
        benchmark=work.task.benchmark,
        question=work.task.question,
    )
    return opened(sources, find, work)


def opened(sources: Sequence[Source], find: str, work: Workspace) -> Observation:
    ids = work.library.add(sources)
    matches = find and work.library.rank(find, ids).refs
    seen = overview(ids, [find, work.need] if matches else [work.need], work)
    missed = f'; no line has "{find}"' if find and not matches else ""
    outcome = f"{sources[0].title}: {seen.outcome}{missed}"
    return Observation(outcome, seen.refs, seen.remarks, dict.fromkeys(ids, "page"))


def last_day(text: str) -> datetime.date | None:
    if not text.strip():
        return None
    parts = re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", text.strip())
    try:
        if not parts:
            raise ValueError(text)
        year, month = int(parts[1]), int(parts[2] or 12)
        return datetime.date(year, month, int(parts[3] or calendar.monthrange(year, month)[1]))
    except ValueError as error:
        raise ToolError('Write the date as YYYY-MM-DD, or "" for the page as it is now.') from error


TOOL = Tool(
    "visit_webpage",
    "url: an address, or the line number of a search result or a link; find: words to look for on"
    ' it; date: YYYY-MM-DD for the page as it stood then, else "".'
    " Also reads a PDF, another file, or a YouTube video's transcript.",
    Arguments,
    WEB_CALL,
    lambda work: work.task.web,
    run,
)
