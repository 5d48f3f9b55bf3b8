"""Ollama's endpoints other than chat."""

import json
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import httpx

from surefoot.errors import ModelUnavailable
from surefoot.models.address import CONNECT_SECONDS, shown, transport_to
from surefoot.models.backend import Sense
from surefoot.models.outages import wait_out
from surefoot.models.server_errors import BUSY_STATUSES, IN_STREAM, busy, error_text
from surefoot.network import is_loopback
from surefoot.stop import Stop

KEEP_ALIVE = "30m"
"""Research on the web can outlast Ollama's five minutes, and a reload loses the prompt cache."""


class Refused(ModelUnavailable):
    """Ollama refused a request. The caller explains `words`, which are Ollama's own."""

    def __init__(self, status: int, words: str) -> None:
        super().__init__(words)
        self.status, self.words = status, words


@dataclass(frozen=True)
class ModelFacts:
    architecture: str
    context_length: int | None
    senses: frozenset[Sense]
    chats: bool
    thinks: bool
    remote_host: str | None


def load_options(window: int) -> dict[str, Any]:
    """Every request repeats these, since Ollama reloads the model when one of them changes."""
    # On a CPU Ollama would turn mmap off, and copy gigabytes of weights that are seldom read.
    return {"num_ctx": window, "use_mmap": True}


class OllamaApi:
    def __init__(self, url: str) -> None:
        self.url = url
        self.server = f"Ollama at {shown(url)}"
        self.is_local = is_loopback(url)
        self._http = httpx.Client(
            base_url=url,
            transport=transport_to(url),
            # Converting or verifying a large model is silent for minutes.
            timeout=httpx.Timeout(1800, connect=CONNECT_SECONDS),
        )

    def close(self) -> None:
        self._http.close()

    def version(self) -> str | None:
        """None unless an Ollama answers. Raises `ServerBusy` if a gateway before it says so."""
        try:
            response = self._http.get("/api/version", timeout=CONNECT_SECONDS)
            self._raise_if_busy(response)
            return str(response.json()["version"])
        except (httpx.HTTPError, ValueError, LookupError, TypeError):
            return None

    def show(self, tag: str) -> ModelFacts | None:
        """None if the model is not there."""
        try:
            facts = self._json("POST", "/api/show", json={"model": tag}, timeout=60)
        except Refused as error:
            if error.status == 404:
                return None
            raise ModelUnavailable(
                f'{self.server} cannot describe "{tag}": {error}. Check the model\'s name.'
            ) from error
        info = facts.get("model_info") or {}
        capabilities = facts.get("capabilities") or ["completion"]
        architecture = info.get("general.architecture") or ""
        return ModelFacts(
            architecture=architecture,
            context_length=info.get(f"{architecture}.context_length"),
            senses=frozenset(sense for sense in get_args(Sense) if sense in capabilities),
            chats="completion" in capabilities,
            thinks="thinking" in capabilities,
            remote_host=facts.get("remote_host"),
        )

    def generate(self, tag: str, fields: dict[str, Any]) -> dict[str, Any]:
        """With no `prompt` in `fields`, this only loads the model."""
        return self._json("POST", "/api/generate", json={"model": tag, "stream": False, **fields})

    def loaded(self, tag: str) -> dict[str, Any]:
        """The model's entry in Ollama's list of loaded models. Empty if it is not loaded."""
        return self._entry("/api/ps", tag)

    def stored(self, tag: str) -> dict[str, Any]:
        """The model's entry in Ollama's list of downloaded models. Empty if it has none."""
        return self._entry("/api/tags", tag)

    def pull(self, tag: str) -> Generator[dict[str, Any], None, None]:
        """Closing the generator stops the download. Ollama keeps what has arrived."""
        return self._events("/api/pull", {"model": tag})

    def upload(self, path: Path, digest: str) -> None:
        with self._connected(), path.open("rb") as file:
            if self._http.head(f"/api/blobs/{digest}").status_code != 200:
                _accept(self._http.post(f"/api/blobs/{digest}", content=file))

    def create(self, recipe: dict[str, Any]) -> None:
        for _ in self._events("/api/create", recipe):
            pass

    def _entry(self, path: str, tag: str) -> dict[str, Any]:
        names = {tag.lower(), f"{tag.lower()}:latest"}
        listed = self._json("GET", path, timeout=60).get("models") or []
        return next((it for it in listed if it["name"].lower() in names), {})

    def _json(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        def send() -> httpx.Response:
            response = self._http.request(method, path, **options)
            self._raise_if_busy(response)
            return response

        with self._connected():
            return dict(_accept(wait_out(send, Stop())).json())

    def _raise_if_busy(self, response: httpx.Response) -> None:
        if response.status_code in BUSY_STATUSES:
            pause = response.headers.get("retry-after", "")
            raise busy(self.server, response.status_code, error_text(response.text), pause)

    def _events(self, path: str, body: dict[str, Any]) -> Generator[dict[str, Any], None, None]:
        event: dict[str, Any] = {}
        with self._connected(), self._http.stream("POST", path, json=body) as response:
            for line in _accept(response).iter_lines():
                event = dict(json.loads(line))
                if "error" in event:
                    raise Refused(IN_STREAM, str(event["error"]))
                yield event
        if event.get("status") != "success":
            raise ModelUnavailable(
                f"{self.server} stopped before it had finished {path}. Look at its log, then run"
                " again."
            )

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, json.JSONDecodeError) as error:
            raise ModelUnavailable(
                f"{self.server} stopped answering ({type(error).__name__}: {error})."
                " Look at its log, then run again."
            ) from error


def _accept(response: httpx.Response) -> httpx.Response:
    if not response.is_success:
        response.read()
        raise Refused(response.status_code, error_text(response.text))
    return response
