"""Text that a later white or black box hides. The caller holds PDFium's lock."""

import ctypes
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from surefoot.readers.pdf.words import Characters

_SMALLEST = 4
"""In points. A thinner box is a rule."""


class Area(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def cut_to(self, other: "Area") -> "Area":
        return Area(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


class Covers:
    """Finds covered text. It must be given a page's objects in the order that they are drawn."""

    def __init__(self) -> None:
        self._texts: list[pdfium.PdfObject] = []
        self._boxes: list[tuple[int, Area]] = []
        """Each with the number of text objects that were drawn before it."""

    def add_text(self, text: pdfium.PdfObject) -> None:
        self._texts.append(text)

    def add_path(self, path: pdfium.PdfObject) -> None:
        if self._texts and _is_solid(path.raw) and _is_rectangle(path.raw):
            area, item = _bounds(path), path
            while item is not None:
                for clip in _clips(item):
                    area = area.cut_to(clip)
                item = item.container
            self._add(area)

    def add_annotation(self, annotation: object, area: Area) -> None:
        """A rectangle that was drawn with a viewer's markup tool."""
        colour = [ctypes.c_uint() for _ in range(4)]
        if raw.FPDFAnnot_GetObjectCount(annotation):
            is_solid = _is_solid(raw.FPDFAnnot_GetObject(annotation, 0))
        else:
            kind = raw.FPDFANNOT_COLORTYPE_InteriorColor
            is_solid = raw.FPDFAnnot_HasKey(annotation, b"IC")
            is_solid = is_solid and raw.FPDFAnnot_GetColor(annotation, kind, *colour)
            is_solid = is_solid and _hides(colour)
        if is_solid:
            self._add(area)

    def hide(self, characters: Characters) -> None:
        drawn = self._texts[: self._boxes[-1][0]] if self._boxes else []
        areas = list(map(_bounds, drawn))
        middles = sorted(((it.bottom + it.top) / 2, n) for n, it in enumerate(areas))
        over: dict[int | None, list[Area]] = {}
        for count, box in self._boxes:
            for _, n in middles[bisect(middles, (box.bottom,)) : bisect(middles, (box.top,))]:
                if n < count and areas[n].left < box.right and box.left < areas[n].right:
                    over.setdefault(_address(drawn[n].raw), []).append(box)
        hidden = [
            index
            for index, owner, x, y in (characters.places() if over else ())
            for box in over.get(_address(owner), ())
            if box.left < x < box.right and box.bottom < y < box.top
        ]
        characters.blank(hidden)

    def _add(self, area: Area) -> None:
        if min(area.right - area.left, area.top - area.bottom) > _SMALLEST:
            self._boxes.append((len(self._texts), area))


def matrix_of(item: pdfium.PdfObject | None) -> pdfium.PdfMatrix:
    """From an object's own coordinates to the page's."""
    matrix = pdfium.PdfMatrix()
    while item is not None:
        matrix, item = matrix.multiply(item.get_matrix()), item.container
    return matrix


def _address(item: object) -> int | None:
    return ctypes.cast(item, ctypes.c_void_p).value  # type: ignore[arg-type]


def _bounds(item: pdfium.PdfObject) -> Area:
    bounds = item.get_bounds()
    return Area(*(matrix_of(item.container).on_rect(*bounds) if item.container else bounds))


def _is_solid(path: object) -> bool:
    fill, stroke, colour = ctypes.c_int(), ctypes.c_int(), [ctypes.c_uint() for _ in range(4)]
    return bool(
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        and fill.value
        and raw.FPDFPageObj_GetFillColor(path, *colour)
        and _hides(colour)
        and not raw.FPDFPageObj_HasTransparency(path)
    )


def _hides(colour: list[ctypes.c_uint]) -> bool:
    """Other colours are also used to highlight, by overprinting."""
    *parts, opacity = (it.value for it in colour)
    return opacity == 255 and (min(parts) > 245 or max(parts) < 10)


def _is_rectangle(path: object) -> bool:
    if not 4 <= (count := raw.FPDFPath_CountSegments(path)) <= 6:
        return False
    xs, ys = _points([raw.FPDFPath_GetPathSegment(path, n) for n in range(count)])
    return len(set(xs)) == len(set(ys)) == 2 and len(set(zip(xs, ys, strict=True))) == 4


def _clips(item: pdfium.PdfObject) -> Iterator[Area]:
    """A box covers nothing outside its clipping paths. One of another shape may leave any gap."""
    clip = raw.FPDFPageObj_GetClipPath(item.raw)
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        if not 0 < (count := raw.FPDFClipPath_CountPathSegments(clip, path)) <= 6:
            yield Area(0, 0, 0, 0)
            continue
        xs, ys = _points([raw.FPDFClipPath_GetPathSegment(clip, path, n) for n in range(count)])
        yield Area(*matrix_of(item.container).on_rect(min(xs), min(ys), max(xs), max(ys)))


def _points(segments: list[object]) -> tuple[list[float], list[float]]:
    xs, ys, x, y = [], [], ctypes.c_float(), ctypes.c_float()
    for segment in segments:
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        xs.append(round(x.value, 1))
        ys.append(round(y.value, 1))
    return xs, ys
