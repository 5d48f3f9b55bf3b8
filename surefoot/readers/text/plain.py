"""Plain text and code."""

import codecs
import re
import unicodedata
from collections.abc import Iterator

import chardet

from surefoot.errors import UnreadableFile
from surefoot.readers.limits import Tally
from surefoot.readers.perception import Perception
from surefoot.readers.text.wrapping import joined, unwrapped
from surefoot.results import Attachment
from surefoot.sources.source import Passage, Source

ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5", "euc-jp", "koi8-r"),
]
LINES_PER_PASSAGE = 20

_TERMINAL_CODES = re.compile(rb"\x1b\[[\d;?]*[A-Za-z]")
_NOISE = re.compile(r"[\x00\x1a\ufeff]")
_COLUMN_GAP = re.compile(r"\S(?:\t| {3,}| \| )\s*\S")


def read_text(attachment: Attachment, perception: Perception) -> list[Source]:
    text, notes = decode_prose(attachment)
    passages = perception.stop.watch(passages_of(text))
    return [Source(title=attachment.name, blocks=[*passages], notes=notes)]


def passages_of(text: str) -> Iterator[Passage]:
    for number, lines in _paragraphs(text):
        if any(_COLUMN_GAP.search(line) for line in lines):
            yield from _verbatim(number, lines)
            continue
        for line in unwrapped(lines):
            yield Passage(text=joined(line), where=f"line {number}")
            number += len(line)


def read_code(attachment: Attachment, perception: Perception) -> list[Source]:
    text, notes = decode_prose(attachment)
    paragraphs = perception.stop.watch(_paragraphs(text))
    passages = [passage for paragraph in paragraphs for passage in _verbatim(*paragraph)]
    return [Source(title=attachment.name, blocks=[*passages], notes=notes)]


def read_unlisted(attachment: Attachment, perception: Perception) -> list[Source]:
    try:
        return read_code(attachment, perception)
    except UnreadableFile as error:
        raise UnreadableFile(
            f"{attachment.name} is of an unknown type, and is not text, or is too long to read as"
            " text. Give it its true ending, or save it as PDF, DOCX, XLSX, PPTX or text."
        ) from error


def decode_prose(attachment: Attachment) -> tuple[str, list[str]]:
    """As `decode`, within the limits for text that is read line by line."""
    Tally(attachment.name).add(text=len(attachment.data), lines=attachment.data.count(b"\n"))
    return decode(attachment)


def decode(attachment: Attachment, stated: str | None = None) -> tuple[str, list[str]]:
    """The file's text, with `\\n` for every line ending, and a note if its encoding is a guess."""
    data = _TERMINAL_CODES.sub(b"", attachment.data).removesuffix(b"\n\x1a")
    stated = _codec(stated)
    encoding = (
        stated
        or chardet.detect(
            data, max_bytes=len(data) + 1, include_encodings=ENCODINGS, compat_names=False
        )["encoding"]
    )
    if not encoding:
        raise UnreadableFile(f"{attachment.name} is not text, or is corrupt. Save it as UTF-8.")
    text = _NOISE.sub("", data.decode(encoding, "replace"))
    text = unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
    return text, [] if stated or data.isascii() else guessed(encoding)


def _codec(name: str | None) -> str | None:
    """Mail that says ASCII says nothing, and mail that says Latin-1 means Windows' version."""
    try:
        found = codecs.lookup(name or "").name
    except LookupError:
        return None
    return {"ascii": None, "iso8859-1": "cp1252", "gb2312": "gb18030"}.get(found, found)


def guessed(encoding: str) -> list[str]:
    """The note for text that does not say how it is encoded."""
    note = (
        f"It is not Unicode, and its encoding was guessed to be {encoding}."
        " If letters or signs look wrong, save it as UTF-8."
    )
    return [] if encoding.lower().startswith("utf") else [note]


def unfenced(text: str) -> str:
    """Blanks the code fence around data that was copied from a chat. Lines keep their numbers."""
    fenced = re.fullmatch(r"\s*```\w*(\n.*\n)```\s*", text, re.DOTALL)
    return fenced[1] if fenced else text


def _paragraphs(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each run of lines between blank ones, with the number of its first."""
    lines: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if line.strip():
            lines.append(line.rstrip())
        elif lines:
            yield number - len(lines), lines
            lines = []


def _verbatim(number: int, lines: list[str]) -> Iterator[Passage]:
    for start in range(0, len(lines), LINES_PER_PASSAGE):
        text = "\n".join(lines[start : start + LINES_PER_PASSAGE])
        yield Passage(kind="verbatim", text=text, where=f"line {number + start}")
