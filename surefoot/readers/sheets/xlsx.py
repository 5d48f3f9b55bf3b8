"""The marks of XLSX sheets.

Sheet XML is searched, not parsed: building every cell takes ten times as long as reading the
values, and few cells carry a mark.
"""

import html
import re
from functools import lru_cache

from surefoot.readers.limits import Tally
from surefoot.readers.office.drawings import Drawings
from surefoot.readers.package import (
    MAX_UNPACKED_BYTES,
    Element,
    Package,
    beside,
    check_unpacked,
    parse_xml,
    value_of,
)
from surefoot.readers.runs import Run, marked
from surefoot.readers.sheets.marks import Marks
from surefoot.readers.sheets.styles import is_struck, styles_of
from surefoot.readers.spans import MAX_CELLS, check_size
from surefoot.sources.lines import column_letters

_ADDRESS = re.compile(rb"""\br=["']([A-Z]{1,3})(\d+)""")
_FORMULA = re.compile(
    rb"<c ([^<>]*)>\s*<f\b[^<>]*?(?:/>|>([^<]*)</f>)\s*(<v\b[^<>]*>)?([^<]*)", re.DOTALL
)
_RANGE = re.compile(rb"([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})")
_TABLE_COLUMN = re.compile(rb"(?<![\w.\x80-\xff])[\w.\x80-\xff]+\[[^\[\]]+\]")
_RICH = re.compile(rb"<(?:\w+:)?(?:vertAlign|strike)\b")
_GROUPED = re.compile(rb"""<row ([^<>]*\boutlineLevel=["']([1-7])[^<>]*)>""")
_HIDDEN = rb"""<%b ([^<>]*\bhidden=["'](?:1|true)[^<>]*)>"""
_DIMENSION = re.compile(rb"""<(?:\w+:)?dimension ref=["']\w+:([A-Z]{1,3})(\d{1,7})""")
_SHORTEST_CELL = len("<c><v>1</v></c>")


def check_stated_cells(package: Package) -> None:
    """Refuses a workbook by the sizes that its sheets state, before any of them is read. A sheet
    that is only formatted far out states more cells than its bytes could hold."""
    tally = Tally(package.name)
    for member in package.members:
        if member.file_size > 2**20 and (found := _DIMENSION.search(package.start_of(member))):
            stated = (_column(found[1]) + 1) * int(found[2])
            tally.add(cells=stated if stated * _SHORTEST_CELL <= member.file_size else 0)


class XlsxMarks:
    def __init__(self, package: Package) -> None:
        self._package = package
        workbook = package.main_part("xl/workbook.xml")
        root, relations = package.xml(workbook), package.relations(workbook)
        self._parts = {
            sheet.get("name"): relations[value_of(sheet, "id")].target
            for sheet in root.iterfind("{*}sheets/{*}sheet")
            if value_of(sheet, "id") in relations
        }
        self._styles = styles_of(package, workbook)
        self._is_stale = value_of(root.find("{*}calcPr"), "fullCalcOnLoad") in ("1", "true")
        part = beside(workbook, "sharedStrings.xml")
        shared = package.read(part) if part in package else b""
        self._lengths = list(map(len, shared.split(b"si>")[1::2]))
        entries = parse_xml(shared, package.name).iterfind("{*}si") if _is_rich(shared) else []
        self._rich = {b"%d" % n: text for n, it in enumerate(entries) if (text := _marked(it))}
        self.drawings = Drawings(package)

    def of(self, sheet: str) -> Marks:
        part = self._parts[sheet]
        xml = self._package.read(part)
        if prefix := re.search(rb"<(\w+:)worksheet\b", xml[:2000]):
            xml = xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
        self._check_extent(xml)
        self._check_shared_text(xml)
        marks = Marks()
        self._styled(xml, marks)
        self._formulas(xml, part, marks)
        self._rich_text(xml, marks)
        _hidden(xml, marks)
        _grouped(xml, marks)
        if b"<conditionalFormatting" in xml:
            marks.notes.append("Colours set by conditional formatting are not among the fills.")
        for comments in self._package.related(part, "comments"):
            marks.comments += [
                (comment.get("ref"), "".join(text.text or "" for text in comment.iter("{*}t")))
                for comment in self._package.xml(comments).iter("{*}comment")
            ]
        for drawing in self._package.related(part, "drawing"):
            root, where = self._package.xml(drawing), f"sheet {sheet}"
            marks.drawn += self.drawings.shapes(root, drawing, where, sheet)
        return marks

    def _check_extent(self, xml: bytes) -> None:
        """Values are loaded as a full rectangle, so one far cell could take all the memory."""
        last = _ADDRESS.match(xml, xml.rfind(b"<c ") + 3)
        is_narrow = not re.search(rb"""r=["'][A-Z]{2}""", xml)
        if is_narrow and last and int(last[2]) * 26 <= MAX_CELLS:
            return
        rows = columns = 0
        for cell in re.finditer(rb"""<c [^<>]*?\br=["']([A-Z]{1,3})(\d+)[^<>]*(?<!/)><[^/]""", xml):
            rows, columns = max(rows, int(cell[2])), max(columns, _column(cell[1]) + 1)
        check_size(rows, columns, self._package.name)

    def _check_shared_text(self, xml: bytes) -> None:
        """Each cell gets its own copy of a shared string, so these unpack a second time."""
        lengths = self._lengths
        if max(lengths, default=0) * xml.count(b"</v>") > MAX_UNPACKED_BYTES:
            used = map(int, re.findall(rb"""t=["']s["'][^<>]*>\s*<v>(\d{1,9})<""", xml))
            check_unpacked(self._package.name, sum(lengths[n] for n in used if n < len(lengths)), 1)

    def _styled(self, xml: bytes, marks: Marks) -> None:
        if not self._styles:
            return
        numbers = b"|".join(b"%d" % number for number in self._styles)
        for found in re.finditer(rb""" s=["'](%b)["']""" % numbers, xml):
            start = xml.rfind(b"<", 0, found.start())
            if not xml.startswith(b"<c ", start):
                continue
            address = _ADDRESS.search(xml, start, xml.find(b">", start))
            if not address:
                marks.notes.append("Fills and number formats were not read: cells lack addresses.")
                return
            marks.apply(int(address[2]) - 1, _column(address[1]), self._styles[int(found[1])])

    def _rich_text(self, xml: bytes, marks: Marks) -> None:
        found = []
        if self._rich:
            cells = re.findall(rb"""<c ([^<>]*\bt=["']s["'][^<>]*)>\s*<v>(\d+)<""", xml)
            found += [(cell, self._rich[n]) for cell, n in cells if n in self._rich]
        for piece in xml.split(b"<c ")[1:] if _is_rich(xml) else ():
            if _RICH.search(piece) and (
                inner := piece.partition(b"<is>")[2].partition(b"</is>")[0]
            ):
                entry = parse_xml(b"<is>%b</is>" % inner, self._package.name)
                found.append((piece.partition(b">")[0], _marked(entry)))
        for attributes, text in found:
            if text and (address := _ADDRESS.search(attributes)):
                marks.texts[int(address[2]) - 1, _column(address[1])] = text

    def _table_columns(self, part: str) -> dict[bytes, bytes]:
        """The cells that a name such as `Costs[Amount]` stands for, for the sheet's own tables."""
        found = {}
        for table in map(self._package.xml, self._package.related(part, "table")):
            if not (ref := _RANGE.fullmatch(table.get("ref", "").encode())):
                continue
            top = int(ref[2]) + (table.get("headerRowCount") != "0")
            bottom = int(ref[3]) - (table.get("totalsRowCount") == "1")
            for n, column in enumerate(table.iter("{*}tableColumn"), _column(ref[1])):
                name = f"{table.get('displayName')}[{column.get('name')}]"
                letters = column_letters(n)
                cells = f"{letters}{top}:{letters}{bottom}"
                found[html.escape(name, False).encode()] = cells.encode()
        return found

    def _formulas(self, xml: bytes, part: str, marks: Marks) -> None:
        if b"</f>" not in xml:
            return
        cells, columns = _FORMULA.findall(xml), self._table_columns(part)
        # Some writers store 0 for every formula and leave the sums to Excel.
        placeholders = self._is_stale and all(value in (b"0", b"") for *_, value in cells)
        for attributes, formula, has_value, value in cells:
            is_stored = has_value and (value or b't="str"' in attributes)
            if not (address := _ADDRESS.search(attributes)):
                continue
            cell = int(address[2]) - 1, _column(address[1])
            if b"[" in formula and not formula.startswith(b"SUBTOTAL"):
                formula = _TABLE_COLUMN.sub(lambda name: columns.get(name[0], name[0]), formula)
            if formula.count(address[1]) > 1 or formula.startswith(b"SUBTOTAL"):
                marks.outline.add_formula(*cell, formula.decode())
            if placeholders or not is_stored:
                marks.formulas[cell] = f"={html.unescape(formula.decode()) or '(shared formula)'}"


def _is_rich(xml: bytes) -> bool:
    return (b"vertAlign" in xml or b"strike" in xml) and bool(_RICH.search(xml))


def _marked(entry: Element) -> str:
    """Empty unless a part of the text is raised or struck out."""
    runs = [
        Run(
            run.findtext("{*}t", ""),
            is_struck(run.find("{*}rPr")),
            value_of(run.find("{*}rPr/{*}vertAlign")) == "superscript",
        )
        for run in entry.iterfind("{*}r")
    ]
    return marked(runs) if any(run.struck or run.raised for run in runs) else ""


def _hidden(xml: bytes, marks: Marks) -> None:
    if not re.search(rb"""hidden=["'][1t]""", xml):
        return
    for row in re.findall(_HIDDEN % b"row", xml):
        marks.hidden_rows += [int(n) - 1 for n in re.findall(rb"""\br=["'](\d+)""", row)]
    for group in re.findall(_HIDDEN % b"col", xml):
        if ends := [int(n) for n in re.findall(rb"""\bm(?:in|ax)=["'](\d{1,5})""", group)]:
            marks.hidden_columns += range(min(ends) - 1, max(ends))


def _grouped(xml: bytes, marks: Marks) -> None:
    for row, level in _GROUPED.findall(xml) if b"outlineLevel=" in xml else ():
        for number in re.findall(rb"""\br=["'](\d+)""", row):
            marks.outline.groups[int(number) - 1] = int(level)


@lru_cache(maxsize=1024)
def _column(letters: bytes) -> int:
    return (_column(letters[:-1]) + 1) * 26 + letters[-1] - 65 if letters else -1
