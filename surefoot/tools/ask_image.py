from pydantic import BaseModel

from surefoot.errors import ToolError, UnreadableFile
from surefoot.evidence.desk import Desk
from surefoot.evidence.sources import Passage, Picture, Source
from surefoot.policy.operations import MODEL_CALL
from surefoot.tools.tool import Observation, Tool, Words, Workspace


class Arguments(BaseModel):
    image: int
    question: Words


def pictures(desk: Desk) -> list[tuple[Source, Picture]]:
    """Image n is the nth of these."""
    sources = map(desk.library.source, desk.ids("given", "page"))
    return [(source, picture) for source in sources for picture in source.pictures]


def run(arguments: Arguments, work: Workspace) -> Observation:
    from surefoot.readers.media.image import ask_picture

    known = pictures(work.desk)
    if not 1 <= arguments.image <= len(known):
        raise ToolError(f"There is no image {arguments.image}; there are {len(known)}.")
    source, picture = known[arguments.image - 1]
    try:
        reply = ask_picture(picture, arguments.question, work.equipment.perception)
    except UnreadableFile as error:
        raise ToolError(str(error)) from error
    passage = Passage(text=reply, where=picture.where, heading=arguments.question, perceived=True)
    reading = Source(title=source.title, origin=source.origin, date=source.date, blocks=[passage])
    work.desk.add([reading], "output")
    return Observation("answered", work.desk.fit(work.desk.in_order([reading.id]), work.room))


TOOL = Tool(
    "ask_image",
    "image: its number; question. Looks at an image again.",
    Arguments,
    MODEL_CALL,
    lambda work: bool(pictures(work.desk)) and work.equipment.perception.models().has("vision"),
    run,
)
