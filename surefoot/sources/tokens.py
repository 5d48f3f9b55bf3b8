"""How much of a prompt a text takes, without the model's tokenizer."""

import re

_PIECE = re.compile(r"[A-Za-z]{1,7}|\S|\n| (?=\d)")


def estimate_tokens(text: str) -> int:
    """Close for prose and numbers, low for rare words. The server refuses a prompt that is too
    long after all, and it is then built again with less in it."""
    return len(_PIECE.findall(text)) + (len(text.encode(errors="replace")) - len(text)) // 2
