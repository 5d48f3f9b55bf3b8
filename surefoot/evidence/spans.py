"""The stretches of some lines that could be a short answer, for constrained decoding."""

import re
from collections.abc import Iterable

from surefoot.evidence.questions import offers_choice
from surefoot.evidence.terms import CJK, STOP_WORDS, terms

UNKNOWN = "unknown"
MAX_WORDS = 12
MAX_SPANS = 2500
_CLAUSE_END = re.compile(r"""[;()\[\]"“”—\\]|:\s""")
_UNSPACED = re.compile(f"[{CJK}]")
_OPENERS = {"a", "an", "the"}


def spans_of(lines: Iterable[str], question: str) -> list[str] | None:
    """None if there would be too many, or if spaces do not mark off the script's words."""
    found: dict[str, None] = {}
    for line in lines:
        if len(_UNSPACED.findall(line)) > len(line) / 4:
            return None
        for clause in _CLAUSE_END.split(line):
            words = clause.split()
            for start, first in enumerate(words):
                if first in STOP_WORDS - _OPENERS:
                    continue
                for end in range(start + 1, min(start + MAX_WORDS, len(words)) + 1):
                    span = _trimmed(" ".join(words[start:end]))
                    if span and span.split()[-1] not in STOP_WORDS:
                        found[span] = None
        if len(found) > MAX_SPANS:
            return None
    return [span for span in found if not only_echoes(span, question)]


def only_echoes(answer: str, question: str) -> bool:
    """Whether the answer has no word but the question's, which offers no choice among them."""
    own = set(terms(answer))
    return bool(own) and own <= set(terms(question)) and not offers_choice(question)


def is_unknown(answer: str) -> bool:
    return answer.strip(" .").lower() in ("", UNKNOWN)


def _trimmed(span: str) -> str:
    bare = span.lstrip(", ").rstrip(",: ")
    # "D.C." keeps its full stop.
    return bare if re.search(r"\.\w\.$", bare) else bare.rstrip(".?! ")
