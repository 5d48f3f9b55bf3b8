from dataclasses import replace

from pydantic import BaseModel

from surefoot.policy.operations import WEB_CALL
from surefoot.sources.view import View
from surefoot.tools.addresses import permitted
from surefoot.tools.tool import Address, Observation, Tool, Words, Workspace
from surefoot.tools.visit_webpage import opened


class Arguments(BaseModel):
    url: Address
    find: Words = ""


def run(arguments: Arguments, work: Workspace, view: View) -> Observation:
    question = f"{work.task.question} {arguments.find}".strip()
    perception = replace(work.perception, question=question)
    return opened(work.browser().watch(permitted(arguments.url, work), perception), "", work)


def offered(work: Workspace) -> bool:
    return work.task.web and work.perception.models().has("vision") and work.browser().can_watch()


TOOL = Tool(
    "watch_video",
    "url; find: what to look for, or a time as MM:SS. Describes frames of a YouTube video,"
    " for what is seen in it and not said.",
    Arguments,
    WEB_CALL,
    offered,
    run,
)
