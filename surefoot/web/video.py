"""The `video` extra: a YouTube video's frames or sound, fetched by yt-dlp."""

import logging
import re
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from surefoot.blocking import within
from surefoot.errors import ToolError
from surefoot.network import ca_bundle, proxy_for, share_with_libraries
from surefoot.results import Attachment
from surefoot.stop import Stop
from surefoot.web.client import Client
from surefoot.web.pacing import Busy
from surefoot.web.youtube import SERVICE, watch_url

MAX_BYTES = 200_000_000
MAX_SECONDS = 600
# Single files only: joining tracks or fragments would need an ffmpeg program.
_PLAIN = "[protocol~='^https?$']"
_FORMATS = {"frames": f"bv*[height<=?720]{_PLAIN}/wv*{_PLAIN}", "sound": f"ba{_PLAIN}/w{_PLAIN}"}
_THROTTLED = re.compile(r"HTTP Error (?:429|5\d\d)|not a bot|timed out|try again later")
_LOG = logging.getLogger(__name__)
_LOG.addHandler(logging.NullHandler())


def can_watch() -> bool:
    return bool(find_spec("yt_dlp"))


def download(
    video: str, track: Literal["frames", "sound"], client: Client, stop: Stop
) -> Attachment:
    """yt-dlp connects by itself, unguarded, so it gets a video's id and never a URL."""

    def attempt() -> Attachment:
        own = Stop(parent=stop)
        try:
            return within(MAX_SECONDS, stop, lambda: _download(video, _FORMATS[track], own))
        except TimeoutError as error:
            raise ToolError(f"The video did not download in {MAX_SECONDS} s.") from error
        finally:
            own.cancel()

    return client.pacer.persist(SERVICE, attempt, stop)


def _download(video: str, formats: str, stop: Stop) -> Attachment:
    import yt_dlp

    share_with_libraries()

    def check(progress: dict[str, Any]) -> None:
        stop.check()
        if max(progress.get(key) or 0 for key in ("downloaded_bytes", "total_bytes")) > MAX_BYTES:
            raise ToolError(f"The video is larger than the limit of {MAX_BYTES / 1e6:g} MB.")

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options: Any = {
            "format": formats,
            "paths": {"home": folder},
            "outtmpl": "video",
            "noplaylist": True,
            "proxy": proxy_for(watch_url(video)) or "",
            # So that it trusts the certificates that the environment names.
            "compat_opts": {"no-certifi"} if ca_bundle() else set(),
            "cachedir": False,
            "fixup": "never",
            "socket_timeout": 30,
            "progress_hooks": [check],
            "logger": _LOG,
            "color": "never",
        }
        try:
            with yt_dlp.YoutubeDL(options) as downloader:
                downloader.download([watch_url(video)])
            return Attachment(f"video {video}", Path(folder, "video").read_bytes())
        except (yt_dlp.utils.YoutubeDLError, OSError) as error:
            if _THROTTLED.search(str(error)):
                raise Busy("it refuses this network's requests") from error
            cause = " ".join(str(error).removeprefix("ERROR:").split())[:200]
            raise ToolError(f"The video could not be downloaded ({cause}).") from error
