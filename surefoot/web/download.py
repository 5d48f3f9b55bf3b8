"""What an address gave, and the same as sources."""

import datetime
import mimetypes
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from pathlib import PurePosixPath
from urllib.parse import unquote, urljoin, urlsplit

import requests

from surefoot.errors import ToolError, UnreadableFile
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.sources.source import Link, Source
from surefoot.web.addresses import web_url

_HTML = ("text/html", "application/xhtml+xml")
_VAGUE = ("", "text/plain", "application/octet-stream", "application/zip")
"""Servers send these for files of many kinds, so the file's name says more."""
# Built in, because the system's own table differs from one machine to the next.
_KNOWN_TYPES = mimetypes.MimeTypes()
_OFFICE = "application/vnd.openxmlformats-officedocument"
_ENDINGS = {
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    "application/epub+zip": ".epub",
    "application/xml": ".xml",
    "audio/mp4": ".m4a",
    "audio/ogg": ".ogg",
    "audio/wav": ".wav",
    "image/webp": ".webp",
}


@dataclass(frozen=True)
class Download:
    origin: str
    date: str
    url: str
    """What its links are relative to. For a capture, the address that was captured."""
    data: bytes
    content_type: str = "text/html"
    charset: str | None = "utf-8"
    file_name: str = ""
    title: str = ""
    """Known where an API gave the page, which is then no error page either."""
    note: str = ""
    partial: bool = False
    """Another try may give more, so it is not cached."""

    @property
    def is_html(self) -> bool:
        start = self.data[:200].lstrip().lower()
        if self.content_type in _HTML:
            return not start.startswith(b"%pdf-")
        return not self.content_type and start.startswith((b"<!doctype html", b"<html"))


def fetched_today() -> str:
    return f"fetched {datetime.date.today()}"


def download_of(response: requests.Response, *, origin: str, date: str, url: str) -> Download:
    headers = Message()
    for name in ("Content-Type", "Content-Disposition"):
        headers[name] = response.headers.get(name, "")
    content_type = headers["Content-Type"].partition(";")[0].strip().lower()
    charset, file_name = headers.get_content_charset(), headers.get_filename("")
    return Download(origin, date, url, response.content, content_type, charset, file_name)


def sources_of(download: Download, perception: Perception) -> list[Source]:
    from surefoot.readers.formats import read
    from surefoot.readers.text.html import read_html

    try:
        if download.is_html:
            name = download.title or download.url
            sources = [
                read_html(download.data, name=name, url=download.url, charset=download.charset)
            ]
        else:
            name = _file_name(download)
            sources = read(Attachment(name, download.data), perception)
    except UnreadableFile as error:
        raise ToolError(f"What it holds cannot be read. {error}") from error
    stamped = []
    for source in sources:
        inside = source.origin.startswith(f"{name}/")
        update = {
            "title": download.title or source.title,
            "origin": download.origin + (source.origin.removeprefix(name) if inside else ""),
            "date": download.date,
            "links": [*_paper_links(download), *source.links],
            "notes": [*source.notes, *filter(None, [download.note])],
        }
        # Not `model_copy`, which would carry over a cached id.
        stamped.append(Source(**{f: getattr(source, f) for f in Source.model_fields} | update))
    return stamped


def _paper_links(download: Download) -> list[Link]:
    """Publishers name a paper's PDF in a tag for indexers, where the page has only a button."""
    if download.is_html and b"citation_pdf_url" in download.data:
        from bs4 import BeautifulSoup
        from bs4.filter import SoupStrainer

        only = SoupStrainer("meta", attrs={"name": "citation_pdf_url", "content": True})
        if tag := BeautifulSoup(download.data, "lxml", parse_only=only).meta:
            with suppress(ToolError, ValueError):
                url = web_url(urljoin(download.url, str(tag["content"]).strip()))
                return [Link(text="Full text of the paper (PDF)", url=url)]
    return []


def _file_name(download: Download) -> str:
    """A name whose ending picks the right reader."""
    from surefoot.readers.formats import can_read

    given = download.file_name or unquote(urlsplit(download.url).path)
    name = PurePosixPath(given.replace("\\", "/")).name
    name = "".join(filter(str.isprintable, name))[-150:] or "download"
    kind = download.content_type
    if download.data.lstrip()[:5] == b"%PDF-":
        kind = "application/pdf"
    # Windows servers label CSV as Excel.
    elif can_read(name) and (kind in _VAGUE or name.lower().endswith((".csv", ".tsv", ".jsonl"))):
        return name
    ending = _ENDINGS.get(kind) or _KNOWN_TYPES.guess_extension(kind) or ""
    if not can_read(f"file{ending}") and not can_read(name):
        family = f".{kind.rpartition('+')[2]}" if "+" in kind else ""
        ending = family or (".txt" if kind.startswith("text/") else "")
    return (
        name + ending if can_read(f"file{ending}") and not name.lower().endswith(ending) else name
    )
