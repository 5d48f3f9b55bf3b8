"""The `huggingface` provider: Inference Providers, a router that speaks OpenAI's protocol."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from surefoot.console import one_line, say
from surefoot.errors import ModelUnavailable
from surefoot.models.backend import Backend
from surefoot.models.openai.backend import OpenAIBackend
from surefoot.models.openai.client import client_for, listed_models, stated_window
from surefoot.settings import ModelSpec, Settings

ROUTER = "https://router.huggingface.co/v1"
_POLICIES = {"fastest", "cheapest", "preferred"}
"""Suffixes of a model's name that leave the choice of a provider to the router."""


@contextmanager
def open_backends(
    specs: Sequence[ModelSpec], settings: Settings, yes: bool
) -> Iterator[list[Backend]]:
    with ExitStack() as stack:
        backends: list[Backend] = []
        for spec in specs:
            http = stack.enter_context(client_for(with_defaults(spec), settings))
            name, window = _pin_provider(spec.name, listed_models(http, spec.name))
            window = min(settings.num_ctx, window or settings.num_ctx)
            senses = frozenset(spec.capabilities)
            backends.append(OpenAIBackend(http, name, window=window, senses=senses))
        yield backends


def with_defaults(spec: ModelSpec) -> ModelSpec:
    given = {"base_url": spec.base_url or ROUTER, "api_key_env": spec.api_key_env or "HF_TOKEN"}
    return spec.model_copy(update=given)


def _pin_provider(name: str, listed: dict[str, dict[str, Any]]) -> tuple[str, int | None]:
    """The model's name with a provider that enforces schemas, and that provider's window.

    Left to itself, the router may choose a provider that ignores them.
    """
    model, _, suffix = name.partition(":")
    offers = [it for it in listed.get(model, {}).get("providers", ()) if it["status"] == "live"]
    if not offers:
        return name, None
    if suffix:
        offers = [it for it in offers if suffix in _POLICIES or it["provider"] == suffix]
        if not all(it.get("supports_structured_output") for it in offers):
            say(f"{name} may go to a provider that ignores reply schemas. Drop `:{suffix}`.")
        return name, min(filter(None, map(stated_window, offers)), default=None)
    for offer in offers:
        if offer.get("supports_structured_output"):
            return f"{model}:{offer['provider']}", stated_window(offer)
    raise ModelUnavailable(
        f"No provider of {model} holds replies to a schema. Choose another model, or insist on"
        f" one provider: {model}:{one_line(offers[0]['provider'], 40)}"
    )
