"""The `ocr` extra: the text of a picture, for models without vision."""

import threading
from functools import cache
from importlib.util import find_spec
from typing import Any

from surefoot.errors import UnreadableFile
from surefoot.readers.media.memo import memo_key
from surefoot.readers.perception import Memo

_LOCK = threading.Lock()


def installed() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


def read_text(picture: bytes, memo: Memo) -> str:
    key = memo_key("rapidocr", "", picture)
    if (known := memo.get(key)) is not None:
        return known
    with _LOCK:
        found = _engine()(picture)
    words = getattr(found, "txts", None)
    text = in_rows(list(zip(found.boxes.tolist(), words, strict=True))) if words else ""
    memo[key] = text
    return text


def in_rows(pieces: list[tuple[list[list[float]], str]]) -> str:
    """Pieces level with each other share a line, so that a label stays with its value."""
    rows: list[list[tuple[float, str]]] = []
    level = float("-inf")
    for corners, text in sorted(pieces, key=lambda piece: sum(y for _, y in piece[0])):
        xs, ys = zip(*corners, strict=True)
        middle = sum(ys) / len(ys)
        if middle - level > (max(ys) - min(ys)) / 2:
            rows.append([])
            level = middle
        rows[-1].append((min(xs), text))
    return "\n".join("  ".join(text for _, text in sorted(row)) for row in rows)


@cache
def _engine() -> Any:
    try:
        from rapidocr import RapidOCR
    except ImportError as error:
        raise UnreadableFile(
            f"OCR is installed but does not load ({error}). Reinstall the `ocr` extra;"
            " on a server, OpenCV also needs the system's libGL."
        ) from error
    return RapidOCR(params={"Global.log_level": "critical"})
