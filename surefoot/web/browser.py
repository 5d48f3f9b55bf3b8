"""The web as research uses it: search, visit and watch."""

import datetime
import html
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from urllib.parse import urldefrag, urljoin

from surefoot.errors import ServiceUnavailable, ToolError, UnreadableFile
from surefoot.readers.media.frames import read_frames
from surefoot.readers.media.senses import Lacking, model_for
from surefoot.readers.media.speech import read_speech
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.settings import Settings
from surefoot.sources.lines import row_text
from surefoot.sources.source import Passage, Source
from surefoot.stop import Stop
from surefoot.web import chromium, error_pages, rendering, video, wayback, wikipedia, youtube
from surefoot.web.addresses import has_route, web_url
from surefoot.web.cache import Cache
from surefoot.web.client import client_for
from surefoot.web.download import Download, download_of, fetched_today, sources_of
from surefoot.web.engines.hit import Hit
from surefoot.web.guard import Unreachable
from surefoot.web.leaks import leaky_address, leaky_text
from surefoot.web.search import ENGINES, PAPERS, search
from surefoot.web.video import can_watch

__all__ = ["Browser", "Hit", "can_watch"]

_MAX_PAPERS = 1000
_MAX_FORWARDS = 3
_MAX_FORWARDING_BYTES = 8000
_FORWARD = re.compile(
    rb"""<meta\s+http-equiv=["']?refresh["']?\s+content=["'][0-5]\s*;\s*url=['"]?([^"'>]+)""", re.I
)
_LEAK = "It republishes this benchmark's questions or answers, so it is not evidence."


class Browser:
    """Shared by tasks and threads. With `keep=False` nothing is cached on disk.

    `benchmark` keeps out pages that republish GAIA, or that repeat the `question` if one is given.
    After a `ToolError` research can go on. After `ServiceUnavailable` it should resume later.
    """

    can_watch = staticmethod(can_watch)

    def __init__(self, settings: Settings, *, keep: bool) -> None:
        self._client = client_for(settings)
        self._cache = Cache(settings.home if keep else None)
        self._is_recorded = keep or settings.database_url is not None
        # Part of each cache key, so that a page is not served once its host is no longer allowed.
        self._scope = settings.web.model_dump_json(
            include={"wikipedia_api", "wayback_url", "allow_hosts"}
        )
        self._copies: dict[str, tuple[str, ...]] = {}
        self._lock = threading.Lock()

    def search(self, query: str, stop: Stop, *, benchmark: bool, question: str = "") -> list[Hit]:
        return self._usable(search(query, self._client, self._cache, stop), benchmark, question)

    def search_papers(
        self, query: str, stop: Stop, *, benchmark: bool, question: str = ""
    ) -> list[Hit]:
        """In OpenAlex, else on the web. A hit's address is the paper's PDF if one is known."""
        hits = search(query, self._client, self._cache, stop, (PAPERS, *ENGINES))
        with self._lock:
            known = [*self._copies.items(), *((hit.url, hit.copies) for hit in hits)]
            self._copies = dict(known[-_MAX_PAPERS:])
        return self._usable(hits, benchmark, question)

    def visit(
        self,
        url: str,
        perception: Perception,
        *,
        date: datetime.date | None = None,
        benchmark: bool,
        question: str = "",
    ) -> list[Source]:
        route = f"#{url.strip().partition('#')[2]}" if has_route(url) else ""
        url = web_url(url)
        date = date if date and date < datetime.date.today() else None
        with _explained(url):
            if benchmark and leaky_address(url):
                raise ToolError(_LEAK)
            if found := youtube.video_id(url):
                sources = [self._speech(found, perception)]
            else:
                sources = self._any_copy(url, route, date, perception)
            if benchmark and any(
                leaky_address(source.origin) or leaky_text(_text(source), question)
                for source in sources
            ):
                raise ToolError(_LEAK)
            return sources

    def watch(self, url: str, perception: Perception) -> list[Source]:
        """Frames of a YouTube video, chosen by `perception.question` and described."""
        url = web_url(url)
        with _explained(url):
            if not (found := youtube.video_id(url)):
                raise ToolError("Only a YouTube video can be watched. Visit any other address.")
            if not can_watch():
                raise ToolError("Watching a video needs the `video` extra.")
            if isinstance(model := model_for("vision", perception), Lacking):
                raise ToolError(model.cause)
            file = self._film(found, perception.stop)
            said: list[Passage] = []
            with suppress(ToolError, ServiceUnavailable):
                captions = self._captions(found, perception.stop).blocks
                said = [block for block in captions if isinstance(block, Passage)]
            return [_of_video(found, read_frames(file, perception, said))]

    def _usable(self, hits: list[Hit], benchmark: bool, question: str) -> list[Hit]:
        """What research is given ends up in checkpoints and stored prompts. So where those are
        kept, a hit that may not be stored is cut down to the address to visit."""
        return [
            Hit(hit.url, hit.url, "") if self._is_recorded and not hit.may_be_stored else hit
            for hit in hits
            if not (benchmark and _leaks(hit, question))
        ]

    def _any_copy(
        self, url: str, route: str, date: datetime.date | None, perception: Perception
    ) -> list[Source]:
        """Falls back on a paper's other addresses, since publishers often keep programs out."""
        try:
            return self._page(url, route, date, perception)
        except ToolError:
            for copy in self._copies.get(url, ()):
                with suppress(ToolError):
                    return self._page(copy, "", date, perception)
            raise

    def _page(
        self, url: str, route: str, date: datetime.date | None, perception: Perception
    ) -> list[Source]:
        key = f"page {self._scope} {chromium.installed()} {date} {url}{route}"
        if kept := self._cache.get(key):
            return sources_of(Download(**kept[0], data=kept[1]), perception)
        download = self._download(url, date, perception.stop)
        sources = sources_of(download, perception)
        if download.is_html and not download.title:
            download, sources = self._whole(download, sources[0], route, perception)
        if not download.partial:
            fields = asdict(download)
            self._cache.put(key, fields, fields.pop("data"))
        return sources

    def _whole(
        self, download: Download, page: Source, route: str, perception: Perception
    ) -> tuple[Download, list[Source]]:
        """Checks a page, and runs its scripts if it is a shell for them."""
        empty = None
        try:
            error_pages.check_content(page)
        except error_pages.NoText as error:
            empty = error
        # A capture's scripts would fetch today's data.
        is_live = download.origin == download.url
        if not (is_live and (route or rendering.is_shell(download, page))):
            if empty:
                raise empty
            return download, [page]
        try:
            if not chromium.installed():
                raise chromium.NoBrowser("Running its scripts needs the `browser` extra.")
            made = rendering.render(download.url + route, self._client, perception.stop)
        except (chromium.NoBrowser, chromium.Stuck) as error:
            if empty:
                raise ToolError(f"{empty} {error}") from error
            note = f"The page's scripts were not run, so a part may be missing. {error}"
            download = replace(download, note=note, partial=chromium.installed())
            return download, sources_of(download, perception)
        sources = sources_of(made, perception)
        if made.is_html:
            error_pages.check_content(sources[0])
        return made, sources

    def _download(self, url: str, date: datetime.date | None, stop: Stop) -> Download:
        client = self._client
        if capture := wayback.capture_at(url, client):
            if not date:
                return wayback.fetch(capture, None, client, stop)
            url = web_url(capture.url)
        if article := wikipedia.article_at(url):
            return wikipedia.fetch(article, date, client, stop)
        if date:
            return wayback.fetch(wayback.last_capture(url, date, client, stop), date, client, stop)
        for _ in range(_MAX_FORWARDS):
            response = client.get(url, stop)
            error_pages.check_status(response)
            final = urldefrag(response.url).url
            error_pages.check_redirect(url, final)
            download = download_of(response, origin=final, date=fetched_today(), url=final)
            if (url := _forwarded(download)) == final:
                return download
        raise ToolError("The address redirects without end.")

    def _speech(self, found: str, perception: Perception) -> Source:
        try:
            return self._captions(found, perception.stop)
        except youtube.NoCaptions:
            if not can_watch():
                raise
        file = video.download(found, "sound", self._client, perception.stop)
        return _of_video(found, read_speech(file, perception))

    def _captions(self, found: str, stop: Stop) -> Source:
        key = f"captions {found}"
        if kept := self._cache.get(key):
            return Source.model_validate(kept[0])
        source = youtube.read_captions(found, self._client, stop)
        self._cache.put(key, source.model_dump(mode="json"))
        return source

    def _film(self, found: str, stop: Stop) -> Attachment:
        """The video is cached, since it may be watched again for another question."""
        key = f"film {found}"
        if kept := self._cache.get(key):
            return Attachment(*kept)
        file = video.download(found, "frames", self._client, stop)
        self._cache.put(key, file.name, file.data)
        return file


def _leaks(hit: Hit, question: str) -> bool:
    return leaky_address(hit.url) or leaky_text(f"{hit.title} {hit.snippet}", question)


@contextmanager
def _explained(url: str) -> Iterator[None]:
    try:
        yield
    except (ToolError, UnreadableFile) as error:
        raise (Unreachable if isinstance(error, Unreachable) else ToolError)(
            f"Could not read {url[:200]}. {error} Search for another source."
        ) from error


def _forwarded(download: Download) -> str:
    """Where a stub page sends its reader, as publishers' DOI links do; else its own address."""
    stub = download.is_html and len(download.data) <= _MAX_FORWARDING_BYTES
    # Inside <noscript> it leads to a page that says to turn JavaScript on.
    if stub and b"<noscript" not in download.data and (found := _FORWARD.search(download.data)):
        try:
            return web_url(urljoin(download.url, html.unescape(found[1].decode(errors="replace"))))
        except ValueError as error:
            raise ToolError("It redirects to something that is not a web address.") from error
    return download.url


def _of_video(found: str, source: Source) -> Source:
    if not source.blocks:
        raise ToolError(" ".join(["The video has no captions.", *source.notes]))
    update = {"origin": youtube.watch_url(found), "date": fetched_today()}
    return source.model_copy(update=update | {"title": f"YouTube video {found}"})


def _text(source: Source) -> str:
    parts = [source.title]
    for block in source.blocks:
        if isinstance(block, Passage):
            parts += [block.heading, block.text]
        else:
            parts += [row_text(block.columns), *map(row_text, block.rows)]
    return "\n".join(parts)
