"""Giving back the characters that a model's vocabulary lacks, and that it copies as a blank."""

import re
from collections.abc import Callable, Collection

BLANK = "\ufffd"
_WORD_WITH_A_BLANK = re.compile(rf"(?<!\w)\w*{BLANK}[\w{BLANK}]*")


def spelt_out(
    ask: Callable[[str], tuple[str, float]], prompt: str, unknown: Collection[str]
) -> tuple[str, float]:
    """`ask(prompt)`, with each blank filled from the word of `prompt` that was copied.

    `unknown` holds the stretches of `prompt` that the model sees as a blank. One that cannot be
    filled stays in the reply.
    """
    reply, confidence = ask(prompt)
    blank = f"(?:{'|'.join(map(re.escape, sorted(unknown))) or BLANK})"

    def originals(word: str) -> list[str]:
        pattern = blank.join(map(re.escape, word.split(BLANK)))
        return list(dict.fromkeys(re.findall(rf"(?<!\w){pattern}(?!\w)", prompt)))

    def fill(word: re.Match[str]) -> str:
        return found[0] if len(found := originals(word[0])) == 1 else word[0]

    # Two Greek or Chinese words look alike to the model, so it is asked again with a name for each.
    groups = map(originals, _WORD_WITH_A_BLANK.findall(reply))
    if alike := list(dict.fromkeys(word for group in groups if len(group) > 1 for word in group)):
        names = {word: f"Xo{number}" for number, word in enumerate(alike, 1)}
        reply, confidence = ask(_replaced(prompt, names))
        reply = _replaced(reply, {name: word for word, name in names.items()})
    return _WORD_WITH_A_BLANK.sub(fill, reply), confidence


def _replaced(text: str, words: dict[str, str]) -> str:
    any_of = "|".join(map(re.escape, words))
    return re.sub(rf"(?<!\w)(?:{any_of})(?!\w)", lambda found: words[found[0]], text)
