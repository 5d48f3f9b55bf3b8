"""An image file as upright RGB pictures of a size that a model can take."""

import io
import math
import warnings
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image, ImageFilter, ImageOps, ImageStat

from surefoot.errors import UnreadableFile
from surefoot.sources.source import Picture

MAX_PIXELS = 80_000_000
MAX_SIDE = 2048
MAX_PICTURES = 30
# Pillow knows more formats, but opens some of them, such as EPS, by running another program.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
_OVERLAP = 0.05
"""Of a part's height. Where no gap can be found to cut at, the next part repeats this much."""
_PALE = 200
_EDGE = 24
"""Neighbouring pixels that differ by more grey levels than this are at the edge of a mark."""


@dataclass(frozen=True)
class Part:
    """A page of an image file, or one stretch of a long page."""

    picture: Picture
    page: int
    top: float
    bottom: float
    """Where it lies on its page, as shares of the page's height."""


def parts_of(name: str, data: bytes) -> tuple[list[Part], list[str]]:
    """The file's parts, and notes on what they leave out."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _decode(name, Image.open(io.BytesIO(data), formats=_FORMATS))
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise UnreadableFile(
            f"{name} is damaged, or is not a picture. Save it again as PNG or JPEG."
        ) from error


def is_blank(picture: bytes) -> bool:
    """Whether it is bare paper: pale, and even but for the grain of a scan."""
    image = Image.open(io.BytesIO(picture)).convert("RGB").filter(ImageFilter.BoxBlur(1))
    ranges = ImageStat.Stat(image).extrema
    return all(low > _PALE and high - low <= _EDGE // 2 for low, high in ranges)


def encode(image: Image.Image, *, photograph: bool) -> bytes:
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
    image.info.clear()
    buffer = io.BytesIO()
    image.save(buffer, "JPEG" if photograph else "PNG", quality=92)
    return buffer.getvalue()


def _decode(name: str, image: Image.Image) -> tuple[list[Part], list[str]]:
    frames = getattr(image, "n_frames", 1)
    pages = frames if image.format == "TIFF" else 1
    photograph = image.format in ("JPEG", "MPO")
    parts: list[Part] = []
    for page in range(1, pages + 1):
        image.seek(page - 1)
        if image.width * image.height > MAX_PIXELS:
            raise _too_large(name)
        flat = _flattened(ImageOps.exif_transpose(image))
        count = _count_of_parts(flat)
        if len(parts) + count > MAX_PICTURES:
            raise UnreadableFile(
                f"{name} has more than {MAX_PICTURES} pages or screenfuls. Split it."
            )
        for number, (top, bottom) in enumerate(_stretches(flat, count), 1):
            where = [f"page {page}"] * (pages > 1) + [f"part {number} of {count}"] * (count > 1)
            data = encode(flat.crop((0, top, flat.width, bottom)), photograph=photograph)
            picture = Picture(where=", ".join(where), data=data)
            parts.append(Part(picture, page, top / flat.height, bottom / flat.height))
    if frames > pages and not photograph:
        return parts, [f"Only the first of this animation's {frames} frames was read."]
    return parts, []


def _flattened(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":
        # A plain conversion clips everything above 255 to white.
        deep = image.convert("F")
        brightest = deep.getextrema()[1]
        assert isinstance(brightest, float)
        image = deep.point(lambda value: value * (255 / (brightest or 1))).convert("L")
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    alpha = image.getchannel("A")
    ink = ImageStat.Stat(image.convert("L"), alpha)
    # White lettering on a transparent ground would vanish on white.
    pale = ink.count[0] > 0 and ink.extrema[0][0] > _PALE
    ground = Image.new("RGB", image.size, "black" if pale else "white")
    ground.paste(image, mask=alpha)
    return ground


def _count_of_parts(image: Image.Image) -> int:
    """A long screenshot or receipt is split, since it would be too small to read if shrunk."""
    width, height = image.size
    if height <= max(MAX_SIDE, 2.5 * width):
        return 1
    return math.ceil(height / max(1.5 * width, MAX_SIDE / 2))


def _stretches(image: Image.Image, count: int) -> list[tuple[int, int]]:
    """The top and bottom of each part. A cut between two lines repeats neither and halves none."""
    step = image.height / count
    cuts = [_gap_near(image, round(n * step), round(step / 8)) for n in range(1, count)]
    return [
        (top, bottom if is_clean else bottom + round(_OVERLAP * step))
        for (top, _), (bottom, is_clean) in pairwise([(0, True), *cuts, (image.height, True)])
    ]


def _gap_near(image: Image.Image, row: int, reach: int) -> tuple[int, bool]:
    """The emptiest row within `reach` of `row`, and whether it is empty enough to be a gap."""
    band = np.asarray(image.crop((0, row - reach, image.width, row + reach)).convert("L"), np.int16)
    marks = (abs(band[:, 2:] - band[:, :-2]) > _EDGE).sum(axis=1)
    # Summing over a few rows puts the cut in the middle of a gap, and not against a letter.
    smooth = np.convolve(marks, np.ones(7), "valid")
    best = min(range(len(smooth)), key=lambda at: (smooth[at], abs(at + 3 - reach)))
    return row - reach + best + 3, bool(smooth[best] <= smooth.mean() / 4)


def _too_large(name: str) -> UnreadableFile:
    return UnreadableFile(f"{name} has over {MAX_PIXELS // 10**6} million pixels. Scale it down.")
