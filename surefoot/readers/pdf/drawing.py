"""A PDF's page as a person sees it, and where its words stand on that picture."""

from PIL import Image

from surefoot.readers.media.ocr_lines import Box
from surefoot.readers.pdf.geometry import Word
from surefoot.readers.pdf.pages import RENDERED_PIXELS, Pdf
from surefoot.readers.pdf.words import Characters

_GRID = 100_000
"""PDFium maps a point to whole pixels, so it is asked about a picture of this width and height."""


def picture_of(pdf: Pdf, index: int) -> Image.Image:
    with pdf.opened(index) as page:
        bitmap = page.render(scale=RENDERED_PIXELS / max(page.get_size()))
        image: Image.Image = bitmap.to_pil().copy()
        bitmap.close()
    return image


def words_on(pdf: Pdf, index: int) -> list[tuple[Word, Box]]:
    """The words that the reader finds, each with its box on the page as cropped and rotated."""
    from pypdfium2 import PdfPosConv

    read = pdf.page(index)
    if not (read and read.words):
        return []
    with pdf.opened(index) as page:
        turns, mapping = Characters(page).turns, PdfPosConv(page, (0, 0, _GRID, _GRID, 0))

        def point(x: float, y: float) -> tuple[float, float]:
            for _ in range(turns):
                x, y = y, -x
            across, down = mapping.to_bitmap(x, y)
            return across / _GRID, down / _GRID

        def box(word: Word) -> Box:
            (x0, y0), (x1, y1) = point(word.left, -word.top), point(word.right, -word.bottom)
            return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

        return [(word, box(word)) for word in read.words]
