"""A file that has no picture of its own: its cells, or its text as it was read."""

import math
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from surefoot.errors import UsageError
from surefoot.results import SourceRow
from surefoot.service.viewer.pictures import checked_page
from surefoot.service.viewer.quotes import Quote
from surefoot.service.viewer.schemas import Paragraph, Sheet, SourceRequest, View
from surefoot.sources.library import is_sheet
from surefoot.sources.lines import Line, column_letters, each_line, row_text
from surefoot.sources.source import Passage, Source, Table
from surefoot.stop import Stop

PAGE_ROWS = 200
PAGE_CELLS = 10_000
PAGE_LINES = 200


class _Cited(NamedTuple):
    block: Passage | Table
    row: int
    """-1 for a header or for text."""
    line: int = -1
    """Its index among all of the file's lines."""
    offset: int = 0
    """Of the quotation in that line."""


def text_view(sources: list[Source], quote: Quote, request: SourceRequest, stop: Stop) -> View:
    tables = [table for source in sources for table in source.tables]
    cited = _row(request.row, tables) if request.row else _line(quote, sources, stop)
    if request.table:
        if request.table > len(tables):
            raise UsageError(f"There is no table {request.table}: the file has {len(tables)}.")
        view = _sheet(tables[request.table - 1], tables, cited, quote, request)
    elif cited and isinstance(cited.block, Table):
        view = _sheet(cited.block, tables, cited, quote, request)
    elif not cited and tables and all(map(is_sheet, sources)):
        view = _sheet(tables[0], tables, None, quote, request)
    else:
        view = _paragraphs(list(stop.watch(_lines(sources))), cited, quote, request.page)
    if quote.text and not (request.page or request.table):
        return view.model_copy(update={"found": "exactly" if cited else "no"})
    return view


def _lines(sources: list[Source]) -> Iterator[tuple[Passage | Table, Line]]:
    for source in sources:
        yield from ((source.blocks[it.block], it) for it in each_line(source) if it.kind != "link")


def _line(quote: Quote, sources: list[Source], stop: Stop) -> _Cited | None:
    """Of lines with the same text, the one in the cited place and below the cited line. Words
    with no place are also looked for within lines."""
    best, most, above = None, -1, ""
    words = re.compile(rf"(?<!\w){re.escape(quote.text)}(?!\w)")
    for n, (block, line) in enumerate(stop.watch(_lines(sources)) if quote.text else ()):
        if line.text == quote.text:
            is_below = line.kind != "text" or not quote.before or above == quote.before
            if (merit := 2 * (line.where == quote.where) + is_below) > most:
                best, most = _Cited(block, line.row, n), merit
            if most == 3:
                break
        elif not (best or quote.where) and (found := words.search(line.text)):
            best = _Cited(block, line.row, n, found.start())
        above = line.text
    return best


def _row(row: SourceRow, tables: list[Table]) -> _Cited | None:
    """Of tables side by side on one sheet, the one that has most of the row's headers."""
    found = [
        _Cited(table, numbers.index(row.row))
        for table in sorted(tables, key=lambda it: -len(row.cells.keys() & set(it.columns)))
        if table.where.removeprefix("sheet ") == row.sheet
        and row.row in (numbers := _numbers(table))
    ]
    return next(iter(found), None)


def _numbers(table: Table) -> list[int]:
    return table.row_numbers or list(range(1, len(table.rows) + 1))


def _sheet(
    table: Table, tables: list[Table], cited: _Cited | None, quote: Quote, request: SourceRequest
) -> View:
    size = max(1, min(PAGE_ROWS, PAGE_CELLS // max(len(table.columns), 1)))
    row = cited.row if cited and cited.block is table else -1
    pages = max(1, math.ceil(len(table.rows) / size))
    page = checked_page(request.page or max(row, 0) // size + 1, pages)
    start, first = (page - 1) * size, table.first_column
    is_shown = start <= row < start + size
    sheet = Sheet(
        columns=table.columns,
        letters=[column_letters(first - 1 + n) for n in range(len(table.columns))] if first else [],
        rows=[list(map(str, cells)) for cells in table.rows[start : start + size]],
        numbers=_numbers(table)[start : start + size],
        row=row - start if is_shown else None,
        cells=list(_marked_columns(table, row, quote, request)) if is_shown else [],
        table=next(n for n, it in enumerate(tables, 1) if it is table),
        tables=[_name(it, n) for n, it in enumerate(tables, 1)],
    )
    return View(page=page, pages=pages, sheet=sheet)


def _name(table: Table, number: int) -> str:
    names = dict.fromkeys(filter(None, [table.where.removeprefix("sheet "), table.title]))
    return ", ".join(names) or f"Table {number}"


def _marked_columns(table: Table, row: int, quote: Quote, request: SourceRequest) -> Iterator[int]:
    if request.row:
        yield from (n for n, it in enumerate(table.columns) if it and it == request.column)
        return
    # A long row is cited a piece at a time.
    start = -max(row_text(table.rows[row]).find(quote.text), 0)
    for column, cell in enumerate(table.rows[row]):
        end = start + len(row_text([cell]))
        if any(first < end and start < last for first, last in quote.marks):
            yield column
        start = end + len(" | ")


def _paragraphs(
    lines: list[tuple[Passage | Table, Line]], cited: _Cited | None, quote: Quote, page: int | None
) -> View:
    at, pages = cited.line if cited else -1, max(1, math.ceil(len(lines) / PAGE_LINES))
    page = checked_page(page or max(at, 0) // PAGE_LINES + 1, pages)
    start, paragraphs = (page - 1) * PAGE_LINES, []
    shown = enumerate(lines[start : start + PAGE_LINES], start)
    for _, group in groupby(shown, key=lambda it: id(it[1][0])):
        numbers, pairs = zip(*group, strict=True)
        block, texts = pairs[0][0], [line.text for _, line in pairs]
        joint, span = " " if block.kind == "prose" else "\n", None
        if cited and at in numbers:
            first = len(joint.join([*texts[: numbers.index(at)], ""])) + cited.offset
            span = first, first + len(quote.text)
        text, is_verbatim = joint.join(texts), block.kind != "prose"
        paragraphs.append(
            Paragraph(where=block.where, text=text, is_verbatim=is_verbatim, cited=span)
        )
    return View(page=page, pages=pages, paragraphs=paragraphs)
