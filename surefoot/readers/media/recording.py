"""Audio and video to text: speech by the audio model or Whisper, frames by the vision model."""

from collections import defaultdict

from surefoot.errors import UnreadableFile
from surefoot.evidence.sources import Passage, Source
from surefoot.models.backend import Media
from surefoot.models.session import Session
from surefoot.readers.media import whisper
from surefoot.readers.media.clock import span
from surefoot.readers.media.image import see
from surefoot.readers.media.senses import Lacking, model_for, perceive_once
from surefoot.readers.perception import Perception
from surefoot.results import Attachment

NO_SPEECH = "[no speech]"
HEAR_PROMPT = (
    "Transcribe this recording word for word, in the language spoken. Write numbers as digits."
    f" Reply with the transcript alone, or with {NO_SPEECH} if nobody speaks."
)
MAX_TRANSCRIPT_TOKENS = 600
"""Far more than anyone says in 30 s, so a reply that reaches it is a loop, not speech."""


def read_recording(attachment: Attachment, perception: Perception) -> list[Source]:
    from surefoot.readers.media.tracks import tracks_of

    tracks = tracks_of(attachment)
    parts: list[Source] = []
    problems: list[str] = []
    for present, read in ((tracks.sound, read_speech), (tracks.video, read_frames)):
        try:
            parts += [read(attachment, perception)] if present else []
        except UnreadableFile as error:
            problems.append(str(error))
    notes = [note for part in parts for note in part.notes] + problems
    blocks = [block for part in parts for block in part.blocks]
    if not blocks:
        raise UnreadableFile(" ".join(notes) or f"{attachment.name} has no sound and no frames.")
    pictures = [picture for part in parts for picture in part.pictures]
    return [Source(title=attachment.name, blocks=blocks, pictures=pictures, notes=notes)]


def read_speech(attachment: Attachment, perception: Perception) -> Source:
    from surefoot.readers.media.chunks import chunks_of
    from surefoot.readers.media.tracks import sound_of

    samples, notes = sound_of(attachment, perception.stop)
    model = model_for("audio", perception)
    passages: list[Passage] = []
    gaps: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for chunk in chunks_of(samples):
        perception.stop.check()
        try:
            text = "" if chunk.silent else _hear(chunk.wav, model, perception)
            gap = "no speech was found."
        except UnreadableFile as error:
            text, gap = "", f"the sound was not heard. {error}"
        if text:
            passages.append(Passage(text=text, where=span(chunk.start, chunk.end), perceived=True))
        elif gaps[gap] and gaps[gap][-1][1] == chunk.start:
            gaps[gap][-1] = (gaps[gap][-1][0], chunk.end)
        else:
            gaps[gap].append((chunk.start, chunk.end))
    notes += [
        f"In {attachment.name} at {', '.join(span(*time) for time in times)}, {gap}"
        for gap, times in gaps.items()
    ]
    return Source(title=attachment.name, blocks=[*passages], notes=notes)


def read_frames(attachment: Attachment, perception: Perception) -> Source:
    from surefoot.readers.media.tracks import frames_of

    model = model_for("vision", perception)
    if isinstance(model, Lacking):
        raise UnreadableFile(f"The frames of {attachment.name} were not seen. {model.cause}")
    frames = frames_of(attachment, perception.stop)
    passages: list[Passage] = []
    notes = [f"{len(frames)} frames were sampled: what happens between them was not seen."]
    for frame in frames:
        try:
            passages += see(frame.data, frame.where, perception)
        except UnreadableFile as error:
            notes.append(str(error))
    if not passages:
        raise UnreadableFile(" ".join([f"No frame of {attachment.name} was read.", *notes[1:2]]))
    return Source(title=attachment.name, blocks=[*passages], pictures=frames, notes=notes)


def _hear(wav: bytes, model: Session | Lacking, perception: Perception) -> str:
    """Empty when nobody speaks."""
    if isinstance(model, Lacking):
        cause = model.cause
    else:
        media = Media("audio", wav)
        reply = perceive_once(model, perception.memo, HEAR_PROMPT, media, MAX_TRANSCRIPT_TOKENS)
        if reply.text.lower().strip(" .[]") == NO_SPEECH[1:-1]:
            # A model whose server dropped the sound would say the same.
            return whisper.transcribe(wav, perception) if whisper.installed() else ""
        if reply.text and not reply.cut_off:
            return reply.text.strip()
        cause = f"The model {model.name('audio')} gave no whole transcript. Try another model."
    if not whisper.installed():
        raise UnreadableFile(f"{cause} Or install the `whisper` extra.")
    return whisper.transcribe(wav, perception)
