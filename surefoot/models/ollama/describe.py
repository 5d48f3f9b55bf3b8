"""What `connect` would find, learnt without starting, installing or downloading anything."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from surefoot.models.address import shown
from surefoot.models.ollama import install
from surefoot.models.ollama.api import OllamaApi
from surefoot.models.ollama.hub_import import ollama_tag
from surefoot.models.ollama.process import expected_url, ollama_on_path, require_named_ollama
from surefoot.models.ollama.sizes import KNOWN
from surefoot.models.ollama.store import size_on_disk
from surefoot.models.ollama.versions import is_older
from surefoot.settings import Settings


@dataclass(frozen=True)
class OllamaFacts:
    address: str
    version: str | None
    """None if nothing answers at `address`."""
    will_start: bool
    """Surefoot would start an Ollama of its own."""
    program: Path | None
    """The Ollama on PATH that it would start. None if it would use its private copy."""
    sizes: dict[str, int | None]
    """The bytes of each model that would run on this machine. None if only its download tells."""
    loaded: frozenset[str] = frozenset()
    """Those of these models that are in memory now."""

    @property
    def version_in_use(self) -> str:
        """Empty for a program on PATH, whose version shows only once it is started."""
        if self.will_start:
            return "" if self.program else install.VERSION
        return self.version or ""


def describe_ollama(settings: Settings) -> OllamaFacts:
    """Raises `ModelUnavailable` if OLLAMA_HOST names an Ollama that cannot be used."""
    specs = [settings.model, *settings.roles.values()]
    tags = {spec.name: ollama_tag(spec.name) for spec in specs if spec.provider == "ollama"}
    with closing(OllamaApi(expected_url(settings))) as api:
        address, version = shown(api.url), api.version()
        if settings.ollama_host:
            require_named_ollama(api, version, settings.ollama_host)
        if not version or is_older(version):
            sizes = {
                name: size_on_disk(settings.cache, tag) or KNOWN.get(name)
                for name, tag in tags.items()
            }
            return OllamaFacts(address, version, True, ollama_on_path(), sizes)
        stored = {name: api.stored(tag) for name, tag in tags.items() if api.is_local}
        sizes = {
            name: entry.get("size") or KNOWN.get(name)
            for name, entry in stored.items()
            if not entry.get("remote_host")
        }
        loaded = frozenset(name for name in sizes if api.loaded(tags[name]))
        return OllamaFacts(address, version, False, None, sizes, loaded)
