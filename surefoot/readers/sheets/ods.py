"""The marks of OpenDocument sheets."""

import re
from collections.abc import Iterator
from itertools import product

from surefoot.readers.package import Element, Package, check_unpacked, encrypted
from surefoot.readers.runs import Run, marked
from surefoot.readers.sheets.marks import SCALE_MARK, Format, Marks, Style, around
from surefoot.readers.spans import MAX_CELLS, check_size
from surefoot.sources.lines import column_letters

_NAMESPACE = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
OFFICE, TABLE, TEXT, STYLE = (_NAMESPACE % name for name in ("office", "table", "text", "style"))
FO = _NAMESPACE % "xsl-fo-compatible"
_SHOWN = re.compile(r"(\D*?)([.,]?\d(?:[\d.,'’\s]*\d)?(?:E[-+]\d+)?)(\D*\d?)")
_RUNS_TO_THE_EDGE = 200
"""A style that is repeated so often over empty cells is on whole rows or columns."""
_PLAIN = Style()


class OdsMarks:
    """Every sheet is measured here, since values are loaded as full rectangles."""

    def __init__(self, package: Package) -> None:
        manifest = "META-INF/manifest.xml"
        if manifest in package and b"encryption-data" in package.read(manifest):
            raise encrypted(package.name)
        self._name = package.name
        content = package.xml("content.xml")
        self._looks: dict[str, dict[str, str]] = {}
        for root in [*([package.xml("styles.xml")] if "styles.xml" in package else []), content]:
            for style in root.iter(f"{STYLE}style"):
                own = {key: value for group in style for key, value in group.items()}
                inherited = self._looks.get(style.get(f"{STYLE}parent-style-name"), {})
                self._looks[style.get(f"{STYLE}name")] = inherited | own
        self._styles = {name: _style(looks) for name, looks in self._looks.items()}
        self._cells = self._characters = 0
        self._marks = {
            sheet.get(f"{TABLE}name"): self._read(sheet) for sheet in content.iter(f"{TABLE}table")
        }

    def of(self, sheet: str) -> Marks:
        return self._marks[sheet]

    def _read(self, sheet: Element) -> Marks:
        marks = Marks()
        defaults: dict[int, str] = {}
        for columns, column in _repeated(sheet.iter(f"{TABLE}table-column"), "columns"):
            for c in columns[: max(0, 20_000 - columns.start)]:
                defaults[c] = column.get(f"{TABLE}default-cell-style-name")
                marks.hidden_columns += [c] * _is_hidden(column)
        height = width = 0
        for rows, row in _repeated(sheet.iter(f"{TABLE}table-row"), "rows"):
            for columns, cell in _repeated(iter(row), "columns"):
                name = cell.get(f"{TABLE}style-name") or defaults.get(columns.start, "")
                style = self._styles.get(name, _PLAIN)
                is_empty = not (len(cell) or cell.get(f"{OFFICE}value-type"))
                is_empty = is_empty and not cell.get(f"{TABLE}formula")
                if is_empty and (
                    not style.fill or max(len(rows), len(columns)) > _RUNS_TO_THE_EDGE
                ):
                    continue
                height, width = rows.stop, max(width, columns.stop)
                check_size(self._cells // width + height, width, self._name)
                text = "".join(it for p in cell.iterfind(f"{TEXT}p") for it in p.itertext())
                self._characters += len(rows) * len(columns) * len(text)
                check_unpacked(self._name, self._characters, 1)
                style = style._replace(format=_format(cell, text))
                for r, c in product(rows, columns):
                    marks.apply(r, c, style)
                    self._mark(cell, r, c, marks)
            if height == rows.stop:
                marks.hidden_rows += rows if _is_hidden(row) else ()
                if depth := len([*row.iterancestors(f"{TABLE}table-row-group")]):
                    marks.outline.groups |= dict.fromkeys(rows, depth)
        self._cells = min(self._cells + height * width, MAX_CELLS)
        return marks

    def _mark(self, cell: Element, r: int, c: int, marks: Marks) -> None:
        if down := cell.get(f"{TABLE}number-rows-spanned") or cell.get(
            f"{TABLE}number-columns-spanned"
        ):
            down = cell.get(f"{TABLE}number-rows-spanned", 1)
            across = cell.get(f"{TABLE}number-columns-spanned", 1)
            marks.merges.append(((r, c), (r + int(down) - 1, c + int(across) - 1)))
        if formula := cell.get(f"{TABLE}formula", "").partition("=")[2]:
            marks.outline.add_formula(r, c, formula)
            if not cell.get(f"{OFFICE}value-type") and not len(cell):
                marks.formulas[r, c] = f"={formula}"
        for note in cell.iterfind(f"{OFFICE}annotation"):
            text = " ".join("".join(p.itertext()) for p in note.iter(f"{TEXT}p"))
            marks.comments.append((f"{column_letters(c)}{r + 1}", text))
        shown = cell.findtext(f"{TEXT}p", "")
        # An error, such as #DIV/0!, is stored as an empty string, and a truth may be stored as 1.
        if shown in ("TRUE", "FALSE") or (shown and cell.get(f"{OFFICE}string-value") == ""):
            marks.texts[r, c] = shown
        if cell.find(f"{TEXT}p/{TEXT}span") is not None:
            lines = [list(self._runs(p, {})) for p in cell.iterfind(f"{TEXT}p")]
            if any(run.struck or run.raised for line in lines for run in line):
                marks.texts[r, c] = "\n".join(map(marked, lines))

    def _runs(self, element: Element, looks: dict[str, str]) -> Iterator[Run]:
        looks = looks | self._looks.get(element.get(f"{TEXT}style-name"), {})
        is_raised = bool(re.match("super|[1-9]", looks.get(f"{STYLE}text-position", "")))
        run = Run(" " if element.tag == f"{TEXT}s" else "", _style(looks).struck, is_raised)
        yield run._replace(text=element.text or run.text)
        for child in element:
            yield from self._runs(child, looks)
            yield run._replace(text=child.tail or "")


def _repeated(elements: Iterator[Element], axis: str) -> Iterator[tuple[range, Element]]:
    start = 0
    for element in elements:
        end = start + max(int(element.get(f"{TABLE}number-{axis}-repeated", 1)), 1)
        yield range(start, end), element
        start = end


def _is_hidden(element: Element) -> bool:
    return bool(element.get(f"{TABLE}visibility", "visible") != "visible")


def _style(looks: dict[str, str]) -> Style:
    fill = looks.get(f"{FO}background-color", "")
    lines = {looks.get(f"{STYLE}text-line-through-{it}") for it in ("style", "type")} - {None}
    struck = bool(lines) and "none" not in lines
    margin = re.match(r"\d+(?:\.\d+)?", looks.get(f"{FO}margin-left", ""))
    indent = round(float(margin[0]) * 100) if margin else 0
    fill = fill.upper() if re.fullmatch("#[0-9a-fA-F]{6}", fill) else ""
    return Style(fill, None, struck, indent)


def _format(cell: Element, text: str) -> Format | None:
    """The file holds each number as it is shown, too."""
    kind, value = cell.get(f"{OFFICE}value-type"), cell.get(f"{OFFICE}value")
    if kind == "percentage":
        return Format(after="%", is_percent=True)
    if value is None or text == value:
        return None
    if re.fullmatch(r"0\d+", text):
        return Format(width=len(text))
    shown = _SHOWN.fullmatch(text[:100])
    if shown and not SCALE_MARK.match(shown[3]):
        return around(shown[1], shown[3], divisor=_divisor(abs(float(value)), shown[2]))
    # A cell that shows 5.2M says the same as its stored number does without the M.
    return around("", f" {cell.get(f'{OFFICE}currency', '')}")


def _divisor(value: float, shown: str) -> int:
    """1000 for 1250000 shown as `1,250`, with either mark for thousands and for decimals."""
    digits = re.sub(r"\D", "", shown)
    if "E" in shown or not digits.strip("0"):
        return 1
    # Two or fewer digits after the last mark are decimals.
    decimals = re.search(r"[.,](\d\d?)$", shown)
    number = int(digits) / 10 ** len(decimals[1] if decimals else "")
    return next((it for it in (1, 10**3, 10**6, 10**9) if abs(value / it - number) <= 0.5), 1)
