"""A YouTube video's captions."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, urlsplit
from xml.etree.ElementTree import ParseError

import requests

from surefoot.errors import ToolError
from surefoot.readers.media.timestamps import clock
from surefoot.sources.source import Passage, Source
from surefoot.stop import Stop
from surefoot.web.client import Client
from surefoot.web.download import fetched_today
from surefoot.web.guard import Unreachable, guarded
from surefoot.web.pacing import Busy, Service

SERVICE = Service("YouTube", 1, 2)
PASSAGE_SECONDS = 20
_HOST = re.compile(r"(?:(?:www|m|music)\.)?youtube(?:-nocookie)?\.com|youtu\.be")
_PATH = re.compile(r"/(?:shorts|embed|live|v)/([^/]+)/?")


class NoCaptions(ToolError):
    """The video plays, but its words must be had from its sound."""


def video_id(url: str) -> str | None:
    parts = urlsplit(url)
    if not _HOST.fullmatch(parts.hostname or ""):
        return None
    if parts.hostname == "youtu.be":
        found = parts.path.strip("/")
    elif in_path := _PATH.fullmatch(parts.path):
        found = in_path[1]
    else:
        found = parse_qs(parts.query).get("v", [""])[0]
    return found if re.fullmatch(r"[A-Za-z0-9_-]{11}", found) else None


def watch_url(video: str) -> str:
    return f"https://www.youtube.com/watch?v={video}"


def read_captions(video: str, client: Client, stop: Stop) -> Source:
    def attempt() -> Source:
        try:
            return guarded(lambda session: _read(video, session), client.settings.allow_hosts, stop)
        except Unreachable as error:
            raise Busy("no connection") from error

    return client.pacer.persist(SERVICE, attempt, stop)


def _read(video: str, session: requests.Session) -> Source:
    import youtube_transcript_api as api

    details: dict[str, Any] = {}

    def keep_details(response: requests.Response, **_: Any) -> None:
        """The library fetches the title and the description, and drops them."""
        with suppress(ValueError, KeyError, TypeError):
            details.update(json.loads(response.content)["videoDetails"])

    session.hooks["response"].append(keep_details)
    try:
        tracks = list(api.YouTubeTranscriptApi(http_client=session).list(video))
        # Automatic captions are in the language spoken; a written track in it is better still.
        spoken = next((track.language_code for track in tracks if track.is_generated), "en")
        best = min(tracks, key=lambda t: t.language_code[:2] != spoken[:2], default=None)
        captions = best.fetch() if best else None
    except (api.RequestBlocked, api.YouTubeRequestFailed, api.YouTubeDataUnparsable) as error:
        raise Busy("it refuses this network's requests") from error
    except (api.TranscriptsDisabled, api.PoTokenRequired, ParseError):
        captions = None
    except (api.CouldNotRetrieveTranscript, KeyError) as error:
        raise ToolError("The video is private, removed or restricted.") from error
    if not captions:
        raise NoCaptions("The video has no captions that can be read.")
    labels = {"title": "Title", "author": "Channel", "shortDescription": "Description"}
    about = [f"{label}: {details[key]}" for key, label in labels.items() if details.get(key)]
    blocks = [Passage(text="\n".join(about), where="description")] if about else []
    blocks += [
        Passage(text=text, where=clock(start), perceived=captions.is_generated)
        for start, text in _joined([(snippet.start, snippet.text) for snippet in captions])
    ]
    return Source(
        title=details.get("title") or f"YouTube video {video}",
        origin=watch_url(video),
        date=fetched_today(),
        blocks=[*blocks],
        notes=["These are the video's captions. Its picture was not seen."],
    )


def _joined(snippets: list[tuple[float, str]]) -> Iterator[tuple[float, str]]:
    """A caption is a few words. They are joined up to a sentence's end, or for some seconds."""
    words: list[str] = []
    began = 0.0
    for start, text in snippets:
        if words and (words[-1].endswith((".", "?", "!")) or start - began >= PASSAGE_SECONDS):
            yield began, " ".join(words)
            words = []
        began = began if words else start
        words += text.split()
    if words:
        yield began, " ".join(words)
