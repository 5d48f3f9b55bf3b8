"""Pictures to text: by the vision model, and by OCR where the model cannot or misses much."""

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
    """Why the passages may lack a part of the picture's text."""
    ocr_note: str = ""
    """Why the text is OCR's and not the model's."""


def read_image(attachment: Attachment, perception: Perception) -> list[Source]:
    from surefoot.readers.media.pixels import parts_of

    parts, notes = parts_of(attachment.name, attachment.data)
    pictures = [part.picture for part in parts]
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
        notes += filter(None, [reading.gap, reading.ocr_note])
    if not passages:
        raise problems[0]
    notes = list(dict.fromkeys([*notes, *map(str, problems)]))
    return [Source(title=attachment.name, blocks=[*passages], pictures=pictures, notes=notes)]


def see(png: bytes, where: str, perception: Perception) -> list[Passage]:
    """Reads a scanned page or a frame. If text may be missing, a last passage says so."""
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
    from surefoot.readers.media.pixels import is_blank

    perception.stop.check()
    # Asked to copy the text of an empty page, a model invents some.
    if is_blank(picture.data):
        raise UnreadableFile(f"Nothing is on {name}: it is blank.")
    model = model_for("vision", perception)
    if isinstance(model, Lacking):
        return _by_ocr(picture, name, model.cause, perception)
    reply = _show(model, READ_PROMPT, picture, MAX_READING_TOKENS, perception)
    # The last word of a reply that was cut off may be the first half of a number.
    text = "".join(re.split(r"(\s)", reply.text)[:-1]) if reply.cut_off else reply.text
    copied, described = _copy_and_description(text)
    if not (copied or described):
        problem = "looped or ran out of tokens" if reply.cut_off else "returned nothing"
        cause = f"The model {model.name('vision')} {problem} on it. Try another model."
        return _by_ocr(picture, name, cause, perception)
    gap = f"The reading of {name} was cut off: the rest is unread." if reply.cut_off else ""
    note = ""
    if _is_disputed(text, picture, perception):
        copied = ocr.read_text(picture.data, perception.memo, perception.stop)
        gap, note = "", f"The model missed much of the text of {name}, so OCR's reading is used."
    passages = [
        Passage(kind="verbatim", text=copied, where=picture.where, perceived=True),
        Passage(kind="prose", text=described, where=picture.where, perceived=True),
    ]
    return Reading([passage for passage in passages if passage.text], gap, note)


def _copy_and_description(reply: str) -> tuple[str, str]:
    """The last "Description:" divides them, since a form may have a field of that name."""
    copied, described = reply, ""
    if marks := list(_DESCRIPTION.finditer(reply)):
        copied, described = reply[: marks[-1].start()], reply[marks[-1].end() :]
    # Some tokenizers begin every reply with one space, which is no indentation.
    return re.sub(r"\A (?! )", "", copied.strip("\r\n").rstrip()), described.strip()


def _is_disputed(reading: str, picture: Picture, perception: Perception) -> bool:
    """A small model skips and garbles lines of dense print, and gives no sign of it."""
    try:
        return ocr.installed() and ocr.disputes(
            reading, picture.data, perception.memo, perception.stop
        )
    except UnreadableFile:
        # OCR that does not load must not cost the model's reading.
        return False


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
    text = ocr.read_text(picture.data, perception.memo, perception.stop)
    if not text:
        raise UnreadableFile(f"Cannot see {name}, and OCR found no text in it. {cause}")
    passage = Passage(kind="verbatim", text=text, where=picture.where, perceived=True)
    note = f"Only the text was read, by OCR: shapes, colours and objects were not seen. {cause}"
    gap = ""
    if ocr.is_unsure(picture.data, perception.memo, perception.stop):
        gap = f"OCR was unsure of most of {name}, so its text may be wrong or incomplete."
    return Reading([passage], gap, note)
