"""The marks of sheets in the Excel 97-2003 format."""

from io import StringIO

import xlrd

from surefoot.readers.grid import column_letters
from surefoot.readers.sheets.marks import Marks, telling_format


class XlsMarks:
    def __init__(self, data: bytes) -> None:
        self._book = book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=StringIO(),
        )
        self._styles: list[tuple[str, str]] = []
        for style in book.xf_list:
            ground, number = style.background, book.format_map.get(style.format_key)
            rgb = (
                ground and ground.fill_pattern and book.colour_map.get(ground.pattern_colour_index)
            )
            fill = f"#{bytes(rgb).hex().upper()}" if rgb else ""
            self._styles.append((fill, telling_format((number and number.format_str) or "")))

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
        for row in range(cells.nrows):
            for column in range(cells.row_len(row)):
                fill, code = self._styles[cells.cell_xf_index(row, column)]
                if fill:
                    marks.fills[row][column] = fill
                if code:
                    marks.formats.append((row, column, code))
        return marks
