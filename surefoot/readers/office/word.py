"""Word documents."""

from collections.abc import Iterator
from dataclasses import replace

from surefoot.readers.office.body import TRACKED
from surefoot.readers.office.drawings import Drawings
from surefoot.readers.office.equations import office_math
from surefoot.readers.office.numbering import Numbering
from surefoot.readers.package import Element, Package, tag_of, value_of
from surefoot.readers.perception import Perception
from surefoot.readers.runs import TICKS, Run, marked
from surefoot.readers.spans import Box, table_of
from surefoot.results import Attachment
from surefoot.sources.lines import row_text
from surefoot.sources.source import Passage, Source, Table

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_TEXT = {"moveFrom", "Fallback", "pPr", "rPr", "rt"}
_LOOKS = ("strike", "dstrike", "vertAlign", "vanish", "rFonts")
_OFF = ("0", "false", "off")
_DRAWN = {"drawing", "pict", "object", "altChunk"}


def read_word(attachment: Attachment, _: Perception) -> list[Source]:
    return [_Document(Package(attachment)).read()]


class _Document:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.main = package.main_part("word/document.xml")
        self.drawings = Drawings(package)
        self.numbering = Numbering(next((root for _, root in self._parts("numbering")), None))
        self.styles = {
            value_of(style, "styleId"): style
            for _, root in self._parts("styles")
            for style in root.iterfind("{*}style")
        }
        self.lineages: dict[str, list[Element]] = {}
        self.heading = ""
        self.paragraphs = self.tables = 0
        self.references: dict[str, dict[str, int]] = {"footnote": {}, "endnote": {}}
        self.commented: dict[str, str] = {}

    def read(self) -> Source:
        body = self.package.xml(self.main)
        source = Source(title=self.package.name, blocks=list(self._blocks(body, self.main)))
        self.heading = ""
        for kind, numbers in self.references.items():
            for part, root in self._parts(f"{kind}s"):
                for note in root:
                    if number := numbers.get(value_of(note, "id")):
                        label = f"{kind} {number}"
                        source.blocks.extend(self._labelled(note, part, label, label.capitalize()))
        for part, root in self._parts("comments"):
            for comment in root:
                where = self.commented.get(value_of(comment, "id"), "comments")
                author = value_of(comment, "author")
                label = f"Comment by {author}" if author else "Comment"
                source.blocks.extend(self._labelled(comment, part, where, label))
        for kind in ("header", "footer"):
            for part, root in self._parts(kind):
                source.blocks.extend(self._blocks(root, part, f"page {kind}"))
        if next(body.iter("{*}del", "{*}ins"), None) is not None:
            source.notes.append(TRACKED)
        return self.drawings.added_to(source)

    def _parts(self, kind: str) -> list[tuple[str, Element]]:
        return [(part, self.package.xml(part)) for part in self.package.related(self.main, kind)]

    def _labelled(self, node: Element, part: str, where: str, label: str) -> list[Passage | Table]:
        blocks = list(self._blocks(node, part, where))
        if blocks and isinstance(first := blocks[0], Passage):
            blocks[0] = first.model_copy(update={"text": f"{label}: {first.text}"})
        return blocks

    def _blocks(self, parent: Element, part: str, where: str = "") -> Iterator[Passage | Table]:
        """`where` is given for all but the body, whose paragraphs are counted."""
        for node in parent:
            tag = tag_of(node)
            if tag == "p":
                yield from self._paragraph(node, part, where)
            elif tag == "tbl":
                yield from self._table(node, part)
            elif tag in _DRAWN:
                yield from self.drawings.shapes(node, part, where or "body", self.heading)
            elif tag not in _NOT_TEXT:
                yield from self._blocks(node, part, where)

    def _paragraph(self, node: Element, part: str, place: str) -> Iterator[Passage | Table]:
        where = place or f"paragraph {self.paragraphs + 1}"
        drawn: list[Element] = []
        in_cell = node.getparent() is not None and tag_of(node.getparent()) == "tc"
        looks = self._looks(value_of(node.find("{*}pPr/{*}pStyle")))
        text = marked(self._runs(node, drawn, where, looks), accepted=in_cell)
        label = ""
        name = self._property(node, "numPr/{*}numId")
        if name and node.find("{*}pPr/{*}rPr/{*}del") is None:
            label = self.numbering.next_label(name, int(self._property(node, "numPr/{*}ilvl") or 0))
        if text:
            text = f"{label} {text}".strip()
            self.paragraphs += not place
            if not place and self._is_heading(node):
                self.heading = " ".join(text.split())
            yield Passage(text=text, where=where, heading=self.heading)
        for link in node.iterfind("{*}hyperlink"):
            self.drawings.link(link, part, marked(self._runs(link, [], where, looks)), text)
        for drawing in drawn:
            yield from self.drawings.shapes(drawing, part, where, self.heading)
            for box in drawing.iter("{*}txbxContent"):
                if next(box.iterancestors("{*}drawing", "{*}pict", "{*}object")) is drawing:
                    yield from self._blocks(box, part, f"{where}, text box")

    def _runs(
        self, parent: Element, drawn: list[Element], where: str, looks: dict[str, str]
    ) -> Iterator[Run]:
        for node in parent:
            tag = tag_of(node)
            if tag in ("t", "delText"):
                yield from _run(node.text or "", looks)
            elif tag == "rPr":
                looks = looks | self._looks(value_of(node.find("{*}rStyle"))) | _looks_of(node)
            elif tag == "sym":
                sign = chr(int(value_of(node, "char") or "FFFD", 16))
                yield from _run(sign, looks | {"rFonts": value_of(node, "font")})
            elif tag in _CHARACTERS:
                yield from _run(_CHARACTERS[tag], looks | {"rFonts": ""})
            elif tag == "checkBox":
                state = [*node.iterfind("{*}checked"), *node.iterfind("{*}default")]
                yield Run(TICKS[bool(state) and value_of(state[0]) not in _OFF])
            elif tag == "ddList":
                chosen = int(value_of(node.find("{*}result")) or 0)
                entries = node.findall("{*}listEntry")[chosen : chosen + 1]
                yield from (Run(value_of(entry)) for entry in entries)
            elif tag in ("footnoteReference", "endnoteReference"):
                numbers = self.references[tag.removesuffix("Reference")]
                yield Run(f"[{numbers.setdefault(value_of(node, 'id'), len(numbers) + 1)}]")
            elif tag == "commentReference":
                self.commented[value_of(node, "id")] = where
            elif tag in _DRAWN:
                drawn.append(node)
            elif tag in ("oMath", "oMathPara"):
                yield from _run(office_math(node), looks)
            elif tag not in _NOT_TEXT:
                yield from self._runs(
                    node, drawn, where, looks | {"del": ""} if tag == "del" else looks
                )

    def _lineage(self, name: str) -> list[Element]:
        """A style, and then the styles that it is based on."""
        if name not in self.lineages:
            found = self.lineages[name] = []
            style = self.styles.get(name)
            while style is not None and len(found) < 20:
                found.append(style)
                style = self.styles.get(value_of(style.find("{*}basedOn")))
        return self.lineages[name]

    def _looks(self, name: str) -> dict[str, str]:
        stated = (rPr for style in self._lineage(name)[::-1] for rPr in style.iterfind("{*}rPr"))
        return {key: value for rPr in stated for key, value in _looks_of(rPr).items()}

    def _property(self, paragraph: Element, path: str) -> str:
        """The paragraph's own, or else its style's."""
        for holder in (paragraph, *self._lineage(value_of(paragraph.find("{*}pPr/{*}pStyle")))):
            if (found := holder.find(f"{{*}}pPr/{{*}}{path}")) is not None:
                return value_of(found)
        return ""

    def _is_heading(self, paragraph: Element) -> bool:
        style = self.styles.get(value_of(paragraph.find("{*}pPr/{*}pStyle")))
        name = "" if style is None else value_of(style.find("{*}name")).lower()
        level = self._property(paragraph, "outlineLvl")
        return name.startswith(("heading", "title")) or level not in ("", "9")

    def _table(self, node: Element, part: str) -> Iterator[Passage | Table]:
        self.tables += 1
        where = f"table {self.tables}"
        inner: list[Table] = []
        boxes: list[list[Box]] = []
        above: dict[int, tuple[int, int]] = {}
        for row in _own(node, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            column = int(value_of(row.find("{*}trPr/{*}gridBefore")) or 0)
            boxes.append([Box("", columns=column)] if column else [])
            is_header = row.find("{*}trPr/{*}tblHeader") is not None
            for cell in _own(row, "tc"):
                box = self._box(cell, part, where, inner)
                merge = cell.find("{*}tcPr/{*}vMerge")
                goes_on = merge is not None and value_of(merge) != "restart" and not box.text
                if goes_on and column in above:
                    r, c = above[column]
                    boxes[r][c] = replace(boxes[r][c], rows=len(boxes) - r)
                else:
                    above[column] = len(boxes) - 1, len(boxes[-1])
                    boxes[-1].append(replace(box, is_header=is_header))
                column += box.columns
        if sum(map(len, boxes)) == 1:  # A frame around some text.
            text = "".join(box.text for row in boxes for box in row)
            yield from [Passage(text=text, where=where, heading=self.heading)] if text else []
        elif table := table_of(boxes, name=self.package.name, title=self.heading, where=where):
            yield table
        yield from inner

    def _box(self, cell: Element, part: str, where: str, inner: list[Table]) -> Box:
        lines: list[str] = []
        for block in self._blocks(cell, part, where):
            if isinstance(block, Table):
                inner.append(block)
                lines += [row_text(block.columns), *map(row_text, block.rows)]
            else:
                lines.append(block.text)
        fill = value_of(cell.find("{*}tcPr/{*}shd"), "fill").upper()
        return Box(
            "\n".join(lines),
            columns=int(value_of(cell.find("{*}tcPr/{*}gridSpan")) or 1),
            fill=f"#{fill}" if len(fill) == 6 else "",
        )


def _looks_of(properties: Element) -> dict[str, str]:
    looks = {}
    for node in properties:
        tag = tag_of(node)
        if tag in _LOOKS:
            looks[tag] = value_of(node, "ascii" if tag == "rFonts" else "val") or "on"
    return looks


def _run(text: str, looks: dict[str, str]) -> Iterator[Run]:
    if looks.get("vanish", "off") in _OFF:
        yield Run(
            text,
            struck=looks.get("strike", "off") not in _OFF or looks.get("dstrike", "0") not in _OFF,
            raised=looks.get("vertAlign") == "superscript",
            lowered=looks.get("vertAlign") == "subscript",
            deleted="del" in looks,
            font=looks.get("rFonts", ""),
        )


def _own(parent: Element, tag: str) -> Iterator[Element]:
    """Rows or cells, also inside content controls, but not those of an inner table."""
    for node in parent:
        if tag_of(node) == tag:
            yield node
        elif tag_of(node) in ("sdt", "sdtContent", "customXml"):
            yield from _own(node, tag)
