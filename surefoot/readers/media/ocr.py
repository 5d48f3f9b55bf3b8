"""The `ocr` extra: the text of a picture, and where each word of it stands."""

import unicodedata
from dataclasses import replace
from functools import cache
from importlib.util import find_spec

from pydantic import TypeAdapter

from surefoot.errors import UnreadableFile
from surefoot.readers.media.cache import memo_key
from surefoot.readers.media.ocr_lines import Box, Line
from surefoot.readers.perception import Memo
from surefoot.stop import Stop

_SCRIPTS = ("LATIN", "CJK", "HIRAGANA", "KATAKANA")
"""Those that OCR knows, as Unicode names their letters."""
_SURE = 0.95
_MOST_MISSING = 0.15
"""OCR has its own slips, so even a perfect reading may lack this share of what it finds."""
_SLIPS_IN_LETTERS, _SLIPS_IN_NUMBERS = 15, 1
"""These many may be missing in any case: a sign in a photograph is no reason to doubt the rest."""


def installed() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


def lines_of(data: bytes, memo: Memo, stop: Stop, page: int = 1) -> list[Line]:
    """The lines of a picture file in reading order, with a box for each line and each word.

    They are the lines that reading the file by OCR gives, and with the same `memo` they are not
    worked out again. Boxes are on the picture as a viewer shows it, turned by its EXIF data.
    `page` picks a page of a TIFF.
    """
    from surefoot.readers.media.pixels import parts_of

    if not installed():
        raise UnreadableFile("Finding words in a picture needs the `ocr` extra. Install it.")
    return [
        _placed(line, part.top, part.bottom)
        for part in parts_of("The picture", data)[0]
        if part.page == page
        for line in _lines(part.picture.data, memo, stop)
    ]


def read_text(picture: bytes, memo: Memo, stop: Stop) -> str:
    """`picture` is upright and of a moderate size, as `pixels.py` makes it."""
    return "\n".join(line.text for line in _lines(picture, memo, stop))


def is_unsure(picture: bytes, memo: Memo, stop: Stop) -> bool:
    """Whether OCR doubts much of its own text, as with handwriting or a script that it lacks."""
    words = [word for line in _lines(picture, memo, stop) for word in line.words]
    doubted = sum(len(word.text) for word in words if word.confidence < _SURE)
    return doubted > sum(len(word.text) for word in words) / 2


def disputes(reading: str, picture: bytes, memo: Memo, stop: Stop) -> bool:
    """Whether a model's `reading` lacks much of the text that OCR is sure is in the picture, or
    many of its numbers, which are a small part of the text and most often the answer."""
    # OCR takes some letters of a script that it lacks for Latin ones, and is sure of them.
    foreign = [
        c for c in reading if c.isalpha() and not unicodedata.name(c, "").startswith(_SCRIPTS)
    ]
    if len(foreign) > _SLIPS_IN_LETTERS or is_unsure(picture, memo, stop):
        return False
    words = [word for line in _lines(picture, memo, stop) for word in line.words]
    sure = [_squeezed(word.text) for word in words if word.confidence >= _SURE]
    # Runs of three letters can be compared in any script, however it is spaced.
    triples = {word[at : at + 3] for word in sure for at in range(len(word) - 2)}
    numbers = {word for word in sure if word.isdecimal() and len(word) > 1}
    copied = _squeezed(reading)
    return any(
        sum(part not in copied for part in parts) > max(slips, _MOST_MISSING * len(parts))
        for parts, slips in ((triples, _SLIPS_IN_LETTERS), (numbers, _SLIPS_IN_NUMBERS))
    )


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _lines(picture: bytes, memo: Memo, stop: Stop) -> list[Line]:
    key = memo_key("rapidocr", "lines by column", picture)
    if (known := memo.get(key)) is not None:
        return _stored().validate_json(known)
    from surefoot.readers.media.ocr_engine import read_lines

    lines = read_lines(picture, stop)
    memo[key] = _stored().dump_json(lines).decode()
    return lines


@cache
def _stored() -> TypeAdapter[list[Line]]:
    return TypeAdapter(list[Line])


def _placed(line: Line, top: float, bottom: float) -> Line:
    """Moves a line from a part of a long picture, between `top` and `bottom`, onto the whole."""

    def moved(box: Box) -> Box:
        return box[0], top + box[1] * (bottom - top), box[2], top + box[3] * (bottom - top)

    words = tuple(replace(word, box=moved(word.box)) for word in line.words)
    return Line(line.text, moved(line.box), words)
