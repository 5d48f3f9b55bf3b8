"""The table of answers in a browser."""

import csv
from io import BytesIO

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.readers.samples import zipped
from tests.service.browsing import PHONE, downloaded, needs_chromium, press
from tests.service.echo import eventually

pytestmark = needs_chromium
FILES = {
    "a.txt": "shop: =Quay()\n\ntotal: 12.5",
    "b.txt": "shop: <b>Square</b>\n\ntotal: maybe 7",
    "c.txt": "shop: maybe Dock",
    "d.txt": "shop: Pier\n\ntotal: maybe 1.250",
}
STORED = """() => new Promise((resolve) => {
    const request = indexedDB.open("surefoot-table:/");
    request.onsuccess = () => {
        const transaction = request.result.transaction(["rows", "copies"]);
        const all = (name) => transaction.objectStore(name).getAll();
        const [rows, copies] = [all("rows"), all("copies")];
        transaction.oncomplete = () => resolve({
            rows: rows.result,
            copies: copies.result.map(({ sealed }) => new TextDecoder().decode(sealed)),
        });
    };
})"""


@pytest.fixture
def page(visit):
    page = visit(max_body_bytes=100_000)
    page.get_by_role("link", name="Fill a table").click()
    expect(page.locator("#table-empty")).to_be_visible()
    return page


def add(page, files):
    data = {name: it.encode() if isinstance(it, str) else it for name, it in files.items()}
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": it} for name, it in data.items()]
    page.locator("#picker").set_input_files(chosen)


def add_column(page, name, kind="Text"):
    page.get_by_label("Ask of each file").fill(f"What is the {name}?")
    page.get_by_label("Column name").fill(name)
    page.get_by_label("Type", exact=True).select_option(label=kind)
    press(page, "Add column")


def shows(page, *cells):
    expect(page.locator("#grid td")).to_have_text(list(cells))


def selected(page):
    return page.locator("#grid [aria-selected]")


def filled(page, files=FILES):
    add_column(page, "shop")
    add_column(page, "total", "Number")
    add(page, files)
    expect(page.locator("#status")).to_contain_text("The table is filled")


def test_unsure_cells_are_reviewed_by_keyboard_and_download_as_the_users(page):
    filled(page)
    shows(
        page,
        *("=Quay()", "12.5", "<b>Square</b>", "unsure7"),
        *("unsureDock", "not found", "Pier", "unsure1.250"),
    )
    page.get_by_role("gridcell", name="12.5").click()
    expect(page.locator("#stage .target")).to_have_text("total: 12.5")
    page.keyboard.press("n")
    expect(page.locator("#viewer-title")).to_have_text("b.txt")
    expect(page.locator("#stage .target")).to_have_text("7")
    page.keyboard.press("c")
    expect(selected(page)).to_have_text("unsureDock")
    page.keyboard.press("Enter")
    page.keyboard.type("Dry dock\n")
    page.keyboard.press("c")
    expect(page.locator("#value-problem")).to_contain_text("A number, such as")
    page.keyboard.type("1250\n")
    expect(selected(page)).to_be_focused()
    expect(page.locator("#table-counts")).to_have_text("4 files 4 found 1 not found 3 yours")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#verdict")).to_have_text("This value is yours. Surefoot guessed “Dock”.")

    book = load_workbook(BytesIO(downloaded(page, "Download XLSX")))
    values = [row[:3] for row in book.worksheets[0].values]
    assert values[2:] == [
        ("b.txt", "<b>Square</b>", 7),
        ("c.txt", "Dry dock", None),
        ("d.txt", "Pier", 1250),
    ]
    assert book.worksheets[0]["B2"].data_type == "s"
    assert str(list(book.worksheets[1].values)).count("by the user") == 3
    press(page, "Take back my value")
    lines = downloaded(page, "Download CSV").decode("utf-8-sig").splitlines()
    assert [row["shop"] for row in csv.DictReader(lines)][1:] == ["<b>Square</b>", "", "Pier"]


def test_it_stops_and_goes_on_and_a_reload_loses_neither_cells_nor_files(page, echo):
    add(page, {"a.txt": "shop: Quay", "b.txt": "wait\n\nshop: Square\n\nprivate words"})
    add_column(page, "shop")
    shows(page, "Quay", "to do")
    press(page, "Stop")
    eventually(lambda: echo.stopped == ["cancelled"])
    page.get_by_role("gridcell", name="Quay").click()
    page.locator("#value").fill("Old quay")
    press(page, "Correct")
    eventually(lambda: len(page.evaluate(STORED)["copies"]) == 2)
    assert "private" not in str(page.evaluate(STORED))
    echo.go.set()
    page.reload()
    shows(page, "yoursOld quay", "to do")

    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator("#table-note")).to_contain_text("no copy of a.txt and b.txt")
    press(page, "Go on")
    for tab in (page, other):
        shows(tab, "yoursOld quay", "Square")
    assert [task.file.name for task in echo.fills] == ["a.txt", "b.txt", "b.txt"]
    page.get_by_role("gridcell", name="Square").click()
    expect(page.locator("#stage")).to_contain_text("private words")
    page.get_by_label("Keep the history").uncheck()
    eventually(lambda: page.evaluate(STORED) == {"rows": [], "copies": []})


def test_only_new_files_and_questions_are_asked_and_removals_can_be_undone(page, echo):
    filled(page, {"a.txt": FILES["a.txt"], "d.txt": FILES["d.txt"]})
    page.get_by_role("gridcell", name="Pier").click()
    page.keyboard.press("c")
    echo.fills.clear()
    add(page, {"a.txt": "shop: Mole", "d.txt": FILES["d.txt"]})
    shows(page, "Mole", "not found", "yoursPier", "unsure1.250")
    press(page, "shop: change")
    page.get_by_label("Ask of each file").fill("Which shop is it?")
    press(page, "Change column")
    eventually(lambda: len(echo.fills) == 2)
    asked = [(task.file.name, list(task.fields)) for task in echo.fills]
    assert asked == [("a.txt", ["shop", "total"]), ("a.txt", ["shop"])]
    shows(page, "Mole", "not found", "yoursPier", "unsure1.250")
    press(page, "shop: change")
    press(page, "Remove column")
    shows(page, "not found", "unsure1.250")
    press(page, "Undo")
    press(page, "Remove file")
    shows(page, "Mole", "not found")
    page.keyboard.press("Enter")
    shows(page, "Mole", "not found", "yoursPier", "unsure1.250")
    add_column(page, "Shop")
    expect(page.get_by_role("alert")).to_contain_text("already a column")
    assert len(echo.fills) == 2


def test_a_locale_is_for_the_files_that_were_there_when_it_was_chosen(page, echo):
    filled(page, {"d.txt": FILES["d.txt"]})
    press(page, "Options")
    page.locator("#table-locale").select_option("de_DE")
    eventually(lambda: len(echo.fills) == 2)
    expect(page.locator("#table-progress")).to_be_hidden()
    expect(page.locator("#grid .is-empty")).to_have_count(0)
    add(page, {"e.txt": FILES["d.txt"]})
    eventually(lambda: len(echo.fills) == 3)
    asked = [(task.file.name, list(task.fields), task.locale) for task in echo.fills[1:]]
    assert asked == [("d.txt", ["total"], "de_DE"), ("e.txt", ["shop", "total"], None)]


def test_on_a_phone_a_bad_or_large_file_costs_only_its_own_row(page):
    page.set_viewport_size(PHONE)
    add_column(page, "shop")
    add(page, {"huge.txt": "x" * 80_000})
    expect(page.get_by_role("alert")).to_contain_text("Left out, for being over")
    large = {f"large {n}.txt": f"shop: Pier {n}\n\n{'x' * 40_000}" for n in (1, 2)}
    add(page, {"a.txt": "shop: Quay", "b.zip": zipped({"x.txt": "x" * 200_000}), **large})
    shows(page, "Quay", "failed", "Pier 1", "Pier 2")
    expect(page.get_by_role("alert")).to_contain_text("1 cell failed. With b.zip")
    page.get_by_role("gridcell", name="Quay").click()
    expect(page.locator("#tabling #stage .target")).to_have_text("shop: Quay")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
