"""Pictures, sound and video made on the spot, and a model that perceives them by script."""

import io
import math
import wave
from array import array

import av
from PIL import Image

from surefoot.errors import ModelUnavailable
from surefoot.models.backend import Completion
from surefoot.models.session import Session
from surefoot.readers.perception import Perception
from surefoot.stop import Stop

COLOURS = {"red": (255, 0, 0), "green": (0, 255, 0), "blue": (0, 0, 255)}


class Perceiver:
    """A backend. `reply(request)` returns text or a `Completion`; a string is every reply."""

    window = 16384

    def __init__(self, reply, senses=("vision", "audio"), name="perceiver"):
        self._reply = reply if callable(reply) else lambda _: reply
        self.senses, self.name = frozenset(senses), name
        self.requests = []

    def complete(self, request, stop):
        self.requests.append(request)
        reply = self._reply(request)
        return reply if isinstance(reply, Completion) else Completion(reply, 1, 1)


def perception_of(settings, backend=None, memo=None):
    """Without `backend`, no model can be had."""
    stop = Stop()

    def models():
        if backend is None:
            raise ModelUnavailable("Ollama is not running.")
        return Session({"vision": backend, "audio": backend}, 60, stop)

    return Perception(settings, models, {} if memo is None else memo, stop)


def saved(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def main_colour(picture):
    pixel = Image.open(io.BytesIO(picture)).convert("RGB").resize((1, 1)).getpixel((0, 0))
    return list(COLOURS)[pixel.index(max(pixel))]


def samples(*stretches, rate=16000):
    """Each stretch is (whole seconds, pitch in Hz). A pitch of 0 is silence."""
    return b"".join(
        array(
            "h", (int(9000 * math.sin(math.tau * pitch * n / rate)) for n in range(rate))
        ).tobytes()
        * seconds
        for seconds, pitch in stretches
    )


def wav(*stretches, rate=16000):
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(samples(*stretches, rate=rate))
    return buffer.getvalue()


def video(scenes, *, sound=False, container="mp4", **options):
    """Each scene is a colour's name or a PIL image, and lasts 2 s. `sound` adds a tone."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container, options=options) as file:
        frames = file.add_stream("mpeg4", rate=5, width=320, height=240)
        track = file.add_stream("aac", rate=16000, layout="mono") if sound else None
        for scene in scenes:
            image = (
                Image.new("RGB", (320, 240), COLOURS[scene]) if isinstance(scene, str) else scene
            )
            for _ in range(10):
                file.mux(frames.encode(av.VideoFrame.from_image(image)))
        file.mux(frames.encode(None))
        if track:
            tone = av.AudioFrame("s16", "mono", 2 * len(scenes) * 16000)
            tone.planes[0].update(samples((2 * len(scenes), 440)))
            tone.sample_rate, tone.pts = 16000, 0
            file.mux([*track.encode(tone), *track.encode(None)])
    return buffer.getvalue()
