"""`check`'s probes of the model: each is a real request."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from difflib import SequenceMatcher
from typing import Literal

from pydantic import BaseModel

from surefoot.course.findings import INSTALL, Finding, Shortfall, examine
from surefoot.errors import BadReply, ModelError, UnreadableFile
from surefoot.models.backend import Backend, Sense
from surefoot.models.session import Prompt, Session
from surefoot.readers.perception import Perception
from surefoot.settings import Role, Settings
from surefoot.stop import Stop

AMPLE_WINDOW = 8192
_TEXT_ROLES: tuple[Role, ...] = ("research", "plan", "validate")
# It never mentions JSON or the fields, so only a server that enforces the schema can pass.
_PROMPT = Prompt("Answer briefly.", "Which colour is grass, and how many legs has a goat?")


class Sample(BaseModel):
    hue: Literal["red", "green", "blue"]
    limbs: Literal["two", "four", "six"]


def model_findings(settings: Settings, yes: bool) -> Iterator[Finding]:
    yield (server := examine("ollama", lambda: _ollama(settings)))
    backends: dict[Role, Backend] = {}
    session = Session(backends, settings.call_deadline, Stop())
    perception = Perception(settings, lambda: session, {}, Stop(), "agreed" if yes else "ask")
    probes = {
        "context": lambda: _context(settings, backends),
        "json": lambda: _constrained_json(session),
        "vision": lambda: _vision(perception),
        "audio": lambda: _audio(perception),
    }
    with ExitStack() as stack:

        def load() -> str:
            from surefoot.models.connect import connect

            backends.update(stack.enter_context(connect(settings, yes=yes)))
            senses: list[Sense] = ["vision", "audio"]
            offered = ", ".join(["text", *filter(session.has, senses)])
            return f"{settings.profile} is ready, for {offered}."

        if server.status == "failed":
            yield Finding("model", "skipped", "It needs Ollama.")
        else:
            yield examine("model", load)
        for name, probe in probes.items():
            yield (
                examine(name, probe) if backends else Finding(name, "skipped", "It needs a model.")
            )


def _ollama(settings: Settings) -> str:
    from surefoot.models.ollama.describe import describe_ollama
    from surefoot.models.ollama.versions import INSTALLER

    if all(spec.provider != "ollama" for spec in [settings.model, *settings.roles.values()]):
        return "Not used: every model is on another server."
    facts = describe_ollama(settings)
    if facts.will_start:
        found = f"Version {facts.version} is too old" if facts.version else "None is running"
        return f"{found}, so Surefoot starts {facts.program or 'a copy that it installs'}."
    if not facts.version:
        raise ModelError(
            f"No Ollama answers at {facts.address}, which OLLAMA_HOST names. Start it there, or"
            " unset OLLAMA_HOST and Surefoot will start its own."
        )
    if facts.outdated:
        raise ModelError(
            f"Version {facts.version} at {facts.address} is too old to enforce reply schemas."
            f" Update it from {INSTALLER}."
        )
    return f"Version {facts.version} at {facts.address}."


def _context(settings: Settings, backends: Mapping[Role, Backend]) -> str:
    smallest = min((backends[role] for role in _TEXT_ROLES), key=lambda backend: backend.window)
    if smallest.window >= AMPLE_WINDOW:
        return f"{smallest.window:,} tokens."
    fix = (
        f"That is all that {smallest.name} has. Choose a model with a longer context."
        if smallest.window < settings.num_ctx
        else f"Raise SUREFOOT_NUM_CTX to {AMPLE_WINDOW} or more."
    )
    raise Shortfall(f"{smallest.window:,} tokens leave little room for web pages. {fix}")


def _constrained_json(session: Session) -> str:
    for role in {session.name(role): role for role in _TEXT_ROLES}.values():
        try:
            session.ask(role, _PROMPT, Sample, 60)
        except BadReply as error:
            raise ModelError(
                f"{error} Update its server, or choose one that enforces a JSON schema."
            ) from error
    return f"The reply followed its schema, in {session.take_usage().model_seconds:.1f} s."


def _vision(perception: Perception) -> str:
    from surefoot.readers.media import ocr, probes

    if not perception.models().has("vision"):
        effect = "Pictures are read only by OCR" if ocr.installed() else "Pictures cannot be read"
        raise Shortfall(
            f"The model does not see. {effect}. Name one that sees in SUREFOOT_ROLES__VISION."
        )
    probes.probe_vision(perception)
    return "A known picture was read right."


def _audio(perception: Perception) -> str:
    from surefoot.readers.media import probes, whisper

    if not perception.models().has("audio"):
        if not whisper.installed():
            raise Shortfall(
                "The model does not hear, so recordings cannot be read. Name one that hears in"
                f" SUREFOOT_ROLES__AUDIO, or install the `whisper` extra. {INSTALL}"
            )
        _whisper(perception)
        return "The model does not hear, but Whisper heard a known clip right."
    try:
        probes.probe_audio(perception)
    except ModelError as error:
        if not whisper.installed():
            raise ModelError(f"{error} Or install the `whisper` extra. {INSTALL}") from error
        _whisper(perception)
        raise Shortfall(f"{error} Until then, Whisper hears in its place.") from error
    alone = "The model heard a known clip right, but nothing can stand in when it fails."
    if not whisper.installed():
        raise Shortfall(f"{alone} The `whisper` extra is missing. {INSTALL}")
    try:
        _whisper(perception)
    except UnreadableFile as error:
        raise Shortfall(f"{alone} {error}") from error
    return "The model and Whisper both heard a known clip right."


def _whisper(perception: Perception) -> None:
    from surefoot.readers.media import probes, whisper

    heard = whisper.transcribe(probes.probe_clip(), perception)
    # The voice is synthetic, so a word or two may be misheard.
    if SequenceMatcher(None, heard.lower(), probes.SPOKEN.lower()).ratio() < 0.75:
        raise ModelError(
            f'Whisper was played "{probes.SPOKEN}" and heard {heard[:200]!r}.'
            " Name a larger one in SUREFOOT_WHISPER_MODEL."
        )
