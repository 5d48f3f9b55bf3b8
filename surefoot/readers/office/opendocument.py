"""OpenDocument texts and presentations."""

from collections.abc import Iterator

from surefoot.readers.office.body import TRACKED, Body
from surefoot.readers.office.equations import mathml
from surefoot.readers.office.numbering import bullet, numeral
from surefoot.readers.package import Element, Package, beside, encrypted, tag_of, value_of
from surefoot.readers.perception import Perception
from surefoot.readers.runs import TICKS, Run, marked
from surefoot.readers.spans import Box, check_repeats, check_size
from surefoot.results import Attachment
from surefoot.sources.lines import row_text
from surefoot.sources.source import Source

Looks = dict[str, str]
Listed = tuple[str, int, dict[int, int]]
"""The style, the depth and the counts of the list that something lies in."""
Part = tuple[str, bool] | list[list[Box]]
"""A paragraph, with whether it is a heading, or a table."""

_MANIFEST = "META-INF/manifest.xml"
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_NOT_TEXT = {"tracked-changes", "forms", "notes", "number", "ruby-text", "page-number"}
_MARGINS = [f"{{*}}{kind}{side}" for kind in ("header", "footer") for side in ("", "-first")]


def read_opendocument(attachment: Attachment, _: Perception) -> list[Source]:
    package = Package(attachment)
    is_locked = _MANIFEST in package and b"encryption-data" in package.read(_MANIFEST)
    if is_locked:
        raise encrypted(attachment.name)
    return [_Document(package).read()]


class _Document:
    def __init__(self, package: Package) -> None:
        self.package, self.body = package, Body(package.name)
        self.content = package.xml("content.xml")
        self.shared = package.xml("styles.xml") if "styles.xml" in package else self.content
        self.styles: dict[str, Element] = {}
        self.looks: dict[str, Looks] = {}
        self.named = {
            value_of(node, "id"): node
            for node in self.content.iter("{*}changed-region", "{*}checkbox", "{*}radio")
        }
        self.counts: dict[str, dict[int, int]] = {}
        """Of each list, by its id and by its style's name."""
        self.opened: set[str] = set()
        self.repeated = 0

    def read(self) -> Source:
        body = self.body
        self._use_styles(self.shared, self.content)
        pages = self.content.findall("{*}body/{*}presentation/{*}page")
        for number, page in enumerate(pages, 1):
            body.place, body.heading = f"slide {number}", ""
            if self._looks(page).get("visibility") == "hidden":
                body.notes.append(f"Slide {number} is hidden in the show, and is included.")
            titles = [node for node in page if value_of(node, "class") == "title"]
            for title in titles:
                body.paragraph(" ".join(self._text(title).split()), is_heading=True)
                page.remove(title)
            self._add(page)
            body.place += ", notes"
            for notes in page.iterfind("{*}notes"):
                self._add(notes)
        for footer in self.content.iter("{*}footer-decl"):
            body.aside((footer.text or "").strip(), "slide footer")
        if not pages:
            self._add(self.content.find("{*}body"))
            # Each file names its automatic styles for itself.
            self._use_styles(self.shared)
            for margin in self.shared.iter(*_MARGINS):
                body.aside(self._text(margin), f"page {tag_of(margin)[:6]}")
        if self.content.find(".//{*}changed-region") is not None:
            body.notes.append(TRACKED)
        return body.source()

    def _use_styles(self, *roots: Element) -> None:
        kinds = "{*}style", "{*}list-style", "{*}outline-style", "{*}font-face"
        self.looks = {}
        self.styles = {
            f"{tag_of(node)} {value_of(node, 'name') * (tag_of(node) != 'outline-style')}": node
            for root in roots
            for node in root.iter(*kinds)
        }

    def _looks(self, node: Element) -> Looks:
        name = value_of(node, "style-name")
        if name not in self.looks:
            looks: Looks = {}
            style = self.styles.get(f"style {name}")
            for _ in range(20):
                if style is None:
                    break
                stated = (item for holder in (style, *style) for item in holder.items())
                looks = {key.rpartition("}")[2]: value for key, value in stated} | looks
                style = self.styles.get(f"style {value_of(style, 'parent-style-name')}")
            face = self.styles.get(f"font-face {looks.get('font-name')}")
            if font := value_of(face, "font-family") or looks.get("font-name"):
                looks["font-family"] = font
            self.looks[name] = looks
        return self.looks[name]

    def _add(self, parent: Element) -> None:
        for part in self._parts(parent):
            if isinstance(part, list):
                self.body.table(part)
            else:
                self.body.paragraph(part[0], is_heading=part[1])

    def _text(self, parent: Element) -> str:
        return _flat(self._parts(parent))

    def _parts(self, parent: Element, listed: Listed | None = None) -> Iterator[Part]:
        for node in parent:
            tag = tag_of(node)
            if tag in ("p", "h"):
                yield from self._paragraph(node, is_listed=bool(listed))
            elif tag == "list":
                yield from self._list(node, listed)
            elif tag == "table":
                yield self._table(node)
            elif tag == "annotation":
                self.body.comment(self._text(node), node.findtext("{*}creator", ""))
            elif tag in ("object", "object-ole", "plugin"):
                yield from self._object(node)
            elif tag == "image":
                # After a table or an object, it is only a preview.
                if node.getprevious() is None:
                    part = beside("", value_of(node, "href"))
                    is_new = part in self.package and part not in self.opened
                    self.body.picture(self.package.read(part) if is_new else b"")
                    self.opened.add(part)
            elif tag == "desc" and (described := " ".join((node.text or "").split())):
                yield f"Alt text: {described}", False
            elif tag not in _NOT_TEXT:
                yield from self._parts(node, listed)

    def _paragraph(self, node: Element, is_listed: bool) -> Iterator[Part]:
        drawn: list[Part] = []
        in_cell = tag_of(node.getparent()) == "table-cell"
        text = marked(self._runs(node, self._looks(node), drawn), accepted=in_cell)
        is_heading = tag_of(node) == "h"
        if text and is_heading and not is_listed and value_of(node, "is-list-header") != "true":
            depth = int(value_of(node, "outline-level") or 1)
            counts = self.counts.setdefault("outline-style ", {})
            text = f"{self._label('outline-style ', depth, counts, node)} {text}".lstrip()
        yield text, is_heading
        yield from drawn

    def _runs(self, parent: Element, looks: Looks, drawn: list[Part]) -> Iterator[Run]:
        yield _run(parent.text, looks)
        for node in parent:
            tag = tag_of(node)
            if tag in _CHARACTERS:
                yield _run(" ", looks)._replace(text=_CHARACTERS[tag])
            elif tag == "note":
                kind = "endnote" if value_of(node, "note-class") == "endnote" else "footnote"
                yield Run(self.body.footnote(self._text(node), kind))
            elif tag == "annotation":
                self.body.comment(self._text(node), node.findtext("{*}creator", ""))
            elif tag == "change":
                change = self.named.pop(value_of(node, "change-id"), None)
                yield Run("" if change is None else self._text(change), deleted=True)
            elif tag == "control" and value_of(node, "control") in self.named:
                box = self.named[value_of(node, "control")]
                state = value_of(box, "current-state") or value_of(box, "current-selected")
                yield Run(f"{TICKS[state in ('checked', 'true')]} {value_of(box, 'label')}")
            elif tag == "fieldmark" and value_of(node, "type").endswith("CHECKBOX"):
                yield Run(TICKS[any(value_of(each, "value") == "true" for each in node)])
            elif ":drawing:" in node.tag and node.find("{*}object") is not None:
                yield Run(self._text(node))
            elif ":drawing:" in node.tag:
                drawn += self._parts(node)
            elif tag not in _NOT_TEXT:
                yield from self._runs(node, looks | self._looks(node), drawn)
                if tag == "a":
                    self.body.link("".join(node.itertext()), value_of(node, "href"))
            yield _run(node.tail, looks)

    def _list(self, node: Element, outer: Listed | None) -> Iterator[Part]:
        style, depth, counts = outer or ("", 0, {})
        first = node.find("*/{*}p")
        inherited = "" if first is None else self._looks(first).get("list-style-name", "")
        style = value_of(node, "style-name") or style or inherited
        if not outer:
            goes_on = value_of(node, "continue-numbering") == "true"
            counts = self.counts.get(value_of(node, "continue-list") or style * goes_on, {})
            self.counts |= {name: counts for name in (style, value_of(node, "id")) if name}
        for item in node:
            label = ""
            if tag_of(item) == "list-item" and len(item) and tag_of(item[0]) != "list":
                label = self._label(f"list-style {style}", depth + 1, counts, item)
            for part in self._parts(item, (style, depth + 1, counts)):
                if label and isinstance(part, tuple) and part[0]:
                    part = f"{label} {part[0]}", part[1]
                label = ""
                yield part

    def _label(self, style: str, depth: int, counts: dict[int, int], item: Element) -> str:
        levels = {int(value_of(level, "level") or 1): level for level in self.styles.get(style, ())}
        if (level := levels.get(depth)) is None:
            return ""
        for outer in levels:
            start = int(value_of(levels[outer], "start-value") or 1)
            if outer > depth:
                counts.pop(outer, None)
            else:
                counts.setdefault(outer, start - (outer == depth))
        counts[depth] = int(value_of(item, "start-value") or counts[depth] + 1)
        if not value_of(level, "num-format"):
            font = level.find("{*}text-properties")
            name = value_of(font, "font-family") or value_of(font, "font-name")
            return bullet(value_of(level, "bullet-char"), name)
        top = depth - int(value_of(level, "display-levels") or 1)
        numbers = [
            numeral(counts[n], value_of(levels[n], "num-format")[:1])
            for n in sorted(levels)
            if top < n <= depth
        ]
        number = ".".join(filter(None, numbers))
        return f"{value_of(level, 'num-prefix')}{number}{value_of(level, 'num-suffix')}"

    def _table(self, table: Element) -> list[list[Box]]:
        rows: list[list[Box]] = []
        for row in table:
            for each in [row] if tag_of(row) == "table-row" else row.iterfind("{*}table-row"):
                boxes: list[Box] = []
                for cell in each.iterfind("{*}table-cell"):
                    box = self._box(cell, is_header=tag_of(row) == "table-header-rows")
                    boxes += [box] * self._times(cell, "columns", len(box.text) + 1)
                size = sum(len(box.text) + 1 for box in boxes) + 1
                rows += [boxes] * self._times(each, "rows", size)
                check_size(len(rows), len(boxes), self.package.name)
        return rows

    def _times(self, node: Element, way: str, size: int) -> int:
        times = max(int(value_of(node, f"number-{way}-repeated") or 1), 1)
        self.repeated += (times - 1) * (size + 20)
        check_repeats(self.repeated, self.package.name)
        return times

    def _box(self, cell: Element, is_header: bool) -> Box:
        looks = self._looks(cell)
        fill = looks.get("background-color") or looks.get("fill-color", "")
        return Box(
            self._text(cell),
            rows=int(value_of(cell, "number-rows-spanned") or 1),
            columns=int(value_of(cell, "number-columns-spanned") or 1),
            is_header=is_header,
            fill=fill.upper() if fill.startswith("#") else "",
        )

    def _object(self, node: Element) -> list[Part]:
        """An equation, or the data of a chart."""
        part = beside("", f"{value_of(node, 'href')}/content.xml")
        if part in self.package and part not in self.opened:
            self.opened.add(part)
            if tag_of(root := self.package.xml(part)) == "math":
                return [(mathml(root), False)]
            if (chart := root.find("{*}body/{*}chart")) is not None:
                return list(self._parts(chart))
        self.body.unread()
        return []


def _run(text: str | None, looks: Looks) -> Run:
    if not text or looks.get("display") == "none":
        return Run("")
    height = looks.get("text-position", "0").split()[0].rstrip("%")
    rise = {"super": 1.0, "sub": -1.0}.get(height) or float(height)
    struck = looks.get("text-line-through-style", "none") != "none"
    text = text.replace("\n", " ")
    return Run(text, struck, rise > 0, rise < 0, font=looks.get("font-family", ""))


def _flat(parts: Iterator[Part]) -> str:
    lines: list[str] = []
    for part in parts:
        if isinstance(part, list):
            lines += [row_text([box.text for box in row]) for row in part]
        else:
            lines.append(part[0])
    return "\n".join(filter(None, lines))
