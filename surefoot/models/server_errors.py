"""What a model server's refusal means for the task."""

import json
import re

import httpx

from surefoot.console import one_line
from surefoot.errors import BadReply, ModelError, ModelUnavailable, PromptTooLong
from surefoot.models.outages import ServerBusy

IN_STREAM = -1
"""The status of an error that came inside a 200."""
BUSY_STATUSES = frozenset({429, 502, 503, 504})
_LOADING = re.compile(r"(?<!error )loading model", re.I)
_TOO_LONG = re.compile(
    r"context (length|size|window)|input length exceeds|prompt (is )?too long|too many tokens", re.I
)
_CANNOT_LOAD = re.compile(r"more system memory|unable to load model|out of memory", re.I)


def error_text(body: str) -> str:
    """Servers wrap their message in `error`, `error.message`, `message` or `detail`."""
    try:
        value = json.loads(body)
    except ValueError:
        return body
    for key in ("error", "message", "detail"):
        if isinstance(value, dict) and key in value:
            value = value[key]
    return str(value)


def refusal(
    model: str, server: str, status: int, message: str, retry_after: str = ""
) -> ModelError:
    """The error for a status and the server's own `message`."""
    said = _quoted(status, message)
    # This comes first, since a rate limit may also speak of "too many tokens".
    if status in BUSY_STATUSES or _LOADING.search(message):
        return busy(server, status, message, retry_after)
    if _TOO_LONG.search(message) or status == 413:
        return PromptTooLong(
            f"The prompt does not fit the window of {model} ({said}). Set SUREFOOT_NUM_CTX to"
            " what the model and its server allow, or put the question's data in a file."
        )
    if _CANNOT_LOAD.search(message):
        return ModelUnavailable(
            f"{server} cannot load {model} ({said}). Free some memory, lower SUREFOOT_NUM_CTX,"
            " or choose a smaller model. A model that is newer than its server may not load either."
        )
    if status in {401, 403}:
        return ModelUnavailable(f"{server} refused access to {model} ({said}). Check your key.")
    if status == 402:
        return ModelUnavailable(
            f"{server} wants payment for {model} ({said}). Add credit, or use a local model."
        )
    if status == 404 or 300 <= status < 400:
        return ModelUnavailable(
            f"{server} does not serve {model} ({said}). Check the model's name and the address."
        )
    if status in {IN_STREAM, 408} or status >= 500:
        return BadReply(f"{server} said: {said}")
    return ModelError(
        f"{server} refused the request to {model} ({said}). Try another model, or a newer server."
    )


def busy(server: str, status: int, message: str, retry_after: str) -> ServerBusy:
    return ServerBusy(f"{server} is busy or restarting ({_quoted(status, message)}).", retry_after)


def broken_connection(server: str, error: httpx.HTTPError) -> ModelError:
    """For a backend. Its server answered when it was set up, and so may be restarting now."""
    if isinstance(error, httpx.TransportError):
        return ServerBusy(f"{server} has stopped answering ({type(error).__name__}).")
    return BadReply(f"{server} sent a reply that cannot be read ({type(error).__name__})")


def _quoted(status: int, message: str) -> str:
    text = one_line(message, 300).rstrip(".")
    return text if status == IN_STREAM else f"HTTP {status}, {text}".removesuffix(", ")
