import base64
import io
import random
import wave
from itertools import pairwise

import av
import numpy as np
import pytest

from surefoot.errors import Cancelled, ModelUnavailable, UnreadableFile
from surefoot.models.backend import Completion
from surefoot.models.connect import connect
from surefoot.models.session import Session
from surefoot.readers.media import tracks, whisper
from surefoot.readers.media.cache import FolderMemo
from surefoot.readers.media.chunks import chunks_of
from surefoot.readers.media.recording import read_recording
from surefoot.readers.media.speech import NO_SPEECH
from surefoot.readers.media.timestamps import clock
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.settings import Settings
from surefoot.stop import Stop
from tests.standins.media import Perceiver, heard, main_colour, perception_of, samples, video, wav
from tests.standins.ollama import FakeOllama
from tests.standins.web import FakeWeb

pytestmark = pytest.mark.usefixtures("no_extras")
THREE_CHUNKS = wav((24, 300), (1, 0), (24, 400), (1, 0), (24, 500))


def read(settings, data, model, memo=None):
    [source] = read_recording(Attachment("talk", data), perception_of(settings, model, memo))
    return source


def listener(**faults):
    """On a clip that holds one of the words named, it gives that reply, or raises it."""

    def reply(request):
        text = heard(request.media.data)
        fault = next((faults[word] for word in faults if word in text), text)
        if isinstance(fault, Exception):
            raise fault
        return fault(text) if callable(fault) else fault

    return Perceiver(reply)


def first_words(source):
    return [block.text.split()[0] for block in source.blocks]


def sees_colours(request):
    return (main_colour if request.media.sense == "vision" else heard)(request.media.data)


def test_sound_reaches_ollama_as_16_khz_mono_wav_in_images():
    def brain(body):
        return heard(base64.b64decode(body["messages"][-1]["images"][0]))

    with FakeOllama(brain, capabilities=("completion", "audio")) as ollama:
        settings = Settings(ollama_host=ollama.url)
        with connect(settings) as backends:
            perception = Perception(settings, lambda: Session(backends, 60, Stop()), {}, Stop())
            [source] = read_recording(Attachment("a.wav", wav((2, 440), rate=44100)), perception)
    [sent] = ollama.requests[-1]["messages"][-1]["images"]
    with wave.open(io.BytesIO(base64.b64decode(sent))) as clip:
        assert clip.getparams()[:4] == (1, 2, 16000, 32000)
    assert [(b.text, b.where, b.perceived) for b in source.blocks] == [
        ("hello hello", "00:00-00:02", True)
    ]


def test_cuts_fall_in_pauses():
    first, second, _ = chunks_of(samples((20, 300), (1, 0), (22, 300), (1, 0), (20, 300)))
    assert 20 < first.end < 21
    assert 43 < second.end < 44


@pytest.mark.parametrize("seconds", [1, 30, 31, 95])
def test_chunks_are_at_most_30_s_and_lose_no_sample_even_with_no_pause(seconds):
    sound = samples((seconds, 333))
    chunks = list(chunks_of(sound))
    assert b"".join(chunk.wav[44:] for chunk in chunks) == sound
    assert max(len(chunk.wav) - 44 for chunk in chunks) <= 30 * 32000
    assert all(one.end == next_one.start for one, next_one in pairwise(chunks))


def test_a_crash_on_the_third_chunk_keeps_the_first_two(settings, tmp_path):
    crashing = listener(three=ModelUnavailable("gone"))
    with pytest.raises(ModelUnavailable):
        read(settings, THREE_CHUNKS, crashing, FolderMemo(tmp_path / "memo"))
    model = listener(one=AssertionError(), two=AssertionError())
    source = read(settings, THREE_CHUNKS, model, FolderMemo(tmp_path / "memo"))
    assert first_words(source) == ["one", "two", "three"]
    assert [b.where for b in source.blocks] == ["00:00-00:24", "00:24-00:49", "00:49-01:14"]


def test_a_memo_returns_exactly_what_it_was_given_under_any_key(tmp_path):
    memo = FolderMemo(tmp_path / "memo")
    memo["../outside"], memo["empty"] = "né\r\n", ""
    assert [memo.get(key) for key in ("../outside", "empty", "other")] == ["né\r\n", "", None]
    assert [path.name for path in tmp_path.iterdir()] == ["memo"]


def test_silence_never_reaches_a_model_that_would_invent_words(settings):
    model = Perceiver("Thanks for watching!")
    with pytest.raises(UnreadableFile, match="00:00-01:10, no speech"):
        read(settings, wav((70, 0)), model)
    assert not model.requests


def test_a_steady_noise_never_reaches_one_either(settings):
    hiss = np.random.default_rng(0).normal(0, 2000, 160_000).astype("<i2").tobytes()
    model = Perceiver("Thanks for watching!")
    with pytest.raises(UnreadableFile, match="no speech"):
        read(settings, next(chunks_of(hiss)).wav, model)
    assert not model.requests


FAULTS = {
    "empty": "",
    "marks": "...",
    "loop": Completion("la la la", 1, 1, cut_off=True),
    "deaf": NO_SPEECH,
    "refusal": "I'm sorry, but I cannot listen to audio. Please paste the text instead.",
    "foreign refusal": "申し訳ありませんが、音声を聞くことはできません。",
    "varied refusal": lambda text: f"I cannot help with a clip of {len(text)} units.",
    "invention": lambda text: " ".join(random.Random(len(text)).sample(FILLER, 9)),
    "addition": lambda text: text + " Please like and subscribe." * (len(text) > 80),
}
FILLER = "the quick brown fox jumps over a lazy dog and runs far into green woods".split()  # noqa: SIM905


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("whisper_is", ["absent", "not downloaded", "ready"])
def test_a_false_transcript_gives_way_to_whisper_or_is_named_as_a_gap(
    settings, monkeypatch, fault, whisper_is
):
    monkeypatch.setattr(whisper, "installed", lambda: whisper_is != "absent")
    monkeypatch.setattr(whisper, "ready", lambda _: whisper_is == "ready")
    monkeypatch.setattr(whisper, "transcribe", lambda clip, _: heard(clip).upper())
    memo = {}
    source = read(settings, THREE_CHUNKS, listener(two=FAULTS[fault]), memo)
    if whisper_is == "absent":
        assert first_words(source) == ["one", "three"]
        assert "00:24-00:49" in source.notes[0]
    else:
        assert (first_words(source), source.notes) == (["one", "TWO", "three"], [])
    assert [text.split()[0] for text in memo.values()] == ["one", "three"]


def test_a_number_spelt_out_in_one_hearing_agrees_with_its_digits_in_the_other(
    settings, monkeypatch
):
    monkeypatch.setattr(whisper, "ready", lambda _: True)
    monkeypatch.setattr(whisper, "transcribe", lambda *_: "Pages one hundred and twelve, five.")
    assert read(settings, wav((1, 440)), Perceiver("Pages 112, 5")).blocks[0].text == "Pages 112, 5"


def test_a_few_words_are_kept_only_if_silence_does_not_give_them_too(settings):
    assert read(settings, wav((1, 440)), listener()).blocks[0].text == "hello"
    with pytest.raises(UnreadableFile, match="second hearing"):
        read(settings, wav((1, 440)), Perceiver("No audio was attached."))


@pytest.mark.parametrize(
    ("model", "cause"), [(None, "not running"), (Perceiver("x", senses=()), "has no audio")]
)
def test_sound_that_nothing_can_hear_is_unreadable_with_the_way_on(settings, model, cause):
    with pytest.raises(UnreadableFile, match=f"{cause}.*`whisper` extra"):
        read(settings, wav((1, 440)), model)


@pytest.mark.parametrize(
    "options",
    [{}, {"container": "matroska", "live": "1"}, {"container": "avi"}, {"container": "mpegts"}],
)
def test_a_video_gives_its_speech_and_frames_with_their_times(settings, options):
    film = video(["red", "green", "blue"], sound=True, **options)
    source = read(settings, film, Perceiver(sees_colours))
    assert first_words(source) == ["hello", "red", "green", "blue"]
    assert [p.where for p in source.pictures] == [f"frame at 00:0{n}" for n in (1, 3, 5)]
    assert "between them was not seen" in source.notes[-1]


@pytest.mark.parametrize(
    ("sense", "text", "note"), [("audio", "hello", "not seen"), ("vision", "red", "not heard")]
)
def test_the_half_of_a_video_that_the_model_misses_is_noted(settings, sense, text, note):
    source = read(settings, video(["red"], sound=True), Perceiver(sees_colours, senses=[sense]))
    assert first_words(source) == [text]
    assert any(note in line and "has no" in line for line in source.notes)


def test_a_file_that_ends_early_says_so(settings):
    whole = io.BytesIO()
    with av.open(io.BytesIO(wav((20, 440)))) as raw, av.open(whole, "w", "mp3") as mp3:
        stream = mp3.add_stream("mp3", rate=16000, layout="mono")
        for frame in [*raw.decode(), None]:
            mp3.mux(stream.encode(frame))
    data = whole.getvalue()
    assert read(settings, data, listener()).notes == []
    assert "but ends at" in read(settings, data[: len(data) // 2], listener()).notes[0]


@pytest.mark.parametrize(
    "data", [wav((9, 440)), video(["red"] * 5, container="matroska", live="1")], ids=["wav", "mkv"]
)
def test_a_recording_over_the_limit_is_refused_before_any_model_call(settings, monkeypatch, data):
    monkeypatch.setattr(tracks, "MAX_SECONDS", 5)
    model = listener()
    with pytest.raises(UnreadableFile, match="longer than 00:05"):
        read(settings, data, model)
    assert not model.requests


@pytest.mark.parametrize(
    "data", [b"words, not sound", wav((1, 440))[:30], video(["red"])[:300]], ids=len
)
def test_what_is_not_a_recording_is_unreadable(settings, data):
    with pytest.raises(UnreadableFile, match="damaged"):
        read(settings, data, listener())


def test_a_playlist_cannot_pull_in_another_file_or_address(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(wav((1, 440)))
    with FakeWeb() as web:
        stream = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{web.url('/a.ts')}\n#EXT-X-ENDLIST"
        for playlist in ("ffconcat version 1.0\nfile private.wav\n", stream):
            with pytest.raises(UnreadableFile, match="not a recording"):
                read(settings, playlist.encode(), listener())
    assert not web.requests


def test_an_interrupted_task_stops_decoding(settings):
    perception = perception_of(settings)
    perception.stop.cancel()
    with pytest.raises(Cancelled):
        read_recording(Attachment("talk", THREE_CHUNKS), perception)


def test_times_gain_an_hour_field_when_they_need_it():
    assert [clock(59.9), clock(3599), clock(3725)] == ["00:59", "59:59", "1:02:05"]
