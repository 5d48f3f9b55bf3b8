"""A table as a file. Rows are written as they come, so memory does not grow with their number."""

import csv
import datetime
import io
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

from surefoot.console import plain
from surefoot.errors import SurefootError, UsageError
from surefoot.extraction.columns import as_text, flat, headers, unused
from surefoot.results.fields import Cell, Fields, FileRow

Writer = Callable[[Fields, Iterable[FileRow], IO[bytes]], None]
EVIDENCE_HEADERS = (
    "file",
    "field",
    "status",
    "value",
    "guess",
    "quotation",
    "page",
    "place",
    "notes",
)
FILLS = {"unsure": "FFEB9C", "failed": "FFC7CE"}
_FORMULA = re.compile(r"[\s\ufeff]*[-=+@＝＋－＠]|[\t\r\n]")
_MAX_CELL_CHARACTERS = 32_767
_FIRST_YEAR = 1900
"""A spreadsheet has no date before it."""
_EXACT_DIGITS = 15


def write_jsonl(fields: Fields, rows: Iterable[FileRow], file: IO[bytes]) -> None:
    for row in rows:
        line = json.dumps(row.model_dump(), ensure_ascii=False)
        # Some readers of lines take these for line breaks, and a terminal takes some for orders.
        line = re.sub("[\x7f-\x9f\u2028-\u202e]", lambda it: f"\\u{ord(it[0]):04x}", line)
        file.write(f"{line}\n".encode(errors="replace"))


def write_csv(fields: Fields, rows: Iterable[FileRow], file: IO[bytes]) -> None:
    # Without the byte order mark, Excel takes the file for a local code page.
    text = io.TextIOWrapper(file, "utf-8-sig", errors="replace", newline="")
    table, names = csv.writer(text), headers(fields)
    table.writerow(map(_inert, [*names, unused("to_check", names)]))
    for row in rows:
        doubts = [_doubt(name, cell) for name, cell in row.cells.items() if cell.status in FILLS]
        table.writerow(map(_inert, [*flat(fields, row).values(), "; ".join(doubts)]))
    text.detach()


def write_xlsx(fields: Fields, rows: Iterable[FileRow], file: IO[bytes]) -> None:
    from openpyxl import Workbook

    book, names = Workbook(write_only=True), headers(fields)
    table = _sheet(book, "Table", names, [36, *[20] * (len(names) - 1)])
    evidence = _sheet(book, "Evidence", EVIDENCE_HEADERS, [36, 16, 11, 24, 24, 90, 6, 30, 60])
    for row in rows:
        values = flat(fields, row)
        statuses = {name: cell.status for name, cell in row.cells.items()}
        table.append([_cell(table, it, statuses.get(name, "")) for name, it in values.items()])
        for name, cell in row.cells.items():
            start = [row.file, name, cell.status, values[name], cell.guess]
            line = [*start, *_source(cell), " ".join([cell.reason, *cell.warnings]).strip()]
            marks = ["", "", cell.status, *[""] * (len(line) - 3)]
            evidence.append([_cell(evidence, *it) for it in zip(line, marks, strict=True)])
    book.save(file)


WRITERS: dict[str, Writer] = {".xlsx": write_xlsx, ".csv": write_csv, ".jsonl": write_jsonl}


def writer_for(path: Path, inputs: Iterable[Path]) -> Writer:
    """Call it before the work, so that a wrong path is refused at once."""
    if path.suffix.lower() not in WRITERS:
        raise UsageError(f"{path} must end in .xlsx, .csv or .jsonl.")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise UsageError(f"Cannot write {path}. Name a file in a folder that you can write to.")
    if path.resolve() in [it.resolve() for it in inputs]:
        raise UsageError(f"{path} is one of the files to read. Give the table another name.")
    return WRITERS[path.suffix.lower()]


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """An earlier file stays whole until the new one is."""
    part = path.with_name(f".{uuid4().hex}.part")
    try:
        with part.open("xb") as file:
            if path.exists():
                shutil.copymode(path, part)
            yield file
        part.replace(path)
    except OSError as error:
        raise SurefootError(
            f"Cannot write {path}: {error.strerror}. If it is open, close it and run this again."
        ) from error
    finally:
        part.unlink(missing_ok=True)


def _doubt(name: str, cell: Cell) -> str:
    return f"{name}: {cell.status}" + (f" (guess: {cell.guess})" if cell.guess else "")


def _inert(value: object) -> str:
    """A spreadsheet runs a CSV cell that starts like a formula, unless an apostrophe is first."""
    text = plain(as_text(value))
    is_number = isinstance(value, int | float)
    return f"'{text}" if _FORMULA.match(text) and not is_number else text


def _source(cell: Cell) -> tuple[str, int | None, str]:
    """The quotation, its page, and its place in words."""
    if not cell.evidence:
        return "", None, ""
    marked = [it for it in cell.evidence if it.marks] or cell.evidence
    place = marked[0].place
    return "\n".join(it.text for it in marked), place.page if place else None, marked[0].locator


def _sheet(book: Any, title: str, names: Iterable[str], widths: Iterable[int]) -> Any:
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    sheet = book.create_sheet(title)
    sheet.freeze_panes = "B2"
    for number, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    cells = [_cell(sheet, name) for name in names]
    for cell in cells:
        cell.font = Font(bold=True)
    sheet.append(cells)
    return sheet


def _cell(sheet: Any, value: Any, status: str = "") -> Any:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import PatternFill

    is_date = isinstance(value, datetime.date) and value.year >= _FIRST_YEAR
    is_number = isinstance(value, int | float) and abs(value) < 10**_EXACT_DIGITS
    if is_date or is_number:
        cell = WriteOnlyCell(sheet, value)
    else:
        text = re.sub("[\ufffe\uffff]", "\ufffd", plain(as_text(value)))[:_MAX_CELL_CHARACTERS]
        cell = WriteOnlyCell(sheet, text or None)
        # openpyxl takes any text that starts with "=" for a formula.
        cell.data_type = "s" if text else "n"
        if _FORMULA.match(text):
            cell.quotePrefix = True
    if status in FILLS:
        cell.fill = PatternFill("solid", fgColor=FILLS[status])
    return cell
