from pydantic import BaseModel

from surefoot.errors import ToolError, UnreadableFile
from surefoot.policy.operations import MODEL_CALL
from surefoot.sources.source import Passage, Picture, Source
from surefoot.sources.view import View
from surefoot.tools.tool import Observation, Tool, Words, Workspace


class Arguments(BaseModel):
    image: int
    question: Words


def pictures(work: Workspace) -> list[tuple[Source, Picture]]:
    """Image n is the nth of these."""
    sources = map(work.library.source, work.ids("given", "page"))
    return [(source, picture) for source in sources for picture in source.pictures]


def run(arguments: Arguments, work: Workspace, view: View) -> Observation:
    from surefoot.readers.media.image import ask_picture

    known = pictures(work)
    if not 1 <= arguments.image <= len(known):
        raise ToolError(f"There is no image {arguments.image}; there are {len(known)}.")
    source, picture = known[arguments.image - 1]
    try:
        reply = ask_picture(picture, arguments.question, work.perception)
    except UnreadableFile as error:
        raise ToolError(str(error)) from error
    passage = Passage(text=reply, where=picture.where, heading=arguments.question, perceived=True)
    reading = Source(title=source.title, origin=source.origin, date=source.date, blocks=[passage])
    refs = work.library.fit(work.library.in_order(work.library.add([reading])), work.room)
    return Observation("answered", refs, opened={reading.id: "output"})


TOOL = Tool(
    "ask_image",
    "image: its number; question. Looks at an image again.",
    Arguments,
    MODEL_CALL,
    lambda work: bool(pictures(work)) and work.perception.models().has("vision"),
    run,
)
