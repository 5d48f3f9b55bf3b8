"""The `ocr` extra: the text of a picture, and where each word of it stands."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib.util import find_spec

from pydantic import TypeAdapter

from surefoot.errors import UnreadableFile
from surefoot.readers.media.memo import memo_key
from surefoot.readers.media.ocr_lines import Box, Line
from surefoot.readers.perception import Memo
from surefoot.stop import Stop

_SURE = 0.95
_FEWEST_TRIPLES = 40
"""About a dozen words. A sign in a photograph is no reason to doubt the reading of it."""
_MOST_MISSING = 0.15
"""OCR has its own slips, so even a perfect reading lacks some of what it finds."""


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
    """Whether a model's `reading` lacks much of the text that OCR is sure is in the picture."""
    words = [word for line in _lines(picture, memo, stop) for word in line.words]
    sure = _triples(word.text for word in words if word.confidence >= _SURE)
    if len(sure) < _FEWEST_TRIPLES or is_unsure(picture, memo, stop):
        return False
    return len(sure - _triples([reading])) > _MOST_MISSING * len(sure)


def _triples(texts: Iterable[str]) -> set[str]:
    """Runs of three letters or digits, which compare in any script and however it is spaced."""
    squeezed = ["".join(filter(str.isalnum, text.casefold())) for text in texts]
    return {text[at : at + 3] for text in squeezed for at in range(len(text) - 2)}


def _lines(picture: bytes, memo: Memo, stop: Stop) -> list[Line]:
    key = memo_key("rapidocr", "lines", picture)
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
