"""The `openai` provider: vLLM, llama.cpp, LM Studio, Ollama's /v1 or a hosted service."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import httpx

from surefoot.models.backend import Backend
from surefoot.models.ollama.api import OllamaApi, Refused
from surefoot.models.openai.backend import OpenAIBackend
from surefoot.models.openai.client import client_for, listed_models, stated_window
from surefoot.models.outages import ServerBusy
from surefoot.settings import ModelSpec, Settings

_IN_TEMPLATE = {on: {"chat_template_kwargs": {"enable_thinking": on}} for on in (False, True)}


@contextmanager
def open_backends(
    specs: Sequence[ModelSpec], settings: Settings, yes: bool
) -> Iterator[list[Backend]]:
    with ExitStack() as stack:
        yield [
            _backend(stack.enter_context(client_for(spec, settings)), spec, settings)
            for spec in specs
        ]


def _backend(http: httpx.Client, spec: ModelSpec, settings: Settings) -> Backend:
    entry = listed_models(http, spec.name).get(spec.name, {})
    window = stated_window(entry)
    switch: dict[bool, dict[str, Any]] = {}
    if entry.get("owned_by") in {"vllm", "llamacpp", "sglang"}:
        switch = _IN_TEMPLATE
    if not window and (window := _window_of_ollama(str(http.base_url).rstrip("/"), spec.name)):
        switch = {False: {"reasoning_effort": "none"}}
    return OpenAIBackend(
        http,
        spec.name,
        window=min(settings.num_ctx, window or settings.num_ctx),
        senses=frozenset(spec.capabilities),
        switch=switch,
    )


def _window_of_ollama(url: str, name: str) -> int | None:
    """Ollama's /v1 takes no context size, and cuts what exceeds its own without a word."""
    with closing(OllamaApi(url.removesuffix("/v1"))) as api:
        try:
            if not api.version():
                return None
            api.load(name, {})
            return api.loaded(name).get("context_length")
        except (Refused, ServerBusy):
            # It is a gateway, a server that copies only Ollama's version, or lacks the model.
            return None
