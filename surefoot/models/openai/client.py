"""The connection to an OpenAI-compatible server: its address, its key and its list of models.

The `openai` package would replace only the parsing of the stream. It takes most of a second to
import, and sends an inherited OPENAI_ORG_ID to whichever server is named.
"""

import os
import re
from typing import Any

import httpx
from dotenv import dotenv_values

from surefoot.console import say
from surefoot.errors import ModelError, ModelUnavailable, UsageError
from surefoot.models.address import CONNECT_SECONDS, checked_url, transport_to
from surefoot.models.outages import wait_out
from surefoot.models.server_errors import BUSY_STATUSES, error_text, refusal
from surefoot.network import is_loopback
from surefoot.settings import ModelSpec, Settings, settings_folder
from surefoot.stop import Stop

_EXAMPLE = "http://127.0.0.1:8000/v1"


def client_for(spec: ModelSpec, settings: Settings) -> httpx.Client:
    url = base_url(spec)
    key = api_key(spec, settings)
    if not is_loopback(url):
        plain = "" if url.startswith("https:") else ", unencrypted"
        say(f"Using {spec.name} at {url}. Questions and documents are sent there{plain}.")
    return httpx.Client(
        base_url=url,
        transport=transport_to(url),
        timeout=httpx.Timeout(settings.call_deadline, connect=CONNECT_SECONDS),
        headers={"Content-Type": "application/json"}
        | ({"Authorization": f"Bearer {key}"} if key else {}),
    )


def server_name(http: httpx.Client) -> str:
    return f"The server at {str(http.base_url).rstrip('/')}"


def explain(model: str, http: httpx.Client, response: httpx.Response) -> ModelError:
    """The error for a response that is a refusal."""
    message, pause = message_in(response.text, http), response.headers.get("retry-after", "")
    return refusal(model, server_name(http), response.status_code, message, pause)


def message_in(body: str, http: httpx.Client) -> str:
    """The server's own words. Some servers quote the key that they refuse, so it is masked."""
    key = http.headers.get("authorization", "").removeprefix("Bearer ")
    return error_text(body).replace(key, "[key]") if key else error_text(body)


def listed_models(http: httpx.Client, name: str) -> dict[str, dict[str, Any]]:
    """The server's models by id. Empty if it keeps no list, which the protocol allows."""

    def fetch() -> httpx.Response:
        try:
            response = http.get("models", timeout=30)
        except httpx.HTTPError as error:
            raise ModelUnavailable(
                f"{server_name(http)} does not answer ({type(error).__name__}). Start it, or"
                " correct `base_url`."
            ) from error
        if response.status_code in {401, *BUSY_STATUSES}:
            raise explain(name, http, response)
        return response

    try:
        return {entry["id"]: entry for entry in wait_out(fetch, Stop()).json()["data"]}
    except (ValueError, LookupError, TypeError):
        return {}


def stated_window(entry: dict[str, Any]) -> int | None:
    """The context length in an entry of that list, as vLLM, the routers and llama.cpp write it."""
    meta = entry.get("meta") or {}
    stated = entry.get("max_model_len") or entry.get("context_length") or meta.get("n_ctx")
    return stated if isinstance(stated, int) else None


def base_url(spec: ModelSpec) -> str:
    if not spec.base_url:
        raise UsageError(f"{spec.name} needs a `base_url`, such as {_EXAMPLE}.")
    url = checked_url(spec.base_url, "`base_url`", _EXAMPLE)
    if url.userinfo or url.query:
        raise UsageError("`base_url` can hold no password or query. Name a key with `api_key_env`.")
    return str(url).rstrip("/")


def api_key(spec: ModelSpec, settings: Settings) -> str | None:
    if not (variable := spec.api_key_env):
        return None
    # Someone may have written the key itself here, so this message does not quote the value.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable):
        raise UsageError("`api_key_env` takes a variable's name in capitals, not the key itself.")
    hf_token = settings.hf_token.get_secret_value().strip() if settings.hf_token else None
    key = (hf_token if variable == "HF_TOKEN" else None) or _variable(variable)
    if (variable == "HF_TOKEN" or key == hf_token) and not _is_hugging_face(base_url(spec)):
        raise UsageError(
            f"HF_TOKEN only goes to Hugging Face, over HTTPS, and not to {base_url(spec)}."
            " Name that server's own key with `api_key_env`."
        )
    if not key:
        raise UsageError(
            f"{spec.name} needs {variable}. Set it in the environment or in"
            f" {settings_folder() / '.env'}."
        )
    if not re.fullmatch(r"[!-~]+", key):
        raise UsageError(f"{variable} holds a space or a character no key has. Copy it again.")
    return key


def _variable(name: str) -> str:
    dotenv = dotenv_values(settings_folder() / ".env", encoding="utf-8-sig")
    return (os.environ.get(name) or dotenv.get(name) or "").strip()


def _is_hugging_face(url: str) -> bool:
    target = httpx.URL(url)
    theirs = f".{target.host}".endswith((".huggingface.co", ".endpoints.huggingface.cloud"))
    return theirs and target.scheme == "https"
