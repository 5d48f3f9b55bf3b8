"""The `whisper` extra: speech to text, for models that do not hear."""

import io
import threading
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from surefoot.errors import UnreadableFile
from surefoot.readers.media.memo import memo_key
from surefoot.readers.perception import Perception

_LOCK = threading.Lock()


def installed() -> bool:
    return bool(find_spec("faster_whisper"))


def transcribe(wav: bytes, perception: Perception) -> str:
    """Empty when the clip holds no speech."""
    name = perception.settings.whisper_model
    key = memo_key(f"whisper {name}", "", wav)
    if (known := perception.memo.get(key)) is not None:
        return known
    with _LOCK:
        model = _load(name, perception.settings.cache / "whisper")
        # Without the voice detector, Whisper hears stock phrases in noise.
        segments, _ = model.transcribe(
            io.BytesIO(wav), vad_filter=True, condition_on_previous_text=False
        )
        text = " ".join(segment.text.strip() for segment in segments)
    perception.memo[key] = text
    return text


@lru_cache(maxsize=1)
def _load(name: str, folder: Path) -> Any:
    try:
        from faster_whisper import WhisperModel

        return WhisperModel(name, device="cpu", compute_type="int8", download_root=str(folder))
    except (ImportError, OSError, ValueError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise UnreadableFile(
            f'Cannot load the Whisper model "{name}" ({cause}). Its first use needs the network;'
            " or set SUREFOOT_WHISPER_MODEL to the folder of a CTranslate2 model."
        ) from error
