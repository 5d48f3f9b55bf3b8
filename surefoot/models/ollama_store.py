"""The folder of models that belongs to an Ollama started by Surefoot."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_IN_CACHE = "ollama-models"


def models_folder(cache: Path) -> Path:
    return Path(os.environ.get("OLLAMA_MODELS") or cache / _IN_CACHE)


def on_disk(cache: Path, tag: str) -> bool:
    name, _, version = tag.partition(":")
    given = name.split("/")
    implied = ["registry.ollama.ai", "library"][: 3 - len(given)]
    manifest = models_folder(cache).joinpath("manifests", *implied, *given, version or "latest")
    return manifest.is_file()


@contextmanager
def leftovers_removed(cache: Path) -> Iterator[None]:
    """An import leaves its upload and a 16-bit copy behind: four times the model's own size.

    Call it under the download lock. A folder named by OLLAMA_MODELS is the user's, and is let be.
    """
    folder = cache / _IN_CACHE
    before = set(folder.glob("blobs/*"))
    try:
        yield
    finally:
        manifests = b"".join(it.read_bytes() for it in folder.glob("manifests/*/*/*/*"))
        for blob in set(folder.glob("blobs/*")) - before:
            if blob.name.replace("-", ":").encode() not in manifests:
                with suppress(OSError):
                    blob.unlink()
