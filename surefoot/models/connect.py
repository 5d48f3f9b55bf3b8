"""From settings to a ready backend for every role."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import get_args

from surefoot.errors import ModelUnavailable
from surefoot.models.address import DEFAULT_OLLAMA, ollama_url
from surefoot.models.backend import Backend
from surefoot.models.ollama import OllamaBackend
from surefoot.models.ollama_api import OllamaApi
from surefoot.settings import ModelSpec, Role, Settings


@contextmanager
def connect(settings: Settings, *, yes: bool = False) -> Iterator[dict[Role, Backend]]:
    specs: dict[Role, ModelSpec] = {
        role: settings.roles.get(role, settings.model) for role in get_args(Role)
    }
    url = ollama_url(settings.ollama_host or DEFAULT_OLLAMA)
    with ExitStack() as stack:
        api = stack.enter_context(closing(OllamaApi(url)))
        backends: dict[ModelSpec, Backend] = {}
        for spec in dict.fromkeys(specs.values()):
            facts = api.show(spec.name)
            if not facts:
                raise ModelUnavailable(f'Ollama has no model "{spec.name}".')
            backend = OllamaBackend(
                url,
                spec.name,
                window=min(settings.num_ctx, facts.context_length or settings.num_ctx),
                senses=facts.senses,
                read_seconds=settings.call_deadline,
                tracing=settings.tracing,
            )
            backends[spec] = stack.enter_context(closing(backend))
        yield {role: backends[spec] for role, spec in specs.items()}
