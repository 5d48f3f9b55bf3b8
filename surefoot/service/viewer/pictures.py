"""A PDF's own page, or a picture, with the quotation boxed."""

import base64
from contextlib import closing

from surefoot.errors import UsageError
from surefoot.readers.formats import failures_named
from surefoot.readers.media import ocr
from surefoot.readers.media.pixels import encode, parts_of
from surefoot.readers.pdf.drawing import picture_of, words_on
from surefoot.readers.pdf.pages import Pdf
from surefoot.results import Attachment
from surefoot.service.viewer.boxes import Found, Word, find
from surefoot.service.viewer.quotes import Quote
from surefoot.service.viewer.schemas import SourceRequest, View
from surefoot.stop import Stop

FEW_WORDS = 50
"""A page with no more words of its own may be a scan with a stamp on it."""


def pdf_view(file: Attachment, quote: Quote, request: SourceRequest, stop: Stop) -> View:
    with failures_named(file.name), closing(Pdf(file)) as pdf:
        cited = [n for n in quote.pages if 1 <= n <= pdf.pages]
        if request.page:
            cited = [n for n in cited if n == checked_page(request.page, pdf.pages)]
        page, best, may_be_a_scan = request.page or next(iter(cited), 1), Found(), False
        for number in stop.watch(cited if quote.text else []):
            found, words = _on_page(quote, pdf, number)
            may_be_a_scan |= number == page and words <= FEW_WORDS
            if found.share > best.share:
                page, best = number, found
            if best.share == 1:
                break
        picture = encode(picture_of(pdf, checked_page(page, pdf.pages) - 1), photograph=True)
        view = View(page=page, pages=pdf.pages, picture=base64.b64encode(picture).decode())
    if not quote.text or (request.page and not cited):
        return view
    if may_be_a_scan and not best.share:
        return _by_ocr(view, picture, quote, request, stop)
    return _marked(view, best)


def picture_view(file: Attachment, quote: Quote, request: SourceRequest, stop: Stop) -> View:
    """A long screenshot is shown in the parts that it was read in."""
    pictures = [part.picture for part in parts_of(file.name, file.data)[0]]
    cited = next((n for n, it in enumerate(pictures, 1) if it.where == quote.where), 1)
    page = checked_page(request.page or cited, len(pictures))
    picture = pictures[page - 1].data
    view = View(page=page, pages=len(pictures), picture=base64.b64encode(picture).decode())
    return _by_ocr(view, picture, quote, request, stop) if quote.text and page == cited else view


def checked_page(page: int, pages: int) -> int:
    if page > pages:
        raise UsageError(f"There is no page {page}: the last is {pages}.")
    return page


def _on_page(quote: Quote, pdf: Pdf, number: int) -> tuple[Found, int]:
    """Also how many words the page has."""
    placed = words_on(pdf, number - 1)
    line, bottom, places = 0, float("-inf"), {}
    for n, (word, _) in sorted(enumerate(placed), key=lambda it: it[1][0].middle):
        if word.middle > bottom:
            line, bottom = line + 1, word.bottom
        places[n] = line, word.left
    drawn = [Word(word.text, box, places[n][0]) for n, (word, box) in enumerate(placed)]
    by_line = [drawn[n] for n in sorted(places, key=places.__getitem__)]
    return find(quote, drawn, by_line), len(drawn)


def _by_ocr(view: View, picture: bytes, quote: Quote, request: SourceRequest, stop: Stop) -> View:
    if not (request.ocr and ocr.installed()):
        return view.model_copy(update={"found": "needs_ocr" if ocr.installed() else "no_ocr"})
    lines = enumerate(ocr.lines_of(picture, {}, stop))
    words = [Word(word.text, word.box, n) for n, line in lines for word in line.words]
    return _marked(view, find(quote, words))


def _marked(view: View, found: Found) -> View:
    return view.model_copy(update={"found": found.how, "highlights": list(found.highlights)})
