"""Word and PowerPoint 97-2003, as office-oxide parses them."""

import re
from base64 import b64decode
from collections import defaultdict, deque
from collections.abc import Iterator
from io import BytesIO
from typing import Any, Literal

import office_oxide
import olefile

from surefoot.readers.messages import corrupt
from surefoot.readers.office.body import Body
from surefoot.readers.office.powerpoint97 import comments_in
from surefoot.readers.office.word97 import Word97
from surefoot.readers.office.word97_edits import flatten_inner_tables, put_stand_ins
from surefoot.readers.office.word97_lists import labelled_paragraphs
from surefoot.readers.package import LEGACY_OFFICE, encrypted
from surefoot.readers.perception import Perception
from surefoot.readers.runs import Run, marked
from surefoot.readers.spans import Box
from surefoot.results import Attachment
from surefoot.sources.lines import row_text
from surefoot.sources.source import Source

Node = dict[str, Any]

_MARGINS = [f"{pages}{kind}" for kind in ("header", "footer") for pages in ("", "first_page_")]
_PRIVATE = re.compile(r"[\uf020-\uf0fa]")


def read_doc(attachment: Attachment, _: Perception) -> list[Source]:
    sections = _sections(attachment, "doc")
    reader = _Reader(Body(attachment.name))
    if "Equation Native".encode("utf-16-le") in attachment.data:
        reader.body.notes.append("Its equations were not read. To have them read, save it as DOCX.")
    with olefile.OleFileIO(edited := BytesIO(attachment.data), write_mode=True) as ole:
        if ole.exists("0Table") or ole.exists("1Table"):
            reader.signs = put_stand_ins(file := Word97(ole))
            for text, label in labelled_paragraphs(file):
                reader.labels[_letters(text)].append(label)
            flatten_inner_tables(file)
            ole.write_stream("WordDocument", bytes(file.main))
        else:
            reader.body.notes.append(
                "It is in the format of Word 95 or earlier, of which only the plain text is read."
                " To have its tables and list numbers read, save it as DOCX."
            )
        if (data := edited.getvalue()) != attachment.data:
            sections = _sections(Attachment(attachment.name, data), "doc")
    for section in sections:
        reader.add(section.get("elements"))
        for margin in _MARGINS:
            text = reader.text((section.get(margin) or {}).get("content"))
            reader.body.aside(text, f"page {margin[-6:]}")
    return [reader.body.source()]


def read_ppt(attachment: Attachment, _: Perception) -> list[Source]:
    reader = _Reader(body := Body(attachment.name))
    for number, slide in enumerate(_sections(attachment, "ppt"), 1):
        body.place, body.heading = f"slide {number}", ""
        if slide.get("hidden"):
            body.notes.append(f"Slide {number} is hidden in the show, and is included.")
        reader.add(slide.get("elements"))
        reader.add((slide.get("footer") or {}).get("content"))
        body.place += ", notes"
        reader.add(slide.get("speaker_notes"))
    for number, author, text in comments_in(attachment.data):
        body.place = f"slide {number}"
        body.comment(text, author)
    return [body.source()]


def _sections(attachment: Attachment, kind: Literal["doc", "ppt"]) -> list[Node]:
    if not attachment.data.startswith(LEGACY_OFFICE):
        raise corrupt(attachment.name)
    try:
        return list(office_oxide.Document.from_bytes(attachment.data, kind).to_ir()["sections"])
    except office_oxide.OfficeOxideError as error:
        # The library has one class for all its errors.
        if "encrypt" in str(error).lower():
            raise encrypted(attachment.name) from error
        raise


class _Reader:
    def __init__(self, body: Body) -> None:
        self.body = body
        self.labels: dict[str, deque[str]] = defaultdict(deque)
        """What stands before each paragraph, by the paragraph's letters, in order."""
        self.signs: dict[int, str] = {}
        """What each stand-in letter stands for."""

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
            text, font = text.translate(self.signs), span.get("font_name") or ""
            up, down = height == "superscript", height == "subscript"
            runs.append(Run(text, bool(span.get("strikethrough")), up, down, font=font))
            self.body.link(text, span.get("hyperlink") or "")
            if not font and _PRIVATE.search(text):
                self.body.notes.append(
                    "It has signs from a font that could not be told, which are read as those of"
                    " the Symbol font. To be sure of them, save it as DOCX."
                )
        waiting = self.labels.get(_letters(stored))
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


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text)
