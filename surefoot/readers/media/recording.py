"""Audio and video to text: its speech, and its frames."""

from surefoot.errors import UnreadableFile
from surefoot.readers.media.frames import read_frames
from surefoot.readers.media.speech import read_speech
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.sources.source import Passage, Source


def read_recording(attachment: Attachment, perception: Perception) -> list[Source]:
    from surefoot.readers.media.tracks import tracks_of

    tracks = tracks_of(attachment)
    parts: list[Source] = []
    problems: list[str] = []

    def speech() -> Source:
        return read_speech(attachment, perception)

    def frames() -> Source:
        said = [block for part in parts for block in part.blocks if isinstance(block, Passage)]
        return read_frames(attachment, perception, said)

    for present, read in ((tracks.sound, speech), (tracks.video, frames)):
        try:
            parts += [read()] if present else []
        except UnreadableFile as error:
            problems.append(str(error))
    notes = [note for part in parts for note in part.notes] + problems
    blocks = [block for part in parts for block in part.blocks]
    if not blocks:
        raise UnreadableFile(" ".join(notes) or f"{attachment.name} has no sound and no frames.")
    pictures = [picture for part in parts for picture in part.pictures]
    return [Source(title=attachment.name, blocks=blocks, pictures=pictures, notes=notes)]
