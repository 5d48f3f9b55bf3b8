"""What a model server's refusal means for the task."""

import json
import re

import httpx

from surefoot.console import one_line
from surefoot.errors import BadReply, ModelError, ModelUnavailable, PromptTooLong

IN_STREAM = -1
"""The status of an error that came inside a 200."""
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


def refusal(model: str, server: str, status: int, message: str) -> ModelError:
    text = one_line(message, 300).rstrip(".")
    said = text if status == IN_STREAM else f"HTTP {status}, {text}"
    if _TOO_LONG.search(message) or status == 413:
        return PromptTooLong(
            f"The prompt does not fit the window of {model} ({said}). Set SUREFOOT_NUM_CTX to"
            " what the model and its server allow, or put the question's data in a file."
        )
    if _CANNOT_LOAD.search(message):
        return ModelUnavailable(
            f"{server} cannot load {model} ({said}). Free some memory, lower SUREFOOT_NUM_CTX,"
            " or choose a smaller model."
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
    if status in {IN_STREAM, 408, 429} or status >= 500:
        return BadReply(f"{server} said: {said}")
    return ModelError(
        f"{server} refused the request to {model} ({said}). Try another model, or a newer server."
    )


def broken_connection(server: str, error: httpx.HTTPError) -> ModelError:
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        return ModelUnavailable(f"{server} does not answer ({error}). Start it, then run again.")
    return BadReply(f"the connection to {server} broke ({type(error).__name__})")
