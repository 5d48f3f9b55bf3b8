"""Word and PowerPoint 97-2003, as office-oxide parses them."""

import re
from base64 import b64decode
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any, Literal

import anydoc
import office_oxide

from surefoot.errors import UnreadableFile
from surefoot.readers.formats import read
from surefoot.readers.office.body import Body
from surefoot.readers.office.legacy_symbols import with_stand_ins
from surefoot.readers.office.numbering import numeral
from surefoot.readers.package import LEGACY_OFFICE, encrypted
from surefoot.readers.perception import Perception
from surefoot.readers.runs import Run, marked
from surefoot.readers.spans import Box
from surefoot.results import Attachment
from surefoot.sources.lines import row_text
from surefoot.sources.source import Source

Node = dict[str, Any]
Labels = dict[str, deque[str]]
"""What stands before each paragraph, by the paragraph's letters, in order."""

# Word opens all of these under the ending .doc, so programs that export to Word write them.
_DISGUISES = {rb"\{\\rtf": "rtf", rb"PK": "docx", rb"<": "html", rb"MIME-Version": "eml"}
_NUMERALS = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_MARGINS = [f"{pages}{kind}" for kind in ("header", "footer") for pages in ("", "first_page_")]
_PRIVATE = re.compile(r"[\uf020-\uf0fa]")


def read_doc(attachment: Attachment, perception: Perception) -> list[Source]:
    name, start = attachment.name, attachment.data[:1000].lstrip(b"\xef\xbb\xbf \t\r\n")
    for signature, ending in _DISGUISES.items():
        if re.match(signature, start):
            return _read_as(ending, attachment, perception)
    data, signs = with_stand_ins(attachment.data, _opened(attachment, "doc").plain_text())
    sections = _sections(Attachment(name, data), "doc")
    labels: Labels = defaultdict(deque)
    reader = _Reader(Body(name), labels, signs)
    if "Equation Native".encode("utf-16-le") in data:
        reader.body.notes.append("Its equations were not read. To have them read, save it as DOCX.")
    if any(node["type"] == "list" for section in sections for node in section.get("elements", [])):
        # office-oxide finds lists, but starts each at 1. anydoc counts them as Word does.
        try:
            _label(anydoc.to_document(data, "doc").blocks, labels)
        except anydoc.ConvertError:
            reader.body.notes.append("The numbers of its lists were not read.")
    for section in sections:
        reader.add(section.get("elements"))
        for margin in _MARGINS:
            text = reader.text((section.get(margin) or {}).get("content"))
            reader.body.aside(text, f"page {margin[-6:]}")
    return [reader.body.source()]


def read_ppt(attachment: Attachment, perception: Perception) -> list[Source]:
    if attachment.data.startswith(b"PK"):
        return _read_as("pptx", attachment, perception)
    reader = _Reader(body := Body(attachment.name), {}, {})
    for number, slide in enumerate(_sections(attachment, "ppt"), 1):
        body.place, body.heading = f"slide {number}", ""
        if slide.get("hidden"):
            body.notes.append(f"Slide {number} is hidden in the show, and is included.")
        reader.add(slide.get("elements"))
        reader.add((slide.get("footer") or {}).get("content"))
        body.place += ", notes"
        reader.add(slide.get("speaker_notes"))
    return [body.source()]


def _read_as(ending: str, attachment: Attachment, perception: Perception) -> list[Source]:
    alias = f"{attachment.name}.{ending}"
    try:
        first, *rest = read(Attachment(alias, attachment.data), perception)
    except UnreadableFile as error:
        raise UnreadableFile(str(error).replace(alias, attachment.name)) from error
    return [first.model_copy(update={"title": attachment.name, "origin": ""}), *rest]


def _sections(attachment: Attachment, kind: Literal["doc", "ppt"]) -> list[Node]:
    return list(_opened(attachment, kind).to_ir()["sections"])


def _opened(attachment: Attachment, kind: Literal["doc", "ppt"]) -> office_oxide.Document:
    name = attachment.name
    if not attachment.data.startswith(LEGACY_OFFICE):
        raise UnreadableFile(f"{name} is corrupt, or is not what its ending says. Save it again.")
    try:
        return office_oxide.Document.from_bytes(attachment.data, kind)
    except office_oxide.OfficeOxideError as error:
        if "encrypt" in str(error).lower():
            raise encrypted(name) from error
        raise


class _Reader:
    def __init__(self, body: Body, labels: Labels, signs: dict[int, int]) -> None:
        self.body, self._labels, self._signs = body, labels, signs

    def add(self, nodes: list[Node] | None) -> None:
        for node in self._blocks(nodes):
            if node["type"] == "table":
                self.body.table(self._boxes(node))
            else:
                self.body.paragraph(self._paragraph(node), is_heading=node["type"] == "heading")

    def text(self, nodes: list[Node] | None) -> str:
        lines: list[str] = []
        for node in self._blocks(nodes):
            if node["type"] == "table":
                lines += [row_text([box.text for box in row]) for row in self._boxes(node)]
            else:
                lines.append(self._paragraph(node))
        return "\n".join(filter(None, lines))

    def _blocks(self, nodes: list[Node] | None) -> Iterator[Node]:
        """Paragraphs, headings and tables, out of whatever holds them."""
        for node in nodes or []:
            kind = node.get("type")
            if kind in ("paragraph", "heading", "table"):
                yield node
            elif kind == "image":
                self.body.picture(b64decode(node.get("data") or ""))
            elif kind in ("footnote", "endnote") and node.get("marker") == "comment":
                text = self.text(node.get("content"))
                author = f" by {node['author']}" if node.get("author") else ""
                self.body.aside(f"Comment{author}: {text}", "comments")
            elif kind in ("footnote", "endnote"):
                self.body.footnote(self.text(node.get("content")), kind)
            else:
                nested = [node["nested"]] if node.get("nested") else []
                yield from self._blocks(node.get("items") or (node.get("content") or []) + nested)

    def _paragraph(self, node: Node) -> str:
        runs, stored = [], ""
        for span in node.get("content") or []:
            text, height = span.get("text") or "", span.get("vertical_align")
            if span["type"] == "line_break":
                text = "\n"
            stored += text
            text, font = text.translate(self._signs), span.get("font_name") or ""
            up, down = height == "superscript", height == "subscript"
            runs.append(Run(text, bool(span.get("strikethrough")), up, down, font=font))
            self.body.link(text, span.get("hyperlink") or "")
            if not font and _PRIVATE.search(text):
                self.body.notes.append(
                    "It has signs from a font that could not be told, which are read as those of"
                    " the Symbol font. To be sure of them, save it as DOCX."
                )
        waiting = self._labels.get(_letters(stored))
        label, text = waiting.popleft() if waiting else "", marked(runs)
        return text and f"{label} {text}".lstrip()

    def _boxes(self, table: Node) -> list[list[Box]]:
        return [
            [
                Box(
                    self.text(cell.get("content")),
                    rows=cell.get("row_span") or 1,
                    columns=cell.get("col_span") or 1,
                    is_header=bool(row.get("is_header")),
                    fill=f"#{bytes(rgb).hex().upper()}"
                    if (rgb := cell.get("background_color"))
                    else "",
                )
                for cell in row["cells"]
            ]
            for row in table["rows"]
        ]


def _label(blocks: list[anydoc.Block], labels: Labels, label: str = "") -> None:
    for block in blocks:
        if block.content is not None:
            labels[_letters(_plain(block.content))].append(label)
        elif listed := block.list:
            for number, item in enumerate(listed.items, listed.start):
                counted = f"{numeral(number, _NUMERALS.get(listed.marker, '1'))}."
                is_bullet = listed.marker == "bullet"
                _label(item.blocks, labels, "" if is_bullet else item.marker_label or counted)
        elif block.table:
            cells = (slot.cell for row in block.table.grid for slot in row if slot.cell)
            _label([inner for cell in cells for inner in cell.blocks], labels)
        label = ""


def _plain(inlines: list[anydoc.Inline]) -> str:
    return "".join(inline.text or _plain(inline.content or []) for inline in inlines)


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text)
