"""The viewer, tables and rows in a browser, on the real agent's results."""

import csv
from contextlib import ExitStack, nullcontext

import pytest
from playwright.sync_api import expect

from tests.service.browsing import PHONE, ask, attach, downloaded, needs_chromium, press, ready
from tests.service.papers import report
from tests.standins.agent import scripted
from tests.standins.brains import plan, script, yes

pytestmark = needs_chromium
INK_IN_BOX = """(box) => {
    const canvas = box.parentNode.querySelector("canvas");
    const [inner, outer] = [box, canvas].map((it) => it.getBoundingClientRect());
    const area = [inner.left - outer.left, inner.top - outer.top, inner.width, inner.height];
    const scaled = area.map((it) => (it * canvas.width) / outer.width);
    const { data } = canvas.getContext("2d").getImageData(...scaled);
    const isRed = (_, n) => n % 4 === 0 && data[n] - data[n + 1] > 120;
    return data.some(isRed) ? "red" : "black";
}"""


@pytest.fixture
def visit_agent(visit):
    with ExitStack() as stack:

        def visit_agent(**replies):
            agent, _ = stack.enter_context(scripted(script(Check=yes(1), **replies)))
            return visit(open_agent=lambda: nullcontext(agent))

        yield visit_agent


def is_beside(page, element):
    inner, viewer = element.bounding_box(), page.locator("#viewer").bounding_box()
    return inner["x"] + inner["width"] <= viewer["x"]


def test_a_citation_opens_its_page_boxed_and_the_keyboard_turns_it(visit_agent):
    said = "The chair of the board is Ivo Lund.\nAnswer: Ivo Lund"
    page = visit_agent(Outline=plan("name"), Skim=said, Read=said)
    attach(page, "a.pdf", report())
    ask(page, "Who is the chair of the board?")
    citation = page.get_by_role("button", name="a.pdf, page 2").first
    citation.press("Enter")
    assert page.locator(".box.is-answer").evaluate(INK_IN_BOX) == "red"
    assert is_beside(page, page.locator(".answer"))
    page.keyboard.press(".")
    expect(page.get_by_role("img", name="Page 3 of a.pdf")).to_be_visible()
    expect(page.locator(".box")).to_have_count(0)
    press(page, "To the citation")
    expect(page.locator(".box.is-answer")).to_be_visible()
    page.get_by_role("button", name="Zoom in").dblclick()
    assert page.locator("canvas").bounding_box()["width"] > page.viewport_size["width"] * 0.8
    expect(page.locator(".box.is-answer")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_hidden()
    expect(citation).to_be_focused()

    page.set_viewport_size(PHONE)
    page.reload()
    ready(page)
    citation.click()
    expect(page.locator("#viewer-note")).to_contain_text("No copy of a.pdf is kept")
    attach(page, "a.pdf", report(red=()))
    expect(page.locator("#viewer-note")).to_contain_text("has changed since")
    expect(page.locator(".entry #viewer .box.is-answer")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_each_input_of_a_formula_opens_its_own_cell(visit_agent):
    steps = {"steps": ["answer = net_income_2025 / total_revenue_2025"]}
    page = visit_agent(
        Outline=plan("number"),
        Calculation=steps | {"figures": ["net_income_2025", "total_revenue_2025"]},
        Steps=steps,
        Pick=lambda seen: {"pick": seen.schema["properties"]["pick"]["enum"][0]},
        Confirm=yes(1),
    )
    attach(page, "a.pdf", report(red=[(2, 1)]))
    ask(page, "What was net income over total revenue in 2025?")
    expect(page.locator(".formula b")).to_contain_text("net_income_2025 / total_revenue_2025")
    for name, cell, ink in (("net_income", "1,200", "black"), ("total_revenue", "4,800", "red")):
        press(page.locator(".formula"), name)
        expect(page.locator("#viewer-quote mark")).to_have_text(cell)
        assert page.locator(".box.is-answer").evaluate(INK_IN_BOX) == ink


def test_all_rows_are_paged_opened_and_downloaded_with_the_summed_column_on_a_phone(visit_agent):
    page = visit_agent(Outline=plan("number"), Query="SELECT sum(amount) FROM t1")
    page.set_viewport_size(PHONE)
    lines = (f"Shop number {n} on the quay,=1+{n}x,{n + 1},a remark" for n in range(1120))
    attach(page, "a.csv", "\n".join(["shop,note,amount,remark", *lines]).encode())
    ask(page, "What is the total amount?")
    page.locator(".rows").scroll_into_view_if_needed()
    expect(page.get_by_role("columnheader", name="amount")).to_be_in_viewport(ratio=0.95)
    press(page, "Next rows")
    expect(page.locator("td.pinned").first).to_have_text("51")
    press(page, "Last rows")
    expect(page.locator(".pager")).to_contain_text("Rows 1,101 to 1,120 of 1,120")
    press(page, "Open row 1102 ")
    expect(page.locator("#stage td.target")).to_have_text("1101")
    expect(page.locator("#stage td.target")).to_be_in_viewport()
    expect(page.locator("#stage").get_by_text("amount")).to_be_in_viewport()
    text = downloaded(page, "Download all rows").decode("utf-8-sig")
    rows = list(csv.DictReader(text.splitlines()))
    expect(page.locator(".answer")).to_have_text(str(sum(int(row["amount"]) for row in rows)))
    assert rows[0]["note"] == "'=1+0x"


def test_a_breakdown_is_shown_as_a_table_and_a_stray_file_does_not_fail_its_folder(
    visit_agent, tmp_path
):
    query = "SELECT region, sum(amount) AS total FROM t1 GROUP BY region ORDER BY total DESC"
    page = visit_agent(Outline=plan("list"), Query=query)
    (folder := tmp_path / "sales").mkdir()
    (folder / "a.csv").write_text("region,amount\nNorth,4\n<i>South</i>,6\nNorth,5\n")
    (folder / "logo.ico").write_bytes(b"\x00\x00\x01\x00")
    page.locator("#folder-picker").set_input_files(folder)
    expect(page.locator("#scope")).to_contain_text("logo.ico")
    ask(page, "What is the total amount for each region?")
    expect(page.locator(".answer-table td")).to_have_text(["North", "9", "<i>South</i>", "6"])
    expect(page.locator(".warnings li")).to_contain_text(["sales_logo.ico"])
    expect(page.locator(".chips .unread bdi")).to_have_text(["sales_logo.ico"])
    assert downloaded(page, "Download the table").endswith(b"North,9\r\n<i>South</i>,6\r\n")
