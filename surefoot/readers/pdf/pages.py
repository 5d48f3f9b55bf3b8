"""A PDF's pages, through PDFium. It is not thread-safe, so each call is made under one lock."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from surefoot.errors import UnreadableFile
from surefoot.readers.package import encrypted
from surefoot.readers.pdf.forms import put_beside_label
from surefoot.readers.pdf.geometry import Rule, Word
from surefoot.readers.pdf.hidden_text import Area, Covers, matrix_of
from surefoot.readers.pdf.strikes import with_strikes
from surefoot.readers.pdf.words import Characters
from surefoot.readers.runs import TICKS
from surefoot.results import Attachment

RENDERED_PIXELS = 2000
"""The pixels along a drawn page's longer side: about 180 dpi for A4."""
MAX_PATHS = 20_000
"""A page with more lines is a map or a plot, and is not searched for ruled tables."""
MAX_ENTRIES = 1000
"""Further entries on one page are listed after it, and not placed beside their labels."""

_LOCK = threading.Lock()
_DRAWN = [raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]
_NOT_COMMENTS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_POPUP)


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


class _Entry(NamedTuple):
    """A form's field, or a box of text that was typed on the page."""

    box: Word
    alone: str
    """How it reads where no printed label is near it."""
    is_typed: bool = False
    has_a_name: bool = False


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
            # Not PdfDocument.init_forms, which logs advice on rebuilding PDFium for some forms.
            self._form_settings = raw.FPDF_FORMFILLINFO(version=2)
            self._form = raw.FPDFDOC_InitFormFillEnvironment(self._document, self._form_settings)
            self.pages = len(self._document)

    def close(self) -> None:
        with _LOCK:
            raw.FPDFDOC_ExitFormFillEnvironment(self._form)
            self._document.close()

    def page(self, index: int) -> Page | None:
        """None if the page is damaged."""
        with _LOCK:
            try:
                page = self._document[index]
            except pdfium.PdfiumError:
                return None
            try:
                return _PageReader(page, self._form).read(self._document)
            finally:
                page.close()

    @contextmanager
    def opened(self, index: int) -> Iterator[pdfium.PdfPage]:
        """PDFium's own page. The lock is held for as long as it is open."""
        with _LOCK, closing(self._document[index]) as page:
            yield page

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
    def __init__(self, page: pdfium.PdfPage, form: object) -> None:
        self.page, self.characters = page, Characters(page)
        self._form, self._covers = form, Covers()
        self._entries: list[_Entry] = []
        self.rectangle = raw.FS_RECTF()
        self._placed = self.characters.placed

    def read(self, document: pdfium.PdfDocument) -> Page:
        frame = self._placed("", *self.page.get_bbox())
        page = Page([], frame.top, frame.height)
        area = max((frame.right - frame.left) * frame.height, 1)
        for item in self.page.get_objects(_DRAWN):
            if item.type == raw.FPDF_PAGEOBJ_TEXT:
                self._covers.add_text(item)
                continue
            if item.type == raw.FPDF_PAGEOBJ_IMAGE:
                across, up, slant, height, *_ = matrix_of(item).get()
                page.pictured += abs(across * height - up * slant) / area
                continue
            page.paths += 1
            if page.paths > MAX_PATHS:
                page.level, page.upright = [], []
                break
            self._add_rules(item, page)
            self._covers.add_path(item)
        for index in range(raw.FPDFPage_GetAnnotCount(self.page)):
            annotation = raw.FPDFPage_GetAnnot(self.page, index)
            self._add_annotation(annotation, document, page)
            raw.FPDFPage_CloseAnnot(annotation)
        self._covers.hide(self.characters)
        page.words, page.level = with_strikes(self.characters.words(), page.level)
        boxes = [entry.box for entry in self._entries[:MAX_ENTRIES]]
        for n, entry in enumerate(it for it in self._entries if it.box.text):
            is_placed = n < MAX_ENTRIES and put_beside_label(
                page.words, entry.box, boxes, is_typed=entry.is_typed
            )
            page.annotations += [entry.alone] * (entry.has_a_name or not is_placed)
        return page

    def _add_rules(self, path: pdfium.PdfObject, page: Page) -> None:
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        count = raw.FPDFPath_CountSegments(path)
        if count > MAX_PATHS:
            return
        matrix, x, y = matrix_of(path), ctypes.c_float(), ctypes.c_float()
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
        if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            return
        raw.FPDFAnnot_GetRect(annotation, box := self.rectangle)
        area = Area(box.left, box.bottom, box.right, box.top)
        if kind == raw.FPDF_ANNOT_LINK:
            action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
            address = ctypes.create_string_buffer(
                raw.FPDFAction_GetURIPath(document, action, None, 0) + 1
            )
            raw.FPDFAction_GetURIPath(document, action, address, len(address))
            url = address.value.decode(errors="replace")
            if url.startswith(("http://", "https://")):
                page.links.append(self._placed(url, *area))
        elif kind == raw.FPDF_ANNOT_WIDGET:
            self._add_field(annotation, area)
        elif kind == raw.FPDF_ANNOT_SQUARE:
            self._covers.add_annotation(annotation, area)
        elif kind == raw.FPDF_ANNOT_STRIKEOUT:
            corners = raw.FS_QUADPOINTSF()
            for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, index, corners)
                xs = corners.x1, corners.x2, corners.x3, corners.x4
                ys = corners.y1, corners.y2, corners.y3, corners.y4
                line = self._placed("", min(xs), min(ys), max(xs), max(ys))
                page.level.append(Rule(line.middle, line.left, line.right))
        if kind not in _NOT_COMMENTS and (comment := _entry(annotation, b"Contents")):
            if kind == raw.FPDF_ANNOT_FREETEXT:
                self._entries.append(
                    _Entry(self._placed(comment, *area), f"Comment: {comment}", True)
                )
            else:
                page.annotations.append(f"Comment: {comment}")

    def _add_field(self, widget: object, area: Area) -> None:
        form, state = self._form, _entry(widget, b"AS")
        shown = [
            _text(raw.FPDFAnnot_GetOptionLabel, form, widget, n)
            for n in range(raw.FPDFAnnot_GetOptionCount(form, widget))
            if raw.FPDFAnnot_IsOptionSelected(form, widget, n)
        ]
        stored = _entry(widget, b"V") or _text(raw.FPDFAnnot_GetFormFieldValue, form, widget)
        value = TICKS[state != "Off"] if state else ", ".join(shown) or stored
        described = _entry(widget, b"TU")
        name = f"Form field {described or _entry(widget, b'T')}".rstrip()
        option = f" {state}" * (state not in ("", "Off", "Yes", "On"))
        box, alone = self._placed(value, *area), f"{name}: {value}{option}"
        self._entries.append(_Entry(box, alone, has_a_name=bool(described) and state != "Off"))


def _entry(annotation: object, key: bytes) -> str:
    return _text(raw.FPDFAnnot_GetStringValue, annotation, key)


def _text(getter: Callable[..., int], *arguments: object) -> str:
    """PDFium gives a text's size when it is asked without a buffer."""
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").rstrip("\0").split())
