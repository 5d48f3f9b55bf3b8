"""From the words of each page to paragraphs, and to tables that may run over several pages."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, takewhile
from statistics import median

from surefoot.readers.header import SAMPLE_ROWS, column_kinds, is_header, is_names, stands_out
from surefoot.readers.pdf.aligned import aligned_tables
from surefoot.readers.pdf.captions import caption
from surefoot.readers.pdf.flows import flows_of
from surefoot.readers.pdf.geometry import Found, Line, is_figure, lines_of
from surefoot.readers.pdf.pages import Page
from surefoot.readers.pdf.ruled import ruled_tables
from surefoot.readers.spans import Box, table_of
from surefoot.readers.text.wrapping import WORD, joined, unwrapped
from surefoot.sources.lines import row_text
from surefoot.sources.source import Passage, Table

MARGIN = 0.08
"""The share of a page's height, at its top and bottom, that holds running heads and feet."""
HEADING_PAGES = 3
"""How far a heading reaches. Only large type is known for one, so a cover's title would otherwise
stand over a whole report."""

_TWO_FIGURES = re.compile(
    r"(?!-?\d{1,3}(?: \d{3})+(?:[.,]\d+)?$)(?:-?\d[\d.,]* )+-?\d*[.,]\d[\d.,]*"
)
_FURNITURE = re.compile(r"(?:page )?\d+(?: (?:of|/) \d+)?|.*\b(?:continued|cont'?d)\b.*", re.I)


@dataclass
class _Paragraph:
    lines: list[str]
    page: int
    height: float


@dataclass
class _Table:
    found: Found
    pages: list[int]


class Layout:
    def __init__(self, name: str) -> None:
        self._name = name
        self._items: list[_Paragraph | _Table | Passage] = []
        self._open: _Table | None = None
        """A table that nothing but page furniture has followed yet."""
        self._last: _Table | None = None
        self._edges: set[str] = set()
        self._words: set[str] = set()
        self._heights: Counter[float] = Counter()

    def add(self, passages: list[Passage]) -> None:
        self._items += passages

    def add_page(self, page: Page, number: int) -> None:
        if self._open and self._open.pages[-1] < number - 1:
            self._open = None
        parts = self._parts(page)
        edges = {_unnumbered(p) for p in (*parts[:2], *parts[-2:]) if isinstance(p, Line)}
        for is_text, group in groupby(parts, key=lambda part: isinstance(part, Line)):
            run = list(group)
            if is_text:
                lines = [line for line in run if isinstance(line, Line)]
                self._add_text(lines, number)
                if not all(self._is_furniture(line, page) for line in lines):
                    self._open = None
            for table in run:
                if isinstance(table, Found):
                    self._add_table(table, number)
        self._edges = edges

    def blocks(self) -> Iterator[Passage | Table]:
        passages = list(self._passages())
        for index, item in enumerate(self._items):
            if not isinstance(item, _Table):
                yield passages[index]
                continue
            boxes = [
                [replace(it, text=self._cell(it.text)) if "\n" in it.text else it for it in row]
                for row in item.found.boxes
            ]
            first, last = item.pages[0], item.pages[-1]
            where = f"page {first}" if first == last else f"pages {first}-{last}"
            title = caption(passages, index)
            table = table_of(boxes, name=self._name, title=title, where=where)
            if table and _is_doubtful(item.found, table):
                text = "\n".join(row_text([box.text for box in row]) for row in boxes)
                yield Passage(kind="verbatim", text=text, where=where, heading=title)
            elif table:
                yield table

    def _passages(self) -> Iterator[Passage]:
        """A passage for each item, under its heading. A table's passage is empty."""
        body = max(self._heights, key=self._heights.__getitem__, default=0)
        heading, headed_on = "", 0
        for item in self._items:
            if isinstance(item, Passage):
                yield item
                continue
            page, text = item.pages[0] if isinstance(item, _Table) else item.page, ""
            if page > headed_on + HEADING_PAGES:
                heading = ""
            if isinstance(item, _Paragraph):
                text = "\n".join(joined(lines, self._words) for lines in unwrapped(item.lines))
                if item.height > 1.12 * body and len(text) < 150 and WORD.search(text):
                    text = heading = joined(item.lines, self._words)
                    headed_on = page
            yield Passage(text=text, where=f"page {page}", heading=heading)

    def _cell(self, text: str) -> str:
        return joined(text.split("\n"), self._words)

    def _parts(self, page: Page) -> list[Line | Found]:
        ruled, framed, words = ruled_tables(page.words, page.level, page.upright)
        carried = self._open.found.columns if self._open and not self._open.found.is_ruled else []
        parts: list[Line | Found] = []
        for flow in flows_of(words):
            lines = lines_of(flow)
            # A running head or foot has gaps too, and must not become a row.
            start = int(_stands_apart(lines[0], lines[1:2], page))
            end = max(start, len(lines) - _stands_apart(lines[-1], lines[-2:-1], page))
            parts += [*lines[:start], *aligned_tables(lines[start:end], carried), *lines[end:]]
        boxed = [list(aligned_tables(lines_of(side), carried)) for side in framed]
        boxed += [[table] for table in ruled]
        for group in sorted(boxed, key=lambda group: group[0].top):
            at = next((n for n, part in enumerate(parts) if part.top > group[0].top), len(parts))
            parts[at:at] = group
        return parts

    def _is_furniture(self, line: Line, page: Page) -> bool:
        depth = _depth(line, page)
        # The headings of two tables can differ by a number alone, but lie further in.
        is_repeated = _unnumbered(line) in self._edges and not 1.2 * MARGIN < depth < 1 - 2 * MARGIN
        return (
            not MARGIN < depth < 1 - MARGIN or is_repeated or bool(_FURNITURE.fullmatch(line.text))
        )

    def _add_text(self, lines: list[Line], number: int) -> None:
        pitches = [below.top - above.top for above, below in pairwise(lines)]
        usual = median(pitches or [0])
        paragraph: list[str] = []
        for index, line in enumerate(lines):
            above = lines[index - 1]
            widest = 1.25 * min(max(usual, line.height), 2.2 * line.height)
            is_close = index > 0 and 0 < pitches[index - 1] <= widest
            if not is_close or abs(line.height - above.height) > 0.12 * line.height:
                self._items.append(_Paragraph(paragraph := [], number, line.height))
            words = WORD.findall(line.text.lower())
            # The halves of a word that a line break cut are not words.
            is_cut = bool(paragraph) and paragraph[-1].endswith("-")
            self._words.update(words[is_cut : len(words) - line.text.endswith("-")])
            self._heights[round(line.height, 1)] += len(line.text)
            paragraph.append(line.text)

    def _add_table(self, found: Found, number: int) -> None:
        above = self._open
        if (
            above
            and above.pages[-1] < number
            and (skip := _goes_on(above.found, found)) is not None
        ):
            rows = found.boxes[skip:]
            if found.is_ruled and rows and _is_rest_of_row(above.found.boxes, rows[0]):
                above.found.boxes[-1] = [
                    replace(box, text=f"{box.text}\n{rest.text}".strip())
                    for box, rest in zip(above.found.boxes[-1], rows.pop(0), strict=True)
                ]
            above.found.boxes += rows
            above.found.is_doubtful |= found.is_doubtful
            above.pages.append(number)
        else:
            if self._last and self._last.pages[-1] >= number - 1:
                self._last.found.is_doubtful |= _is_cut_from(self._last.found, found)
            self._open = self._last = _Table(found, [number])
            self._items.append(self._open)


def _is_doubtful(found: Found, table: Table) -> bool:
    """A query over such a table could give a wrong figure that looks checked."""
    if found.is_doubtful:
        return True
    kinds = column_kinds(table.rows, len(table.columns))
    figures = [c for c, kind in enumerate(kinds) if kind == "number"]
    cells = (str(row[c]) for row in table.rows for c in figures)
    if any(" " in cell and _TWO_FIGURES.fullmatch(cell) for cell in cells):
        return True
    if found.is_ruled or len(table.columns) == 2:
        return False
    is_sparse = sum(row.count("") for row in table.rows) > 0.6 * len(table.rows) * len(kinds)
    return is_sparse or not all(table.columns[1:])


def _is_cut_from(above: Found, below: Found) -> bool:
    """Rows without a header, in the same columns, may be missing from the table above."""
    if len(above.columns) != len(below.columns) or len(below.columns) < 3:
        return False
    first, *rest = ([box.text for box in row] for row in below.boxes[:SAMPLE_ROWS])
    body = [row for row in rest if len(row) == len(first)]
    return not below.boxes[0][0].is_header and not is_header(first, body)


def _is_rest_of_row(above: list[list[Box]], row: list[Box]) -> bool:
    """A page's end can cut through a row, and leaves its short cells behind."""
    if row[0].text or len(row) != len(above[-1]) or any(is_figure(box.text) for box in row):
        return False
    return all(other[0].text for other in above[-SAMPLE_ROWS:] if other)


def _goes_on(above: Found, below: Found) -> int | None:
    """How many header rows `below` repeats, or None if it is another table."""
    if len(above.columns) != len(below.columns):
        return None
    before, after = (
        [[box.text for box in row] for row in t.boxes[:SAMPLE_ROWS]] for t in (above, below)
    )
    same = takewhile(lambda pair: pair[0] == pair[1], zip(before[:3], after, strict=False))
    if repeated := sum(is_names(row) for row, _ in same):
        return repeated
    in_line = all(
        a[0] < b[1] and b[0] < a[1] for a, b in zip(above.columns, below.columns, strict=True)
    )
    body = [row for row in before[1:] + after[1:] if len(row) == len(after[0])]
    return 0 if in_line and not (is_names(after[0]) and stands_out(after[0], body)) else None


def _depth(line: Line, page: Page) -> float:
    return (line.top + line.height / 2 - page.top) / max(page.height, 1)


def _stands_apart(line: Line, neighbours: list[Line], page: Page) -> bool:
    is_far = all(abs(line.top - other.top) > 2 * line.height for other in neighbours)
    return is_far and not MARGIN < _depth(line, page) < 1 - MARGIN


def _unnumbered(line: Line) -> str:
    return re.sub(r"\d+", "", line.text)
