"""Which addresses may be visited while private text is loaded."""

import re
from urllib.parse import unquote, urldefrag

from surefoot.errors import ToolError
from surefoot.tools.tool import Workspace

_URL = re.compile(r"(?:https?://|www\.)[^\s<>\"“”]+", re.IGNORECASE)


def permitted(url: str, work: Workspace) -> str:
    """The address as it was met. One that the model made up could carry private text out."""
    url, task = url.strip(), work.task
    if not (task.documents or task.web_documents or task.files or task.corpus):
        return url
    known = _written_in(task.question)
    for source in map(work.desk.library.source, work.desk.ids("page", "snippet")):
        known += [source.origin, *(link.url for link in source.links)]
        for line in work.desk.library.index(source.id).lines:
            known += _written_in(line.text) if not line.perceived else []
    for address in known:
        if _bare(address) == _bare(url):
            return address if "://" in address else f"https://{address}"
    raise ToolError(
        "While private files are loaded, only an address from the question, a search result or a"
        " visited page may be opened. Find it with web_search."
    )


def _written_in(text: str) -> list[str]:
    found = _URL.findall(text)
    return [
        *found,
        *(url.rstrip(".,;:!?") for url in found),
        *(url.rstrip(".,;:!?)]'") for url in found),
    ]


def _bare(url: str) -> str:
    return unquote(urldefrag(url).url if "[" not in url else url).split("://")[-1].rstrip("/")
