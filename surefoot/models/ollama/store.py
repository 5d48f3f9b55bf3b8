"""The folder of models that belongs to an Ollama started by Surefoot."""

import json
import os
from contextlib import suppress
from pathlib import Path

_IN_CACHE = "ollama-models"


def models_folder(cache: Path) -> Path:
    return Path(os.environ.get("OLLAMA_MODELS") or cache / _IN_CACHE)


def size_on_disk(cache: Path, tag: str) -> int | None:
    """None if the model is not in the folder."""
    name, _, version = tag.partition(":")
    given = name.split("/")
    implied = ["registry.ollama.ai", "library"][: 3 - len(given)]
    for manifests in models_folder(cache).glob("manifests*"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            manifest = manifests.joinpath(*implied, *given, version or "latest").read_bytes()
            return sum(int(layer["size"]) for layer in json.loads(manifest)["layers"])
    return None
