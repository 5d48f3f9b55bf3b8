"""Collecting a reply while it streams in, and stopping one that goes round in circles."""

import re
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from surefoot.errors import BadReply, RunOn
from surefoot.models.backend import Completion, Request

_PIECES_BETWEEN_LOOKS = 16
_STUCK_CHARACTERS = 600
_REPEATS = re.compile(r"(?s)\A(?=.{240})(.{8,200}?)\1{3}")


class Collector:
    """Ollama and OpenAI's protocol stream the same things, and in the same shape for tokens."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._pieces: list[str] = []
        self._tokens: list[Mapping[str, Any]] = []
        self.thought = False

    def add(self, text: str, thinking: str | None, tokens: Iterable[Mapping[str, Any]]) -> None:
        """Raises `RunOn` if the reply has begun to loop."""
        self.thought |= bool(thinking)
        if thinking and not text:
            return
        self._pieces.append(text)
        self._tokens += tokens
        is_loop = is_stuck if self._request.media else runs_on
        is_due = not len(self._pieces) % _PIECES_BETWEEN_LOOKS
        if is_due and is_loop("".join(self._pieces[-1500:])):
            raise RunOn("The model keeps repeating itself in a reply.")

    def completion(self, ending: str | None, read: int | None, written: int | None) -> Completion:
        """`ending` is the server's reason for ending the reply. The others count tokens."""
        if not ending:
            raise BadReply("the reply ended before it was done")
        tops = [
            [(rival["token"], rival["logprob"]) for rival in token.get("top_logprobs") or ()]
            for token in self._tokens
        ]
        return Completion(
            "".join(self._pieces),
            prompt_tokens=read or 0,
            completion_tokens=written or 0,
            cut_off=ending == "length",
            logprobs=[(token["token"], token["logprob"]) for token in self._tokens],
            thought=self.thought,
            top_logprobs=tops if top_logprobs_for(self._request) else [],
        )


def top_logprobs_for(request: Request) -> int | None:
    """How many of the likeliest tokens to ask for at each place. Some servers allow only five.

    A verdict needs them. It is a request for log-probabilities with no schema, however many
    tokens it leaves for thinking. For any other reply, only a very short one is worth the cost.
    """
    return 5 if request.logprobs and (not request.schema or request.max_tokens <= 16) else None


def runs_on(text: str) -> bool:
    """Whether `text` ends in a loop. One that counts as it goes shows by how well it compresses."""
    tail = text[-1500:].encode(errors="replace")
    if len(tail) >= 1000 and len(zlib.compress(tail)) < len(tail) / 5:
        return True
    repeated = _REPEATS.match(text[:-1000:-1])
    return bool(repeated and text.endswith(repeated[1][::-1] * max(4, 240 // len(repeated[1]))))


def is_stuck(text: str) -> bool:
    """A stricter test for a picture or a clip, since a table or a chorus rightly repeats itself:
    the very same words must fill a long stretch."""
    tail = text[-_STUCK_CHARACTERS:]
    periods = range(1, _STUCK_CHARACTERS // 4)
    return len(tail) == _STUCK_CHARACTERS and any(tail[n:] == tail[:-n] for n in periods)
