"""What to send as Ollama's `think`, which models obey in different ways."""

from dataclasses import dataclass
from typing import Any

from surefoot.models.backend import Request
from surefoot.models.ollama.api import ModelFacts, OllamaApi


@dataclass(frozen=True)
class ThinkSwitch:
    """The value for each kind of request. Left out, `think` would mean yes."""

    when_wanted: bool | str = False
    for_text: bool | str = False
    for_schema: bool | str = False

    def value_for(self, request: Request) -> bool | str:
        if request.think:
            return self.when_wanted
        return self.for_schema if request.schema else self.for_text


CANNOT_THINK = ThinkSwitch()
"""Ollama refuses to turn on thinking for a model that has none."""
OBEYS = ThinkSwitch(when_wanted=True)
_BY_LEVEL = ThinkSwitch("medium", "low", "low")
"""gpt-oss always thinks. Told not to, it gives an empty reply to any request with a schema."""
_BY_ARCHITECTURE = {"gemma4": OBEYS, "gptoss": _BY_LEVEL, "gpt-oss": _BY_LEVEL}
_TRIAL = "Reply with the one word: yes"
_TRIAL_TOKENS = 16


def think_switch(
    api: OllamaApi, tag: str, facts: ModelFacts, fields: dict[str, Any]
) -> ThinkSwitch:
    """Tries a thinking model of unknown habits once. `fields` are those that it is loaded with.

    Some, such as qwen3:4b, think although told not to, and Ollama then passes their thinking off
    as the reply. Told to think, they have it set apart in a field of its own.
    """
    if not facts.thinks:
        return CANNOT_THINK
    if facts.architecture in _BY_ARCHITECTURE:
        return _BY_ARCHITECTURE[facts.architecture]
    options = fields.get("options", {}) | {"num_predict": _TRIAL_TOKENS, "temperature": 0}
    reply = api.generate(tag, fields | {"prompt": _TRIAL, "think": False, "options": options})
    if reply.get("thinking"):
        return ThinkSwitch(True, True, True)
    if reply.get("done_reason") == "length" or "</think>" in reply.get("response", ""):
        # A schema binds from the first token, so it leaves such a model no place to think.
        return ThinkSwitch(True, True, False)
    return OBEYS
