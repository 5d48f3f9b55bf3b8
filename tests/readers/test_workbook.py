import datetime
import zipfile
from io import BytesIO
from pathlib import Path

import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Color, Font, PatternFill

from surefoot.errors import UnreadableFile
from surefoot.readers import limits
from surefoot.sources.lines import lines_of


@pytest.fixture
def book():
    book = Workbook()
    book.active.title = "Data"
    return book


@pytest.fixture
def saved(book, read_one):
    def reading():
        book.save(file := BytesIO())
        return read_one("a.xlsx", file.getvalue())

    return reading


def put(sheet, rows, top=1, left=1):
    for r, row in enumerate(rows, top):
        for c, value in enumerate(row, left):
            sheet.cell(r, c, value)


def solid(colour):
    return PatternFill("solid", fgColor=colour)


def test_every_sheet_is_read_at_its_true_addresses(book, saved):
    put(book.active, [["name", "n"], ["Ann", 1], [None, None], ["Bob", 2.5]], top=3, left=27)
    put(book.create_sheet("Secret"), [["key", "n"], ["x", 1]])
    book["Secret"].sheet_state = "hidden"
    book.create_sheet("Spare")
    source = saved()
    assert [(line.where, line.text) for line in lines_of(source) if line.kind == "row"] == [
        ("sheet Data, AA4:AB4", "Ann | 1"),
        ("sheet Data, AA6:AB6", "Bob | 2.5"),
        ("sheet Secret, A2:B2", "x | 1"),
    ]
    assert source.tables[1].notes == ["The sheet is hidden."]
    assert source.notes == ["Sheet Spare is empty."]


def test_merged_cells_make_titles_headers_and_repeated_values(book, saved):
    sheet = book.active
    put(sheet, [["Ports"], ["Region", "Ships"], [None, "in", "out"], ["North", 1, 2], [None, 3, 4]])
    for cells in ("A1:C1", "A2:A3", "B2:C2", "A4:A5"):
        sheet.merge_cells(cells)
    (table,) = saved().tables
    assert (table.title, table.columns) == ("Data: Ports", ["Region", "Ships in", "Ships out"])
    assert table.rows == [["North", 1, 2], ["North", 3, 4]]


@pytest.mark.parametrize(
    ("value", "code", "cell"),
    [
        (0.07, "0%", "7%"),
        (0.12345, "0.0%", "12.345%"),
        (12, '0"%"', "12%"),
        (501, "00000", "00501"),
        (1234.5, "$#,##0", "$1234.5"),
        (-3, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "-$3"),
        (1.125, "#,##0.00\\ [$€-407]", "1.125 €"),
        (12.5, '0.0 "kg"', "12.5 kg"),
        (5_200_000, '"$"0.0,,"M"', "$5200000"),
        (1_250_000, "#,##0,", "1250"),
        (1_250_000, '"$"0.00,,', "$1.25"),
        (1234.5, "#,##0.00_);[Red](#,##0.00)", 1234.5),
        (1234.5, "0.00E+00", 1234.5),
        (5551234, "000-0000", 5551234),
        (datetime.date(2024, 2, 1), "mm/dd/yy", "2024-02-01"),
        (datetime.datetime(2024, 2, 1, 9, 30), "m/d/yy h:mm", "2024-02-01 09:30:00"),
        (datetime.timedelta(hours=26, minutes=5), "[h]:mm:ss", "26:05:00"),
        (True, "General", "TRUE"),
        ("#DIV/0!", "General", "#DIV/0!"),
        (0, "General", 0),
    ],
)
def test_a_cell_says_what_the_sheet_means(book, saved, value, code, cell):
    put(book.active, [["name", "value"], ["a", value]])
    book.active["B2"].number_format = code
    assert saved().tables[0].rows == [["a", cell]]


def test_three_rows_of_names_are_one_header(book, saved):
    years, halves = ["Shop", 2023, None, None, None, 2024], [None, "H1", None, "H2", None, "H1"]
    put(book.active, [years, halves, [None, *["in", "out"] * 3], ["Quay", *range(6)]])
    for cells in ("A1:A3", "B1:E1", "F1:G1", "B2:C2", "D2:E2", "F2:G2"):
        book.active.merge_cells(cells)
    (table,) = saved().tables
    assert table.columns[::2] == ["Shop", "2023 H1 out", "2023 H2 out", "2024 H1 out"]


def test_groups_indents_and_merges_say_how_rows_belong_together(book, saved):
    put(book.active, [["item", "n"], ["A", 9], ["a", 1], ["b", 2], ["   c", 6], ["d", None]])
    book.active["A3"].alignment = Alignment(indent=1)
    book.active.row_dimensions[4].outline_level = 1
    book.active.merge_cells("B5:B6")
    (table,) = saved().tables
    assert (sorted(table.levels), table.copies) == ([1, 2, 3], {1: [4]})


@pytest.mark.parametrize(
    ("formula", "sums", "derived"),
    [
        ("=SUM(B2:B3)", {2: (0, 1)}, []),
        ("=SUBTOTAL(9,$B$2:$B$3)", {2: (0, 1)}, []),
        ("=B2+B3", {2: (0, 1)}, []),
        ("=B2-B3", {}, [2]),
        ("=AVERAGE(B2:B3)", {}, [2]),
        ("=SUM(B2:B3)*0.2", {}, []),
        ("=B3+1", {}, []),
        ("=B3+C3", {}, []),
        ("=SUM(Other!B2:B3)", {}, []),
    ],
)
def test_only_a_formula_over_its_own_column_makes_a_total(book, saved, formula, sums, derived):
    put(book.active, [["item", "n"], ["a", 1], ["b", 2], ["c", formula]])
    (table,) = saved().tables
    assert (table.sums, table.derived) == (sums, derived)


def test_a_sheet_is_refused_by_its_stated_size_only_if_it_can_be_that_large(
    book, read_one, zipped, monkeypatch
):
    book.save(file := BytesIO())
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}

    def stating(cells):
        sheet = (
            f'<worksheet><dimension ref="{cells}"/><sheetData><row><c r="A1"><v>1</v></c></row>'
            f"{' ' * 2**20}</sheetData></worksheet>"
        )
        return zipped(parts | {"xl/worksheets/sheet1.xml": sheet})

    monkeypatch.setattr(limits, "MAX_CELLS", 5000)
    with pytest.raises(UnreadableFile, match="over 5,000 cells"):
        read_one("a.xlsx", stating("A1:J1000"))
    assert read_one("a.xlsx", stating("A1:XFD1048576")).tables[0].rows == [[1]]


def test_a_formula_without_a_stored_value_is_shown_and_flagged(book, saved):
    put(book.active, [["a", "b"], [1, '=IF(A2<2,"x",3)']])
    (table,) = saved().tables
    assert table.rows == [[1, '=IF(A2<2,"x",3)']]
    assert "no stored value" in table.notes[0] and "B2" in table.notes[0]


@pytest.mark.parametrize(("stored", "cell"), [(b"42", 42), (b"0", "=A2*42")])
def test_a_stored_value_is_used_unless_it_is_a_placeholder(book, read_one, zipped, stored, cell):
    put(book.active, [["a", "b"], [1, "=A2*42"]])
    book.save(file := BytesIO())
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet, value = parts["xl/worksheets/sheet1.xml"], b"<v>%b</v>" % stored
    parts["xl/worksheets/sheet1.xml"] = sheet.replace(b"<v></v>", value).replace(b"<v/>", value)
    assert read_one("a.xlsx", zipped(parts)).tables[0].rows == [[1, cell]]


def test_plain_theme_and_indexed_fills_become_colours(book, saved):
    put(book.active, [["name", "n"], ["a", 1], ["b", 2]])
    book.active["A2"].fill = solid("00FF00")
    book.active["B2"].fill = solid(Color(theme=4))
    book.active["A3"].fill = solid(Color(indexed=10))
    book.active["B3"].fill = solid(Color(theme=0, tint=-0.5))
    assert saved().tables[0].fills == [
        (0, 0, "#00FF00"),
        (0, 1, "#4F81BD"),
        (1, 0, "#FF0000"),
        (1, 1, "#808080"),
    ]


@pytest.mark.parametrize("label", [None, "START"])
def test_a_sheet_of_colours_is_a_grid(book, saved, label):
    for r in range(1, 4):
        for c in range(1, 5):
            book.active.cell(r, c).fill = solid("0000FF" if r == c else "FFFF00")
    book.active["A1"] = label
    (table,) = saved().tables
    assert (table.columns, table.row_numbers, len(table.fills)) == (list("ABCD"), [1, 2, 3], 12)
    assert table.rows[0][0] == (label or "") and (2, 2, "#0000FF") in table.fills


def test_stacked_and_neighbouring_tables_are_parted(book, saved):
    put(book.active, [["name", "n"], ["a", 1], ["b", 2], ["c", 3]])
    put(book.active, [["port", "ships"], ["Oslo", 9]], left=4)
    put(book.active, [["Stock"], ["item", "count", "price"], ["Rope", 4, 2]], top=7)
    assert [(t.columns[0], t.first_column, t.row_numbers) for t in saved().tables] == [
        ("name", 1, [2, 3, 4]),
        ("port", 4, [2]),
        ("item", 1, [9]),
    ]


def test_a_spacer_column_does_not_part_a_table(book, saved):
    put(book.active, [["name", "n", None, "in", "out"], ["a", 1, None, 2, 3], ["b", 4, None, 5, 6]])
    assert len(saved().tables) == 1


def test_hidden_cells_comments_and_links_are_kept(book, saved):
    sheet = book.active
    put(sheet, [["name", "n"], ["a", 1], ["b", 2]])
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
    sheet["B2"].comment = Comment("An estimate", "Ann")
    sheet["A2"].hyperlink = "https://example.org/a"
    source = saved()
    table, comment = source.blocks
    assert table.notes == ["Hidden rows are included: 3.", "Hidden columns are included: B."]
    assert comment.text == "Comment on B2: An estimate"
    assert [(link.text, link.url) for link in source.links] == [("a", "https://example.org/a")]


def test_one_far_cell_is_refused_before_it_takes_the_memory(book, saved):
    book.active["A1"], book.active["XFD1048576"] = 1, 2
    with pytest.raises(UnreadableFile, match="too large"):
        saved()


def test_one_long_text_shared_by_many_cells_is_refused(book, read_one, zipped):
    book.save(file := BytesIO())
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    rows = "".join(f'<row><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 601))
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    parts["xl/sharedStrings.xml"] = f"<sst><si><t>{'x' * 10**6}</t></si></sst>"
    with pytest.raises(UnreadableFile, match="too large"):
        read_one("a.xlsx", zipped(parts))


def test_the_old_format_keeps_merges_fills_percents_and_dates(read_one):
    (table,) = read_one("a.xls", Path(__file__).with_name("plan.xls").read_bytes()).tables
    assert table.rows == [["North", "12.5%", "2024-03-03"], ["North", "50%", "2024-03-04"]]
    assert (table.first_column, table.row_numbers) == (2, [4, 5])
    assert table.fills == [(0, 0, "#FF0000"), (1, 0, "#FF0000")]
    assert table.notes == ["Hidden rows are included: 5."]


@pytest.mark.parametrize("text", ["a\tb\nx\t1", "<table><tr><th>a<th>b<tr><td>x<td>1</table>"])
def test_an_export_that_only_calls_itself_xls_is_read(read_one, text):
    assert read_one("a.xls", text).tables[0].rows == [["x", "1"]]


@pytest.mark.parametrize("name", ["a.xlsx", "a.docx", "a.pptx"])
def test_an_encrypted_office_file_says_so(read_one, name):
    with pytest.raises(UnreadableFile, match="encrypted"):
        read_one(name, b"\xd0\xcf\x11\xe0" + bytes(500) + "EncryptedPackage".encode("utf-16-le"))


def test_raised_and_struck_out_text_is_marked(book, saved):
    up, struck = InlineFont(vertAlign="superscript"), InlineFont(strike=True)
    cells = [
        CellRichText("3 × 10", TextBlock(up, "5")),
        CellRichText(TextBlock(struck, "40"), " 55"),
    ]
    put(book.active, [["name", "n"], ["a", cells[0]], ["b", cells[1]], ["c", 7]])
    book.active["B4"].font = Font(strike=True)
    cells = [row[1] for row in saved().tables[0].rows]
    assert cells == ["3 × 10^5", "[struck out: 40] 55", "[struck out: 7]"]


def test_a_formula_that_is_typed_as_text_and_has_no_value_is_shown(book, read_one, zipped):
    put(book.active, [["a", "b"], [1, 2]])
    book.save(file := BytesIO())
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"]
    parts["xl/worksheets/sheet1.xml"] = sheet.replace(b't="n"><v>2</v>', b't="str"><f>A2*2</f>')
    assert read_one("a.xlsx", zipped(parts)).tables[0].rows == [[1, "=A2*2"]]


@pytest.fixture
def ods(read_one, zipped):
    def reading(rows, styles=""):
        spaces = {name: name for name in ("office", "table", "text", "style")}
        names = " ".join(
            f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
            for prefix, name in (spaces | {"fo": "xsl-fo-compatible"}).items()
        )
        content = (
            f"<office:document-content {names}><office:automatic-styles>{styles}"
            "</office:automatic-styles><office:body><office:spreadsheet>"
            '<table:table table:name="S">'
            f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>"
        )
        kind = "application/vnd.oasis.opendocument.spreadsheet"
        parts = {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
        return read_one("a.ods", zipped(parts))

    return reading


def ods_row(*cells, more=""):
    written = "".join(
        f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"
        for attributes, text in cells
    )
    return f"<table:table-row {more}>{written}</table:table-row>"


def test_an_opendocument_sheet_keeps_units_fills_and_hidden_rows(ods):
    text, number = 'office:value-type="string"', 'office:value-type="{}" office:value="{}"'.format
    styles = (
        '<style:style style:name="y"><style:table-cell-properties fo:background-color="#ffff00"/>'
        "</style:style>"
    )
    (table,) = ods(
        ods_row((text, "name"), (text, "n"))
        + ods_row((f'{text} table:style-name="y"', "a"), (number("currency", 1250.5), "1.250,50 €"))
        + ods_row((text, "b"), (number("percentage", 0.07), "7%"), more='table:visibility="filter"')
        + ods_row((text, "c"), (number("float", 5200000), "5.2 M")),
        styles,
    ).tables
    assert table.rows == [["a", "1250.5 €"], ["b", "7%"], ["c", 5200000]]
    assert (table.fills, table.warnings) == ([(0, 0, "#FFFF00")], ["Hidden rows are included: 3."])


def test_an_opendocument_sheet_keeps_sums_groups_and_thousands(ods):
    text, number = (
        'office:value-type="string"',
        'office:value-type="float" office:value="{}"'.format,
    )
    parts = [ods_row((text, "a"), (number(it * 1000), f"{it:,}")) for it in (1250, 830)]
    total = f'{number(2080)} table:formula="of:=SUM([.B2:.B3])"'
    (table,) = ods(
        ods_row((text, "name"), (text, "n"))
        + f"<table:table-row-group>{''.join(parts)}</table:table-row-group>"
        + ods_row((text, "b"), (total, "2,080"))
    ).tables
    assert [row[1] for row in table.rows] == ["1250", "830", 2080]
    assert (table.sums, sorted(table.levels)) == ({2: (0, 1)}, [0, 1])


def test_an_opendocument_cell_that_is_repeated_without_end_is_refused(ods):
    cell = ('office:value-type="string" table:number-columns-repeated="16000"', "x")
    with pytest.raises(UnreadableFile, match="too large"):
        ods(ods_row(cell, more='table:number-rows-repeated="1000000"'))
