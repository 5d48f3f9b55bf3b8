"""`/v1/source`: a cited file's own page, with the quotation's place on it."""

import threading
from io import BytesIO

import pytest
from PIL import Image

from surefoot.readers.media import ocr
from surefoot.service.viewer.boxes import Word, find
from surefoot.service.viewer.quotes import Quote
from tests.readers.samples import mail, zipped
from tests.service.echo import eventually
from tests.service.papers import CHAIR, cite, photo, red_ink, report, upload, workbook
from tests.standins.media import saved

needs_ocr = pytest.mark.skipif(not ocr.installed(), reason="The ocr extra is not installed.")
FREIGHT = "Freight | 1,265 | 1,265"


@pytest.fixture
def show(serve):
    client = serve()

    def show(name, data=None, *, inside=None, status=200, **fields):
        file = None if data is None else upload(inside or name, data)
        reply = client.post("/v1/source", json={"name": name, "file": file, **fields})
        assert reply.status_code == status, reply.text
        return reply.json() if status == 200 else reply.json()["detail"]

    return show


def boxes_the_red_ink(view, within=0.012):
    [box] = [it["box"] for it in view["highlights"] if it["is_answer"]]
    return box == pytest.approx(red_ink(view["picture"]), abs=within)


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"rotation": 90},
        {"rotation": 180},
        {"turned": True},
        {"turned": True, "rotation": 90},
        {"crop": (50, 100, 550, 580)},
    ],
    ids=str,
)
def test_the_cited_words_and_the_cited_cell_are_boxed_however_the_page_lies(show, layout):
    pdf = report(**layout)
    sentence = show("a.pdf", pdf, evidence=cite("a.pdf", CHAIR, "Ivo Lund", "page 2"))
    assert (sentence["page"], sentence["pages"], sentence["found"]) == (2, 3, "exactly")
    assert boxes_the_red_ink(sentence)
    assert sum(not it["is_answer"] for it in sentence["highlights"]) == 2
    cell = show("a.pdf", pdf, evidence=cite("a.pdf", FREIGHT, "1,265", "pages 1-3, row 1"))
    assert (cell["page"], cell["found"]) == (3, "exactly")
    assert boxes_the_red_ink(cell)


def test_a_row_behind_a_number_opens_at_its_cell_in_a_pdf(show):
    cells = {"column1": "Freight", "2025": "1,265", "2024": "1,265"}
    row = {"file": "a.pdf", "sheet": "page 3", "row": 1, "cells": cells}
    assert boxes_the_red_ink(show("a.pdf", report(red=[(1, 1)]), row=row, column="2025"))


def test_other_pages_have_no_boxes_and_words_that_are_not_there_get_none(show):
    cited = cite("a.pdf", CHAIR, "Ivo Lund", "page 2")
    first = show("a.pdf", report(), evidence=cited, page=1)
    assert (first["page"], first["highlights"], first["found"]) == (1, [], None)
    assert first["picture"] != show("a.pdf", report(), evidence=cited)["picture"]
    absent = cite("a.pdf", "Wages | 3,310 | 3,107", "3,310", "page 3")
    assert show("a.pdf", report(), evidence=absent)["highlights"] == []
    assert show("a.pdf", report(), page=4, status=422) == "There is no page 4: the last is 3."


def words(*lines):
    return [
        Word(text, (x, y, x + 1, y + 1), y)
        for y, line in enumerate(lines)
        for x, text in enumerate(line.split())
    ]


def answers(found):
    return [it.box[:2] for it in found.highlights if it.is_answer]


def test_repeated_words_are_told_apart_by_their_neighbours_or_are_all_boxed():
    page = words("Subtotal 55", "North region", "Total 5", "South region", "Total 5")
    found = find(Quote("Total 5", marks=[(6, 7)], before="South region"), page)
    assert (found.how, answers(found)) == ("exactly", [(1, 4)])
    found = find(Quote("Total 5", marks=[(6, 7)]), page)
    assert (found.how, answers(found)) == ("several", [(1, 2), (1, 4)])


def test_a_misread_answer_is_boxed_by_what_stands_around_it():
    page = words("Invoice 12", "Amount due 6,950 by the end of May")
    found = find(Quote("Amount due 8,380 by the end of May", marks=[(11, 16)]), page)
    assert (found.how, answers(found)) == ("nearly", [(2, 1)])


def test_in_a_script_without_spaces_only_the_answer_is_boxed():
    found = find(
        Quote("首都是北京。", marks=[(3, 5)]), [Word("中国的首都是北京。", (0, 0, 9, 1), 0)]
    )
    assert [it.box for it in found.highlights] == [(3, 0, 8, 1), (6, 0, 8, 1)]


@needs_ocr
@pytest.mark.parametrize("name", ["a.png", "a.pdf"])
def test_a_photo_or_a_scan_comes_at_once_and_ocr_then_boxes_even_a_slip(show, name):
    data = photo() if name == "a.png" else saved(Image.open(BytesIO(photo())), "PDF")
    cited = cite(name, "The chair of the board is lvo Lund", "lvo Lund")
    first = show(name, data, evidence=cited)
    assert (first["found"], bool(first["picture"])) == ("needs_ocr", True)
    assert boxes_the_red_ink(show(name, data, evidence=cited, ocr=True), within=0.06)


def test_without_ocr_the_picture_is_still_shown(show, monkeypatch):
    monkeypatch.setattr(ocr, "installed", lambda: False)
    view = show("a.png", photo(), evidence=cite("a.png", CHAIR), ocr=True)
    assert (view["found"], bool(view["picture"])) == ("no_ocr", True)


def test_a_sheet_opens_at_the_cited_cell_with_its_header_and_can_be_paged(show):
    cited = cite("a.xlsx", "Shop 250 | 7 | 7", "7", "sheet Sales, C254:E254")
    view = show("a.xlsx", workbook(), evidence=cited)
    sheet = view["sheet"]
    assert (view["page"], view["pages"], sheet["tables"]) == (2, 3, ["Ports", "Sales"])
    assert (sheet["columns"][2], sheet["letters"]) == ("<b>Amount</b>", ["C", "D", "E"])
    assert (sheet["rows"][sheet["row"]][0], sheet["numbers"][sheet["row"]]) == ("Shop 250", 254)
    assert sheet["cells"] == [2]
    last = show("a.xlsx", workbook(), evidence=cited, page=3)["sheet"]
    assert (last["rows"][-1][0], last["row"]) == ("Shop 449", None)
    assert show("a.xlsx", workbook(), evidence=cited, table=1)["sheet"]["rows"][0] == ["Ansa", "4"]
    row = {"file": "a.xlsx", "sheet": "Sales", "row": 5, "cells": {"Shop": "Shop 1", "Units": "7"}}
    sheet = show("a.xlsx", workbook(), row=row, column="Units")["sheet"]
    assert (sheet["row"], sheet["cells"]) == (1, [1])


def test_of_two_equal_rows_the_cited_one_is_marked(show):
    cited = cite("a.csv", "Quay | 4", "4", "row 4")
    sheet = show("a.csv", "shop,amount\nQuay,4\nSquare,6\nQuay,4\n", evidence=cited)["sheet"]
    assert sheet["numbers"][sheet["row"]] == 4


def test_other_files_are_shown_as_text_around_the_quotation(show):
    text = "\n\n".join([*(f"Filler {n}." for n in range(300)), f"🦙 First. {CHAIR} Last."])
    view = show("a.txt", text, evidence=cite("a.txt", CHAIR, "Ivo Lund", "line 601"))
    [cited] = [it for it in view["paragraphs"] if it["cited"]]
    assert (view["page"], cited["text"][slice(*cited["cited"])]) == (2, CHAIR)


def test_words_with_no_place_are_looked_for_through_the_file(show):
    sought = {"text": "4,800", "locator": "", "marks": [(0, 5)]}
    view = show("a.pdf", report(red=[(2, 1)]), evidence=sought)
    assert view["page"] == 3 and boxes_the_red_ink(view)
    [_, line] = show("a.txt", "Not 14,800.\n\nSo. It is 4,800.", evidence=sought)["paragraphs"]
    assert line["cited"] == [10, 15]


def test_a_file_inside_an_archive_or_a_mail_opens(show):
    archive = zipped({"in/a.pdf": report(), "b.txt": "Other."})
    name = "all.zip/in/a.pdf"
    cited = cite(name, CHAIR, "Ivo Lund", "page 2")
    assert boxes_the_red_ink(show(name, archive, inside="all.zip", evidence=cited))
    assert "does not hold" in show("all.zip/c.pdf", archive, inside="all.zip", status=422)
    assert "48 chairs" in str(show("a.eml", mail().as_bytes())["paragraphs"])


@pytest.mark.parametrize("name", ["a.pdf", "a.png", "a.xlsx", "a.zip", "a.mp3"])
def test_a_file_that_cannot_be_shown_gets_a_plain_refusal(show, name):
    said = show(name, b"\x00\x01 not that", status=422)
    assert name in said or "recording" in said


def test_the_corpus_shows_only_what_is_indexed_and_unchanged(show, index, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "a.pdf").write_bytes(report())
    (docs / "b.xlsx").write_bytes(workbook())
    (docs / "c.jsonl").write_text('{"text": "Open to all.", "salary": "private"}\n')
    (docs / "d.zip").write_bytes(zipped({"a.pdf": report(), ".hidden/a.pdf": report()}))
    (other := tmp_path / "other.txt").write_text("In another corpus.")
    assert "Baikal" in str(show("kb.jsonl")["paragraphs"])
    index(docs)
    index(other, name="other")
    (docs / "later.pdf").write_bytes(report())
    for name in ("docs/a.pdf", "docs/d.zip/a.pdf"):
        assert boxes_the_red_ink(show(name, evidence=cite(name, CHAIR, "Ivo Lund", "page 2")))
    cited = cite("docs/b.xlsx", "Shop 1 | 7 | 7", "7", "sheet Sales, C5:E5")
    assert show("docs/b.xlsx", evidence=cited)["sheet"]["row"] == 1
    assert [it["text"] for it in show("docs/c.jsonl")["paragraphs"]] == ["Open to all."]
    outside = ["docs/later.pdf", "docs/d.zip/.hidden/a.pdf", "other.txt", "docs/../other.txt"]
    for name in [*outside, str(docs / "a.pdf"), "docs"]:
        assert "not among" in show(name, status=422)
    (docs / "a.pdf").write_bytes(report(rotation=90))
    assert show("docs/a.pdf", status=422).startswith("docs/a.pdf has changed")


def test_an_operator_can_keep_the_corpus_from_being_paged_through(serve):
    client = serve(show_corpus=False)
    assert "does not show" in client.post("/v1/source", json={"name": "kb.jsonl"}).text
    query = {"sql": "SELECT 1", "tables": []}
    assert "does not show" in client.post("/v1/rows", json={"row_query": query}).text
    own = {"name": "a.txt", "file": upload("a.txt", "Mine.")}
    assert client.post("/v1/source", json=own).status_code == 200


def test_an_upload_is_shown_to_its_request_alone_and_is_not_kept(serve, settings):
    client = serve(keys=["one", "two"])

    def post(key, **fields):
        body = {"name": "a.txt", **fields}
        return client.post("/v1/source", json=body, headers={"authorization": f"Bearer {key}"})

    assert "73914628" in post("one", file=upload("a.txt", "It is 73914628.")).text
    assert [post(key).status_code for key in ("one", "two", "none")] == [422, 422, 401]
    assert not [path for path in settings.home.rglob("*") if path.is_file()]


def test_a_source_opens_while_every_worker_is_busy(serve, echo):
    client = serve(workers=1)
    asking = threading.Thread(target=lambda: client.post("/v1/answer", json={"question": "wait"}))
    asking.start()
    eventually(lambda: echo.tasks)
    assert client.post("/v1/source", json={"name": "kb.jsonl"}).status_code == 200
    echo.go.set()
    asking.join()
