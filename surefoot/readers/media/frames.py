"""A video's frames to text: a first look over all of it, and a second where it mattered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from surefoot.errors import UnreadableFile
from surefoot.models.backend import Media
from surefoot.models.session import Session
from surefoot.readers.media import frame_times
from surefoot.readers.media.image import see
from surefoot.readers.media.senses import Lacking, model_for, perceive_once
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.sources.source import Passage, Picture, Source

FRAME_PROMPT = """\
This is one frame of a video. In a few sentences, say what it shows that bears on the question \
below: any text exactly, and each kind of thing with its colour and how many there are. State \
only what is visible, and do not answer for the rest of the video. Then write a last line with \
"Relevance:" and one digit, from 0 if nothing here bears on the question to 9 if it shows the \
answer.
Question: """
MAX_FRAME_TOKENS = 400

_RELEVANCE = re.compile(r"[#* ]*Relevance\W*(\d+).*", re.IGNORECASE)


@dataclass(frozen=True)
class Sight:
    picture: Picture
    passages: list[Passage]
    relevance: int | None = None


def read_frames(
    attachment: Attachment, perception: Perception, said: Sequence[Passage] = ()
) -> Source:
    """`said` is the video's captions or transcript, with their times."""
    from surefoot.readers.media.tracks import film_of

    model = model_for("vision", perception)
    if isinstance(model, Lacking):
        raise UnreadableFile(f"The frames of {attachment.name} were not seen. {model.cause}")
    sights: dict[float, Sight] = {}
    problems: list[str] = []

    def look(times: list[float]) -> None:
        with film_of(attachment, perception.stop) as film:
            pictures = {time: film.frame(time) for time in times}
        for time, picture in pictures.items():
            if picture and all(picture.where != it.picture.where for it in sights.values()):
                try:
                    sights[time] = _sight(picture, model, perception)
                except UnreadableFile as error:
                    sights[time] = Sight(picture, [])
                    problems.append(str(error))

    with film_of(attachment, perception.stop) as film:
        seconds = film.seconds
    look(frame_times.first_look(seconds, perception.question, said))
    if closer := frame_times.second_look(seconds, _merits(sights, perception.question)):
        look(closer)
    in_order = [sights[time] for time in sorted(sights)]
    if not (passages := [passage for sight in in_order for passage in sight.passages]):
        raise UnreadableFile(" ".join([f"No frame of {attachment.name} was read.", *problems[:1]]))
    notes = [f"{len(sights)} frames were sampled: what happens between them was not seen."]
    pictures = [sight.picture for sight in in_order]
    return Source(
        title=attachment.name, blocks=[*passages], pictures=pictures, notes=notes + problems
    )


def _sight(picture: Picture, model: Session, perception: Perception) -> Sight:
    if perception.question:
        prompt, media = FRAME_PROMPT + perception.question, Media("vision", picture.data)
        reply = perceive_once(model, perception.memo, prompt, media, MAX_FRAME_TOKENS)
        ratings = _RELEVANCE.findall(reply.text)
        relevance = int(ratings[-1][:2]) if ratings else None
        if (text := _RELEVANCE.sub("", reply.text).strip()) and not reply.cut_off:
            passage = Passage(text=text, where=picture.where, perceived=True)
            return Sight(picture, [passage], relevance)
    return Sight(picture, see(picture.data, picture.where, perception))


def _merits(sights: dict[float, Sight], question: str) -> dict[float, float]:
    """How relevant each frame is, by the model's rating. The words that its description shares
    with the question break ties, and stand in for a missing rating."""
    texts = [" ".join(passage.text for passage in sight.passages) for sight in sights.values()]
    overlaps = frame_times.overlaps(question, texts)
    return {
        time: 0 if sight.relevance == 0 else (sight.relevance or 0) + overlap / (1 + overlap)
        for (time, sight), overlap in zip(sights.items(), overlaps, strict=True)
    }
