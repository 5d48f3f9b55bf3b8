"""Which address the model means, and whether it may be visited while private text is loaded."""

import re
from urllib.parse import unquote, urldefrag

from surefoot.errors import ToolError
from surefoot.sources.view import View
from surefoot.tools.tool import Workspace

_URL = re.compile(r"(?:https?://|www\.)[^\s<>\"“”]+", re.IGNORECASE)


def spelt_out(url: str, work: Workspace, view: View) -> str:
    """The address that a line number stands for. A small model miscopies a long one."""
    number = re.fullmatch(r"\[?([0-9]{1,6})\]?", url.strip())
    if not number:
        return url
    library = work.library
    for ref in view.cited([int(number[1])]):
        source, lines = library.source(ref[0]), library.index(ref[0]).lines
        if lines[ref[1]].kind == "link":
            # A source's links are its last lines.
            return source.links[ref[1] - len(lines)].url
        if "://" in source.origin:
            return source.origin
    raise ToolError(f"Line {number[1]} is no search result or link. Find one with web_search.")


def permitted(url: str, work: Workspace) -> str:
    """The address as it was met. One that the model made up could carry private text out."""
    url, task = url.strip(), work.task
    if not (task.documents or task.web_documents or task.files or task.corpus):
        return url
    known = _written_in(task.question)
    for source in map(work.library.source, work.ids("page", "snippet")):
        known += [source.origin, *(link.url for link in source.links)]
        for line in work.library.index(source.id).lines:
            known += _written_in(line.text) if not line.perceived else []
    for address in known:
        if _bare(address) == _bare(url):
            return address if "://" in address else f"https://{address}"
    raise ToolError(
        "While private files are loaded, only an address from the question, a search result or a"
        " visited page may be opened. Find it with web_search."
    )


def named_in(question: str) -> list[str]:
    """Without the punctuation of the sentence around them."""
    found = [url.rstrip(".,;:!?'") for url in _URL.findall(question)]
    return [url.rstrip(")]") if "(" not in url else url for url in found]


def _written_in(text: str) -> list[str]:
    found = _URL.findall(text)
    return [
        *found,
        *(url.rstrip(".,;:!?") for url in found),
        *(url.rstrip(".,;:!?)]'") for url in found),
    ]


def _bare(url: str) -> str:
    return unquote(urldefrag(url).url if "[" not in url else url).split("://")[-1].rstrip("/")
