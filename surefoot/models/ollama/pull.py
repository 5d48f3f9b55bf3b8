"""Downloads a model from Ollama's library."""

import re
from contextlib import closing

from surefoot.console import one_line, say
from surefoot.errors import ModelUnavailable
from surefoot.models.downloads import ASK_ABOVE, agree_to, progress_bar
from surefoot.models.ollama.api import OllamaApi, Refused
from surefoot.models.ollama.install import INSTALLER

_WAYS_ON = {
    r"newer version|\b412\b": f"It needs a newer Ollama. Install one from {INSTALLER}.",
    r"does not exist|not found|invalid model name|manifest unknown": (
        "Check the name at https://ollama.com/library. A Hugging Face model is named hf:ORG/NAME."
    ),
    r"no space|not enough space": "Free some disk space, or move the models with SUREFOOT_CACHE.",
    r"digest mismatch": "The download was damaged. Run again.",
    r"unauthorized|\b401\b": "The model is private. Sign in with: ollama signin",
    r"": (
        "Check the connection (behind a proxy, Ollama needs HTTPS_PROXY) and run again; the"
        " download resumes. `--model tiny` and `--model hf:ORG/NAME` come from Hugging Face."
    ),
}


def pull(api: OllamaApi, tag: str, yes: bool) -> None:
    say(f"Pulling {tag}.")
    try:
        # Ollama tells a size only once it has begun, so a large pull is stopped to ask.
        if size := _download(api, tag, limit=ASK_ABOVE):
            agree_to(tag, size, yes)
            _download(api, tag, limit=None)
    except Refused as error:
        way_on = next(way for sign, way in _WAYS_ON.items() if re.search(sign, error.words, re.I))
        cause = one_line(error.words, 300).rstrip(".")
        raise ModelUnavailable(f'{api.server} cannot pull "{tag}": {cause}. {way_on}') from error


def _download(api: OllamaApi, tag: str, limit: int | None) -> int | None:
    """The size so far, if it passed `limit` and the download was stopped."""
    totals: dict[str, int] = {}
    arrived: dict[str, int] = {}
    with closing(api.pull(tag)) as events, progress_bar() as update:
        for event in events:
            if not event.get("total"):
                continue
            totals[event["digest"]] = event["total"]
            arrived[event["digest"]] = event.get("completed", 0)
            done, total = sum(arrived.values()), sum(totals.values())
            if limit is not None and total > limit and done < total:
                return total
            update(done, total)
    return None
