"""A recording's sound and frames, decoded by PyAV with no system ffmpeg."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from surefoot.errors import UnreadableFile
from surefoot.readers.media.pixels import MAX_PIXELS, encode
from surefoot.readers.media.timestamps import clock
from surefoot.results import Attachment
from surefoot.sources.source import Picture
from surefoot.stop import Stop

RATE = 16_000
BYTES_A_SECOND = 2 * RATE
MAX_SECONDS = 2 * 3600
FRAME_SIDE = 1024
# FFmpeg goes by content, and a playlist named talk.mp3 would make it open other files and URLs.
_CONTAINERS = "wav,w64,aiff,caf,au,mp3,aac,ac3,amr,flac,ogg,mov,matroska,avi,asf,flv,mpeg,mpegts"
# A tag that is not UTF-8 is no reason to refuse a recording. Release 19 dropped the option.
_LENIENT: Any = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}


@dataclass(frozen=True)
class Tracks:
    sound: bool
    video: bool


def tracks_of(attachment: Attachment) -> Tracks:
    with _opened(attachment) as container:
        # Measured, since a screen recording declares no length, and FFmpeg then guesses one.
        end = max(map(_end, container.demux()), default=0)
        if end - (container.start_time or 0) / av.time_base > MAX_SECONDS:
            raise _too_long(attachment)
        return Tracks(bool(container.streams.audio), bool(_moving(container)))


def sound_of(attachment: Attachment, stop: Stop) -> tuple[bytes, list[str]]:
    """16-bit mono samples at 16 kHz, and notes on what they leave out."""
    samples = io.BytesIO()
    damaged = 0
    with _opened(attachment) as container:
        streams = container.streams.audio
        resampler, shape = av.AudioResampler("s16", "mono", RATE), None

        def write(frame: av.AudioFrame | None) -> None:
            for piece in resampler.resample(frame):
                samples.write(bytes(piece.planes[0])[: 2 * piece.samples])

        for packet in container.demux(streams[0]):
            stop.check()
            try:
                frames = packet.decode()
            except av.InvalidDataError:
                damaged += 1
                continue
            for frame in frames:
                # Files joined end to end can change their rate or channels part way.
                if shape != (new := (frame.format.name, frame.layout.name, frame.sample_rate)):
                    write(None)
                    resampler, shape = av.AudioResampler("s16", "mono", RATE), new
                write(frame)
            if samples.tell() > MAX_SECONDS * BYTES_A_SECOND:
                raise _too_long(attachment)
        write(None)
        declared = float((streams[0].duration or 0) * (streams[0].time_base or 0))
        decoded = samples.tell() / BYTES_A_SECOND
        notes = []
        if damaged:
            notes.append(f"{damaged} damaged pieces of the sound were skipped.")
        if decoded < 0.95 * declared - 1:
            notes.append(f"The file declares {clock(declared)} but ends at {clock(decoded)}.")
        if len(streams) > 1:
            notes.append(f"Only the first of {len(streams)} sound tracks was heard.")
    return samples.getvalue(), notes


class Film:
    """A video's picture, at any time."""

    def __init__(self, container: InputContainer, stop: Stop) -> None:
        self._stream, self._stop = _moving(container)[0], stop
        # Seeking can land between key frames, and then decodes a wrong picture without an error.
        self._packets = list(container.demux(self._stream))
        self._keys = [(n, _end(it)) for n, it in enumerate(self._packets) if it.is_keyframe]
        self._first = (container.start_time or 0) / av.time_base
        self.seconds = max(map(_end, self._packets), default=0) - self._first

    def frame(self, at: float) -> Picture | None:
        wanted = self._first + at
        start = max((index for index, end in self._keys if end <= wanted), default=0)
        self._stream.codec_context.flush_buffers()
        frame = None
        for frame in (frame for packet in self._packets[start:] for frame in packet.decode()):
            self._stop.check()
            if frame.time is None or frame.time >= wanted:
                break
        if frame is None:
            return None
        where = f"frame at {clock((frame.time or self._first) - self._first)}"
        image = frame.to_image()  # type: ignore[no-untyped-call]
        image = image.rotate(frame.rotation, expand=True)
        image.thumbnail((FRAME_SIDE, FRAME_SIDE))
        return Picture(where=where, data=encode(image, photograph=True))


@contextmanager
def film_of(attachment: Attachment, stop: Stop) -> Iterator[Film]:
    with _opened(attachment) as container:
        if not (streams := _moving(container)):
            raise UnreadableFile(f"{attachment.name} has no frames.")
        if streams[0].width * streams[0].height > MAX_PIXELS:
            raise UnreadableFile(f"The frames of {attachment.name} are too large. Scale it down.")
        yield Film(container, stop)


@contextmanager
def _opened(attachment: Attachment) -> Iterator[InputContainer]:
    try:
        with av.open(
            io.BytesIO(attachment.data),
            "r",
            container_options={"format_whitelist": _CONTAINERS},
            **_LENIENT,
        ) as container:
            yield container
    except (av.FFmpegError, ValueError, OSError) as error:
        raise UnreadableFile(
            f"{attachment.name} is damaged, encrypted or not a recording."
            " Save it again as WAV, MP3 or MP4."
        ) from error


def _moving(container: InputContainer) -> list[av.VideoStream]:
    """An album's cover is stored as a video stream too."""
    return [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]


def _end(packet: "av.Packet[Any]") -> float:
    return float(
        ((packet.pts or packet.dts or 0) + (packet.duration or 0)) * (packet.time_base or 0)
    )


def _too_long(attachment: Attachment) -> UnreadableFile:
    return UnreadableFile(f"{attachment.name} is longer than {clock(MAX_SECONDS)}. Split it.")
