"""The `ollama` provider: finds or starts Ollama, and makes each model ready to use."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, get_args

from surefoot.console import say
from surefoot.errors import BadReply, ModelError, ModelUnavailable, UsageError
from surefoot.models.backend import TEXT_ROLES, Backend
from surefoot.models.downloads import alone_in
from surefoot.models.ollama.api import KEEP_ALIVE, ModelFacts, OllamaApi, Refused, load_options
from surefoot.models.ollama.hub_import import PREFIX, import_model, ollama_tag
from surefoot.models.ollama.process import RunningOllama, running_ollama
from surefoot.models.ollama.pull import pull
from surefoot.models.ollama.think_switch import CANNOT_THINK, think_switch
from surefoot.models.ollama.versions import INSTALLER, can_load, require_version_for
from surefoot.models.server_errors import refusal
from surefoot.network import share_with_libraries
from surefoot.settings import READER, ModelSpec, Role, Settings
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
    tags = [ollama_tag(spec.name) for spec in specs]
    with running_ollama(settings, tags) as ollama, ExitStack() as stack:
        # Every missing model is checked before the first is downloaded.
        for tag in tags:
            if not can_load(ollama.version, tag) and not ollama.api.show(tag):
                _require_version(ollama, tag)
        backends: list[Backend] = []
        for spec in specs:
            backend = stack.enter_context(closing(ready_backend(ollama, spec, settings, yes)))
            if "audio" in _roles_of(spec, settings):
                _choose_audio_field(backend, settings)
            backends.append(backend)
        yield backends


def _refuse_if_misnamed(spec: ModelSpec) -> None:
    if spec.name == READER:
        raise UsageError("`reader` is no chat model, and this needs one. Name one with --model.")
    if spec.base_url or spec.api_key_env:
        raise UsageError(
            f"{spec.name} has a `base_url` or `api_key_env`, so it also needs `provider: openai`."
            " Ollama's own address is set with OLLAMA_HOST."
        )


def ready_backend(
    ollama: RunningOllama, spec: ModelSpec, settings: Settings, yes: bool
) -> "OllamaBackend":
    # Importing `ollama` builds a client from the environment's proxy, even for loopback.
    share_with_libraries()
    from surefoot.models.ollama.backend import OllamaBackend

    name, tag, roles = spec.name, ollama_tag(spec.name), _roles_of(spec, settings)
    facts = _usable_facts(ollama, name, settings, yes)
    window = min(settings.num_ctx, facts.context_length or settings.num_ctx)
    loading = {"keep_alive": KEEP_ALIVE, "options": load_options(window)}
    switch = CANNOT_THINK
    with _load_failures(ollama, name):
        # Loading now shows a model that is too large or too new before any task fails. Any other
        # model may never be needed, and would only take memory.
        if ("research" in roles or not can_load(ollama.version, tag)) and not _CLOUD.search(tag):
            ollama.api.generate(tag, loading)
            _say_if_on_cpu(ollama.api, name)
        if not roles.isdisjoint(TEXT_ROLES):
            switch = think_switch(ollama.api, tag, facts, loading)
    return OllamaBackend(
        ollama.api.url,
        tag,
        name=name,
        window=window,
        senses=facts.senses,
        switch=switch,
        read_seconds=settings.call_deadline,
        tracing=settings.tracing,
        log=ollama.log,
    )


def _roles_of(spec: ModelSpec, settings: Settings) -> set[Role]:
    return {role for role in get_args(Role) if settings.roles.get(role, settings.model) == spec}


def _usable_facts(ollama: RunningOllama, name: str, settings: Settings, yes: bool) -> ModelFacts:
    """Fetches the model if it is missing, and refuses one that cannot chat or is not private."""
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
    return facts


@contextmanager
def _load_failures(ollama: RunningOllama, name: str) -> Iterator[None]:
    try:
        yield
    except Refused as error:
        _require_version(ollama, ollama_tag(name))
        failure = refusal(name, ollama.api.server, error.status, error.words)
        if isinstance(failure, BadReply):
            raise ModelUnavailable(
                f"{name} did not load: {failure}. Look at Ollama's log, or choose a smaller model."
            ) from error
        raise failure from error


def _require_version(ollama: RunningOllama, tag: str) -> None:
    which = "the Ollama that Surefoot started" if ollama.log else ollama.api.server
    require_version_for(tag, ollama.version, which, here=ollama.api.is_local)


def _say_if_on_cpu(api: OllamaApi, name: str) -> None:
    loaded = api.loaded(ollama_tag(name))
    if loaded and not loaded.get("size_vram"):
        say(
            f"{name} runs on the CPU alone, which is slow. If the machine has a GPU,"
            f" Ollama's own installer can use it: {INSTALLER}"
        )


def _choose_audio_field(backend: "OllamaBackend", settings: Settings) -> None:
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
