import json
import os

from playwright.sync_api import expect

from surefoot.research.attachments import FolderFile
from surefoot.results import Attachment, Document
from tests.service.browsing import (
    PHONE,
    answered,
    ask,
    attach,
    box,
    downloaded,
    listed,
    needs_chromium,
    newest,
    press,
    ready,
    stored,
)
from tests.service.echo import eventually

pytestmark = needs_chromium


def test_by_keyboard_decisions_arrive_and_a_citation_opens_its_passage(visit, echo):
    page = visit()
    page.keyboard.type("wait")
    page.keyboard.press("Enter")
    expect(page.locator(".steps li")).to_contain_text(["Looking for a city"])
    echo.go.set()
    expect(page.locator("#status")).to_have_text("Answer: wait.")
    expect(box(page)).to_be_focused()
    expect(box(page)).to_be_empty()
    expect(page.locator("mark")).to_have_text("wait")
    expect(page.get_by_text("Above.")).to_be_hidden()
    page.get_by_role("button", name="notes.txt, line 2").press("Enter")
    passage = "Above. 🦙 It is wait, <b>surely</b>. Below."
    expect(page.locator("blockquote")).to_have_text(passage, use_inner_text=True)
    page.get_by_text("<img src=x>").click()
    expect(page.get_by_text("Budget left: 26")).to_be_visible()
    box(page).press("ArrowUp")
    expect(box(page)).to_have_value("wait")
    answered(page, "online")
    press(page, "peru.example")
    expect(newest(page).locator(".context:visible")).to_have_text(["Far.", "Farther."])
    expect(page.get_by_role("link", name="Visit")).to_have_attribute(
        "href", "https://peru.example/a,b"
    )


def test_a_double_click_asks_once_and_only_stop_stops(visit, echo):
    page = visit()
    box(page).fill("wait")
    page.locator("#go").dblclick()
    expect(page.locator(".steps li")).to_have_count(1)
    ask(page, "Lima")
    expect(page.get_by_role("alert")).to_contain_text("One question at a time")
    assert (len(echo.tasks), echo.stopped) == (1, [])
    page.keyboard.press("Escape")
    eventually(lambda: echo.stopped == ["cancelled"])
    listed(page, ("wait", "Stopped"))
    expect(box(page)).to_have_value("Lima")


def test_the_history_outlives_a_reload_is_shared_by_tabs_and_can_be_cleared(visit):
    page = visit()
    other = page.context.new_page()
    other.goto(page.url)
    ready(other)
    attach(page, data=b"private bytes")
    press(page, "Paste text")
    page.keyboard.type("private words")
    answered(page, "Lima")
    answered(other, "Quito")
    ask(page, "wait")
    expect(newest(page).locator(".steps li")).to_have_count(1)
    page.reload()
    for tab in (page, other):
        expect(tab.locator(".entry h3")).to_have_text(["wait", "Quito", "Lima"])
        expect(tab.locator(".gist")).to_have_text(["Not finished", "Quito", "Lima"])
    assert "private" not in str(stored(page)) and "cHJpdmF0" not in str(stored(page))
    newest(other).locator("h3").click()
    press(newest(other), "Delete")
    listed(page, ("Quito", "Quito"), ("Lima", "Lima"))
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Clear history")
    listed(other)
    expect(other.locator("#follows")).to_be_hidden()
    assert stored(other) == []


def test_with_keeping_off_nothing_is_stored(visit):
    page = visit()
    answered(page, "Lima")
    assert len(stored(page)) == 1
    page.get_by_label("Keep the history").uncheck()
    answered(page, "Quito")
    assert stored(page) == []
    page.reload()
    ready(page)
    expect(page.get_by_label("Keep the history")).not_to_be_checked()


def test_full_storage_is_said_and_the_history_can_still_be_downloaded(visit):
    full = "throw new DOMException('Full', 'QuotaExceededError')"
    page = visit(first=f"IDBDatabase.prototype.transaction = () => {{ {full} }}")
    answered(page, "Lima")
    expect(page.locator("#history-note")).to_contain_text("full or closed")
    [entry] = json.loads(downloaded(page, "Download"))["entries"]
    assert entry["result"]["answer"] == "Lima"


def test_a_long_history_is_searched_and_says_that_it_drops_its_oldest(visit):
    page = visit()
    answered(page, "Lima")
    page.evaluate(
        """async ([entry]) => {
            const { put } = await import("./static/store.js");
            const older = (_, at) => put({ ...entry, id: `${at}`, at, question: `q${at}.` });
            await Promise.all(Array.from({ length: 499 }, older));
        }""",
        stored(page),
    )
    page.reload()
    expect(page.locator("#history-note")).to_contain_text("newest 500")
    answered(page, "Quito")
    expect(page.locator(".entry h3").last).to_have_text("q1.")
    page.get_by_label("Search the history").fill("Q77.")
    expect(page.locator(".entry:visible h3")).to_have_text(["q77."])


def test_a_follow_up_is_rewritten_shown_and_can_be_edited(visit, echo):
    page = visit()
    answered(page, "sales 2022")
    ask(page, "and 2023")
    listed(page, ("sales 2023", "sales 2023"), ("sales 2022", "sales 2022"))
    expect(newest(page)).to_contain_text("Rewritten from “and 2023”")
    press(page, "Edit the rewritten")
    expect(box(page)).to_have_value("sales 2023")
    answered(page, "and costs 2023")
    assert echo.follow_ups == [("and 2023", [("sales 2022", "sales 2022")])]
    ask(page, "and fail")
    expect(newest(page).locator(".problem")).to_have_text("Start Ollama.")
    press(newest(page), "Ask again")
    expect(page.locator(".entry .problem")).to_have_count(2)
    assert echo.follow_ups[1] == echo.follow_ups[2]
    ask(page, "and wait")
    eventually(lambda: len(echo.follow_ups) == 4)
    press(page, "Stop")
    eventually(lambda: echo.stopped == ["cancelled"])
    press(page, "New topic")
    answered(page, "and so on")


def test_what_came_from_a_file_goes_to_neither_the_web_nor_the_corpus_unasked(visit, echo):
    page = visit(web=True)
    answered(page, "Lima")
    attach(page)
    answered(page, "pay 2022")
    page.reload()
    ready(page)
    press(newest(page), "Ask again")
    expect(page.get_by_role("alert")).to_contain_text("That was asked of a.csv. Add that again")
    press(newest(page), "Follow up")
    ask(page, "and 2023")
    expect(box(page)).to_have_value("pay 2023")
    attach(page)
    answered(page, "pay 2023")
    press(page, "Options")
    page.get_by_label("Search the web too").check()
    ask(page, "and 2024")
    expect(page.get_by_role("alert")).to_contain_text("kept off the web")
    assert [task.web for task in echo.tasks] == [True, False, False]


def test_an_abstention_says_what_was_read_marks_its_guess_and_offers_more(visit, echo):
    page = visit()
    ask(page, "abstain")
    listed(page, ("abstain", "No answer"))
    expect(page.locator(".reason")).to_have_text("Not stated.")
    expect(page.locator(".guess")).to_have_text("Best guess, unchecked: Cusco")
    expect(page.locator(".looked-at li")).to_have_text(["peru.pdf", "<i>chile</i>.txt"])
    press(page, "Try harder")
    listed(page, *[("abstain", "No answer")] * 2)
    assert [task.effort for task in echo.tasks] == ["normal", "high"]
    ask(page, "fail model_down")
    expect(newest(page).locator(".reason")).to_contain_text("It broke")
    assert echo.follow_ups == [("fail model_down", [("abstain", "")])]


def test_a_locale_settles_an_ambiguous_total_which_shows_its_rows_and_warnings(visit, echo):
    page = visit()
    attach(page)
    ask(page, "total")
    expect(page.locator(".reason")).to_have_text("'1.200' can be 1.2 or 1200.")
    expect(page.locator(".advice li")).to_have_text(["Read it as 1.2", "Read it as 1200"])
    press(page, "Read it as 1200")
    expect(page.locator(".warnings li")).to_have_text(
        "A <b>totals</b> row in may.xlsx was left out."
    )
    rows = page.locator(".rows tr")
    expect(rows.first.locator("th")).to_have_text(
        ["File", "Sheet", "Row", "Region", "Amount", "Note"]
    )
    expect(rows.last.locator("td")).to_have_text(["june.csv", "", "7", "", "1.200", "late"])
    expect(newest(page)).to_contain_text("The first 50 of 360 rows; 310 more")
    assert (echo.tasks[1].locale, echo.tasks[1].files) == ("de_DE", echo.tasks[0].files)
    press(page, "Remove a.csv")
    expect(page.locator("#locale")).to_have_value("")


def test_a_number_format_belongs_to_the_file_that_it_was_chosen_for(visit, echo):
    page = visit()

    def asked_with(locale):
        count = len(echo.tasks)
        answered(page, f"q{count}")
        assert echo.tasks[count].locale == locale

    attach(page)
    ask(page, "total")
    press(page, "Read it as 1200")
    expect(newest(page).locator(".answer")).to_have_text("432000")
    asked_with("de_DE")
    attach(page, "b.csv")
    expect(page.get_by_role("alert")).to_contain_text("does not apply to b.csv")
    asked_with(None)
    press(page, "Remove b.csv")
    asked_with("de_DE")
    attach(page, "b.csv")
    press(page, "Remove a.csv")
    asked_with(None)
    press(page, "Options")
    page.locator("#locale").select_option("en_GB")
    asked_with("en_GB")
    attach(page, "b.csv", b"another file of that name")
    expect(page.get_by_role("alert")).to_contain_text("Replaced b.csv")
    press(newest(page), "Ask again")
    eventually(lambda: len(echo.tasks) == 8)
    assert echo.tasks[-1].locale is None


def test_the_history_is_kept_although_the_first_request_fails(visit):
    page = visit()
    answered(page, "Lima")
    page.route("**/v1/info", lambda route: route.fulfill(status=503))
    page.reload()
    listed(page, ("Lima", "Lima"))
    expect(page.get_by_role("alert")).to_contain_text("503")
    expect(page.get_by_label("Keep the history")).to_be_checked()
    page.unroute("**/v1/info")
    ready(page)
    expect(page.get_by_role("alert")).to_be_hidden()
    answered(page, "Quito")
    assert len(stored(page)) == 2


def test_ask_again_leaves_out_a_removed_bad_file_and_takes_in_no_later_one(visit, echo):
    page = visit()
    for name in ("a.csv", "bad a.csv"):
        attach(page, name)
    ask(page, "read")
    expect(page.locator(".chips .unread bdi")).to_have_text(["bad a.csv"])
    press(page, "Remove bad a.csv")
    attach(page, "later.csv")
    press(page, "Paste text")
    page.keyboard.type("Later words.")
    press(page, "Ask again")
    listed(page, ("read", "read"), ("read", "Failed"))
    expect(page.get_by_role("alert")).to_contain_text("without later.csv and the pasted text")
    assert ([it.name for it in echo.tasks[1].files], echo.tasks[1].documents) == (["a.csv"], ())


def test_a_delete_can_be_undone_a_draft_outlives_edit_and_a_new_topic_a_reload(visit, echo):
    page = visit()
    answered(page, "Lima")
    press(page, "Delete")
    listed(page)
    assert stored(page) == []
    page.keyboard.press("Enter")
    listed(page, ("Lima", "Lima"))
    box(page).fill("half a thought")
    press(page, "Edit")
    expect(box(page)).to_have_value("Lima")
    press(page, "Put it back")
    expect(box(page)).to_have_value("half a thought")
    press(page, "Edit")
    answered(page, "Quito")
    expect(box(page)).to_have_value("half a thought")
    page.reload()
    expect(page.locator("#follows")).to_contain_text("Quito")
    press(page, "New topic")
    assert len(stored(page)) == 2
    page.reload()
    listed(page, ("Quito", "Quito"), ("Lima", "Lima"))
    answered(page, "and so on")
    assert echo.follow_ups == []


def test_a_history_of_the_first_release_opens_whole(visit):
    cited = {"text": "It is 9.", "locator": "a.txt, line 1", "before": "", "after": "", "marks": []}
    row = {"file": "a.csv", "sheet": "", "row": 2, "cells": {"Amount": "9"}}
    usage = {"calls": 1, "prompt_tokens": 1, "completion_tokens": 1, "seconds": 1}
    result = {"status": "answered", "answer": "9", "basis": "computed", "evidence": [cited]}
    result |= {"rows": [row], "more_rows": 3, "warnings": [], "looked_at": [], "reason": ""}
    sources = {"files": ["a.csv", "a.txt"], "text": False, "effort": "normal", "locale": "de_DE"}
    entry = {"id": "1", "at": 1, "question": "Sum?", "sources": sources, "steps": []}
    page = visit("/health")
    page.evaluate(
        """(entry) => new Promise((resolve) => {
            const request = indexedDB.open("surefoot:/", 1);
            request.onupgradeneeded = () => {
                request.result.createObjectStore("entries", { keyPath: "id" }).put(entry);
                request.result.createObjectStore("choices");
            };
            request.onsuccess = () => resolve(request.result.close());
        })""",
        entry | {"result": result | {"cost": 2, "usage": usage}},
    )
    page.goto(page.url.removesuffix("health"))
    expect(newest(page)).to_contain_text("The first 1 of 4 rows")
    expect(page.locator("#follows")).to_contain_text("Sum?")
    attach(page, "a.txt", b"So. It is 9.")
    press(page, "a.txt, line 1")
    expect(page.locator("#stage .target")).to_have_text("It is 9.")


def test_an_edited_file_is_never_sent_with_its_old_bytes(visit, echo, tmp_path):
    page, file = visit(), tmp_path / "a.txt"
    expect(page.locator("#examples")).to_be_visible()
    file.write_text("old")
    page.locator("#picker").set_input_files(file)
    expect(page.locator("#examples")).to_be_hidden()
    answered(page, "Lima")
    file.write_text("edited")
    os.utime(file, (1, 1))
    ask(page, "Quito")
    expect(newest(page)).to_contain_text("a.txt has changed or moved")
    page.locator("#picker").set_input_files(file)
    press(newest(page), "Ask again")
    expect(newest(page).locator(".answer")).to_have_text("Quito")
    assert echo.tasks[1].files == (Attachment("a.txt", b"edited"),)


def test_a_folder_is_sent_whole_whether_chosen_or_dropped(visit, echo, tmp_path):
    names = [f"{year}/{month}.csv" for year in (2021, 2022, 2023) for month in range(12)]
    for name in [*names, "2023/.DS_Store", "2023/~$1.xlsx"]:
        (file := tmp_path / "sales" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(name)
    page = visit()
    page.set_viewport_size({"width": 780, "height": 700})
    with page.expect_file_chooser() as chooser:
        press(page, "Add folder")
    chooser.value.set_files(tmp_path / "sales")
    expect(page.locator("#scope")).to_contain_text("36 files")
    answered(page, "Lima")
    press(page, "Remove all 36")
    dragged = {"items": [], "files": [str(tmp_path / "sales")], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 9, "y": 9, "data": dragged})
    expect(page.locator("#scope")).to_contain_text("36 files")
    answered(page, "Quito")
    sent = [{file.name: file.data.decode() for file in task.files} for task in echo.tasks]
    assert sent == [{f"sales_{name.replace('/', '_')}": name for name in names}] * 2
    assert all(isinstance(file, FolderFile) for task in echo.tasks for file in task.files)


def test_on_a_phone_a_key_a_dropped_file_and_pasted_text_all_work(visit, echo):
    page = visit(keys=["clé"])
    page.set_viewport_size(PHONE)
    expect(page.locator("#unlock")).to_be_visible()
    ask(page, "Lima")
    expect(page.get_by_label("API key")).to_be_focused()
    press(page, "Stop")
    listed(page, ("Lima", "Stopped"))
    for key, note, style in (("wrong", "needs a key", "note"), ("clé", "refused", "problem")):
        expect(page.locator(f"#key-note.{style}")).to_contain_text(note)
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
    ready(page)
    dropped = page.evaluate_handle(
        """() => {
            const transfer = new DataTransfer();
            for (const name of ["a.txt", "a.txt"]) transfer.items.add(new File(["é"], name));
            return transfer;
        }"""
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    press(page, "Remove a (2).txt")
    press(page, "Paste text")
    page.keyboard.type("Some text.")
    answered(page, "long" * 40)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    [task] = echo.tasks
    assert task.files == (Attachment("a.txt", "é".encode()),)
    assert task.documents == (Document(title="Your text", text="Some text."),)


def test_on_a_phone_each_error_is_on_screen_and_in_plain_words(visit):
    page = visit(max_body_bytes=1000)
    page.set_viewport_size(PHONE)
    press(page, "Paste text")
    press(page, "Options")

    def shown(words):
        expect(page.locator(".problem, .reason").get_by_text(words)).to_be_in_viewport(ratio=1)

    ask(page, "fail model")
    shown("It broke")
    big = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"x" * 2000}
    page.locator("#picker").set_input_files(big)
    shown("Nothing was added")
    ask(page, " ")
    shown("Write a question first.")
    ask(page, "x" * 20_001)
    shown("may have 20,000 characters")
    ask(page, "word " * 300)
    shown("over the limit")
    page.context.set_offline(True)
    ask(page, "Lima")
    shown("The service does not answer")


def test_the_api_reference_can_try_a_file_upload(visit, echo):
    page = visit("/docs")
    route = page.locator(".opblock", has_text="/v1/answer/files")
    route.locator(".opblock-summary-control").click()
    route.get_by_role("button", name="Try it out").click()
    route.locator('[data-property-name="question"] input[type=text]').fill("What is in it?")
    if not route.locator("input[type=file]").count():
        route.get_by_role("button", name="Add string item").click()
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Some text."}
    route.locator("input[type=file]").first.set_input_files(file)
    route.get_by_role("button", name="Execute").click()
    expect(route.locator(".live-responses-table")).to_contain_text('"status": "answered"')
    assert echo.tasks[0].files == (Attachment("a.txt", b"Some text."),)
