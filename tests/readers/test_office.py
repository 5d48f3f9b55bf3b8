from io import BytesIO

import docx
import pptx
import pytest
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from surefoot.errors import UnreadableFile
from surefoot.sources.source import Passage
from tests.readers.samples import BOXED_XLS, COMMENTED_PPT, FORM_DOC, word

BOX = (0, 0, 10**6, 10**6)


def saved(document):
    document.save(file := BytesIO())
    return file.getvalue()


def said(source):
    return [(b.where, b.text) for b in source.blocks if isinstance(b, Passage)]


def png():
    Image.new("RGB", (4, 4)).save(file := BytesIO(), "PNG")
    return file


def test_a_document_keeps_headings_numbers_comments_and_headers(read_one):
    document = docx.Document()
    document.add_heading("Ports")
    paragraph = document.add_paragraph("Moor", style="List Number")
    document.add_paragraph("Unload", style="List Number")
    document.add_paragraph("Rest", style="List Bullet")
    document.add_comment(paragraph.runs, "Which quay?", author="Ann")
    document.sections[0].header.paragraphs[0].text = "Draft"
    source = read_one("a.docx", saved(document))
    assert said(source) == [
        ("paragraph 1", "Ports"),
        ("paragraph 2", "1. Moor"),
        ("paragraph 3", "2. Unload"),
        ("paragraph 4", "Rest"),
        ("paragraph 2", "Comment by Ann: Which quay?"),
        ("page header", "Draft"),
    ]
    assert source.blocks[1].heading == "Ports"


def test_a_documents_merged_cells_repeat(read_one):
    document = docx.Document()
    table = document.add_table(3, 3)
    table.cell(1, 0).merge(table.cell(2, 0))
    table.cell(2, 1).merge(table.cell(2, 2))
    rows = [["Port", "in", "out"], ["Oslo", "1", "2"], ["Oslo", "closed", "closed"]]
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            table.cell(r, c).text = text
    (found,) = read_one("a.docx", saved(document)).tables
    assert [found.columns, *found.rows] == rows


def test_footnotes_text_boxes_and_tracked_changes_are_read_once(read_one, zipped):
    box = "<txbxContent><p><r><t>Boxed</t></r></p></txbxContent>"
    members = {
        "word/document.xml": "<document><body><p><r><t>It cost </t></r>"
        "<del><r><delText>5</delText></r>"
        '</del><ins><r><t>6</t></r></ins><r><footnoteReference id="7"/><AlternateContent><Choice>'
        f"<drawing>{box}</drawing></Choice><Fallback><pict>{box}</pict></Fallback>"
        "</AlternateContent></r></p></body></document>",
        "word/_rels/document.xml.rels": "<r>"
        '<Relationship Id="1" Type="x/footnotes" Target="f.xml"/></r>',
        "word/f.xml": '<f><footnote id="7"><p><r><t>In crowns.</t></r></p></footnote></f>',
    }
    source = read_one("a.docx", zipped(members))
    assert said(source) == [
        ("paragraph 1", "It cost [deleted: 5]6[1]"),
        ("paragraph 1, text box", "Boxed"),
        ("footnote 1", "Footnote 1: In crowns."),
    ]
    assert "tracked changes" in source.notes[0]


def test_a_picture_is_noted_and_kept_but_is_no_text(read_one):
    document = docx.Document()
    document.add_picture(png())
    with pytest.raises(UnreadableFile, match=r"no text.*pictures were not read"):
        read_one("a.docx", saved(document))
    document.add_paragraph("A map")
    source = read_one("a.docx", saved(document))
    assert [picture.data for picture in source.pictures] == [png().getvalue()]
    assert "pictures were not read" in source.notes[0]


def test_slides_keep_groups_notes_tables_and_charts(read_one):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Ports"
    group = slide.shapes.add_group_shape().shapes.add_group_shape()
    run = group.shapes.add_textbox(*BOX).text_frame.paragraphs[0].add_run()
    run.text, run.hyperlink.address = "Grouped", "https://example.org/g"
    slide.notes_slide.notes_text_frame.text = "Speak slowly"
    table = slide.shapes.add_table(2, 2, *BOX).table
    table.cell(1, 0).merge(table.cell(1, 1))
    table.cell(0, 0).text, table.cell(0, 1).text, table.cell(1, 0).text = "in", "out", "none"
    data = CategoryChartData()
    data.categories = ["Oslo", "Bern"]
    data.add_series("Ships", [3, None])
    data.add_series("Boats", [5, 8])
    slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *BOX, data)
    source = read_one("a.pptx", saved(deck))
    assert said(source) == [
        ("slide 2", "Ports"),
        ("slide 2", "Grouped"),
        ("slide 2, notes", "Speak slowly"),
    ]
    assert [[t.columns, *t.rows] for t in source.tables] == [
        [["in", "out"], ["none", "none"]],
        [["Category", "Ships", "Boats"], ["Oslo", "3", "5"], ["Bern", "", "8"]],
    ]
    assert [link.url for link in source.links] == ["https://example.org/g"]


def test_an_old_document_gives_its_form_fields_list_numbers_and_inner_tables(read_one):
    source = read_one("a.doc", FORM_DOC)
    texts = [text for _, text in said(source)]
    assert texts == ["Berth: South quay", "Paid: ☒", "1. Moor", "Then:", "2. Unload", "Rest"]
    assert source.tables[0].rows == [["Oslo", "Per ton\nday\n4\nnight\n6"]]


def test_a_level_that_is_set_not_to_restart_goes_on_counting(read_one, zipped):
    item = '<p><pPr><numPr><ilvl val="{}"/><numId val="1"/></numPr></pPr><r><t>x</t></r></p>'
    numbering = (
        '<abstractNum abstractNumId="0"><lvl ilvl="0"><lvlText val="%1"/></lvl><lvl ilvl="1">'
        '<lvlRestart val="0"/><lvlText val="%1.%2"/></lvl></abstractNum>'
        '<num numId="1"><abstractNumId val="0"/></num>'
    )
    data = zipped(word("".join(map(item.format, (0, 1, 0, 1))), numbering=numbering))
    assert [text for _, text in said(read_one("a.docx", data))] == ["1 x", "1.1 x", "2 x", "2.2 x"]


def test_old_slides_give_their_comments(read_one):
    assert said(read_one("a.ppt", COMMENTED_PPT))[-1] == ("slide 2", "Comment by Ann: Too high?")


def test_an_old_sheet_gives_its_text_boxes_and_its_outline(read_one):
    source = read_one("a.xls", BOXED_XLS)
    texts = [text for _, text in said(source)]
    assert texts == ["Comment on A2: Ask Ann", "Prices exclude tax. Łódź"]
    assert sorted(source.tables[0].levels) == [1, 2]
