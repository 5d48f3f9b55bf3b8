"""The `browser` extra: a page as it stands once its scripts have run in Chromium.

Chromium has no network. Each request that it would make is handed to the guarded client, and
what cannot be handed over, such as a WebSocket, fails.
"""

import asyncio
import base64
import re
import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urldefrag

import requests

from surefoot.errors import SurefootError, ToolError
from surefoot.sources.source import Passage, Source
from surefoot.stop import Stop
from surefoot.web import chromium, error_pages, guard
from surefoot.web.addresses import has_route, web_url
from surefoot.web.client import Client
from surefoot.web.download import Download, download_of, fetched_today

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession, Page

MAX_REQUESTS = 300
MAX_SECONDS = 20.0
"""After this long, the page is taken as it stands."""
QUIET_SECONDS = 0.8
"""A page is done when it has asked for nothing and has not changed for this long."""
BARE_QUIET_SECONDS = 3.0
"""The same, while it has hardly any text."""
_POLL_SECONDS = 0.2
_AT_ONCE = 6
_NOT_TEXT = ("Image", "Media", "Font", "Ping", "Manifest", "CSPViolationReport", "Prefetch")
_OF_THE_WIRE = ("content-encoding", "content-length", "transfer-encoding", "accept-encoding")
_SCRIPT = re.compile(rb"<script\b", re.IGNORECASE)
_EMPTY_FRAME = re.compile(
    rb"""<(?:tbody|main|div id=["']?(?:root|app|__next|__nuxt))\b[^<>]{0,300}>\s*</""", re.I
)
# Shadow trees are put in place, since `outerHTML` leaves them out.
_MARKUP = """limit => {
  const inert = document.implementation.createHTMLDocument("");
  const copy = node => {
    const twin = inert.importNode(node, false);
    const slotted = node.assignedNodes?.() ?? [];
    for (const child of node.shadowRoot?.childNodes ?? (slotted.length ? slotted : node.childNodes))
      if (!/^(NOSCRIPT|SCRIPT|STYLE)$/.test(child.nodeName)) twin.appendChild(copy(child));
    return twin;
  };
  const markup = copy(document.documentElement).outerHTML;
  return markup.length > limit ? null : markup.toWellFormed();
}"""
_TEXT = """() =>
  document.readyState == "complete" ? (document.body?.innerText ?? "").slice(0, 1e6) : null"""


def is_shell(download: Download, page: Source) -> bool:
    """It has scripts, and either hardly any text or an empty place for its content."""
    if not _SCRIPT.search(download.data):
        return False
    size = sum(len(block.text) for block in page.blocks if isinstance(block, Passage))
    bare = size <= error_pages.BARE_CHARACTERS and not any(table.rows for table in page.tables)
    return bare or bool(_EMPTY_FRAME.search(download.data))


def render(url: str, client: Client, stop: Stop) -> Download:
    client.take_turn(url, stop)
    return chromium.run(
        lambda browser, own: _Visit(client, own).read(url, browser),
        client.settings.browser,
        1.5 * MAX_SECONDS,
        stop,
    )


class _Visit:
    def __init__(self, client: Client, stop: Stop) -> None:
        self._client, self._stop = client, stop
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._requests = self._bytes = self._failed = self._waiting = 0
        self._frame: str | None = None
        self._document: requests.Response | SurefootError | None = None

    async def read(self, url: str, browser: "Browser") -> Download:
        from playwright.async_api import Error

        # Playwright's own routing sees neither redirects nor every kind of worker.
        session = await browser.new_browser_cdp_session()
        session.on("Fetch.requestPaused", lambda event: self._answer(event, session))
        await session.send("Fetch.enable")
        page = await browser.new_page(accept_downloads=False, service_workers="block")
        until = time.monotonic() + MAX_SECONDS
        with suppress(Error):
            await page.goto(url, wait_until="commit", timeout=MAX_SECONDS * 1000)
        settled = await self._settled(page, until)
        if not isinstance(document := self._document, requests.Response):
            raise document or chromium.Stuck("The site took too long to answer.")
        error_pages.check_status(document)
        download = download_of(
            document, origin=document.url, date=fetched_today(), url=document.url
        )
        if not download.is_html:
            return download
        markup = await page.evaluate(_MARKUP, guard.MAX_BYTES)
        if not isinstance(markup, str):
            raise ToolError("The page that its scripts make is too large.")
        final = web_url(page.url)
        origin = f"{final}#{urldefrag(page.url).fragment}" if has_route(page.url) else final
        gaps = [] if settled else ["it was still changing when it was read"]
        gaps += [f"{self._failed} of its requests failed"] if self._failed else []
        note = f"The page's scripts were run, but {' and '.join(gaps)}: a part may be missing."
        made = replace(download, data=markup.encode(), content_type="text/html", charset="utf-8")
        return replace(
            made, origin=origin, url=final, note=note if gaps else "", partial=bool(gaps)
        )

    async def _settled(self, page: "Page", until: float) -> bool:
        from playwright.async_api import Error

        last, quiet = None, 0.0
        while time.monotonic() < until:
            await asyncio.sleep(_POLL_SECONDS)
            text = None
            # It fails while the page is on its way to another address.
            with suppress(Error):
                text = await page.evaluate(_TEXT)
            still = isinstance(text, str) and not self._waiting and last == (text, self._requests)
            # Counted in polls, since on a busy machine a page does little in a second.
            last, quiet = (text, self._requests), quiet + _POLL_SECONDS if still else 0
            bare = len(str(text)) <= error_pages.BARE_CHARACTERS
            if quiet >= (BARE_QUIET_SECONDS if bare else QUIET_SECONDS):
                return True
        return False

    async def _answer(self, event: dict[str, Any], session: "CDPSession") -> None:
        from playwright.async_api import Error

        command, reply = "Fetch.failRequest", dict[str, Any](errorReason="BlockedByClient")
        is_document = event["resourceType"] == "Document"
        if is_document:
            self._frame = self._frame or event["frameId"]
        is_icon = event["request"]["headers"].get("Accept", "").startswith("image/")
        if event["resourceType"] not in _NOT_TEXT and not is_icon:
            self._waiting += 1
            outcome: requests.Response | SurefootError
            try:
                outcome = await self._fetch(event["request"])
                command, reply = "Fetch.fulfillRequest", _fulfilment(outcome)
                self._failed += outcome.status_code >= 400
            except SurefootError as error:
                outcome = error
                self._failed += 1
            finally:
                self._waiting -= 1
            if is_document and event["frameId"] == self._frame:
                self._document = outcome
        # The page may have dropped the request meanwhile.
        with suppress(Error):
            await session.send(command, reply | {"requestId": event["requestId"]})

    async def _fetch(self, request: dict[str, Any]) -> requests.Response:
        url = web_url(request["url"])
        headers = {k: v for k, v in request["headers"].items() if k.lower() not in _OF_THE_WIRE}
        parts = request.get("postDataEntries", [])
        body = b"".join(base64.b64decode(part.get("bytes", "")) for part in parts)
        async with self._turns:
            self._requests += 1
            if self._requests > MAX_REQUESTS or self._bytes > guard.MAX_BYTES:
                raise ToolError("The page asks for too much.")
            response = await asyncio.to_thread(
                self._client.relay, request["method"], url, headers, body, self._stop
            )
        self._bytes += len(response.content)
        return response


def _fulfilment(response: requests.Response) -> dict[str, Any]:
    headers = [
        {"name": name, "value": value}
        for name, value in response.raw.headers.items()
        if name.lower() not in _OF_THE_WIRE
    ]
    return {
        "responseCode": response.status_code,
        "responsePhrase": "-",
        "responseHeaders": headers,
        "body": base64.b64encode(response.content).decode(),
    }
