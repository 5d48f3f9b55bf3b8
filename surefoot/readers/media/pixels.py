"""An image file as upright RGB pictures of a size that a model can take."""

import io
import math
import warnings
from collections.abc import Iterator

from PIL import Image, ImageOps, ImageStat

from surefoot.errors import UnreadableFile
from surefoot.sources.source import Picture

MAX_PIXELS = 80_000_000
MAX_SIDE = 2048
MAX_PICTURES = 30
# Pillow knows more, but it opens some of them, such as EPS, by running another program.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
_OVERLAP = 0.05


def pictures_of(name: str, data: bytes) -> tuple[list[Picture], list[str]]:
    """The pictures, and notes on what they leave out."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _decode(name, Image.open(io.BytesIO(data), formats=_FORMATS))
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise UnreadableFile(
            f"{name} is damaged, or is not a picture. Save it again as PNG or JPEG."
        ) from error


def encode(image: Image.Image, *, photograph: bool) -> bytes:
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
    image.info.clear()
    buffer = io.BytesIO()
    image.save(buffer, "JPEG" if photograph else "PNG", quality=92)
    return buffer.getvalue()


def _decode(name: str, image: Image.Image) -> tuple[list[Picture], list[str]]:
    frames = getattr(image, "n_frames", 1)
    pages = frames if image.format == "TIFF" else 1
    photograph = image.format in ("JPEG", "MPO")
    pictures: list[Picture] = []
    for page in range(pages):
        image.seek(page)
        if image.width * image.height > MAX_PIXELS:
            raise _too_large(name)
        for part, strip in _strips(_flattened(ImageOps.exif_transpose(image))):
            if len(pictures) == MAX_PICTURES:
                raise UnreadableFile(
                    f"{name} has more than {MAX_PICTURES} pages or screenfuls. Split it."
                )
            where = ", ".join(filter(None, [f"page {page + 1}" if pages > 1 else "", part]))
            pictures.append(Picture(where=where, data=encode(strip, photograph=photograph)))
    if frames > pages and not photograph:
        return pictures, [f"Only the first of this animation's {frames} frames was read."]
    return pictures, []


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
    # White lettering on a clear ground would vanish on white.
    pale = ink.count[0] > 0 and ink.extrema[0][0] > 200
    ground = Image.new("RGB", image.size, "black" if pale else "white")
    ground.paste(image, mask=alpha)
    return ground


def _strips(image: Image.Image) -> Iterator[tuple[str, Image.Image]]:
    """Shrunk whole, a long screenshot would be too small to read."""
    width, height = image.size
    if height <= max(MAX_SIDE, 2.5 * width):
        yield "", image
        return
    count = math.ceil(height / max(1.5 * width, MAX_SIDE / 2))
    step = height / count
    for n in range(count):
        bottom = min(height, round((n + 1 + _OVERLAP) * step))
        yield f"part {n + 1} of {count}", image.crop((0, round(n * step), width, bottom))


def _too_large(name: str) -> UnreadableFile:
    return UnreadableFile(f"{name} has over {MAX_PIXELS // 10**6} million pixels. Scale it down.")
