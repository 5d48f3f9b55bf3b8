"""Downloads a model from Ollama's library."""

import re
from contextlib import closing

from surefoot.console import one_line, say
from surefoot.errors import ModelUnavailable
from surefoot.models.downloads import ASK_ABOVE, agree_to, progress_bar
from surefoot.models.ollama.api import OllamaApi, Refused
from surefoot.models.ollama.versions import how_to_update

_NEEDS_NEWER = re.compile(r"newer version|\b412\b", re.I)
_ADVICE = {
    r"does not exist|not found|invalid model name|manifest unknown": (
        "Check the name at https://ollama.com/library. A Hugging Face model is named hf:ORG/NAME."
    ),
    r"no space|not enough space": "Free some disk space, or move the models with SUREFOOT_CACHE.",
    r"digest mismatch": "The download was damaged. Run again.",
    r"unauthorized|\b401\b": "The model is private. Sign in with: ollama signin",
}
"""By what Ollama's own message says."""
_OTHERWISE = (
    "Check the connection (behind a proxy, Ollama needs HTTPS_PROXY) and run again; the"
    " download resumes. `--model tiny` and `--model hf:ORG/NAME` come from Hugging Face."
)


def pull(api: OllamaApi, tag: str, yes: bool) -> None:
    say(f"Pulling {tag}.")
    try:
        # Ollama tells a size only once it has begun, so a large pull is stopped to ask.
        if size := _download(api, tag, limit=ASK_ABOVE):
            agree_to(tag, size, yes)
            _download(api, tag, limit=None)
    except Refused as error:
        cause, advice = one_line(error.words, 300).rstrip("."), _advice(api, error.words)
        raise ModelUnavailable(f'{api.server} cannot pull "{tag}": {cause}. {advice}') from error


def _advice(api: OllamaApi, words: str) -> str:
    if _NEEDS_NEWER.search(words):
        return f"The model needs a newer Ollama. {how_to_update(here=api.is_local)}"
    return next((it for sign, it in _ADVICE.items() if re.search(sign, words, re.I)), _OTHERWISE)


def _download(api: OllamaApi, tag: str, limit: int | None) -> int | None:
    """Returns None once the model is there, or its size if that passed `limit` and stopped it."""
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
