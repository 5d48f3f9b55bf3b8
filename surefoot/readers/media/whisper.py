"""The `whisper` extra: speech to text, for models that do not hear."""

import io
import threading
import wave
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from surefoot.errors import UnreadableFile, UsageError
from surefoot.models.downloads import agree_to, size_text
from surefoot.network import share_with_libraries
from surefoot.readers.media.cache import memo_key
from surefoot.readers.perception import Perception

_MEGABYTES = {"tiny": 75, "base": 145, "small": 484, "medium": 1530}
_LARGEST = 3090
_LOCK = threading.Lock()


def installed() -> bool:
    return bool(find_spec("faster_whisper"))


def ready(perception: Perception) -> bool:
    """Whether it can be used with no download."""
    return installed() and bool(_on_disk(perception.settings.whisper_model, perception))


def transcribe(wav: bytes, perception: Perception) -> str:
    """Empty when the clip holds no speech."""
    name = perception.settings.whisper_model
    key = memo_key(f"whisper {name}", "", wav)
    if (known := perception.memo.get(key)) is not None:
        return known
    with _LOCK:
        model = _load(_fetched(name, perception))
        # Without the voice detector, Whisper hears stock phrases in noise.
        segments, _ = model.transcribe(
            _samples(wav), vad_filter=True, condition_on_previous_text=False
        )
        text = " ".join(segment.text.strip() for segment in segments)
    perception.memo[key] = text
    return text


def _samples(wav: bytes) -> Any:
    """faster-whisper's own decoding fails with PyAV 19."""
    import numpy as np

    with wave.open(io.BytesIO(wav)) as clip:
        return (
            np.frombuffer(clip.readframes(clip.getnframes()), np.int16).astype(np.float32) / 32768
        )


def _on_disk(name: str, perception: Perception) -> str | None:
    if Path(name).is_dir():
        return name
    if (folder := perception.settings.cache / "whisper").is_dir():
        with _loading(name), suppress(FileNotFoundError):
            from faster_whisper import download_model

            kept = download_model(name, cache_dir=str(folder), local_files_only=True)
            if Path(kept, "model.bin").is_file():
                return str(kept)
    return None


def _fetched(name: str, perception: Perception) -> str:
    """The model's folder. Nobody asked for Whisper by name, so its download needs consent."""
    if kept := _on_disk(name, perception):
        return kept
    folder = str(perception.settings.cache / "whisper")
    with _loading(name):
        from faster_whisper import download_model

        what = f'Whisper\'s "{name}" model'
        size = 10**6 * _MEGABYTES.get(name.removesuffix(".en"), _LARGEST)
        if perception.downloads == "refuse":
            raise UsageError(
                f"{what} is a download of about {size_text(size)}. Pass --yes to agree."
            )
        agree_to(what, size, perception.downloads == "agreed", "Pass --yes to agree.", named=False)
        share_with_libraries()
        return str(download_model(name, cache_dir=folder))


@lru_cache(maxsize=1)
def _load(folder: str) -> Any:
    with _loading(folder):
        from faster_whisper import WhisperModel

        return WhisperModel(folder, device="cpu", compute_type="int8")


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UnreadableFile(str(error)) from error
    except (ImportError, OSError, ValueError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise UnreadableFile(
            f'Cannot load the Whisper model "{name}" ({cause}). Its first use needs the network;'
            " or set SUREFOOT_WHISPER_MODEL to the folder of a CTranslate2 model."
        ) from error
