"""The `ollama` provider: finds or starts Ollama, and makes each model ready to use."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from surefoot.console import say
from surefoot.errors import BadReply, ModelError, ModelUnavailable, UsageError
from surefoot.models.backend import Backend
from surefoot.models.downloads import alone_in
from surefoot.models.ollama.api import KEEP_ALIVE, ModelFacts, OllamaApi, Refused
from surefoot.models.ollama.hub_import import PREFIX, import_model, ollama_tag
from surefoot.models.ollama.install import INSTALLER
from surefoot.models.ollama.process import RunningOllama, running_ollama
from surefoot.models.ollama.pull import pull
from surefoot.models.refusals import refusal
from surefoot.network import share_with_libraries
from surefoot.settings import READER, ModelSpec, Settings
from surefoot.stop import Stop

if TYPE_CHECKING:
    from surefoot.models.ollama.backend import OllamaBackend

_CLOUD = re.compile(r":(.*-)?cloud$", re.I)


@contextmanager
def open_backends(
    specs: Sequence[ModelSpec], settings: Settings, yes: bool
) -> Iterator[list[Backend]]:
    for spec in specs:
        _refuse_if_misnamed(spec)
    with running_ollama(settings) as ollama, ExitStack() as stack:
        backends: list[Backend] = []
        for spec in specs:
            backend = stack.enter_context(closing(ready_backend(ollama, spec.name, settings, yes)))
            if spec == settings.roles.get("audio", settings.model):
                choose_audio_field(backend, settings)
            # Another role's model may never be needed, and would only take memory.
            if spec == settings.roles.get("research", settings.model):
                load(ollama.api, backend)
            backends.append(backend)
        yield backends


def _refuse_if_misnamed(spec: ModelSpec) -> None:
    if spec.name == READER:
        raise UsageError("`reader` is no chat model, and this needs one. Name one with --model.")
    ollama_tag(spec.name)
    if spec.base_url or spec.api_key_env:
        raise UsageError(
            f"{spec.name} has a `base_url` or `api_key_env`, so it also needs `provider: openai`."
            " Ollama's own address is set with OLLAMA_HOST."
        )


def ready_backend(
    ollama: RunningOllama, name: str, settings: Settings, yes: bool
) -> "OllamaBackend":
    # Importing `ollama` builds a client from the environment's proxy, even for loopback.
    share_with_libraries()
    from surefoot.models.ollama.backend import OllamaBackend

    tag = ollama_tag(name)
    if _CLOUD.search(tag) and ollama.log:
        raise UsageError(
            f"{name} runs on Ollama's cloud, which is off in the Ollama that Surefoot starts."
            " Start your own Ollama and sign in, or choose a local model."
        )
    facts = ollama.api.show(tag) or _fetch(ollama, name, settings, yes)
    if not facts.chats:
        raise UsageError(f"{name} is not a chat model. Name one with --model.")
    if _CLOUD.search(tag):
        say(
            f"{name} runs on Ollama's cloud: questions and documents leave this machine."
            " The cloud does not enforce reply schemas, so more replies will be unusable."
        )
    elif facts.remote_host:
        raise UsageError(
            f"{name} only stands for a model at {facts.remote_host}, so your text would leave this"
            " machine. To allow that, use the model's own name, which ends in `cloud`."
        )
    return OllamaBackend(
        ollama.api.url,
        tag,
        name=name,
        window=min(settings.num_ctx, facts.context_length or settings.num_ctx),
        senses=facts.senses,
        thinks=facts.thinks,
        read_seconds=settings.call_deadline,
        tracing=settings.tracing,
        log=ollama.log,
    )


def load(api: OllamaApi, backend: Backend) -> None:
    """Now, so that a model too large for the machine fails before any task does."""
    tag = ollama_tag(backend.name)
    if _CLOUD.search(tag):
        return
    try:
        api.load(tag, {"keep_alive": KEEP_ALIVE, "options": {"num_ctx": backend.window}})
        loaded = api.loaded(tag)
    except Refused as error:
        failure = refusal(backend.name, api.server, error.status, error.words)
        if isinstance(failure, BadReply):
            raise ModelUnavailable(
                f"{backend.name} did not load: {failure}. Look at Ollama's log, or choose a"
                " smaller model."
            ) from error
        raise failure from error
    if loaded and not loaded.get("size_vram"):
        say(
            f"{backend.name} runs on the CPU alone, which is slow. If the machine has a GPU,"
            f" Ollama's own installer can use it: {INSTALLER}"
        )


def choose_audio_field(backend: "OllamaBackend", settings: Settings) -> None:
    if settings.audio_transport != "audios" or "audio" not in backend.senses:
        return
    try:
        if backend.switch_to_audios(Stop(settings.call_deadline)):
            return
        problem = "ignores that field"
    except ModelError as error:
        problem = f"failed on a trial clip ({error})"
    say(f"OLLAMA_AUDIO_TRANSPORT is `audios`, but this Ollama {problem}. Sound goes in `images`.")


def _fetch(ollama: RunningOllama, name: str, settings: Settings, yes: bool) -> ModelFacts:
    tag = ollama_tag(name)
    with alone_in(settings.cache):
        if facts := ollama.api.show(tag):
            return facts
        if name.startswith(PREFIX):
            token = settings.hf_token.get_secret_value() if settings.hf_token else None
            import_model(ollama.api, name, token, yes, settings.cache)
        else:
            pull(ollama.api, tag, yes)
    if facts := ollama.api.show(tag):
        return facts
    raise ModelUnavailable(f'Ollama still has no model "{tag}". Look at its log, then run again.')
