"""The marks of sheets in the Excel 97-2003 format."""

from io import StringIO
from itertools import pairwise

import xlrd

from surefoot.readers.runs import Run, marked
from surefoot.readers.sheets.marks import Marks, Style, telling_format
from surefoot.sources.lines import column_letters


class XlsMarks:
    def __init__(self, data: bytes) -> None:
        self._book = book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=StringIO(),
        )
        self._styles: list[Style] = []
        for style in book.xf_list:
            ground, number = style.background, book.format_map.get(style.format_key)
            rgb = (
                ground and ground.fill_pattern and book.colour_map.get(ground.pattern_colour_index)
            )
            fill = f"#{bytes(rgb).hex().upper()}" if rgb else ""
            code = telling_format((number and number.format_str) or "")
            fonts = book.font_list[style.font_index :][:1]
            self._styles.append(Style(fill, code, any(font.struck_out for font in fonts)))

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
