"""All calls into PDFium. It is not thread-safe, so each is made under one lock."""

import ctypes
import math
import re
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from itertools import pairwise

import pypdfium2 as pdfium
from pypdfium2 import raw

from surefoot.errors import UnreadableFile
from surefoot.readers.package import encrypted
from surefoot.readers.pdf.geometry import Rule, Word
from surefoot.results import Attachment

RENDERED_PIXELS = 2000
"""Along the longer side: about 180 dpi for A4."""
MAX_PATHS = 20_000
"""A page with more is a map or a plot, and is not searched for ruled tables."""

_LOCK = threading.Lock()
# PDFium marks a hyphen at a line's end, and leaves out the line break after it.
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")
_PLAIN = str.maketrans(
    {"\ufffe": "-", "\x02": "-", "\u00ad": "-", "\0": "", "\uf0b7": "•"}
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄ"}
)


@dataclass
class Page:
    words: list[Word]
    top: float
    height: float
    level: list[Rule] = field(default_factory=list)
    upright: list[Rule] = field(default_factory=list)
    pictured: float = 0
    """The share of the page that pictures cover."""
    paths: int = 0
    links: list[Word] = field(default_factory=list)
    """Each with its address for text."""
    annotations: list[str] = field(default_factory=list)


class Pdf:
    def __init__(self, attachment: Attachment) -> None:
        with _LOCK:
            try:
                self._document = pdfium.PdfDocument(attachment.data)
            except pdfium.PdfiumError as error:
                if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                    raise encrypted(attachment.name) from error
                raise UnreadableFile(
                    f"{attachment.name} is corrupt, or is not a PDF. Download or save it again."
                ) from error
            self.pages = len(self._document)

    def close(self) -> None:
        with _LOCK:
            self._document.close()

    def page(self, index: int) -> Page | None:
        """None if the page is damaged."""
        with _LOCK:
            try:
                page = self._document[index]
            except pdfium.PdfiumError:
                return None
            try:
                return _PageReader(page).read(self._document)
            finally:
                page.close()

    def png(self, index: int) -> bytes:
        with _LOCK:
            page = self._document[index]
            bitmap = page.render(scale=RENDERED_PIXELS / max(page.get_size()))
            image = bitmap.to_pil().copy()
            bitmap.close()
            page.close()
        image.save(png := BytesIO(), "PNG", compress_level=3)
        return png.getvalue()


class _PageReader:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.page, self.characters = page, page.get_textpage()
        self.rectangle = raw.FS_RECTF()
        count = self.characters.count_chars()
        self.text = self.characters.get_text_range()
        if len(self.text) != count:  # Offsets into the text must be indices of characters.
            codes = (raw.FPDFText_GetUnicode(self.characters, index) for index in range(count))
            self.text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        sample = [word.start() for word in _WORD.finditer(self.text)][::10]
        turns = [self._turns(index) for index in sample]
        self.turns = max(range(4), key=turns.count)

    def read(self, document: pdfium.PdfDocument) -> Page:
        frame = self._placed("", *self.page.get_bbox())
        page = Page(list(self._words()), frame.top, frame.height)
        area = max((frame.right - frame.left) * frame.height, 1)
        for item in self.page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
            if item.type == raw.FPDF_PAGEOBJ_IMAGE:
                across, up, slant, height, *_ = _matrix(item).get()
                page.pictured += abs(across * height - up * slant) / area
                continue
            page.paths += 1
            if page.paths > MAX_PATHS:
                page.level, page.upright = [], []
                break
            self._add_rules(item, page)
        for index in range(raw.FPDFPage_GetAnnotCount(self.page)):
            annotation = raw.FPDFPage_GetAnnot(self.page, index)
            self._add_annotation(annotation, document, page)
            raw.FPDFPage_CloseAnnot(annotation)
        return page

    def _turns(self, index: int) -> int:
        return round(float(raw.FPDFText_GetCharAngle(self.characters, index)) / (math.pi / 2)) % 4

    def _placed(self, text: str, x0: float, y0: float, x1: float, y1: float) -> Word:
        """From PDF coordinates to those in which most of the page's text is upright."""
        for _ in range(self.turns):
            x0, y0, x1, y1 = -y0, x0, -y1, x1
        return Word(text, min(x0, x1), -max(y0, y1), max(x0, x1), -min(y0, y1))

    def _character(self, index: int) -> Word:
        box = self.rectangle
        raw.FPDFText_GetLooseCharBox(self.characters.raw, index, box)
        return self._placed("", box.left, box.bottom, box.right, box.top)

    def _words(self) -> Iterator[Word]:
        for found in _WORD.finditer(self.text):
            yield from self._word(*found.span())

    def _word(self, start: int, end: int) -> Iterator[Word]:
        text = self.text[start:end]
        first, last = self._character(start), self._character(end - 1)
        if text[-1].isdigit() and last.bottom < first.bottom - 0.25 * first.height:
            # Without a mark, a raised 3 after 10 would read as 103.
            level = first.bottom - 0.25 * first.height
            cut = next(n for n in range(len(text)) if self._character(start + n).bottom < level)
            text = f"{text[:cut]}^{text[cut:]}"
        if not text.isascii() or not text.isprintable():
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            text = unicodedata.normalize("NFC", text.translate(_PLAIN))
        if text.strip():
            left, right = min(first.left, last.left), max(first.right, last.right)
            yield Word(text.strip(), left, first.top, right, first.bottom)

    def _add_rules(self, path: pdfium.PdfObject, page: Page) -> None:
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        count = raw.FPDFPath_CountSegments(path)
        if count > MAX_PATHS:
            return
        matrix, x, y = _matrix(path), ctypes.c_float(), ctypes.c_float()
        outlines: list[list[tuple[float, float]]] = [[]]
        for index in range(count):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
                outlines.append([])
            outlines[-1].append(matrix.on_point(x.value, y.value))
        for points in outlines:
            if len(points) < 2:
                continue
            xs, ys = zip(*points, strict=True)
            # Word draws its rules as thin filled rectangles.
            strokes = (
                pairwise(points) if stroke.value else [((min(xs), min(ys)), (max(xs), max(ys)))]
            )
            for start, end in strokes:
                box = self._placed("", *start, *end)
                if box.height <= 2.5 < box.right - box.left:
                    page.level.append(Rule(box.middle, box.left, box.right))
                elif box.right - box.left <= 2.5 < box.height:
                    page.upright.append(Rule((box.left + box.right) / 2, box.top, box.bottom))

    def _add_annotation(self, annotation: object, document: pdfium.PdfDocument, page: Page) -> None:
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_LINK:
            action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
            address = ctypes.create_string_buffer(
                raw.FPDFAction_GetURIPath(document, action, None, 0) + 1
            )
            raw.FPDFAction_GetURIPath(document, action, address, len(address))
            url = address.value.decode(errors="replace")
            if url.startswith(("http://", "https://")):
                raw.FPDFAnnot_GetRect(annotation, box := self.rectangle)
                page.links.append(self._placed(url, box.left, box.bottom, box.right, box.top))
        elif kind == raw.FPDF_ANNOT_WIDGET:
            if value := _entry(annotation, b"V"):
                label = _entry(annotation, b"TU") or _entry(annotation, b"T")
                page.annotations.append(f"Form field {label}: {value}")
        elif kind != raw.FPDF_ANNOT_POPUP and (comment := _entry(annotation, b"Contents")):
            page.annotations.append(f"Comment: {comment}")


def _matrix(item: pdfium.PdfObject) -> pdfium.PdfMatrix:
    matrix = item.get_matrix()
    while (item := item.container) is not None:
        matrix = matrix.multiply(item.get_matrix())
    return matrix


def _entry(annotation: object, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").rstrip("\0").split())
