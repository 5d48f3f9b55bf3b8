"""How fast the model reads and writes, and so how long the course's tasks will take."""

import secrets
import time

from surefoot.course.checks.findings import Shortfall
from surefoot.models.backend import Backend, Completion, Request
from surefoot.models.outages import wait_out
from surefoot.models.thinking import without_thinking
from surefoot.settings import Settings
from surefoot.sources.tokens import estimate_tokens
from surefoot.stop import Stop

COURSE_TASKS = 20
TOKENS_READ, TOKENS_WRITTEN = 3400, 640
"""For one task: the means of the `pages` benchmark, whose tasks search the web and read tables."""
TOO_MANY_MINUTES = 180
_READING = "The ferry leaves the north quay at nine and calls at three islands before noon. " * 25
_WRITING = "Tell a long story about a goat."
_TOKENS_TO_WRITE = 64


def speed(backend: Backend, settings: Settings) -> str:
    # A server would reuse its work on a prompt that began like an earlier one.
    prompt = f"{secrets.token_hex(4)} {_READING}"
    reply, seconds = _timed(backend, settings, prompt, 1)
    read = (reply.prompt_tokens or estimate_tokens(prompt)) / seconds
    reply, seconds = _timed(backend, settings, _WRITING, _TOKENS_TO_WRITE)
    written = (reply.completion_tokens or max(1, estimate_tokens(reply.text))) / seconds
    minutes = COURSE_TASKS * (TOKENS_READ / read + TOKENS_WRITTEN / written) / 60
    found = (
        f"It reads {read:,.0f} tokens a second and writes {written:,.1f}. {COURSE_TASKS} typical"
        f" web tasks would take it about {_duration(minutes)}; hard ones take longer."
    )
    if reply.thought:
        raise Shortfall(
            f"{found} This model also thinks before every reply, which can take several times as"
            " long. One that does not is quicker."
        )
    if minutes > TOO_MANY_MINUTES:
        raise Shortfall(f"{found} Use a GPU, a smaller model, or a model on another server.")
    return found


def _timed(
    backend: Backend, settings: Settings, prompt: str, most: int
) -> tuple[Completion, float]:
    """This goes past `Session`, which would give a thinking model thousands of tokens more."""

    def attempt() -> tuple[Completion, float]:
        started = time.perf_counter()
        reply = backend.complete(Request([("user", prompt)], most), Stop(settings.call_deadline))
        return without_thinking(reply), time.perf_counter() - started

    return wait_out(attempt, Stop())


def _duration(minutes: float) -> str:
    if minutes < 1.5:
        return "a minute"
    return f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:.1f} hours"
