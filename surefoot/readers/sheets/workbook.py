"""Every sheet of a workbook, at its true addresses."""

import datetime
import math
import unicodedata
from io import BytesIO
from typing import Any

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from surefoot.readers.limits import Tally
from surefoot.readers.messages import listed
from surefoot.readers.package import LEGACY_OFFICE, Package, encrypted
from surefoot.readers.perception import Perception
from surefoot.readers.runs import struck_out
from surefoot.readers.sheets.grid import Grid, blocks_of
from surefoot.readers.sheets.marks import Marks
from surefoot.readers.sheets.xlsx import XlsxMarks, check_stated_cells
from surefoot.readers.spans import check_repeats, check_size
from surefoot.results import Attachment
from surefoot.sources.lines import column_letters
from surefoot.sources.source import Cell, Link, Passage, Source, Table
from surefoot.stop import Stop

_EXACT = 2.0**53
_LABEL_COLUMNS = 3
"""How many columns from the left are searched for labels that spaces indent."""


def read_workbook(attachment: Attachment, perception: Perception) -> list[Source]:
    name, data = attachment.name, attachment.data
    package = None if data.startswith(LEGACY_OFFICE) else Package(attachment)
    if package:
        check_stated_cells(package)
        package.verify(perception.stop)
    elif "EncryptedPackage".encode("utf-16-le") in data:
        raise encrypted(name)
    ods = None
    if package and "content.xml" in package:
        from surefoot.readers.sheets.ods import OdsMarks

        ods = OdsMarks(package)
    try:
        book = CalamineWorkbook.from_filelike(BytesIO(data))
    except PasswordError as error:
        raise encrypted(name) from error
    if ods:
        xlsx, marks_of = None, ods.of
    elif package:
        marks_of = (xlsx := XlsxMarks(package)).of
    else:
        from surefoot.readers.sheets.xls import XlsMarks

        xlsx, marks_of = None, XlsMarks(data).of
    source, tally = Source(title=name, blocks=[]), Tally(name)
    for about in book.sheets_metadata:
        perception.stop.check()
        if about.typ != SheetTypeEnum.WorkSheet:
            source.notes.append(f"Sheet {about.name} holds a chart or macros, and was not read.")
            continue
        marks = marks_of(about.name)
        perception.stop.check()
        sheet = book.get_sheet_by_name(
            about.name, load_merged_cells=not ods, load_hyperlinks=bool(xlsx)
        )
        marks.merges += [] if ods else sheet.merged_cell_ranges
        grid = _grid(sheet, marks, tally, perception.stop)
        blocks = _blocks(grid, marks, is_hidden=about.visible != SheetVisibleEnum.Visible)
        source.blocks.extend(blocks)
        source.links.extend(_links(sheet, grid) if xlsx else [])
        if not blocks:
            source.notes.append(f"Sheet {about.name} is empty.")
    return [xlsx.drawings.added_to(source) if xlsx else source]


def _grid(sheet: CalamineSheet, marks: Marks, tally: Tally, stop: Stop) -> Grid:
    corners = [
        sheet.end or (-1, -1),
        *marks.formulas,
        *marks.texts,
        *((row, max(fills)) for row, fills in marks.fills.items()),
    ]
    height, width = (max(ends) + 1 for ends in zip(*corners, strict=True))
    check_size(height, width, name := tally.name)
    tally.add(cells=height * width)
    stop.check()
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for r, row in enumerate(stop.watch(rows)):
        for c, label in enumerate(row[:_LABEL_COLUMNS]):
            if type(label) is str and label[1:2].isspace():
                marks.outline.add_spaces(r, c, label)
        # A call for each cell would take longer than parsing the sheet.
        row[:] = [
            it.strip()
            if type(it) is str and it.isascii()
            else (int(it) if it.is_integer() else it)
            if type(it) is float and -_EXACT < it < _EXACT
            else _cell(it)
            for it in row
        ]
        row += [""] * (width - len(row))
    rows += [[""] * width for _ in range(height - len(rows))]
    for r, c in marks.struck:
        if r < height and c < width and rows[r][c] != "":
            rows[r][c] = struck_out(str(rows[r][c]))
    formatted: dict[int, set[int]] = {}
    for r, c, format_ in marks.formats:
        if r < height and c < width and not isinstance(number := rows[r][c], str):
            rows[r][c] = format_.spell(number)
            if not format_.width:
                formatted.setdefault(c, set()).add(r)
    for (r, c), text in (marks.texts | marks.formulas).items():
        rows[r][c] = text
        formatted.get(c, set()).discard(r)
    merges = [
        (range(top, min(bottom + 1, height)), range(left, min(right + 1, width)))
        for (top, left), (bottom, right) in marks.merges
    ]
    merges = [(down, across) for down, across in merges if down and across]
    check_repeats(
        sum((len(d) * len(a) - 1) * (len(str(rows[d[0]][a[0]])) + 1) for d, a in merges), name
    )
    for down, across in merges:
        if fill := marks.fills.get(down.start, {}).get(across.start):
            for r in down:
                marks.fills[r].update(dict.fromkeys(across, fill))
    return Grid(rows, sheet.name, merges, dict(marks.fills), formatted, outline=marks.outline)


def _cell(value: object) -> Cell:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value).strip()
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, datetime.date):
        return str(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return value
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value.value if isinstance(value, CellError) else str(value)


def _blocks(grid: Grid, marks: Marks, *, is_hidden: bool) -> list[Passage | Table]:
    blocks = blocks_of(grid)
    notes = marks.notes.copy()
    if marks.formulas:
        cells = [f"{column_letters(c)}{r + 1}" for r, c in marks.formulas]
        notes.append(
            f"These formulas have no stored value, so the formula is shown: {listed(cells)}."
            " Opening and saving the workbook in a spreadsheet program stores the values."
        )
    width = len(grid.rows[0]) if grid.rows else 0
    if columns := [column_letters(c) for c in marks.hidden_columns if c < width]:
        notes.append(f"Hidden columns are included: {listed(columns)}.")
    divided: dict[int, set[int]] = {}
    for r, _, format_ in marks.formats:
        if format_.divisor > 1:
            divided.setdefault(format_.divisor, set()).add(r + 1)
    for block in blocks:
        if isinstance(block, Table):
            if is_hidden:
                block.warn("The sheet is hidden.")
            if rows := sorted({r + 1 for r in marks.hidden_rows}.intersection(block.row_numbers)):
                block.warn(f"Hidden rows are included: {listed(rows)}.")
            for divisor, rows_shown in divided.items():
                if not rows_shown.isdisjoint(block.row_numbers):
                    block.warn(
                        "Figures are read as the sheet shows them. Their number format divides"
                        f" the stored values by {divisor:,}."
                    )
            block.notes.extend(notes)
    comments = [
        Passage(
            text=f"Comment on {address}: {' '.join(text.split())}",
            where=f"sheet {grid.sheet}, {address}",
            heading=grid.sheet,
        )
        for address, text in marks.comments
    ]
    return [*blocks, *comments, *marks.drawn]


def _links(sheet: CalamineSheet, grid: Grid) -> list[Link]:
    return [
        Link(text=str(grid.rows[r][c]), url=link.target, context=f"sheet {grid.sheet}, row {r + 1}")
        for link in sheet.hyperlinks
        for r, c in link.range[:1]
        if link.target and link.target.startswith(("http://", "https://"))
        if r < len(grid.rows) and c < len(grid.rows[r])
    ]
