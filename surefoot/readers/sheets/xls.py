"""The marks of sheets in the Excel 97-2003 format."""

import struct
from functools import cached_property
from io import BytesIO, StringIO
from itertools import pairwise

import olefile
import xlrd

from surefoot.readers.runs import Run, marked
from surefoot.readers.sheets.marks import Marks, Style, telling_format
from surefoot.sources.lines import column_letters
from surefoot.sources.source import Passage

_SHEET, _OBJECT, _TEXT, _CONTINUED = 0x85, 0x5D, 0x1B6, 0x3C
"""Record types in [MS-XLS]."""


class XlsMarks:
    def __init__(self, data: bytes) -> None:
        self._book = book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=StringIO(),
        )
        self._data = data
        self._styles: list[Style] = []
        for style in book.xf_list:
            ground, number = style.background, book.format_map.get(style.format_key)
            rgb = (
                ground and ground.fill_pattern and book.colour_map.get(ground.pattern_colour_index)
            )
            fill = f"#{bytes(rgb).hex().upper()}" if rgb else ""
            code = telling_format((number and number.format_str) or "")
            fonts = book.font_list[style.font_index :][:1]
            is_struck = any(font.struck_out for font in fonts)
            indent = style.alignment.indent_level if style.alignment else 0
            self._styles.append(Style(fill, code, is_struck, indent))

    def of(self, sheet: str) -> Marks:
        cells = self._book.sheet_by_name(sheet)
        marks = Marks(
            hidden_rows=[row for row, info in cells.rowinfo_map.items() if info.hidden],
            hidden_columns=[column for column, info in cells.colinfo_map.items() if info.hidden],
            comments=[
                (f"{column_letters(column)}{row + 1}", note.text)
                for (row, column), note in cells.cell_note_map.items()
            ],
        )
        marks.drawn += [
            Passage(text=text, where=f"sheet {sheet}", heading=sheet)
            for text in self._text_boxes.get(sheet, [])
        ]
        marks.outline.groups = {
            row: info.outline_level for row, info in cells.rowinfo_map.items() if info.outline_level
        }
        for row in range(cells.nrows):
            for column in range(cells.row_len(row)):
                marks.apply(row, column, self._styles[cells.cell_xf_index(row, column)])
        for (row, column), changes in cells.rich_text_runlist_map.items():
            text, runs = str(cells.cell_value(row, column)), []
            first = self._book.xf_list[cells.cell_xf_index(row, column)].font_index
            for (start, index), (end, _) in pairwise([(0, first), *changes, (len(text), 0)]):
                font = self._book.font_list[index]
                runs.append(Run(text[start:end], bool(font.struck_out), font.escapement == 1))
            if any(run.struck or run.raised for run in runs):
                marks.texts[row, column] = marked(runs)
        return marks

    @cached_property
    def _text_boxes(self) -> dict[str, list[str]]:
        """The text boxes of each sheet. xlrd reads a drawn object's text only if it is a
        comment."""
        with olefile.OleFileIO(BytesIO(self._data)) as ole:
            stream = ole.openstream("Workbook").read() if ole.exists("Workbook") else b""
        sheets: dict[int, str] = {}
        texts: dict[str, list[str]] = {}
        at, sheet, is_comment, missing = 0, "", False, 0
        while at + 4 <= len(stream):
            kind, size = struct.unpack_from("<HH", stream, at)
            sheet, at = sheets.get(at, sheet), at + 4 + size
            if kind not in (_SHEET, _OBJECT, _TEXT, _CONTINUED):
                continue
            body = stream[at - size : at]
            if kind == _SHEET:
                sheets[int.from_bytes(body[:4], "little")] = _decoded(body[7:])
            elif kind == _OBJECT:
                is_comment = body[4:5] == b"\x19"
            elif kind == _TEXT and not is_comment:
                missing = int.from_bytes(body[10:12], "little")
                texts.setdefault(sheet, []).append("")
            elif kind == _CONTINUED and missing > 0:
                texts[sheet][-1] += (piece := _decoded(body)[:missing])
                missing -= len(piece.encode("utf-16-le")) // 2
        return {sheet: [it for it in found if it.strip()] for sheet, found in texts.items()}


def _decoded(text: bytes) -> str:
    """The first byte says whether each character takes two bytes or one."""
    return text[1:].decode("utf-16-le" if text[0] & 1 else "latin-1", "replace")
