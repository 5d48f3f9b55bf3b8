"""Whether there is a model that sees or hears, and asking it once for each piece of media."""

from dataclasses import dataclass

from surefoot.errors import ModelUnavailable
from surefoot.models.backend import Completion, Media, Sense
from surefoot.models.session import Session
from surefoot.readers.media.cache import memo_key
from surefoot.readers.perception import Memo, Perception


@dataclass(frozen=True)
class Lacking:
    cause: str
    """Whole sentences that say why there is no such model, and what to do."""


def model_for(sense: Sense, perception: Perception) -> Session | Lacking:
    try:
        session = perception.models()
        if session.has(sense):
            return session
    except ModelUnavailable as error:
        return Lacking(f"No model is available. {error}")
    spec = perception.settings.roles.get(sense, perception.settings.model)
    another = f"one that has in SUREFOOT_ROLES__{sense.upper()}."
    if spec.provider == "ollama":
        return Lacking(f"The model {spec.name} has no {sense}. Name {another}")
    # Only Ollama can be asked what a model perceives.
    return Lacking(
        f"The model {spec.name} has no {sense} in its `capabilities` setting. Add it there if"
        f" the model has it, or name {another}"
    )


def perceive_once(
    session: Session, memo: Memo, instruction: str, media: Media, max_tokens: int
) -> Completion:
    """A whole reply is kept in `memo`. An empty or cut-off one is not, so it is asked again."""
    key = memo_key(session.name(media.sense), instruction, media.data)
    if known := memo.get(key):
        return Completion(known, 0, 0)
    reply = session.perceive(instruction, media, max_tokens)
    text = reply.text.strip("\r\n").rstrip()
    if text and not reply.cut_off:
        memo[key] = text
    return Completion(text, reply.prompt_tokens, reply.completion_tokens, reply.cut_off)
