"""`check`'s probes of the model and its server."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Literal

from pydantic import BaseModel

from surefoot.course.checks.findings import INSTALL, Finding, Shortfall, examine
from surefoot.course.checks.memory import free_memory, memory
from surefoot.course.checks.speed import speed
from surefoot.errors import BadReply, ModelError, SurefootError, UnreadableFile
from surefoot.models.backend import TEXT_ROLES, Backend, Sense
from surefoot.models.connect import connect
from surefoot.models.ollama.describe import OllamaFacts, describe_ollama
from surefoot.models.session import Prompt, Session
from surefoot.readers.media.senses import Lacking, model_for
from surefoot.readers.perception import Perception
from surefoot.settings import Role, Settings
from surefoot.stop import Stop

AMPLE_WINDOW = 8192
# This prompt never mentions JSON or the fields, so only a server that enforces the schema can pass.
_PROMPT = Prompt("Answer briefly.", "Which colour is grass, and how many legs has a goat?")


class Sample(BaseModel):
    hue: Literal["red", "green", "blue"]
    limbs: Literal["two", "four", "six"]


def model_findings(settings: Settings, yes: bool) -> Iterator[Finding]:
    backends: dict[Role, Backend] = {}
    session = Session(backends, settings.call_deadline, Stop())
    perception = Perception(settings, lambda: session, {}, Stop(), "agreed" if yes else "ask")
    probes = {
        "context": lambda: _context(settings, backends),
        "json": lambda: _constrained_json(session),
        "speed": lambda: speed(backends["research"], settings),
        "vision": lambda: _vision(perception),
        "audio": lambda: _audio(perception),
    }
    with ExitStack() as stack:

        def load() -> str:
            backends.update(stack.enter_context(connect(settings, yes=yes)))
            senses: list[Sense] = ["vision", "audio"]
            offered = ", ".join(["text", *filter(session.has, senses)])
            return f"{settings.profile} is ready, for {offered}."

        yield from _around_loading(settings, load)
        for name, probe in probes.items():
            yield (
                examine(name, probe) if backends else Finding(name, "skipped", "It needs a model.")
            )


def _around_loading(settings: Settings, load: Callable[[], str]) -> Iterator[Finding]:
    """The findings `ollama`, `memory` and `model`. A lack of memory is told before the download
    if the model's size is known by then, and after it otherwise."""
    elsewhere = Finding("memory", "skipped", "The model's server looks after its own memory.")
    if all(spec.provider != "ollama" for spec in [settings.model, *settings.roles.values()]):
        yield Finding("ollama", "ok", "Not used: every model is on another server.")
        yield elsewhere
        yield examine("model", load)
        return
    try:
        facts, free = describe_ollama(settings), free_memory()
    except SurefootError as error:
        yield Finding("ollama", "failed", str(error))
        yield from (Finding(name, "skipped", "It needs Ollama.") for name in ("memory", "model"))
        return
    yield Finding("ollama", "ok", _ollama(facts))
    if all(facts.sizes.values()):
        yield examine("memory", lambda: memory(facts, free)) if facts.sizes else elsewhere
        yield examine("model", load)
        return
    yield examine("model", load)
    with suppress(SurefootError):
        facts = replace(describe_ollama(settings), loaded=facts.loaded)
    if all(facts.sizes.values()):
        yield examine("memory", lambda: memory(facts, free)) if facts.sizes else elsewhere
    else:
        yield Finding("memory", "skipped", "The model's size is not known until it is downloaded.")


def _ollama(facts: OllamaFacts) -> str:
    if not facts.will_start:
        return f"Version {facts.version} at {facts.address}."
    found = f"Version {facts.version} is too old" if facts.version else "None is running"
    own = f"a private copy of version {facts.version_in_use}"
    return f"{found}, so Surefoot starts {facts.program or own}."


def _context(settings: Settings, backends: Mapping[Role, Backend]) -> str:
    smallest = min((backends[role] for role in TEXT_ROLES), key=lambda backend: backend.window)
    if smallest.window >= AMPLE_WINDOW:
        return f"{smallest.window:,} tokens."
    fix = (
        f"That is all that {smallest.name} has. Choose a model with a longer context."
        if smallest.window < settings.num_ctx
        else f"Raise SUREFOOT_NUM_CTX to {AMPLE_WINDOW} or more."
    )
    raise Shortfall(f"{smallest.window:,} tokens leave little room for web pages. {fix}")


def _constrained_json(session: Session) -> str:
    for role in {session.name(role): role for role in TEXT_ROLES}.values():
        try:
            session.ask(role, _PROMPT, Sample, 60)
        except BadReply as error:
            raise ModelError(
                f"{error} Update its server, or choose one that enforces a JSON schema."
            ) from error
    return f"The reply followed its schema, in {session.take_usage().model_seconds:.1f} s."


def _vision(perception: Perception) -> str:
    from surefoot.readers.media import ocr, probes

    if isinstance(model := model_for("vision", perception), Lacking):
        effect = "Pictures are read only by OCR" if ocr.installed() else "Pictures cannot be read"
        raise Shortfall(f"{effect}. {model.cause}")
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
