import textwrap
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from surefoot.errors import UnreadableFile
from surefoot.readers.media import image
from surefoot.readers.pdf.geometry import Line, Rule, Word
from surefoot.readers.pdf.layout import Layout
from surefoot.readers.pdf.pages import Page
from surefoot.readers.pdf.words import _right_to_left
from surefoot.sources.lines import lines_of
from surefoot.sources.source import Passage

PROSE = (
    "The harbour was dredged in 1911 by a crew that Captain Ingrid Halvorsen had brought from"
    " Bergen, and it stayed open through every winter until the great freeze of 1947."
)
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
QUAYS = list(enumerate("ABCD"))
STYLES = {
    "grid": GRID,
    "bare": [],
    "right": [("ALIGN", (2, 1), (2, -1), "RIGHT")],
    "columns": [("BOX", (0, 0), (-1, -1), 1, "black"), ("LINEAFTER", (0, 0), (-1, -1), 1, "black")],
}


def built(*story):
    def footer(canvas, document):
        for y in (30, 800):
            canvas.drawString(140, y, "Port office")
            canvas.drawString(360, y, f"Sheet {document.page}")

    SimpleDocTemplate(file := BytesIO()).build([*story], onFirstPage=footer, onLaterPages=footer)
    return file.getvalue()


def drawn(*pages, **options):
    canvas = Canvas(file := BytesIO(), **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def write(lines, x=72):
    def draw(canvas):
        for n, line in enumerate(lines):
            canvas.drawString(x, 700 - 14 * n, line)

    return draw


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("RGB", (20, 20))), 0, 0, 590, 840)


def said(source):
    return [line.text for line in lines_of(source)]


def ships(count):
    return [["Ship", "Home port", "Tons"]] + [
        [f"Gull {n}", "New Haven", f"{n * 37:,}"] for n in range(1, count + 1)
    ]


@pytest.mark.parametrize("alignment", [0, 4], ids=["left", "justified"])
def test_wrapped_prose_is_rejoined_under_its_heading_and_page(read_one, alignment):
    body = ParagraphStyle("body", alignment=alignment, rightIndent=220)
    heading = Paragraph("History", ParagraphStyle("heading", fontSize=16, leading=24))
    source = read_one(
        "a.pdf", built(Paragraph("Cover"), PageBreak(), heading, Paragraph(PROSE, body))
    )
    assert Passage(text=PROSE, where="page 2", heading="History") in source.blocks


def test_a_hyphen_at_a_lines_end_goes_unless_the_word_has_one(read_one):
    lines = [
        "The ice-free port was opened to inter-",
        "national trade, and it has stayed ice-",
        "free ever since.",
    ]
    assert said(read_one("a.pdf", drawn(write(lines)))) == [
        "The ice-free port was opened to international trade, "
        "and it has stayed ice-free ever since."
    ]


def test_a_receipt_keeps_its_lines(read_one):
    lines = [
        "Wireless mouse, rechargeable 59.99",
        "member discount on this item -5.00",
        "TOTAL 54.99",
    ]
    assert said(read_one("a.pdf", drawn(write(lines)))) == lines


def test_two_columns_are_read_one_after_the_other(read_one):
    other = PROSE.replace("harbour", "channel")

    def columns(canvas):
        write(textwrap.wrap(PROSE, 40))(canvas)
        write(textwrap.wrap(other, 40), x=320)(canvas)

    assert said(read_one("a.pdf", drawn(columns))) == [PROSE, other]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("repeat", [0, 1])
@pytest.mark.parametrize("count", [3, 37, 38, 90])
def test_a_table_is_whole_over_any_number_of_pages(read_one, style, repeat, count):
    rows = ships(count)
    table = Table(rows, colWidths=110, style=STYLES[style], repeatRows=repeat)
    (found,) = read_one("a.pdf", built(Paragraph("All the ships that called."), table)).tables
    assert [found.columns, *found.rows] == rows


@pytest.mark.parametrize("style", ["grid", "bare"])
def test_a_new_table_on_the_next_page_is_not_joined(read_one, style):
    story = [
        part
        for year in (2023, 2024)
        for part in (
            Paragraph(f"Calls in {year}"),
            Table(ships(4), 110, style=STYLES[style]),
            PageBreak(),
        )
    ]
    assert [table.where for table in read_one("a.pdf", built(*story)).tables] == [
        "page 1",
        "page 2",
    ]


@pytest.mark.parametrize("style", ["grid", "bare"])
def test_wrapped_and_empty_cells_stay_in_their_row_and_column(read_one, style):
    rows = [
        ["Ship", "Cargo", "Tons"],
        ["Gull", "Salted cod and\nDutch cheese", "12"],
        ["Tern", "", "7"],
        ["Auk", "Tar", "9"],
    ]
    table = Table(rows, 110, style=[*STYLES[style], ("VALIGN", (0, 0), (-1, -1), "TOP")])
    (found,) = read_one("a.pdf", built(table)).tables
    assert found.rows == [["Gull", "Salted cod and Dutch cheese", "12"], *rows[2:]]


def test_merged_cells_of_a_ruled_table_repeat(read_one):
    rows = [["Port", "Ships", ""], ["", "in", "out"], ["Oslo", "1", "2"], ["", "3", "4"]]
    spans = [("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 2), (0, 3))]
    (table,) = read_one("a.pdf", built(Table(rows, 80, style=GRID + spans))).tables
    assert table.columns == ["Port", "Ships in", "Ships out"]
    assert table.rows == [["Oslo", "1", "2"], ["Oslo", "3", "4"]]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_reads_the_same(read_one, angle):
    def turned(canvas):
        canvas.translate(300, 400)
        canvas.rotate(angle)
        canvas.translate(-200, -680)
        write(textwrap.wrap(PROSE, 45))(canvas)

    assert said(read_one("a.pdf", drawn(turned))) == [PROSE]


def test_links_form_fields_and_raised_figures_are_kept(read_one):
    link = 'About 10<super>3</super> are in <a href="https://example.org/r">the register</a> now.'
    source = read_one("a.pdf", built(Paragraph(link)))
    assert "About 10^3 are in the register now." in said(source)
    assert [(link.text, link.url) for link in source.links] == [
        ("the register", "https://example.org/r")
    ]
    form = drawn(lambda canvas: canvas.acroForm.textfield(name="Port", value="Oslo"))
    assert said(read_one("a.pdf", form)) == ["Form field Port: Oslo"]


def test_what_is_filled_in_stands_beside_its_printed_label(read_one):
    def form(canvas):
        for y, label in ((700, "Adults"), (670, "Payment"), (640, "Keys")):
            canvas.drawString(60, y, label)
        for x, size in ((80, "Small"), (180, "Large")):
            canvas.drawString(x, 610, size)
            canvas.acroForm.radio(
                name="r", value=f"c{x}", selected=x > 99, x=x - 20, y=606, size=14
            )
        canvas.freeTextAnnotation(Rect=(200, 635, 300, 653), contents="3", DA="/Helv 10 Tf")
        box = {"x": 200, "width": 90, "height": 18}
        options = [("Monthly", "1"), ("Yearly", "2")]
        canvas.acroForm.choice(name="d", value="2", options=options, y=665, **box)
        canvas.acroForm.textfield(name="f1", value="2", y=695, **box)

    lines = said(read_one("a.pdf", drawn(form)))
    assert lines == ["Adults 2", "Payment Yearly", "Keys 3", "☐ Small ☒ Large"]


@pytest.mark.parametrize("offset", [20, -11])
def test_a_value_joins_the_caption_above_or_below_its_box(read_one, offset):
    def form(canvas):
        rows = {700: [("Town", ""), ("Post code", "LS1 4AB")], 655: [("Age", "41"), ("Cars", "")]}
        for y, row in rows.items():
            for x, (caption, value) in zip((60, 220), row, strict=True):
                canvas.drawString(x, y + offset, caption)
                canvas.acroForm.textfield(name=f"{x}{y}", value=value, x=x, y=y, height=16)

    text = " ".join(said(read_one("a.pdf", drawn(form))))
    assert "Post code: LS1 4AB" in text and "Age: 41" in text and text.count(":") == 2


def test_fields_in_a_grid_keep_their_columns(read_one):
    rows = [["Tar", "4", "1"], ["Rope", "", "7"], ["Tea", "2", "5"]]

    def form(canvas):
        for x, name in ((60, "Item"), (200, "Bought"), (340, "Sold")):
            canvas.drawString(x, 700, name)
        for y, (item, *values) in zip((680, 660, 640), rows, strict=True):
            canvas.drawString(60, y, item)
            for x, value in zip((200, 340), values, strict=True):
                canvas.acroForm.textfield(name=f"{x}{y}", value=value, x=x, y=y - 4, height=16)

    assert read_one("a.pdf", drawn(form)).tables[0].rows == rows


@pytest.mark.parametrize(
    ("box", "text"),
    [("after", "720"), ("before", "650 720"), ("clear", "650 720"), ("clipped", "650 720")],
)
def test_text_is_hidden_only_by_a_solid_box_that_is_drawn_over_it(read_one, box, text):
    def cover(canvas):
        canvas.saveState()
        canvas.setFillColorRGB(1, 1, 1, alpha=0.3 if box == "clear" else 1)
        if box == "clipped":
            (path := canvas.beginPath()).rect(0, 0, 50, 50)
            canvas.clipPath(path, stroke=0)
        canvas.rect(100, 696, 23, 15, stroke=0, fill=1)
        canvas.restoreState()

    def page(canvas):
        canvas.drawString(60, 700, "Rent is")
        steps = [lambda: canvas.drawString(102, 700, "650"), lambda: cover(canvas)]
        for step in steps[:: -1 if box == "before" else 1]:
            step()
        canvas.drawString(126, 700, "720")

    assert said(read_one("a.pdf", drawn(page))) == [f"Rent is {text}"]


def test_a_scan_with_a_long_stamp_in_its_margin_is_still_seen(read_one, monkeypatch):
    def page(canvas):
        canvas.drawImage(ImageReader(Image.new("L", (9, 9))), 0, 0, 595, 842)
        canvas.drawString(20, 820, "a copy " * 12)

    monkeypatch.setattr(image, "see", lambda png, where, _: [Passage(text="Seen", where=where)])
    assert said(read_one("a.pdf", drawn(page)))[-1] == "Seen"


def test_a_scanned_page_is_seen_and_its_picture_kept(read_one, monkeypatch):
    def see(png, where, perception):
        return [Passage(text=Image.open(BytesIO(png)).format, where=where, perceived=True)]

    monkeypatch.setattr(image, "see", see)
    source = read_one("a.pdf", drawn(write(["Typed"]), scan))
    assert [(b.where, b.text) for b in source.blocks] == [("page 1", "Typed"), ("page 2", "PNG")]
    assert [picture.where for picture in source.pictures] == ["page 2"]


def test_a_scan_that_nothing_can_see_is_noted_or_refused(read_one, monkeypatch):
    def see(png, where, perception):
        raise UnreadableFile("The model has no vision.")

    monkeypatch.setattr(image, "see", see)
    (note,) = read_one("a.pdf", drawn(write(["Typed"]), scan)).notes
    assert "Pages not read: 2." in note and "no vision" in note
    with pytest.raises(UnreadableFile, match="no vision"):
        read_one("a.pdf", drawn(scan))


def test_a_password_is_named_as_the_cause(read_one):
    with pytest.raises(UnreadableFile, match="encrypted"):
        read_one("a.pdf", drawn(write(["Secret"]), encrypt="word"))


def test_several_threads_can_read_at_once(read_one):
    data = built(Table(ships(45), style=GRID))
    with ThreadPoolExecutor(4) as pool:
        assert {len(s.tables[0].rows) for s in pool.map(read_one, ["a.pdf"] * 8, [data] * 8)} == {
            45
        }


@given(st.integers())
def test_no_word_of_any_layout_is_lost(seed):
    random, layout, written = Random(seed), Layout("a.pdf"), []
    for number in (1, 2, 3):
        page = Page([], top=0, height=300)
        for _ in range(random.randrange(40)):
            x, y = 50 * random.randrange(6), 14 * random.randrange(3, 12) + random.choice([0, 0, 5])
            written.append(random.choice(["w{}x", "9{}9"]).format(1000 + len(written)))
            page.words.append(Word(written[-1], x, y, x + random.choice([0, 20, 48, 70]), y + 10))
        for rules in (page.level, page.upright) * random.choice([0, 5]):
            start = 40 * random.randrange(3)
            rules.append(Rule(40 * random.randrange(7), start, start + 40 * random.randrange(1, 7)))
        layout.add_page(page, number)
    text = repr(list(layout.blocks()))
    assert [word for word in written if word not in text] == []


def placed(*pieces, size=10):
    """Each piece is (x, y, text), with y counted downwards."""

    def draw(canvas):
        canvas.setFont("Helvetica", size)
        for x, y, text in pieces:
            canvas.drawString(x, 700 - y, text)

    return draw


def cells(source):
    return [[table.columns, *table.rows] for table in source.tables]


@pytest.mark.parametrize("style", ["bare", "columns"])
@pytest.mark.parametrize("vertical", ["TOP", "MIDDLE", "BOTTOM"])
def test_a_tall_cell_is_one_cell_wherever_its_neighbours_stand(read_one, style, vertical):
    rows = [["Ship", "Cargo\nCarried", "Tons"], ["Gull", "Cod\nTar\nRope", "12"]]
    rows += [["Tern", "Salt", "7"], ["Skua", "Ore", "3"], ["Auk", "Wool\nHides", "9"]]
    table = Table(rows, 110, style=[*STYLES[style], ("VALIGN", (0, 0), (-1, -1), vertical)])
    expected = [[cell.replace("\n", " ") for cell in row] for row in rows]
    assert cells(read_one("a.pdf", built(table))) == [expected]


def test_rules_around_groups_of_columns_do_not_merge_them(read_one):
    rows = [["", "Ships", "", "Boats", ""], ["Port", "in", "out", "in", "out"]]
    rows += [[f"Quay {c}" + " ." * 9, *(str(n + 11 * k) for k in range(4))] for n, c in QUAYS]
    style = [("BOX", (0, 0), (-1, -1), 1, "black"), ("BOX", (1, 0), (2, -1), 1, "black")]
    style += [("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (4, 0))]
    style += [("ALIGN", (1, 0), (-1, -1), "CENTER")]
    (table,) = read_one("a.pdf", built(Table(rows, [120, *[40] * 4], style=style))).tables
    assert table.columns == ["Port", "Ships in", "Ships out", "Boats in", "Boats out"]
    assert table.rows[1] == ["Quay B", "1", "12", "23", "34"] and len(table.rows) == 4


def test_a_table_that_is_drawn_a_column_at_a_time_is_whole(read_one):
    rows = [["Berth", "Tons"]] + [[f"The old quay {n} by the wall", f"{n}5"] for n in range(9)]
    pieces = [(72 + 200 * c, 16 * r, row[c]) for c in (0, 1) for r, row in enumerate(rows)]
    assert cells(read_one("a.pdf", drawn(placed(*pieces)))) == [rows]


@pytest.mark.parametrize(
    "rows",
    [
        [["Oslo", "1", "2"], ["Bern", "3", "4"], ["Riga", "5", "6"]],
        [*ships(4), ["Gull 5", "A port whose name runs on into the next column", "9"]],
    ],
    ids=["no header", "a row that does not fit"],
)
def test_a_table_in_doubt_is_offered_as_text(read_one, rows):
    pieces = [(72 + 90 * c, 16 * r, x) for r, row in enumerate(rows) for c, x in enumerate(row)]
    pieces[-1] = (pieces[-1][0] + 150 * (len(rows) > 3), *pieces[-1][1:])
    source = read_one("a.pdf", drawn(placed(*pieces)))
    assert not source.tables and " | ".join(rows[1]) in said(source)


def test_cells_that_are_set_apart_by_character_spacing_are_apart(read_one):
    def draw(canvas):
        placed((72, 0, "Wins"))(canvas)
        canvas.drawString(120, 700, "30", charSpace=20)

    assert said(read_one("a.pdf", drawn(draw))) == ["Wins 3 0"]


def test_a_turned_header_reads_in_its_own_direction(read_one):
    def draw(canvas):
        canvas.grid([70, 140, 200], [760, 695, 680, 665, 650])
        rows = [("Port", ""), ("Old Oslo", "1"), ("Old Bern", "2"), ("Old Riga", "3")]
        placed(
            *((75 + 70 * c, 15 * r, t) for r, row in enumerate(rows) for c, t in enumerate(row))
        )(canvas)
        canvas.rotate(90)
        canvas.drawString(700, -160, "Ships in")
        canvas.drawString(700, -172, "2012-13")

    assert read_one("a.pdf", drawn(draw)).tables[0].columns == ["Port", "Ships in 2012-13"]


def test_struck_out_raised_and_ticked_text_is_marked(read_one):
    text = "<u>Fee</u> <strike>40 crowns</strike> 55 for 10<super>3</super>, or <strike>5</strike>6"
    assert said(read_one("a.pdf", built(Paragraph(text))))[1] == (
        "Fee [struck out: 40 crowns] 55 for 10^3, or [struck out: 5]6"
    )
    form = drawn(lambda canvas: canvas.acroForm.checkbox(name="Paid", checked=True))
    assert said(read_one("a.pdf", form))[-1] == "Form field Paid: ☒"


def test_a_right_to_left_line_is_read_from_the_right():
    shown = ["היום", "New", "York", "12", "של", "2024", "שנת"]
    words = [Word(text, 30 * n, 0, 30 * n + 27, 10) for n, text in enumerate(shown)]
    assert Line(words).text == "שנת 2024 של New York 12 היום"


def test_the_letters_of_a_ligature_keep_their_order():
    given = [("خ", 30), ("ا", 20), ("ل", 20), ("ل", 10)]
    (word,) = _right_to_left([Word(letter, x, 0, x + 10, 10) for letter, x in given])
    assert word.text == "خلال"


def test_the_order_of_drawing_tells_wrapped_cells_from_rows_that_lie_as_close(read_one):
    rows = [["Ship", "Port", "Tons"], ["Gull", "New\nHaven", "12"], ["Sea\nTern", "Oslo", "7"]]
    rows += [["Auk", "Cape\nTown", "9"]]
    pieces = [
        (72 + 90 * c, 12 * (top + n), line)
        for top, row in zip((0, 1, 3, 5), rows, strict=True)
        for c, cell in enumerate(row)
        for n, line in enumerate(cell.split("\n"))
    ]
    expected = [[cell.replace("\n", " ") for cell in row] for row in rows]
    assert cells(read_one("a.pdf", drawn(placed(*pieces)))) == [expected]
