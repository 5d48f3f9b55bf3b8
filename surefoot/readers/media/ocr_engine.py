"""Finding and reading text with RapidOCR's two networks.

RapidOCR's own pipeline is not used after it has found the text. It turns single pieces upside
down by mistake, drops spaces, and spends half of its time on padding.
"""

import cmath
import io
import re
import threading
import unicodedata
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import psutil
from PIL import Image

from surefoot.errors import UnreadableFile
from surefoot.readers.media.ocr_lines import Box, Line, Piece, Quad, Word, along, height, in_lines
from surefoot.stop import Stop

_LEAST_CONFIDENCE = 0.5
"""RapidOCR's own limit. Below it, a piece is most often a stain or a part of a drawing."""
_SPACE_CHANCE = 0.4
"""Across a gap, the network spreads its belief in a space over several columns, and it may win in
none of them. So a space is written wherever those chances add up to this."""
_PIECES_TO_ORIENT_BY = 3
_SIDEWAYS = 3
"""A piece this many times as tall as it is wide runs across the page, as an axis's label does."""
_THINNEST = 4
"""A picture is padded until neither side is more than this many times the other."""
_NARROWEST = 2
"""A shorter piece is padded to this many times its height, since the network needs some room."""
_FULL_WIDTH = re.compile("[\uff01-\uff5e]")
_LOCK = threading.Lock()
"""Finding the text on a page takes hundreds of megabytes, so pages take turns at it."""


class Spelt(NamedTuple):
    """A word, and the column of the network's output at which each of its letters was read."""

    text: str
    columns: list[int]


def read_lines(picture: bytes, stop: Stop) -> list[Line]:
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    with _LOCK:
        stop.check()
        found = _engine()(_padded(image), use_cls=False, use_rec=False).boxes
        _recogniser()  # Loaded here, before several threads want it.
    if found is None:
        return []
    quads = [_turned([complex(*corner) for corner in box], 0) for box in found.tolist()]
    direction = _direction_of_text(image, quads)

    def read(quad: Quad) -> Piece:
        stop.check()
        return _best_reading(image, _facing(quad, direction))

    with ThreadPoolExecutor(psutil.cpu_count(logical=False)) as pool:
        pieces = list(pool.map(read, quads))
    return in_lines([it for it in pieces if _confidence(it) >= _LEAST_CONFIDENCE], direction)


def _padded(image: Image.Image) -> Image.Image:
    """RapidOCR enlarges a picture by its shorter side, so a thin one would take gigabytes."""
    wide, tall = image.size
    size = max(wide, tall // _THINNEST), max(tall, wide // _THINNEST)
    padded = Image.new("RGB", size, image.getpixel((wide - 1, tall - 1)))
    padded.paste(image)
    return padded


def _direction_of_text(image: Image.Image, quads: list[Quad]) -> complex:
    """A page may be scanned askew, on its side or upside down."""
    # The fourth power makes directions at right angles equal, and lets the long pieces decide.
    axis = cmath.rect(1, cmath.phase(sum(along(quad) ** 4 for quad in quads)) / 4)
    level = [_facing(quad, axis) for quad in quads]
    lying = sum(abs(along(quad)) >= _SIDEWAYS * height(quad) for quad in level)
    # An upright chart has one or two labels that stand on end, and may have none that lie.
    if sum(map(_is_sideways, level)) > 2 + 2 * lying:
        axis *= 1j
    longest = sorted(quads, key=lambda quad: -abs(along(_facing(quad, axis))))

    def legibility(direction: complex) -> float:
        tried = longest[:_PIECES_TO_ORIENT_BY]
        return sum(_letters_right(_read(image, _facing(quad, direction))) for quad in tried)

    # Some text reads well both ways up, so a page is taken as upright unless it is clearly not.
    return max([axis, -axis], key=lambda way: legibility(way) * (1 + way.real / 20))


def _turned(corners: Sequence[complex], quarters: int) -> Quad:
    a, b, c, d = [*corners[quarters:], *corners[:quarters]]
    return a, b, c, d


def _facing(quad: Quad, direction: complex) -> Quad:
    turns = [_turned(quad, quarters) for quarters in range(4)]
    return min(turns, key=lambda turn: abs(cmath.phase(along(turn) / direction)))


def _best_reading(image: Image.Image, quad: Quad) -> Piece:
    turns = (0, 1, 3) if _is_sideways(quad) else (0,)
    return max((_read(image, _turned(quad, it)) for it in turns), key=_letters_right)


def _is_sideways(quad: Quad) -> bool:
    return height(quad) >= _SIDEWAYS * abs(along(quad))


def _letters_right(piece: Piece) -> float:
    """How many of its letters can be expected to be right."""
    return sum(word.confidence * len(word.text) for word in piece.words)


def _confidence(piece: Piece) -> float:
    return _letters_right(piece) / max(1, sum(len(word.text) for word in piece.words))


def _read(image: Image.Image, quad: Quad) -> Piece:
    recogniser = _recogniser()
    size = max(1, round(abs(along(quad)))), max(1, round(height(quad)))
    anticlockwise = [n for at in (0, 3, 2, 1) for n in (quad[at].real, quad[at].imag)]
    crop = image.transform(size, Image.Transform.QUAD, anticlockwise, Image.Resampling.BICUBIC)
    aspect = size[0] / size[1]
    padded = max(aspect, _NARROWEST)
    # The network takes blue, green and red, in that order.
    pixels = recogniser.resize_norm_img(np.asarray(crop)[:, :, ::-1], padded)
    chances = recogniser.session(pixels[np.newaxis])[0]
    spelt = words_in(chances, recogniser.postprocess_op.character)
    column_width = padded / aspect / len(chances)
    # A word's box reaches halfway to the next word.
    cuts = [(a.columns[-1] + 1 + b.columns[0]) / 2 * column_width for a, b in pairwise(spelt)]
    words = (
        Word(text, _box(image, quad, *span), float(chances[columns].max(axis=1).mean()))
        for (text, columns), span in zip(spelt, pairwise([0.0, *cuts, 1.0]), strict=False)
    )
    return Piece(quad, tuple(words))


def words_in(chances: Any, alphabet: list[str]) -> list[Spelt]:
    """`chances` has a row for each narrow column of a piece, with a probability for each entry of
    `alphabet`. The first entry stands for no letter, and a letter may last for several columns."""
    best, spaces = chances.argmax(axis=1), chances[:, alphabet.index(" ")]
    words: list[Spelt] = []
    is_apart = True
    for at in np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]])).tolist():
        letter = alphabet[best[at]]
        if letter.isspace():
            is_apart = True
        elif is_apart or spaces[words[-1].columns[-1] + 1 : at].sum() >= _SPACE_CHANCE:
            words.append(Spelt(letter, [at]))
            is_apart = False
        else:
            words[-1] = Spelt(words[-1].text + letter, [*words[-1].columns, at])
    if any(unicodedata.east_asian_width(letter) == "W" for it in words for letter in it.text):
        return words
    # The network also knows Chinese, and may give Latin text its wide colon and brackets.
    return [Spelt(_FULL_WIDTH.sub(_narrow, text), columns) for text, columns in words]


def _narrow(letter: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", letter[0])


def _box(image: Image.Image, quad: Quad, start: float, end: float) -> Box:
    """Around the stretch of a piece between two shares of its length."""
    edges = [(quad[0], quad[1]), (quad[3], quad[2])]
    points = [a + (b - a) * min(share, 1) for a, b in edges for share in (start, end)]
    xs, ys = [it.real / image.width for it in points], [it.imag / image.height for it in points]
    return min(xs), min(ys), min(max(xs), 1), min(max(ys), 1)


@cache
def _engine() -> Any:
    try:
        from rapidocr import RapidOCR
    except ImportError as error:
        raise UnreadableFile(
            f"OCR is installed but does not load ({error}). Reinstall the `ocr` extra;"
            " on a server, OpenCV also needs the system's libGL."
        ) from error
    # ONNX Runtime's own threads spin while they wait, which doubles the work beside a busy model.
    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": 1}
    return RapidOCR(params={"Global.log_level": "critical", **threads})


@cache
def _recogniser() -> Any:
    # RapidOCR loads this network when it is first used.
    _engine().recognize_txt([np.zeros((48, 48, 3), np.uint8)])
    return _engine().text_rec
