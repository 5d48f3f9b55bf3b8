"""Sound cut at its pauses into clips that a model can take."""

import io
import warnings
import wave
from collections.abc import Iterator
from dataclasses import dataclass

from surefoot.readers.media.tracks import RATE

# pydub warns that there is no ffmpeg program, which raw samples do not need.
# The filter is global, since another thread that leaves `catch_warnings` would undo a local one.
warnings.filterwarnings("ignore", module=r".*pydub")

from pydub import AudioSegment  # noqa: E402

MAX_MS = 30_000
MIN_MS = 15_000
"""No chunk but the last is shorter, so each stretch is searched for a pause at most twice."""
SILENT_DBFS = -60
_PAUSE_MS = 400
_STEP_MS = 50
_BEAT_MS = 500
_SWING = 2
"""Within a beat of speech, the loudest step is at least this many times the quietest."""
_MIN_BEATS_TO_HALVE = 6


@dataclass(frozen=True)
class Chunk:
    start: float
    end: float
    wav: bytes
    audible: bool
    lively: list[int]
    """Where each beat starts, in ms, whose loudness rises and falls as that of syllables does."""

    def halves(self) -> tuple[bytes, bytes]:
        """The chunk cut at a pause in its speech. One too short to cut gives silence, then all."""
        clip = _sound(self.wav[44:])
        if (beats := len(self.lively)) < _MIN_BEATS_TO_HALVE:
            return _wav(bytes(len(clip.raw_data))), self.wav
        cut = _quietest_moment(clip, self.lively[beats // 3], self.lively[2 * beats // 3])
        return _wav(clip[:cut].raw_data), _wav(clip[cut:].raw_data)


def chunks_of(samples: bytes) -> Iterator[Chunk]:
    sound = _sound(samples)
    start = 0
    while start < len(sound):
        clip = sound[start : start + MAX_MS]
        if start + MAX_MS < len(sound):
            clip = clip[: _quietest_moment(clip, MIN_MS, MAX_MS - _PAUSE_MS)]
        audible = any(step.dBFS >= SILENT_DBFS for step in clip[::_STEP_MS])
        lively = [at for at in range(0, len(clip), _BEAT_MS) if _swings(clip[at : at + _BEAT_MS])]
        yield Chunk(start / 1000, (start + len(clip)) / 1000, _wav(clip.raw_data), audible, lively)
        start += len(clip)


def _sound(samples: bytes) -> AudioSegment:
    return AudioSegment(samples, sample_width=2, frame_rate=RATE, channels=1)


def _swings(beat: AudioSegment) -> bool:
    steps = sorted(beat[::_STEP_MS], key=lambda step: step.rms)
    return bool(steps[-1].dBFS >= SILENT_DBFS and steps[-1].rms >= _SWING * steps[0].rms)


def _quietest_moment(clip: AudioSegment, earliest: int, latest: int) -> int:
    latest_first = range(latest, earliest, -_STEP_MS)
    return min(latest_first, key=lambda at: clip[at : at + _PAUSE_MS].rms) + _PAUSE_MS // 2


def _wav(samples: bytes) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples)
    return buffer.getvalue()
