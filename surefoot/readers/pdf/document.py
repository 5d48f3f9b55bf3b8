"""A PDF's text, tables and links. Pages without text go to whatever can see."""

import re
from collections.abc import Iterator
from contextlib import closing

from surefoot.errors import UnreadableFile
from surefoot.readers.messages import listed
from surefoot.readers.pdf.layout import Layout
from surefoot.readers.pdf.pages import Page, Pdf
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.sources.source import Link, Passage, Picture, Source

MAX_PAGES = 5000
MAX_SCANNED_PAGES = 300
MAX_ILLUSTRATED_PAGES = 8
"""How many pages with pictures beside their text are kept for further questions."""
STAMP_WORDS = 15
"""Outside its margins, a scan can carry this much real text, such as `Copy` or a case number."""
STAMP_MARGIN = 0.12
"""The share of a page's height, at its top and bottom, in which a scan may have any stamp."""

_UNMAPPED = re.compile(r"[\x00-\x1f\ue000-\uf8ff\ufffd]")


def read_pdf(attachment: Attachment, perception: Perception) -> list[Source]:
    name = attachment.name
    source, layout = Source(title=name, blocks=[]), Layout(name)
    unread: dict[str, list[int]] = {}
    illustrated: list[int] = []
    with closing(Pdf(attachment)) as pdf:
        if pdf.pages > MAX_PAGES:
            raise UnreadableFile(
                f"{name} is too large: {pdf.pages:,} pages, over the limit of {MAX_PAGES:,}."
                " Split it."
            )
        scans = _Scans(pdf, perception)
        for number in range(1, pdf.pages + 1):
            perception.stop.check()
            where = f"page {number}"
            if (page := pdf.page(number - 1)) is None:
                unread.setdefault("The file is corrupt there.", []).append(number)
                continue
            if not (is_garbled := _is_garbled(page)):
                layout.add_page(page, number)
                source.links.extend(_links(page, where))
            if is_garbled or _is_scan(page):
                layout.add(scans.read(number))
                if scans.obstacle:
                    unread.setdefault(f"They have no text layer. {scans.obstacle}", []).append(
                        number
                    )
            elif page.pictured > 0.05:
                illustrated.append(number)
            layout.add([Passage(text=text, where=where) for text in page.annotations])
        source.pictures.extend(scans.pictures)
        source.pictures.extend(
            Picture(where=f"page {number}", data=pdf.png(number - 1))
            for number in illustrated[:MAX_ILLUSTRATED_PAGES]
        )
    source.blocks.extend(layout.blocks())
    source.notes.extend(f"Pages not read: {listed(pages)}. {why}" for why, pages in unread.items())
    if illustrated:
        source.notes.append(f"Pictures on these pages were not read: {listed(illustrated)}.")
    return [source]


class _Scans:
    def __init__(self, pdf: Pdf, perception: Perception) -> None:
        self._pdf, self._perception = pdf, perception
        self.pictures: list[Picture] = []
        self.obstacle = ""
        """Why the last page was not read."""
        self._failures = 0

    def read(self, number: int) -> list[Passage]:
        from surefoot.readers.media.image import see

        if len(self.pictures) == MAX_SCANNED_PAGES:
            self.obstacle = f"At most {MAX_SCANNED_PAGES} scanned pages are read. Split the file."
            return []
        # One page may be blank. If the first few all fail, nothing here can see.
        if self._failures == 5 and not self.pictures:
            return []
        picture = Picture(where=f"page {number}", data=self._pdf.png(number - 1))
        try:
            passages = see(picture.data, picture.where, self._perception)
        except UnreadableFile as error:
            self._failures += 1
            self.obstacle = str(error).replace(picture.where, "the page")
            return []
        self.obstacle = ""
        self.pictures.append(picture)
        return passages


def _is_scan(page: Page) -> bool:
    if page.words:
        top, bottom = (page.top + page.height * it for it in (STAMP_MARGIN, 1 - STAMP_MARGIN))
        inside = sum(top < word.middle < bottom for word in page.words)
        return inside <= STAMP_WORDS and page.pictured > 0.5
    return page.pictured > 0.01 or page.paths > 20


def _is_garbled(page: Page) -> bool:
    """A font can draw letters without saying which they are."""
    text = "".join(word.text for word in page.words)
    return len(_UNMAPPED.findall(text)) * 4 > len(text)


def _links(page: Page, where: str) -> Iterator[Link]:
    for link in page.links:
        level = [word for word in page.words if link.top <= word.middle <= link.bottom]
        anchor = [
            word for word in level if word.left < link.right - 1 and word.right > link.left + 1
        ]
        context = " ".join(word.text for word in level)[:140]
        text = " ".join(word.text for word in anchor)
        yield Link(text=text or link.text, url=link.text, context=f"{where}: {context}")
