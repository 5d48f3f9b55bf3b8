"""Proof that the model really sees and hears: a server can drop media and still reply."""

import re
from importlib.resources import files

from surefoot.errors import ModelError
from surefoot.models.backend import Media, Sense
from surefoot.readers.media.senses import Lacking, model_for
from surefoot.readers.media.speech import HEAR_PROMPT
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.stop import Stop

SHOWN = "MAPLE 4827"
SPOKEN = "The yellow window is open in the morning."
_KEY_WORDS = ("yellow", "window", "morning")


def probe_picture() -> bytes:
    from PIL import Image, ImageDraw

    from surefoot.readers.media.pixels import encode

    image = Image.new("RGB", (640, 320), "white")
    ImageDraw.Draw(image).text((320, 160), SHOWN, fill="black", font_size=80, anchor="mm")
    return encode(image, photograph=False)


def probe_clip() -> bytes:
    """`SPOKEN`, as a 16 kHz mono WAV."""
    from surefoot.readers.media.chunks import chunks_of
    from surefoot.readers.media.tracks import sound_of

    clip = Attachment(
        "probe.ogg", files("surefoot.readers.media").joinpath("probe.ogg").read_bytes()
    )
    return next(chunks_of(sound_of(clip, Stop())[0])).wav


def probe_vision(perception: Perception) -> None:
    reply = _ask("vision", "Copy out the text in this picture.", probe_picture(), perception)
    if not set(SHOWN.lower().split()) <= _words(reply):
        raise ModelError(
            f'The model was shown "{SHOWN}" and read {reply[:200]!r}. Update its server,'
            " or name another model in SUREFOOT_ROLES__VISION."
        )


def probe_audio(perception: Perception) -> None:
    reply = _ask("audio", HEAR_PROMPT, probe_clip(), perception)
    # The voice is synthetic, so one word may be misheard.
    if len(_words(reply).intersection(_KEY_WORDS)) < len(_KEY_WORDS) - 1:
        raise ModelError(
            f'The model was played "{SPOKEN}" and heard {reply[:200]!r}. Update its server,'
            " check OLLAMA_AUDIO_TRANSPORT, or name another model in SUREFOOT_ROLES__AUDIO."
        )


def _ask(sense: Sense, instruction: str, data: bytes, perception: Perception) -> str:
    """Asks the model itself, since a kept reading, OCR or Whisper would prove nothing about it."""
    model = model_for(sense, perception)
    if isinstance(model, Lacking):
        raise ModelError(model.cause)
    return model.perceive(instruction, Media(sense, data), 100).text


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+|\d+", text.lower()))
