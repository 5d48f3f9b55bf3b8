"""Speech to text, by the audio model or Whisper.

A chat model may refuse, or invent words, in any language and wording. So its transcript is kept
only if a second hearing confirms it: Whisper's, or else its own of the clip's two halves.
"""

from collections import defaultdict
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from surefoot.errors import UnreadableFile
from surefoot.models.backend import Media
from surefoot.models.session import Session
from surefoot.readers.media import whisper
from surefoot.readers.media.cache import memo_key
from surefoot.readers.media.senses import Lacking, model_for
from surefoot.readers.media.timestamps import span
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.sources.source import Passage, Source
from surefoot.values.numbers import numbers_in
from surefoot.values.terms import fold

if TYPE_CHECKING:
    from surefoot.readers.media.chunks import Chunk

NO_SPEECH = "[no speech]"
HEAR_PROMPT = (
    "Transcribe this recording word for word, in the language spoken. Write numbers as digits."
    f" Reply with the transcript alone, or with {NO_SPEECH} if nobody speaks."
)
MAX_TRANSCRIPT_TOKENS = 600
"""Far more than anyone says in 30 s, so a reply that reaches it is a loop, not speech."""
MIN_LIKENESS = 0.75
"""How alike two hearings must be. A model that ignores the sound gives the same reply for the
whole and for each half, which scores 2/3 at most."""
MAX_STRAY_LETTERS = 12
"""If one hearing has more letters than this that the other lacks, it adds or drops a phrase."""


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
            text = _hear(chunk, model, perception) if chunk.audible else ""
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


def _hear(chunk: "Chunk", model: Session | Lacking, perception: Perception) -> str:
    """The chunk's transcript, which is empty when nobody speaks."""
    if isinstance(model, Lacking):
        cause = model.cause
    elif not chunk.lively:
        # A hum or a hiss. Whisper can tell whether a faint voice lies under it; a model cannot.
        return whisper.transcribe(chunk.wav, perception) if whisper.ready(perception) else ""
    elif whisper.ready(perception):
        heard = whisper.transcribe(chunk.wav, perception)
        return heard and (_by_model(chunk, heard, model, perception) or heard)
    elif text := _by_model(chunk, None, model, perception):
        return text
    elif text == "" and not whisper.installed():
        return ""
    else:
        cause = (
            f"The model {model.name('audio')} gave no transcript that a second hearing confirmed."
            " Try another model."
        )
    if not whisper.installed():
        raise UnreadableFile(f"{cause} Or install the `whisper` extra.")
    return whisper.transcribe(chunk.wav, perception)


def _by_model(
    chunk: "Chunk", second: str | None, model: Session, perception: Perception
) -> str | None:
    """The model's transcript: empty if it hears no speech, and None if it is not believed."""
    key = memo_key(model.name("audio"), f"borne out: {HEAR_PROMPT}", chunk.wav)
    if known := perception.memo.get(key):
        return known
    if not (text := _ask(chunk.wav, model)):
        return text
    if second is None:
        second = " ".join(_ask(half, model) or "" for half in chunk.halves())
    if not _alike(text, second):
        return None
    perception.memo[key] = text
    return text


def _ask(wav: bytes, model: Session) -> str | None:
    reply = model.perceive(HEAR_PROMPT, Media("audio", wav), MAX_TRANSCRIPT_TOKENS)
    if reply.cut_off or not (letters := _letters(reply.text)):
        return None
    return "" if letters == _letters(NO_SPEECH) else reply.text.strip()


def _alike(one: str, other: str) -> bool:
    """Compares letters and not words, since not every script has spaces."""
    match = SequenceMatcher(None, _letters(one), _letters(other), autojunk=False)
    strays = [abs((j - i) - (m - k)) for _, i, j, k, m in match.get_opcodes()]
    return match.ratio() >= MIN_LIKENESS and max(strays, default=0) <= MAX_STRAY_LETTERS


def _letters(text: str) -> str:
    """The letters and digits of `text`. Numbers become digits, since a hearing may spell them."""
    for number in reversed(list(numbers_in(text))):
        text = f"{text[: number.start]} {number.value:f} {text[number.end :]}"
    return "".join(filter(str.isalnum, fold(text)))
