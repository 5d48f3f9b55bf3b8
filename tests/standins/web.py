"""A small web on loopback: pages, SearXNG, MediaWiki, the Wayback Machine and YouTube.

with FakeWeb() as web:
    url = web.page("/otters", "Otters", "<p>Otters hold hands.</p>")
    web.article("Otter", {"2019-03-01": "<p>12 species</p>", "2021-01-01": "<p>13</p>"})
    web.fail(SEARCH, Reply(status=429), times=2)
    settings = Settings(web=web.settings())
"""

import html
import json
import mimetypes
import re
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from unittest import mock
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from surefoot.settings import WebSettings
from surefoot.values.terms import terms

SEARCH, WIKI, CDX, CAPTURES = "/search", "/w/api.php", "/cdx/search/cdx", "/web/"
PLAYER = "/youtube/player"
_CDX_COLUMNS = ["urlkey", "timestamp", "original", "mimetype", "statuscode", "digest", "length"]


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    fault: str | None = None
    """`drop` (no reply), `cut` (half the body), `hang`, `drip` or `endless` (repeats the body)."""


@dataclass
class Seen:
    path: str
    query: dict
    headers: dict


def as_json(value, **options):
    headers = {"Content-Type": "application/json"} | options.pop("headers", {})
    return Reply(json.dumps(value), headers=headers, **options)


def document(title, body):
    return f"<!doctype html><html><head><title>{html.escape(title)}</title></head><body>{body}"


MAXLAG = as_json({"error": {"code": "maxlag"}}, headers={"Retry-After": "0"})
ENGINES_DOWN = as_json({"results": [], "unresponsive_engines": [["duckduckgo", "CAPTCHA"]]})
THROTTLED = Reply("<h1>Too Many Requests</h1>", 429, {"Retry-After": "0"})


class FakeWeb:
    def __init__(self, tls=None, port=0):
        """`tls` is a server's `ssl.SSLContext`."""
        self._tls, self._port = tls, port
        self.requests: list[Seen] = []
        self._replies: dict[str, Reply | Callable[[Seen], Reply]] = {}
        self._faults: list[list] = []
        self._listed = {}
        self._articles = {}
        self._redirects = {}
        self._revisions = []
        self._captures = []
        self._videos = {}
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._stack = ExitStack()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", self._port), _Handler)
        self._server.web = self
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        self.host = f"127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._stack.close()
        self._server.shutdown()
        self._server.server_close()

    def url(self, path=""):
        return f"{'https' if self._tls else 'http'}://{self.host}{path}"

    def settings(self, **changes):
        ours = {
            "searxng_url": self.url(),
            "wikipedia_api": self.url(f"/{{language}}{WIKI}"),
            "wayback_url": self.url(),
            "openalex_url": self.url(),
            "brave_url": self.url("/no-brave"),
            "tavily_url": self.url("/no-tavily"),
            "allow_hosts": [self.host],
            "pace": 0,
        }
        return WebSettings(**ours | changes)

    def environment(self):
        values = self.settings().model_dump(exclude_none=True) | {"allow_hosts": self.host}
        return {f"SUREFOOT_WEB__{name.upper()}": str(value) for name, value in values.items()}

    def add(self, path, body=b"", *, status=200, headers=None, fault=None):
        """Any reply, not listed in search. `body` may be a function from `Seen` to `Reply`."""
        kind = mimetypes.guess_type(path)[0] or "text/html; charset=utf-8"
        reply = Reply(body, status, {"Content-Type": kind} | (headers or {}), fault)
        self._replies[path] = body if callable(body) else reply
        return self.url(path)

    def page(self, path, title, body, *, listed=True, **options):
        """An HTML page around `body`. Returns its URL, as every method that adds something does."""
        url = self.add(path, document(title, body), **options)
        return self.list(url, title, _text(body)) if listed else url

    def redirect(self, path, to, status=302):
        return self.add(path, status=status, headers={"Location": to})

    def list(self, url, title, text):
        """Makes search find any URL: a file, a dead link, a video."""
        self._listed[url] = (title, text)
        return url

    def article(self, title, revisions, *, language="en", aliases=(), listed=True):
        """`revisions` is HTML, or {"2020-06-30": HTML}. The URL is read through the API here."""
        revisions = {"2015-01-01": revisions} if isinstance(revisions, str) else revisions
        self._articles[language, title] = ids = []
        for day, body in sorted(revisions.items()):
            self._revisions.append((title, f"{day}T12:00:00Z", body))
            ids.append(len(self._revisions))
        self._redirects |= {(language, alias): title for alias in aliases}
        path = quote(title.replace(" ", "_"), safe="/:(),'!")
        url = f"https://{language}.wikipedia.org/wiki/{path}"
        return self.list(url, title, _text(self._revisions[-1][2])) if listed else url

    def capture(self, url, day, body, *, status=200, content_type="text/html; charset=utf-8"):
        stamp = f"{day.replace('-', '')}120000"
        self._captures.append((stamp, url, Reply(body, status, {"Content-Type": content_type})))
        return self.url(f"/web/{stamp}/{url}")

    def video(self, video_id, captions=None, *, title="A video", file=None, generated=False):
        """`captions` is [(seconds, text)]; `file` is an MP4 (see `standins.media.video`).

        In this process only: the real youtube-transcript-api and yt-dlp are pointed here.
        """
        if not self._videos:
            library = "youtube_transcript_api._transcripts"
            for target, value in {
                f"{library}.WATCH_URL": self.add("/youtube/watch", '"INNERTUBE_API_KEY": "k"'),
                f"{library}.INNERTUBE_API_URL": self.url(PLAYER),
                "surefoot.web.video.watch_url": lambda v: self.url(f"/youtube/{v}.mp4"),
            }.items():
                self._stack.enter_context(mock.patch(target, value))
        player = {"playabilityStatus": {"status": "OK"}, "videoDetails": {"title": title}}
        if captions:
            lines = "".join(f'<text start="{s}">{html.escape(text)}</text>' for s, text in captions)
            track = {
                "baseUrl": self.add(
                    f"/youtube/{video_id}.xml", f"<transcript>{lines}</transcript>"
                ),
                "name": {"runs": [{"text": "English"}]},
                "languageCode": "en",
                "kind": "asr" if generated else "",
            }
            player["captions"] = {"playerCaptionsTracklistRenderer": {"captionTracks": [track]}}
        if file:
            self.add(f"/youtube/{video_id}.mp4", file)
        self._videos[video_id] = player
        return f"https://www.youtube.com/watch?v={video_id}"

    def fail(self, path, reply, *, times=None):
        """Paths that contain `path` get `reply`: the next `times` requests, or until `recover`."""
        self._faults.append([path, reply, float("inf") if times is None else times])

    def recover(self):
        self._faults.clear()

    def seen(self, path):
        return [request for request in self.requests if path in request.path]

    def _answer(self, seen, target, posted):
        with self._lock:
            self.requests.append(seen)
            for fault in self._faults:
                if fault[0] in seen.path and fault[2] > 0:
                    fault[2] -= 1
                    return fault[1]
        if reply := self._replies.get(unquote(target)) or self._replies.get(seen.path):
            return reply(seen) if callable(reply) else reply
        if seen.path == SEARCH:
            return self._search(seen.query)
        if seen.path.endswith(WIKI):
            return as_json(self._wiki(seen.path.split("/")[1], seen.query))
        if seen.path == CDX:
            return self._cdx(seen.query)
        if found := re.fullmatch(r"/web/(\d+)(?:id_)?/(.+)", target):
            return self._capture(*found.groups())
        if seen.path == PLAYER:
            gone = {"playabilityStatus": {"status": "ERROR", "reason": "This video is unavailable"}}
            return as_json(self._videos.get(json.loads(posted)["videoId"], gone))
        return Reply(document("Not Found", "<h1>Not Found</h1>"), 404)

    def _search(self, query):
        if query.get("format") != "json":
            return Reply("Forbidden", 403)
        results = [
            {"url": url, "title": title, "content": snippet, "engine": "stand-in"}
            for url, title, snippet in _ranked(query["q"], self._listed)
        ]
        return as_json({"results": results, "answers": [], "unresponsive_engines": []})

    def _wiki(self, language, query):
        if query.get("list") == "search":
            pages = {
                title: (title, _text(self._revisions[ids[-1] - 1][2]))
                for (its_language, title), ids in self._articles.items()
                if its_language == language
            }
            found = [
                {"title": title, "snippet": f'<span class="searchmatch">{html.escape(text)}</span>'}
                for _, title, text in _ranked(query["srsearch"], pages)
            ]
            return {"query": {"search": found}}
        title = query.get("titles") or query.get("page")
        if query.get("redirects"):
            title = self._redirects.get((language, title), title)
        ids = self._articles.get((language, title), [])
        if number := int(query.get("oldid") or query.get("revids") or 0):
            ids = [number] if number <= len(self._revisions) else []
        if query["action"] == "parse":
            if not ids:
                return {"error": {"code": "nosuchrevid" if number else "missingtitle"}}
            title, _, body = self._revisions[ids[-1] - 1]
            return {
                "parse": {"title": title, "text": f'<div class="mw-parser-output">{body}</div>'}
            }
        if not ids:
            return {"query": {"pages": [{"title": title, "missing": True}]}}
        page = {"title": self._revisions[ids[0] - 1][0]}
        for number in ids:
            if (timestamp := self._revisions[number - 1][1]) <= query.get("rvstart", "9"):
                page["revisions"] = [{"revid": number, "timestamp": timestamp}]
        return {"query": {"pages": [page]}}

    def _cdx(self, query):
        rows = sorted(
            [url, stamp, url, "text/html", str(reply.status), "-", "0"]
            for stamp, url, reply in self._captures
            if url == query["url"]
            and stamp <= query.get("to", "").ljust(14, "9")
            and query.get("filter") in (None, f"statuscode:{reply.status}")
        )
        rows = rows[-1:] if query.get("limit") == "-1" else rows
        return as_json([_CDX_COLUMNS, *rows] if rows else [])

    def _capture(self, stamp, url):
        replies = {at: reply for at, its_url, reply in self._captures if its_url == url}
        if stamp in replies or not replies:
            return replies.get(stamp, Reply("Not archived", 404))
        nearest = min(replies, key=lambda at: abs(int(at) - int(stamp.ljust(14, "0"))))
        return Reply(status=302, headers={"Location": f"/web/{nearest}id_/{url}"})


def _text(markup):
    return " ".join(html.unescape(re.sub(r"<[^<>]*>", " ", markup)).split())


def _ranked(query, pages):
    """By words in common, a title's counting double. The snippet is the page's beginning."""
    wanted = set(terms(query))
    scored = [
        (len(wanted & _words(title)) + len(wanted & _words(f"{title} {text}")), url)
        for url, (title, text) in pages.items()
    ]
    best = sorted((pair for pair in scored if pair[0]), key=lambda pair: -pair[0])[:10]
    return [(url, pages[url][0], pages[url][1][:160]) for _, url in best]


@cache
def _words(text):
    return set(terms(text))


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    # HTTPServer's own looks up the host's name, which takes seconds on some machines.
    server_bind = TCPServer.server_bind


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        web = self.server.web
        parts = urlsplit(self.path)
        seen = Seen(unquote(parts.path), dict(parse_qsl(parts.query)), dict(self.headers))
        posted = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(OSError):
            self._send(web._answer(seen, self.path, posted), web._closing)

    def do_POST(self):
        self.do_GET()

    def _send(self, reply, closing):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        if reply.fault == "hang":
            closing.wait()
        if reply.fault in ("hang", "drop"):
            return
        self.send_response(reply.status)
        length = {} if reply.fault in ("drip", "endless") else {"Content-Length": len(body)}
        for name, value in (length | reply.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        while not length and not closing.wait(0.02 if reply.fault == "drip" else 0):
            self.wfile.write(b" " if reply.fault == "drip" else body)
        self.wfile.write(body[: len(body) // 2] if reply.fault == "cut" else body)

    def log_message(self, *_):
        pass
