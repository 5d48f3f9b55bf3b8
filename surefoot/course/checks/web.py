"""`check`'s probes of search, pages and videos."""

import importlib
import shutil
import sysconfig
from collections.abc import Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING

from surefoot.course.checks.findings import INSTALL, Finding, Shortfall, examine
from surefoot.errors import DeadlineExceeded, ServiceUnavailable, ToolError
from surefoot.settings import Settings
from surefoot.stop import Stop

if TYPE_CHECKING:
    from playwright.async_api import Browser

    from surefoot.web.search import Engine

_SEARCH_SECONDS = 90
_OTHER_ENGINES = (
    "Try again later, or set BRAVE_API_KEY, TAVILY_API_KEY or SUREFOOT_WEB__SEARXNG_URL."
)


def web_findings(settings: Settings) -> Iterator[Finding]:
    yield examine("search", lambda: _search(settings))
    yield examine("papers", lambda: _papers(settings))
    yield examine("wikipedia", lambda: _wikipedia(settings))
    yield examine("browser", lambda: _browser(settings))
    yield examine("video", _video)


def _search(settings: Settings) -> str:
    """Tries each engine by itself, since in a run a fallback would hide a wrong key."""
    from surefoot.web.client import client_for
    from surefoot.web.search import ENGINES

    client = client_for(settings)
    working: list[Engine] = []
    problems = []
    for engine in ENGINES:
        if engine.address(client) and (engine.whole_web or not working):
            if problem := _problem_of(engine, settings):
                problems.append(problem)
            else:
                working.append(engine)
    if not working:
        raise ServiceUnavailable(" ".join([*problems, _OTHER_ENGINES]))
    found = f"{' and '.join(engine.name for engine in working)} gave results."
    if not working[0].whole_web:
        raise Shortfall(" ".join([f"Only {found}", *problems, _OTHER_ENGINES]))
    if problems:
        raise Shortfall(" ".join([found, *problems]))
    return found


def _papers(settings: Settings) -> str:
    from surefoot.web.search import PAPERS

    if problem := _problem_of(PAPERS, settings):
        raise Shortfall(f"{problem} Until it answers, papers are sought by the web search.")
    more = "" if settings.openalex_api_key else " A free OPENALEX_API_KEY allows more searches."
    return f"OpenAlex gave results.{more}"


def _problem_of(engine: "Engine", settings: Settings) -> str | None:
    from surefoot.web.client import client_for
    from surefoot.web.search import CONTROL_QUERY, ask

    try:
        if not ask(engine, CONTROL_QUERY, client_for(settings), Stop(_SEARCH_SECONDS)):
            return f'{engine.name} found nothing for "{CONTROL_QUERY}".'
    except DeadlineExceeded:
        return f"{engine.name} did not answer in {_SEARCH_SECONDS} s."
    except (ServiceUnavailable, ToolError) as error:
        return str(error)
    return None


def _wikipedia(settings: Settings) -> str:
    if not settings.web.contact:
        raise Shortfall(
            "With no contact, Wikipedia allows 10 requests a minute, not 200."
            " Set SUREFOOT_WEB__CONTACT to your email address or a page of yours."
        )
    return "It is given your contact, and so allows 200 requests a minute."


def _browser(settings: Settings) -> str:
    from surefoot.web import chromium

    async def add(browser: "Browser", _: Stop) -> str:
        page = await browser.new_page()
        await page.set_content("<script>document.title = 17 + 25</script>")
        if await page.title() != "42":
            raise ToolError("The browser starts, but runs no scripts. Check its policies.")
        return f"A page's script ran in Chromium {browser.version}."

    lacking = "Pages that need JavaScript cannot be read."
    if not chromium.installed():
        raise Shortfall(f"{lacking} The `browser` extra is missing. {INSTALL}")
    try:
        return chromium.run(add, settings.web.browser, 60, Stop())
    except ToolError as error:
        raise Shortfall(f"{lacking} {error}") from error


def _video() -> str:
    from surefoot.web.video import can_watch

    # YouTube sets puzzles in JavaScript, which yt-dlp solves with its own scripts and Deno.
    deno = shutil.which("deno", path=sysconfig.get_path("scripts")) or shutil.which("deno")
    if not (can_watch() and find_spec("yt_dlp_ejs") and deno):
        raise Shortfall(
            "Of a YouTube video, only the captions can be read."
            f" The `video` extra is missing, or a part of it. {INSTALL}"
        )
    version = importlib.import_module("yt_dlp.version").__version__
    return f"yt-dlp {version} loads, and Deno is there. YouTube was not asked."
