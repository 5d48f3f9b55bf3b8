"""How much of a prompt a text takes, without the model's tokenizer."""

import re

# The second range holds the alphabets from Greek and Cyrillic to Hebrew and Arabic.
_PIECE = re.compile(r"[A-Za-z]{1,7}|[\u0370-\u06ff]{1,3}|\S|\n| (?=\d)")


def estimate_tokens(text: str) -> int:
    """Close for prose and numbers, low for rare words and scripts. The server refuses a prompt
    that is too long after all, and it is then built again with less in it."""
    return len(_PIECE.findall(text))
