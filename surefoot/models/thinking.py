"""Separating a reply from the thinking that came with it."""

import re
from dataclasses import replace

from surefoot.models.backend import Completion

# Some templates open the block in the prompt, and a reply that is cut off never closes it.
_THINKING = re.compile(r"\A.*?</think>\s*|\s*<think>.*", re.DOTALL)


def without_thinking(completion: Completion) -> Completion:
    """The reply alone. Its log-probabilities are kept only if they cover all of it."""
    text = _THINKING.sub("", completion.text)
    # A model that hides its thinking shows it only by spending every token and saying nothing.
    hidden = completion.cut_off and not completion.text
    thought = completion.thought or hidden or text != completion.text
    tokens = completion.logprobs
    start = "".join(token for token, _ in tokens).rfind(text.strip()) if text.strip() else -1
    dropped = 0
    if start < 0:
        # The tokens may garble a letter that spans two of them, though none is missing.
        is_whole = not thought and len(tokens) >= completion.completion_tokens - 1
        dropped = 0 if is_whole else len(tokens)
    while dropped < len(tokens) and len(tokens[dropped][0]) <= start:
        start -= len(tokens[dropped][0])
        dropped += 1
    return replace(
        completion,
        text=text,
        logprobs=tokens[dropped:],
        top_logprobs=completion.top_logprobs[dropped:],
        thought=thought,
    )
