"""Replies that are not the page that was asked for, and so are never evidence."""

import re
from urllib.parse import urlsplit

import requests

from surefoot.errors import ToolError
from surefoot.sources.source import Passage, Source

MAX_NOTICE_CHARACTERS = 1500
"""A longer page is about an error, not an error itself."""
BARE_CHARACTERS = 300

_MISSING = re.compile(
    r"^\W*(?:(?:http )?error\W*)?404\W*(?:error|$)|\b404\W+(?:page |file )?not found"
    r"|^\W*(?:error\W*)?not found\W*$"
    r"|\b(?:page|file|article|url|content)(?: (?:that )?you(?: are|'re| were)? "
    r"(?:requested|looking for))?(?: was| is| could| can)? ?(?:not|n't|'t|no longer)(?: be)? "
    r"(?:found|available)\b|\bpage (?:does not|doesn't|no longer) exists?\b"
    r"|\b(?:can't|cannot|couldn't|could not) find (?:that|the|this) page"
    r"|seite nicht gefunden|page introuvable|página no encontrada|pagina non trovata"
    r"|страница не найдена|ページが見つかりません|页面不存在"
)
_BLOCKED = re.compile(
    r"^\W*(?:just a moment|attention required|access denied|(?:403 )?forbidden|client challenge"
    r"|security check|robot check|captcha|too many requests)\W*$"
    r"|are you a robot\?|(?:verify|verifying|confirm|making sure) (?:that )?you(?: are|'re) "
    r"(?:a )?(?:human|not a (?:ro)?bot)|checking your browser|enable javascript and cookies"
    r"|unusual traffic from your|request unsuccessful\. incapsula|pardon our interruption"
)
_BROKEN = re.compile(
    r"^\W*(?:50\d\W*)?(?:internal server error|service (?:temporarily )?unavailable|bad gateway)"
    r"\W*$|^error establishing a database connection"
)
_SCRIPTED = re.compile(
    r"(?:enable|turn on|requires?) javascript|javascript is (?:required|disabled)"
)
_TITLE_PARTS = re.compile(r" [|·•–—-] ")

_NO_PAGE = "There is no page at this address"
_KEPT_OUT = "The site keeps automated visitors out"
_NO_TEXT = "The page has no text, or shows it only with JavaScript"


class NoText(ToolError):
    """Running the page's scripts may help."""


def check_status(response: requests.Response) -> None:
    status = response.status_code
    if status in (404, 410):
        raise ToolError(f"{_NO_PAGE} (HTTP {status}).")
    if status in (202, 401, 402, 403, 451) or response.headers.get("cf-mitigated") == "challenge":
        raise ToolError(f"{_KEPT_OUT}, or wants a login (HTTP {status}).")
    if status not in (200, 203):
        raise ToolError(f"The site sent an error instead of the page (HTTP {status}).")


def check_redirect(asked: str, final: str) -> None:
    """Many sites answer for a missing page with their front page."""
    start, end = urlsplit(asked), urlsplit(final)
    deep = start.path.strip("/").count("/") >= 1 and "index." not in start.path
    if deep and start.hostname == end.hostname and not end.path.strip("/") and not end.query:
        raise ToolError(f"{_NO_PAGE}: it leads to the site's front page.")


def check_content(page: Source) -> None:
    passages = [block for block in page.blocks if isinstance(block, Passage)]
    text = _plain(" ".join(passage.text for passage in passages))
    if len(text) > MAX_NOTICE_CHARACTERS or any(len(table.rows) > 2 for table in page.tables):
        return
    bare = len(text) <= BARE_CHARACTERS
    headlines = _TITLE_PARTS.split(page.title)
    headlines += [passage.heading for passage in passages[:2]]
    signs = list(map(_plain, headlines))
    for pattern, cause in (
        (_BLOCKED, _KEPT_OUT),
        (_MISSING, _NO_PAGE),
        (_BROKEN, "The site is down"),
    ):
        if any(map(pattern.search, [*signs, text] if bare or pattern is _BLOCKED else signs)):
            raise ToolError(f"{cause}: it sent a notice instead.")
    if (not page.blocks and not page.links) or (bare and _SCRIPTED.search(text)):
        raise NoText(f"{_NO_TEXT}.")


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())
