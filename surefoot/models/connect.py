"""From settings to a ready backend for every role."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import get_args

from surefoot.errors import UsageError
from surefoot.models.backend import Backend
from surefoot.settings import ModelSpec, Role, Settings

PROVIDERS = {
    "openai": "surefoot.models.openai.provider",
    "huggingface": "surefoot.models.huggingface",
    # Ollama comes last, so that a wrong key or address elsewhere shows before any download.
    "ollama": "surefoot.models.ollama.provider",
}
"""Each module has `open_backends(specs, settings, yes)`, a context manager that yields a list
with one backend for each spec. A module is imported only if the settings name its provider."""


@contextmanager
def connect(settings: Settings, *, yes: bool = False) -> Iterator[dict[Role, Backend]]:
    """Starts and downloads whatever is missing. `yes` agrees to a large download."""
    by_role = {role: settings.roles.get(role, settings.model) for role in get_args(Role)}
    specs = list(dict.fromkeys(by_role.values()))
    for spec in specs:
        if spec.provider not in PROVIDERS:
            raise UsageError(
                f'There is no provider "{spec.provider}". Choose one of: {", ".join(PROVIDERS)}.'
            )
    backends: dict[ModelSpec, Backend] = {}
    with ExitStack() as stack:
        for provider, module in PROVIDERS.items():
            if served := [spec for spec in specs if spec.provider == provider]:
                opened = import_module(module).open_backends(served, settings, yes)
                backends.update(zip(served, stack.enter_context(opened), strict=True))
        yield {role: backends[spec] for role, spec in by_role.items()}
