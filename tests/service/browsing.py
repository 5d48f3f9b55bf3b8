"""What a person does on the page, for the tests that drive a real browser."""

import shutil

import pytest
from playwright.sync_api import expect

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
needs_chromium = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH.")
expect.set_options(timeout=60_000)
PHONE = {"width": 340, "height": 560}


def ready(page):
    expect(page.locator("#scope")).to_contain_text("sample corpus")


def box(page):
    return page.locator("#asking").get_by_label("Question", exact=True)


def ask(page, question):
    box(page).fill(question)
    page.keyboard.press("Enter")


def newest(page):
    return page.locator(".entry").first


def press(within, name):
    within.get_by_role("button", name=name).click()


def listed(page, *pairs):
    """The history is these (question, outcome), newest first."""
    expect(page.locator(".entry > summary > :is(h3, .gist)")).to_have_text(
        [text for pair in pairs for text in pair]
    )


def answered(page, question):
    ask(page, question)
    expect(newest(page).locator(".answer")).to_have_text(question)


def stored(page):
    return page.evaluate("import('./static/store.js').then(store => store.load())")["entries"]


def attach(page, name="a.csv", data=b"1"):
    page.locator("#picker").set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})
    expect(page.locator("#asking .chips, #grid").get_by_text(name).first).to_be_attached()


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value.path().read_bytes()
