"""The `openai` provider: vLLM, llama.cpp, LM Studio, Ollama's /v1 or a hosted service."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import httpx

from surefoot.errors import ModelUnavailable
from surefoot.models.backend import Backend, Request
from surefoot.models.ollama.api import OllamaApi
from surefoot.models.ollama.think_switch import think_switch
from surefoot.models.openai.backend import Dialect, OpenAIBackend
from surefoot.models.openai.client import client_for, listed_models, stated_window
from surefoot.settings import ModelSpec, Settings

_SELF_HOSTED = {"vllm", "llamacpp", "sglang"}
"""What these servers give as a model's `owned_by`."""
_NO_PENALTY = {"presence_penalty": 0}
"""Some models come with a penalty that punishes quoting the prompt. Hosted services set none, and
not all of them accept the field."""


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
    dialect: Dialect = _self_hosted if entry.get("owned_by") in _SELF_HOSTED else lambda _: {}
    if not window and (on_ollama := _on_ollama(str(http.base_url), spec.name)):
        window, dialect = on_ollama
    return OpenAIBackend(
        http,
        spec.name,
        window=min(settings.num_ctx, window or settings.num_ctx),
        senses=frozenset(spec.capabilities),
        dialect=dialect,
    )


def _self_hosted(request: Request) -> dict[str, Any]:
    return {"chat_template_kwargs": {"enable_thinking": request.think}, **_NO_PENALTY}


def _on_ollama(url: str, name: str) -> tuple[int | None, Dialect] | None:
    """The model's window and dialect, if the server is an Ollama.

    Its /v1 takes no context size and silently cuts a longer prompt, so its own API is asked.
    """
    with closing(OllamaApi(url.rstrip("/").removesuffix("/v1"))) as api:
        try:
            if not (api.version() and (facts := api.show(name))):
                return None
            api.generate(name, {})
            window = api.loaded(name).get("context_length")
            switch = think_switch(api, name, facts, {})
        except ModelUnavailable:
            # A gateway, or a server that copies only a part of Ollama's API.
            return None

    def dialect(request: Request) -> dict[str, Any]:
        think = switch.value_for(request)
        # With no `reasoning_effort`, a model that can think does.
        return _NO_PENALTY | ({} if think is True else {"reasoning_effort": think or "none"})

    return window, dialect
