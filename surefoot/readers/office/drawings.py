"""Shapes, tables, charts, diagrams and pictures, which all Office formats draw alike."""

from collections.abc import Iterator
from functools import cache

from surefoot.readers.messages import listed
from surefoot.readers.office.body import MAX_PICTURES
from surefoot.readers.office.equations import office_math
from surefoot.readers.office.numbering import bullet, numeral
from surefoot.readers.package import Element, Package, tag_of, value_of
from surefoot.readers.runs import Run, marked
from surefoot.readers.spans import Box, check_size, table_of
from surefoot.sources.source import Cell, Link, Passage, Picture, Source, Table

_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_BRACKETS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_REPEATED_ON_EVERY_SLIDE = {"sldNum", "sldImg", "hdr"}


class Drawings:
    """Gathers one file's links and pictures as its parts are read."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self.relations = cache(package.relations)
        self._links: list[Link] = []
        self._pictures: dict[str, str] = {}
        self._objects: list[str] = []
        self._counts: dict[int, tuple[tuple[str, int], int]] = {}

    def shapes(self, node: Element, part: str, where: str, heading: str) -> list[Passage | Table]:
        """All that is drawn at or under `node`, which lies in `part`."""
        tag = tag_of(node)
        if tag == "Fallback" or placeholder(node) in _REPEATED_ON_EVERY_SLIDE:
            return []
        if tag == "tbl":
            return self._table(node, part, where, heading)
        if tag == "p":
            text = self._text(node, part)
            return [Passage(text=text, where=where, heading=heading)] if text else []
        if tag == "chart" and (chart := self._target(node, part, "id")):
            return list(_chart(self._package.xml(chart), where, self._package.name))
        if tag == "relIds" and (diagram := self._target(node, part, "dm")):
            return self.shapes(self._package.xml(diagram), diagram, where, heading)
        if tag in ("cNvPr", "docPr") and (described := " ".join(node.get("descr", "").split())):
            return [Passage(text=f"Alt text: {described}", where=where, heading=heading)]
        if tag in ("blip", "imagedata"):
            if picture := self._target(node, part, "embed" if tag == "blip" else "id"):
                self._pictures.setdefault(picture, where)
        elif tag in ("oleObj", "OLEObject", "videoFile", "audioFile", "altChunk"):
            self._objects.append(where)
        elif tag == "txbxContent":  # Word's own paragraphs, which its reader takes.
            return []
        return [block for child in node for block in self.shapes(child, part, where, heading)]

    def link(self, node: Element, part: str, text: str, context: str) -> None:
        relation = self.relations(part).get(value_of(node, "id"))
        if relation and relation.target.startswith(("http://", "https://")):
            self._links.append(Link(text=text, url=relation.target, context=context[:140]))

    def added_to(self, source: Source) -> Source:
        source.links.extend(self._links)
        for part, where in self._pictures.items() if source.blocks else []:
            is_plain = part.lower().endswith((".png", ".jpg", ".jpeg"))
            if is_plain and len(source.pictures) < MAX_PICTURES:
                source.pictures.append(Picture(where=where, data=self._package.read(part)))
        for kind, places in (("pictures", self._pictures.values()), ("objects", self._objects)):
            if places:
                where = listed(list(dict.fromkeys(places)))
                source.notes.append(f"Embedded {kind} were not read: {where}.")
        return source

    def _target(self, node: Element, part: str, attribute: str) -> str:
        relation = self.relations(part).get(value_of(node, attribute))
        return relation.target if relation and relation.target in self._package else ""

    def _text(self, paragraph: Element, part: str) -> str:
        text = text_of(paragraph)
        for link in paragraph.iterfind("{*}r/{*}rPr/{*}hlinkClick"):
            self.link(link, part, text_of(link.getparent().getparent()), text)
        if (above := paragraph.getprevious()) is None or tag_of(above) != "p":
            self._counts = {}
        return text and f"{self._label(paragraph)} {text}".lstrip()

    def _label(self, paragraph: Element) -> str:
        """A list goes on until another kind of paragraph stands at its depth, or further out."""
        depth = int(value_of(paragraph.find("{*}pPr"), "lvl") or 0)
        before, count = self._counts.get(depth, (None, 0))
        self._counts = {d: state for d, state in self._counts.items() if d < depth}
        if (numbered := paragraph.find("{*}pPr/{*}buAutoNum")) is None:
            font = value_of(paragraph.find("{*}pPr/{*}buFont"), "typeface")
            return bullet(value_of(paragraph.find("{*}pPr/{*}buChar"), "char"), font)
        kind, start = scheme = numbered.get("type", ""), int(numbered.get("startAt", 1))
        count = count + 1 if scheme == before else start
        self._counts[depth] = scheme, count
        pattern = next((_BRACKETS[end] for end in _BRACKETS if kind.endswith(end)), "{}.")
        return pattern.format(numeral(count, _NUMERALS.get(kind[:7], "1")))

    def _table(self, node: Element, part: str, where: str, title: str) -> list[Passage | Table]:
        has_header = value_of(node.find("{*}tblPr"), "firstRow") in ("1", "true")
        boxes = [
            [
                Box(
                    "\n".join(self._text(p, part) for p in cell.iter("{*}p")).strip(),
                    rows=int(cell.get("rowSpan", 1)),
                    columns=int(cell.get("gridSpan", 1)),
                    is_header=has_header and index == 0,
                    fill=f"#{rgb.upper()}"
                    if (rgb := value_of(cell.find("{*}tcPr/{*}solidFill/{*}srgbClr")))
                    else "",
                )
                for cell in row.iterfind("{*}tc")
                if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}
            ]
            for index, row in enumerate(node.iterfind("{*}tr"))
        ]
        table = table_of(boxes, name=self._package.name, title=title, where=where)
        return [table] if table else []


def placeholder(shape: Element) -> str:
    """The role that a slide's layout gives the shape, such as `title`."""
    is_shape = tag_of(shape) == "sp"
    return value_of(shape.find("{*}nvSpPr/{*}nvPr/{*}ph"), "type") if is_shape else ""


def text_of(node: Element) -> str:
    return marked(_runs(node))


def _runs(node: Element) -> Iterator[Run]:
    tag = tag_of(node)
    if tag == "t":
        looks = node.getparent().find("{*}rPr")
        height = float(value_of(looks, "baseline").rstrip("%") or 0)
        is_private = "\uf020" <= (node.text or "")[:1] <= "\uf0ff"
        font = node.getparent().find("{*}rPr/{*}sym" if is_private else "{*}rPr/{*}latin")
        struck = value_of(looks, "strike") in ("sngStrike", "dblStrike")
        yield Run(node.text or "", struck, height > 0, height < 0, font=value_of(font, "typeface"))
    elif tag == "br":
        yield Run("\n")
    elif tag == "oMath":
        yield Run(office_math(node))
    elif tag != "Fallback":
        for child in node:
            yield from _runs(child)


def _chart(root: Element, where: str, name: str) -> Iterator[Passage | Table]:
    """Its titles, and the values that the file keeps for drawing it."""
    titles = [title for node in root.iter("{*}title") if (title := text_of(node))]
    title = f"Chart: {'; '.join(titles)}" if titles else "Chart"
    if titles:
        yield Passage(text=title, where=where)
    tables: dict[tuple[str, ...], list[tuple[str, dict[int, str]]]] = {}
    for series in root.iter("{*}ser"):
        labels, values = _points(series, "cat", "xVal"), _points(series, "val", "yVal")
        count = max([*labels, *values], default=-1) + 1
        check_size(count, 10, name)
        key = tuple(labels.get(n, str(n + 1)) for n in range(count))
        label = " ".join(node.text or "" for node in series.iterfind("{*}tx//{*}v"))
        tables.setdefault(key, []).append((label, values))
    for key, columns in tables.items():
        rows: list[list[Cell]] = [
            [label, *(values.get(n, "") for _, values in columns)] for n, label in enumerate(key)
        ]
        if rows:
            names = ["Category", *(label for label, _ in columns)]
            yield Table(title=title, where=where, columns=names, rows=rows)


def _points(series: Element, *tags: str) -> dict[int, str]:
    points: dict[int, str] = {}
    for tag in tags:
        for point in series.iterfind(f"{{*}}{tag}//{{*}}pt"):
            index = int(point.get("idx"))
            points[index] = f"{point.findtext('{*}v', '')} {points.get(index, '')}".strip()
    return points
