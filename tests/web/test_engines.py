import logging
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from reportlab.pdfgen.canvas import Canvas

from surefoot.errors import ServiceUnavailable, ToolError
from surefoot.results import Task
from surefoot.settings import Settings
from surefoot.sources.library import Library
from surefoot.stop import Stop
from surefoot.tools import web_search
from surefoot.web.browser import Browser, Hit
from tests.standins.agent import surefoot
from tests.standins.brains import faithful
from tests.standins.disk import stored_in
from tests.standins.engines import KEY, FakeEngines, brave_error
from tests.standins.media import perception_of
from tests.standins.ollama import FakeOllama
from tests.standins.server import Response, as_json
from tests.standins.web import SEARCH, WIKI, Reply

OTTERS = Hit("Sea otters", "https://a.test/o", "Otters & kelp.")
KEYED = ["brave", "tavily"]


@pytest.fixture
def engines():
    with FakeEngines() as server:
        server.pages.append((OTTERS.title, OTTERS.url, OTTERS.snippet))
        yield server


@pytest.fixture
def keyed(web, engines):
    """SearXNG is there to keep ddgs out, and finds nothing."""

    def keyed(*names, key=KEY, keep=False, **changes):
        keys = {f"{name}_api_key": key for name in names}
        return Browser(
            Settings(web=web.settings(**engines.addresses(), **changes), **keys), keep=keep
        )

    return keyed


def find(browser, query="otters"):
    return browser.search(query, Stop(), benchmark=False)


def papers(browser, query="otters"):
    return browser.search_papers(query, Stop(), benchmark=False)


def pdf(text):
    canvas = Canvas(None)
    canvas.drawString(72, 720, text)
    return canvas.getpdfdata()


@pytest.mark.parametrize("name", KEYED)
def test_an_engine_is_asked_only_with_its_key_and_can_show_that_there_is_nothing(
    web, engines, keyed, name
):
    web.fail("/", Reply(status=500))
    browser = keyed(name, key=f" {KEY}\r\n")
    assert find(browser) == find(browser, "otters " + "and others " * 99) == [OTTERS]
    assert find(browser, "qzxv") == []
    assert set(engines.asked()) == {name}


@pytest.mark.parametrize("name", KEYED)
@pytest.mark.parametrize(
    "fault",
    [brave_error(429, "RATE_LIMITED"), Response(b"<h1>Down", 502), as_json({}), Response(b"<p>")],
)
def test_a_passing_fault_is_waited_out(engines, keyed, name, fault):
    engines.faults[name] = [fault] * 2
    assert find(keyed(name)) == [OTTERS]


def test_a_spent_quota_is_told_once_and_the_next_engine_serves(engines, keyed, capsys):
    engines.spent = {"brave"}
    browser = keyed(*KEYED)
    assert find(browser) == find(browser) == [OTTERS]
    assert engines.asked() == ["brave", "tavily", "tavily"]
    assert capsys.readouterr().err.count("BRAVE_API_KEY is spent") == 1


def test_a_query_that_is_refused_does_not_turn_the_engine_off(engines, keyed):
    engines.faults["brave"] = [brave_error(422, "VALIDATION")]
    browser = keyed("brave")
    assert (find(browser), find(browser)) == ([], [OTTERS])


@pytest.mark.parametrize("key", ["s3cret-but-wrong", "s3cret\nsplit", "s3cret…"])
def test_a_bad_key_is_named_but_shown_nowhere(web, engines, keyed, caplog, capsys, key):
    caplog.set_level(logging.DEBUG)
    web.fail("/", Reply(status=500))
    with pytest.raises(ServiceUnavailable) as raised:
        papers(keyed(*KEYED, "openalex", key=key))
    causes = str(raised.value).partition("Run it again")[0]
    assert all(f"{name}_API_KEY" in causes for name in ("BRAVE", "TAVILY", "OPENALEX"))
    shown = "".join([*traceback.format_exception(raised.value), caplog.text, *capsys.readouterr()])
    assert "s3cret" not in shown + "".join(call.query for call in engines.calls)


def test_a_key_follows_no_redirect_and_is_not_stored(web, engines, keyed, settings):
    engines.faults["brave"] = [Response(status=307, headers={"Location": web.url("/other")})]
    assert [hit.url for hit in find(keyed("brave", keep=True))] == [OTTERS.url]
    assert not web.seen("/other")
    assert find(keyed("tavily", keep=True)) == [OTTERS]
    [entry] = (settings.home / "web").iterdir()
    assert KEY not in entry.read_text()


def test_nothing_that_brave_says_of_a_page_reaches_the_disk(web, engines, settings, monkeypatch):
    url = web.page("/oz", "Oz", "<p>Emerald is the capital of Oz.</p>", listed=False)
    engines.pages = [("capital Quokka", at, "Wombat extract") for at in (url, web.url("/gone"))]
    brave = {"SUREFOOT_WEB__BRAVE_URL": engines.addresses()["brave_url"], "BRAVE_API_KEY": KEY}
    for name, value in (web.environment() | brave).items():
        monkeypatch.setenv(name, value)
    with FakeOllama(faithful) as model:
        monkeypatch.setenv("OLLAMA_HOST", model.url)
        assert surefoot("ask", "What is the capital of Oz?").stdout.startswith("Emerald\n")
    stored = stored_in(settings.home)
    assert b"Emerald" in stored and b"Quokka" not in stored and b"Wombat" not in stored
    assert not [it for it in (settings.home / "web").iterdir() if b"/gone" in it.read_bytes()]


def test_a_paper_is_described_and_its_address_is_its_pdf(web, engines, keyed, visit):
    url = web.add("/a.pdf", pdf("Grant 4471."))
    abstract = "We count otters and otters count us."
    engines.work("Otters <i>in situ</i>", pdfs=[url], abstract=abstract, authors="ABCDE")
    engines.work("Otters with no address")
    hits = papers(keyed("openalex", keep=True), "Otters? NOT (seals)")
    about = f"A, B, C, D, et al. Otter Letters. 2019-03-01. {abstract}"
    assert hits == [Hit("Otters in situ", url, about)]
    assert "search=otters+not+seals&" in engines.calls[0].query
    assert visit(hits[0].url).blocks[0].text == "Grant 4471."


def test_a_paper_that_its_publisher_withholds_is_read_from_another_copy(web, engines, keyed, visit):
    closed, copy = web.add("/closed.pdf", status=403), web.add("/copy.pdf", pdf("Grant 4471."))
    engines.work("Otters", pdfs=[closed, "ftp://a.test/a.pdf", copy])
    for browser in (keyed(keep=True), keyed(keep=True)):
        assert visit(papers(browser)[0].url, using=browser).origin == copy
    web.fail("/copy.pdf", Reply(status=404))
    with pytest.raises(ToolError, match="visitors out"):
        visit(papers(browser := keyed())[0].url, using=browser)


def test_a_papers_page_links_to_the_pdf_that_only_its_metadata_names(web, engines, keyed, visit):
    page = "<head><meta content='/a.pdf?v=1&amp;x' name=citation_pdf_url></head><p>Abstract.</p>"
    engines.work("Otters", page=web.add("/abs", page))
    [link] = visit(papers(keyed())[0].url).links
    assert (link.url, "PDF" in link.text) == (web.url("/a.pdf?v=1&x"), True)


@pytest.mark.parametrize("trouble", ["nothing", "spent", "down"])
def test_the_web_is_searched_when_the_catalogue_gives_no_paper(web, engines, keyed, trouble):
    url = web.page("/o", "Otters", "<p>A study.</p>")
    engines.spent = {"openalex"} if trouble == "spent" else set()
    engines.faults["openalex"] = [Response(status=500)] * 3 * (trouble == "down")
    assert [hit.url for hit in papers(keyed())] == [url]
    web.fail(SEARCH, Reply(status=500))
    web.fail(WIKI, Reply(status=500))
    with pytest.raises(ServiceUnavailable):
        papers(keyed())


def test_the_search_tool_asks_for_papers_only_when_told_to(web, engines, keyed, settings):
    page, paper = web.page("/o", "Otters", "<p>A blog.</p>"), "https://a.test/o.pdf"
    engines.work("Otters", pdfs=[paper])
    work = SimpleNamespace(
        browser=keyed, perception=perception_of(settings), task=Task("Who?"), room=999
    )
    for wanted, url in ((False, page), (True, paper)):
        work.library = Library(type("Store", (dict,), {"put": dict.update})(), Stop())
        seen = web_search.run(web_search.Arguments(query="otters", papers=wanted), work, None)
        assert [work.library.source(key).origin for key in seen.opened] == [url]


def test_threads_overlap_but_keep_to_a_hosts_pace(web, new_browser, visit):
    """The first four are held until all four have come, so they must run at once."""
    together, times = threading.Barrier(4, timeout=30), []

    def page(_):
        times.append(time.monotonic())
        together.wait()
        return Reply("<p>Text.</p>", headers={"Content-Type": "text/html"})

    browser, began = new_browser(pace=0.1), time.monotonic()
    urls = [web.add(f"/{n}", page) for n in range(12)]
    with ThreadPoolExecutor(12) as pool:
        assert [it.origin for it in pool.map(lambda url: visit(url, using=browser), urls)] == urls
    assert all(at - began >= 0.4 * (n // 4) for n, at in enumerate(sorted(times)))
