"""What Surefoot asks of any server that runs a chat model."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from surefoot.settings import Role
from surefoot.stop import Stop

Sense = Literal["vision", "audio"]
TEXT_ROLES: tuple[Role, ...] = ("research", "plan", "validate")


@dataclass(frozen=True)
class Media:
    sense: Sense
    data: bytes
    """PNG or JPEG; or 16 kHz mono WAV of at most 30 s."""


@dataclass(frozen=True)
class Request:
    messages: list[tuple[str, str]]
    """Pairs of a speaker (`system`, `user` or `assistant`) and a text."""
    max_tokens: int
    schema: dict[str, Any] | None = None
    """A JSON schema with no `$ref`, to constrain the reply."""
    media: Media | None = None
    """A picture or a clip, which goes with the last message."""
    temperature: float = 0.0
    seed: int = 0
    logprobs: bool = False
    until: str = ""
    """Text at which the reply ends."""
    think: bool = False
    """Whether a model that can think should do so before it replies."""


@dataclass(frozen=True)
class Completion:
    text: str
    prompt_tokens: int
    completion_tokens: int
    cut_off: bool = False
    """The reply reached `max_tokens`."""
    logprobs: list[tuple[str, float]] = field(default_factory=list)
    """Each token of `text` with its log-probability, if asked for and if the server gives them."""
    thought: bool = False
    """The model spent tokens on thinking."""
    top_logprobs: list[list[tuple[str, float]]] = field(default_factory=list)
    """For each entry of `logprobs`, the likeliest tokens at that place. Only a verdict has them."""


class Backend(Protocol):
    """One model on one server. Safe to call from many threads at once."""

    @property
    def name(self) -> str: ...

    @property
    def window(self) -> int:
        """The context in tokens, the same for every request."""

    @property
    def senses(self) -> frozenset[Sense]: ...

    def complete(self, request: Request, stop: Stop) -> Completion:
        """One attempt, which calls `stop.check()` as the reply streams in.

        Raises `BadReply` for what another attempt may cure, `ServerBusy` for what waiting may
        cure, `RunOn`, `PromptTooLong`, `ModelUnavailable`, or `ModelError` for any other refusal.
        """
