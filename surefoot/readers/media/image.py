"""Pictures to text: by the vision model, else by OCR."""

import re
from dataclasses import dataclass

from surefoot.errors import ToolError, UnreadableFile
from surefoot.models.backend import Completion, Media
from surefoot.models.session import Session
from surefoot.readers.media import ocr
from surefoot.readers.media.senses import Lacking, model_for, perceive_once
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.sources.source import Passage, Picture, Source

READ_PROMPT = """\
Copy out all the text in this picture exactly, in reading order, a line for a line. Write each \
table row on one line with | between its cells. Write [illegible] for what you cannot read. \
Then write a line that says only "Description:", and describe what the picture shows: each \
object with its colour and position, how many there are, and each value in a chart or diagram. \
State only what is visible."""
ASK_PROMPT = """\
Answer the question from this picture alone. First say what you see that bears on it, then answer \
in a full sentence. If the picture does not show it, say so.
Question: """
MAX_READING_TOKENS = 4096
MAX_ANSWER_TOKENS = 1024

_DESCRIPTION = re.compile(r"^[#* ]*Description\**:\**", re.MULTILINE)


@dataclass(frozen=True)
class Reading:
    passages: list[Passage]
    gap: str = ""
    """Why the passages stop short of the picture's end."""
    text_only: str = ""
    """Why nothing but its text was read."""


def read_image(attachment: Attachment, perception: Perception) -> list[Source]:
    from surefoot.readers.media.pixels import pictures_of

    pictures, notes = pictures_of(attachment.name, attachment.data)
    passages: list[Passage] = []
    problems: list[UnreadableFile] = []
    for picture in pictures:
        name = ", ".join(filter(None, [attachment.name, picture.where]))
        try:
            reading = _read(picture, name, perception)
        except UnreadableFile as error:
            problems.append(error)
            continue
        passages += reading.passages
        notes += filter(None, [reading.gap, reading.text_only])
    if not passages:
        raise problems[0]
    notes = list(dict.fromkeys([*notes, *map(str, problems)]))
    return [Source(title=attachment.name, blocks=[*passages], pictures=pictures, notes=notes)]


def see(png: bytes, where: str, perception: Perception) -> list[Passage]:
    """A reading that stops short ends with a passage that says so."""
    reading = _read(Picture(where=where, data=png), where or "the picture", perception)
    gap = [Passage(text=f"[{reading.gap}]", where=where)] if reading.gap else []
    return reading.passages + gap


def ask_picture(picture: Picture, question: str, perception: Perception) -> str:
    """Raises `ToolError` rather than return an empty or unfinished answer."""
    model = model_for("vision", perception)
    if isinstance(model, Lacking):
        raise ToolError(f"Pictures cannot be asked questions. Use their lines. {model.cause}")
    reply = _show(model, ASK_PROMPT + question, picture, MAX_ANSWER_TOKENS, perception)
    if reply.cut_off or not reply.text:
        problem = "was cut off" if reply.cut_off else "was empty"
        raise ToolError(f"The answer about the picture {problem}. Ask a narrower question.")
    return reply.text


def _read(picture: Picture, name: str, perception: Perception) -> Reading:
    perception.stop.check()
    model = model_for("vision", perception)
    if isinstance(model, Lacking):
        return _by_ocr(picture, name, model.cause, perception)
    reply = _show(model, READ_PROMPT, picture, MAX_READING_TOKENS, perception)
    # The last word may be the first half of a number.
    text = "".join(re.split(r"(\s)", reply.text)[:-1]) if reply.cut_off else reply.text
    copied, *described = _DESCRIPTION.split(text, maxsplit=1)
    passages = [
        Passage(
            kind="prose" if is_description else "verbatim",
            text=part.strip() if is_description else part.strip("\r\n").rstrip(),
            where=picture.where,
            perceived=True,
        )
        for is_description, part in enumerate([copied, *described])
        if part.strip()
    ]
    if not passages:
        cause = f"The model {model.name('vision')} returned nothing for it. Try another model."
        return _by_ocr(picture, name, cause, perception)
    if reply.cut_off:
        return Reading(passages, gap=f"The reading of {name} was cut off: the rest is unread.")
    return Reading(passages)


def _show(
    model: Session, instruction: str, picture: Picture, most: int, perception: Perception
) -> Completion:
    max_tokens = min(most, model.window("vision") // 2)
    media = Media("vision", picture.data)
    return perceive_once(model, perception.memo, instruction, media, max_tokens)


def _by_ocr(picture: Picture, name: str, cause: str, perception: Perception) -> Reading:
    if not ocr.installed():
        raise UnreadableFile(
            f"Cannot see {name}. {cause} For its text alone, install the `ocr` extra."
        )
    text = ocr.read_text(picture.data, perception.memo)
    if not text:
        raise UnreadableFile(f"Cannot see {name}, and OCR found no text in it. {cause}")
    passage = Passage(kind="verbatim", text=text, where=picture.where, perceived=True)
    note = f"Only the text was read, by OCR: shapes, colours and objects were not seen. {cause}"
    return Reading([passage], text_only=note)
