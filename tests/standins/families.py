"""The habits of some real models on Ollama, as its source and its bug reports describe them.

`FakeOllama` gives them to any model whose name begins with a key of `FAMILIES`.
"""

from collections.abc import Callable
from dataclasses import dataclass

THOUGHT = ["Okay", ",", " the", " user", " asks", ".", "\n", "Yes", " or", " no", "?", "\n"] * 3
"""What each of them thinks, token by token. It has words that could pass for a verdict."""


@dataclass(frozen=True)
class Family:
    architecture: str = "fake"
    thinking: Callable[[bool | str | None, bool], str | None] | None = None
    """From `think` and whether there is a schema, to where the thinking goes: `field`, `content`,
    `instead` of any reply, or None."""
    takes_levels: bool = False
    presence_penalty: float = 0.0
    oldest_ollama: tuple[int, ...] = (0,)


def _gpt_oss(think, has_schema):
    return "instead" if think is False and has_schema else "field"


def _qwen3_4b(think, has_schema):
    if think is False:
        return None if has_schema else "content"
    return "field"


FAMILIES = {
    "gemma4:e4b-it-qat": Family("gemma4", oldest_ollama=(0, 30, 5)),
    "gemma4:e2b-it-qat": Family("gemma4", oldest_ollama=(0, 30, 5)),
    "gemma4:": Family("gemma4", oldest_ollama=(0, 20)),
    "gpt-oss": Family("gptoss", _gpt_oss, takes_levels=True),
    "qwen3:4b-instruct": Family("qwen3"),
    "qwen3:4b": Family("qwen3", _qwen3_4b),
    "qwen3.6": Family("qwen35", presence_penalty=1.5),
}


def family_of(name):
    return next((it for start, it in FAMILIES.items() if name.startswith(start)), Family())
