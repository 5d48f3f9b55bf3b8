"""Where a converted model lies, and how it gets there."""

import hashlib
import shutil
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from surefoot.console import one_line, say
from surefoot.errors import ModelUnavailable
from surefoot.network import share_with_libraries
from surefoot.settings import Settings

if TYPE_CHECKING:
    from surefoot.models.embedding.convert import Description
    from surefoot.models.embedding.embedder import Embedder
    from surefoot.models.embedding.reranker import Reranker

FORMAT = 1
"""The version of the converted files. Raising it makes everyone download and convert afresh."""
_SIZES = {
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": 471_000_000,
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": 471_000_000,
}
"""The default models' sizes are known here, so the Hub hears nothing from a user who declines."""
_LOADING = threading.Lock()


@dataclass(frozen=True)
class Kind:
    title: str
    setting: str
    """The field of `corpus` in the settings that names the model."""
    takes: str
    """The models that can be converted."""
    small_files: tuple[str, ...]
    folder: str

    def model(self, settings: Settings) -> str:
        return str(getattr(settings.corpus, self.setting))


EMBEDDER = Kind(
    "The model for search by meaning",
    "embedding_model",
    "a BERT in Sentence Transformers' format",
    ("config.json", "modules.json", "1_Pooling/config.json", "tokenizer.json"),
    "embedding",
)
RERANKER = Kind(
    "The model that reranks search results",
    "rerank_model",
    "an XLM-RoBERTa cross-encoder",
    ("config.json", "tokenizer.json"),
    "reranking",
)


def is_installed(settings: Settings, kind: Kind = EMBEDDER) -> bool:
    return _folder(settings, kind).is_dir()


def needs_download(settings: Settings, kind: Kind = EMBEDDER) -> bool:
    return not (is_installed(settings, kind) or _own_folder(kind.model(settings)))


def load(settings: Settings) -> "Embedder":
    """The model must be installed. A process loads it once."""
    with _LOADING:
        return cast("Embedder", _loaded(_folder(settings, EMBEDDER), EMBEDDER))


def load_reranker(settings: Settings) -> "Reranker":
    """The model must be installed. A process loads it once."""
    with _LOADING:
        return cast("Reranker", _loaded(_folder(settings, RERANKER), RERANKER))


def install(settings: Settings, kind: Kind = EMBEDDER, *, yes: bool) -> None:
    """Asks before it downloads, unless `yes`. Raises `UsageError` if the answer is no."""
    from safetensors import SafetensorError

    from surefoot.models.downloads import alone_in
    from surefoot.models.embedding.convert import convert, describe_embedder, describe_reranker

    name, folder = kind.model(settings), _folder(settings, kind)
    describe = describe_embedder if kind is EMBEDDER else describe_reranker
    # The names are fixed, so that the next run goes on from what a killed one left.
    download, converting = folder.with_suffix(".download"), folder.with_suffix(".part")
    with alone_in(settings.cache):
        if folder.is_dir():
            return
        try:
            source = _own_folder(name) or _download(settings, kind, download, describe, yes)
            shutil.rmtree(converting, ignore_errors=True)
            converting.mkdir(parents=True)
            convert(source, converting, describe(source))
            converting.rename(folder)
        except (OSError, ValueError, LookupError, TypeError, SafetensorError) as error:
            raise ModelUnavailable(
                f"Cannot convert {name}: {one_line(str(error), 200).rstrip('.')}."
                f" `corpus.{kind.setting}` takes {kind.takes}."
            ) from error
        shutil.rmtree(download, ignore_errors=True)


def _download(
    settings: Settings,
    kind: Kind,
    folder: Path,
    describe: Callable[[Path], "Description"],
    yes: bool,
) -> Path:
    """The small files come first, so that a model which cannot work costs no large download."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    from surefoot.models.downloads import agree_to
    from surefoot.models.embedding.convert import WEIGHTS
    from surefoot.models.ollama.hub_import import hub_failures

    share_with_libraries()
    name, token = kind.model(settings), settings.hf_token
    where: dict[str, Any] = {"local_dir": folder, "token": token and token.get_secret_value()}
    with hub_failures(name):
        size = _SIZES.get(name) or hf_hub_download(name, WEIGHTS, dry_run=True, **where).file_size
        agree_to(f"{kind.title}, {name},", size or 0, yes, "", named=False)
        with disable_progress_bars():
            for file in kind.small_files:
                hf_hub_download(name, file, **where)
        describe(folder)
        hf_hub_download(name, WEIGHTS, **where)
    say("Converting it. This happens once.")
    return folder


def _own_folder(name: str) -> Path | None:
    """Only a full path names a folder. A relative one would depend on where Surefoot is run."""
    path = Path(name).expanduser()
    return path if path.is_absolute() else None


def _folder(settings: Settings, kind: Kind) -> Path:
    key = hashlib.sha256(kind.model(settings).encode()).hexdigest()[:16]
    return settings.cache / kind.folder / f"{key}-v{FORMAT}"


@lru_cache(maxsize=2)
def _loaded(folder: Path, kind: Kind) -> "Embedder | Reranker":
    try:
        from surefoot.models.embedding.embedder import Embedder
        from surefoot.models.embedding.reranker import Reranker

        return Embedder(folder) if kind is EMBEDDER else Reranker(folder)
    # ONNX Runtime and tokenizers raise plain `Exception`s.
    except Exception as error:
        raise ModelUnavailable(
            f"{kind.title} cannot be loaded: {one_line(str(error), 200).rstrip('.')}."
            f" If it is damaged, delete {folder} and run `index` again."
        ) from error
