"""How much of a prompt a text takes, without the model's tokenizer."""

import re

_PIECE = re.compile(r"[A-Za-z]{1,7}|\S|\n")


def estimate_tokens(text: str) -> int:
    """On the high side: small models spend a token on each digit, and more on a rare letter."""
    return len(_PIECE.findall(text)) + (len(text.encode(errors="replace")) - len(text)) // 2
