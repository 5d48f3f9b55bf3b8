"""Plain text and code."""

import re
from collections.abc import Iterator
from itertools import pairwise

from charset_normalizer import from_bytes

from surefoot.errors import UnreadableFile
from surefoot.evidence.sources import Passage, Source
from surefoot.readers.perception import Perception
from surefoot.results import Attachment

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp932", "gb18030", "cp949"]
LINES_PER_PASSAGE = 20
NARROWEST_WRAP = 30
LIST_ITEM = re.compile(r"\s*(?:[-*+•◦▪●–]|\(?\d{1,3}[.)]|\(?[a-z]\)|\[\d{1,3}\])\s")

_COLUMN_GAP = re.compile(r"\S(?:\t| {3,}| \| )\s*\S")


def read_text(attachment: Attachment, _: Perception) -> list[Source]:
    passages: list[Passage] = []
    for number, lines in _paragraphs(decode(attachment)):
        if any(_COLUMN_GAP.search(line) for line in lines):
            passages += _verbatim(number, lines)
            continue
        for line in _unwrapped(lines):
            text = " ".join(part.strip() for part in line)
            passages.append(Passage(text=text, where=f"line {number}"))
            number += len(line)
    return [Source(title=attachment.name, blocks=[*passages])]


def read_code(attachment: Attachment, _: Perception) -> list[Source]:
    paragraphs = _paragraphs(decode(attachment))
    passages = [passage for paragraph in paragraphs for passage in _verbatim(*paragraph)]
    return [Source(title=attachment.name, blocks=[*passages])]


def read_unlisted(attachment: Attachment, perception: Perception) -> list[Source]:
    try:
        return read_code(attachment, perception)
    except UnreadableFile as error:
        raise UnreadableFile(
            f"{attachment.name} is of an unknown type, and is not text. Give it its true ending,"
            " or save it as PDF, DOCX, XLSX, PPTX or text."
        ) from error


def decode(attachment: Attachment) -> str:
    """The file's text, with `\\n` for every line ending."""
    match = from_bytes(attachment.data, cp_isolation=ENCODINGS, threshold=1).best()
    if match is None or "\0" in (text := str(match)):
        raise UnreadableFile(f"{attachment.name} is not text, or is corrupt. Save it as UTF-8.")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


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


def _unwrapped(lines: list[str]) -> list[list[str]]:
    """Groups lines that were broken only because the next word did not fit."""
    width = max(map(len, lines))
    broken = [
        len(above) + len(below.split()[0]) >= 0.8 * width
        and " " in above.strip()
        and not LIST_ITEM.match(below)
        for above, below in pairwise(lines)
    ]
    # Records and verses can be even in length too, but seldom go on in lower case.
    running_on = sum(
        cut and (below.lstrip()[0].islower() or (len(lines) <= 3 and lines[-1].endswith(".")))
        for cut, below in zip(broken, lines[1:], strict=True)
    )
    is_prose = width >= NARROWEST_WRAP and running_on * 4 >= sum(broken)
    groups = [[lines[0]]]
    for cut, line in zip(broken, lines[1:], strict=True):
        if is_prose and cut:
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups
