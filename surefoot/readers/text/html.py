"""Web pages: their text under its headings, their tables and their links."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urldefrag, urljoin, urlsplit

from bs4 import BeautifulSoup, Tag, UnicodeDammit
from bs4.element import NavigableString, PageElement
from lxml import etree

from surefoot.errors import UnreadableFile
from surefoot.readers.language import with_decimal_mark
from surefoot.readers.limits import Tally
from surefoot.readers.office.equations import mathml
from surefoot.readers.perception import Perception
from surefoot.readers.runs import TICKS, lowered, quoted, raised, struck_out
from surefoot.readers.spans import Box, table_of
from surefoot.readers.text import markup
from surefoot.readers.text.markup import attribute
from surefoot.readers.text.plain import guessed
from surefoot.results import Attachment
from surefoot.sources.lines import row_text
from surefoot.sources.source import Link, Passage, Source, Table

MAX_TABLE_NESTING = 30
CONTEXT_CHARACTERS = 70

_SPACE = re.compile(r"\s+")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\ufeff\u2060"))


def read_html_file(attachment: Attachment, _: Perception) -> list[Source]:
    Tally(attachment.name).add(text=len(attachment.data))
    return [read_html(attachment.data, name=attachment.name)]


def read_html(
    data: bytes, *, name: str, url: str = "", charset: str | None = None, is_mail: bool = False
) -> Source:
    """`name` is the title of a page that has none. A page with no text gives no blocks. In a mail,
    what is quoted from an earlier one is marked."""
    decoded = UnicodeDammit(
        data, [charset] if charset else [], is_html=True, user_encodings=["utf-8"]
    )
    text, is_stated = decoded.unicode_markup, charset or decoded.declared_html_encoding
    # The doctype keeps Beautiful Soup from warning about XHTML or very short input.
    soup = BeautifulSoup(f"<!DOCTYPE html>{text or ''}", "lxml")
    base = soup.head and soup.head.find("base", href=True)
    page = _Page(name, url, _absolute(url, attribute(base, "href")) if base else url)
    blocks = _Flow(page, marks_quotes=is_mail).read(soup)
    title = " ".join(soup.head.title.text.split()) if soup.head and soup.head.title else ""
    source = Source(
        title=title or name,
        origin=url or (name if title else ""),
        blocks=blocks,
        links=list(page.links.values()),
        notes=[] if is_stated or data.isascii() else guessed(decoded.original_encoding or "utf-8"),
    )
    return with_decimal_mark(source)


@dataclass
class _Page:
    name: str
    url: str
    base: str
    heading: str = ""
    tables: int = 0
    struck: int = 0
    """How many of the open elements strike their text out."""
    links: dict[tuple[str, str], Link] = field(default_factory=dict)

    def link(self, text: str, href: str, context: str) -> None:
        url = _absolute(self.base, href)
        if text and url and not href.startswith("#") and urldefrag(url).url != self.url:
            context = "" if context == text else context
            self.links.setdefault((text, url), Link(text=text, url=url, context=context))


class _Flow:
    """Reads the body, or one cell, in order. It keeps its own stack, as pages can nest deeply."""

    def __init__(self, page: _Page, depth: int = 0, marks_quotes: bool = False) -> None:
        self.marks_quotes, self.quoted = marks_quotes, 0
        self.page, self.depth = page, depth
        self.blocks: list[Passage | Table] = []
        self.parts: list[str] = []
        self.anchors: list[tuple[int, int, str]] = []
        self.pending: list[PageElement | Callable[[], None]] = []
        self.labels: dict[int, str] = {}
        self.marker = ""

    def read(self, root: Tag) -> list[Passage | Table]:
        self.pending += root.contents[::-1]
        while self.pending:
            step = self.pending.pop()
            if isinstance(step, Tag):
                self._open(step)
            elif type(step) is NavigableString:
                text = _SPACE.sub(" ", step.translate(_INVISIBLE))
                self.parts.append(struck_out(text) if self.page.struck else text)
            elif not isinstance(step, PageElement):
                step()
        self._end_paragraph()
        return self.blocks

    def _open(self, tag: Tag) -> None:
        if markup.is_dropped(tag):
            return
        if markup.is_menu(tag):
            self._menu(tag)
            return
        if tag.name in markup.BLOCKS:
            self._end_paragraph()
            if tag.name == "blockquote" and self.marks_quotes:
                self._quote(1)
                self.pending.append(partial(self._quote, -1))
            self.pending.append(partial(self._end_paragraph, tag.name in markup.HEADINGS))
        if markup.is_struck(tag):
            self._strike(1)
            self.pending.append(partial(self._strike, -1))
        if tag.name == "table" and not markup.is_layout(tag, rows := markup.rows_of(tag)):
            self._table(tag, rows)
        elif tag.name == "pre":
            self._preformatted(tag)
        elif tag.name == "math":
            self.parts.append(mathml(etree.HTML(str(tag)).find(".//math")))
        else:
            self._inline(tag)
            self.pending += tag.contents[::-1]

    def _inline(self, tag: Tag) -> None:
        if tag.name == "br":
            self.parts.append("\n")
        elif tag.name == "a" and (href := attribute(tag, "href")):
            self.pending.append(partial(self._end_anchor, self.parts, len(self.parts), tag, href))
        elif tag.name == "ol":
            self.labels |= markup.item_labels(tag)
        elif tag.name == "li":
            self.marker = self.labels.get(id(tag), self.marker)
        elif tag.name == "input" and attribute(tag, "type").lower() in ("checkbox", "radio"):
            self.parts.append(f"{TICKS['checked' in tag.attrs]} ")
        elif tag.name == "sub" or markup.is_raised(tag):
            self.pending.append(partial(self._end_script, self.parts, len(self.parts), tag))
        elif tag.name == "img" and "math" in attribute(tag, "class"):
            self.parts.append(attribute(tag, "alt"))

    def _strike(self, change: int) -> None:
        self.page.struck += change

    def _quote(self, change: int) -> None:
        self.quoted += change

    def _end_script(self, parts: list[str], start: int, tag: Tag) -> None:
        # A longer one is small print, not an exponent.
        if parts is not self.parts or not 0 < len(parts) - start < 20:
            return
        text, before = "".join(parts[start:]), parts[start - 1] if start else ""
        if tag.name == "sub":
            text = lowered(text, before)
        elif isinstance(after := tag.next_sibling, str) and after.startswith(("⁄", "/")):
            text = f" {text}" if before[-1:].isdigit() else text
        elif before:
            text = raised(text)
        parts[start:] = [text, *[""] * (len(parts) - start - 1)]

    def _end_anchor(self, parts: list[str], start: int, tag: Tag, href: str) -> None:
        if parts is self.parts and "".join(parts[start:]).strip():
            self.anchors.append((start, len(parts), href))
        else:
            self.page.link(_tidy(tag.get_text(" "))[:200] or _alt_text(tag), href, "")

    def _end_paragraph(self, is_heading: bool = False) -> None:
        parts, anchors, self.parts, self.anchors = self.parts, self.anchors, [], []
        lines = (_tidy(line) for line in "".join(parts).split("\n"))
        if not (text := "\n".join(filter(None, lines))):
            return
        text, self.marker = self.marker + text, ""
        if is_heading and not self.depth:
            text = self.page.heading = _tidy(text)
        text = quoted(text) if self.quoted else text
        self.blocks.append(Passage(text=text, heading=self.page.heading))
        for start, end, href in anchors:
            anchor = "".join(parts[start:end])
            before = "".join(parts[max(0, start - 12) : start])
            after = "".join(parts[end : end + 12])
            if len(before) > CONTEXT_CHARACTERS:
                before = before[-CONTEXT_CHARACTERS:].partition(" ")[2]
            if len(after) > CONTEXT_CHARACTERS:
                after = after[:CONTEXT_CHARACTERS].rpartition(" ")[0]
            self.page.link(_tidy(anchor), href, _tidy(before + anchor + after))

    def _preformatted(self, tag: Tag) -> None:
        for line_break in tag.find_all("br"):
            line_break.replace_with("\n")
        if (text := tag.get_text()).strip():
            self.blocks.append(Passage(kind="verbatim", text=text, heading=self.page.heading))
        for anchor in tag.find_all("a", href=True):
            self.page.link(_tidy(anchor.text), attribute(anchor, "href"), "")

    def _menu(self, tag: Tag) -> None:
        """A menu is no evidence, but it leads to the site's other pages."""
        site = _absolute(self.page.base, "/")
        for anchor in tag.find_all("a", href=True):
            if site and _absolute(self.page.base, attribute(anchor, "href")).startswith(site):
                self.page.link(_tidy(anchor.get_text(" ")), attribute(anchor, "href"), "site menu")

    def _table(self, tag: Tag, rows: list[list[Tag]]) -> None:
        page = self.page
        if self.depth >= MAX_TABLE_NESTING:
            raise UnreadableFile(
                f"{page.name} nests tables more than {MAX_TABLE_NESTING} deep. Flatten them."
            )
        page.tables += 1
        where = f"table {page.tables}"
        inner: list[Table] = []
        caption = tag.find("caption", recursive=False)
        title = self._cell(caption, inner) if caption else page.heading
        boxes = [self._row(row, len(rows), inner) for row in rows]
        is_infobox = "infobox" in attribute(tag, "class").split()
        table = table_of(boxes, name=page.name, title=title, where=where, is_list=is_infobox)
        self.blocks += [table, *inner] if table else inner

    def _row(self, cells: list[Tag], height: int, inner: list[Table]) -> list[Box]:
        links, self.page.links = self.page.links, {}
        boxes = [
            Box(
                self._cell(cell, inner),
                rows=markup.span(cell, "rowspan", height),
                columns=markup.span(cell, "colspan", 1000),
                is_header=markup.is_header_cell(cell),
                fill=markup.fill_of(cell),
            )
            for cell in cells
        ]
        context = row_text([box.text for box in boxes])[: 2 * CONTEXT_CHARACTERS]
        for key, link in self.page.links.items():
            links.setdefault(key, link.model_copy(update={"context": link.context or context}))
        self.page.links = links
        return boxes

    def _cell(self, cell: Tag, inner: list[Table]) -> str:
        """A table in a cell is part of that cell's text, and also a table of its own."""
        lines: list[str] = []
        for block in _Flow(self.page, self.depth + 1).read(cell):
            if isinstance(block, Passage):
                lines.append(block.text.strip())
                continue
            inner.append(block)
            rows = [row_text(block.columns), *map(row_text, block.rows)]
            title = "" if block.title == self.page.heading else block.title
            lines += [row for row in (title, *rows) if row.strip(" |")]
        return "\n".join(lines) or _alt_text(cell)


def _alt_text(tag: Tag) -> str:
    texts = (attribute(image, "alt") or attribute(image, "title") for image in tag.find_all("img"))
    return _tidy(" ".join(texts))


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _absolute(base: str, href: str) -> str:
    """The address that a link leads to, or "" if that is not on the web."""
    try:
        url = urljoin(base or "https:", href.strip())
        parts = urlsplit(url)
    except ValueError:
        return ""
    return url if parts.scheme in ("http", "https") and parts.netloc else ""
