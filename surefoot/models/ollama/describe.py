"""What `connect` would find, learnt without starting, installing or downloading anything."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from surefoot.models.address import shown
from surefoot.models.ollama.api import OllamaApi
from surefoot.models.ollama.hub_import import ollama_tag
from surefoot.models.ollama.install import installed_copy
from surefoot.models.ollama.process import expected_url, ollama_on_path
from surefoot.models.ollama.store import on_disk
from surefoot.models.ollama.versions import is_older
from surefoot.settings import Settings


@dataclass(frozen=True)
class OllamaFacts:
    address: str
    version: str | None
    """None if nothing answers at `address`."""
    outdated: bool
    will_start: bool
    """Surefoot would start an Ollama of its own."""
    program: Path | None
    """The one that it would start. None if it would have to install one first."""
    models: dict[str, bool]
    """Each Ollama model in the settings, and whether it is downloaded."""


def describe_ollama(settings: Settings) -> OllamaFacts:
    specs = [settings.model, *settings.roles.values()]
    tags = {spec.name: ollama_tag(spec.name) for spec in specs if spec.provider == "ollama"}
    with closing(OllamaApi(expected_url(settings))) as api:
        version = api.version()
        outdated = bool(version and is_older(version))
        will_start = not settings.ollama_host and (outdated or not version)
        models = {
            name: on_disk(settings.cache, tag) if will_start else bool(version and api.show(tag))
            for name, tag in tags.items()
        }
    program = (ollama_on_path() or installed_copy(settings.cache)) if will_start else None
    return OllamaFacts(shown(api.url), version, outdated, will_start, program, models)
