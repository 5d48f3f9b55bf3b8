"""Rules for comparing an answer with a label. Pure, and independent of any agent."""

import re
import string
from collections import Counter
from collections.abc import Callable

Rule = Callable[[str, str], bool]
"""(answer, label)"""

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")
_SEPARATOR = re.compile("[,;]")


def course_match(answer: str, label: str) -> bool:
    return answer.strip().lower() == label.strip().lower()


def gaia_match(answer: str, label: str) -> bool:
    """The label's shape picks the comparison: a number, then a list, then a string."""
    if _number(label) is not None:
        return _item_match(answer, label)
    if _SEPARATOR.search(label):
        answers, labels = _SEPARATOR.split(answer), _SEPARATOR.split(label)
        return len(answers) == len(labels) and all(map(_item_match, answers, labels))
    return _squeezed(answer.translate(_NO_PUNCTUATION)) == _squeezed(
        label.translate(_NO_PUNCTUATION)
    )


def exact_match(answer: str, label: str) -> bool:
    """SQuAD's: case, ASCII punctuation, articles and spacing do not count."""
    return squad_words(answer) == squad_words(label)


def token_f1(answer: str, label: str) -> float:
    given, wanted = squad_words(answer), squad_words(label)
    shared = (Counter(given) & Counter(wanted)).total()
    return 2 * shared / (len(given) + len(wanted)) if shared else 0.0


def squad_words(text: str) -> list[str]:
    words = _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()
    # Otherwise the labels `A` and `+` would both be empty, and equal.
    return words or text.lower().split()


def _item_match(answer: str, label: str) -> bool:
    if (wanted := _number(label)) is not None:
        return _number(re.sub("[$%,]", "", answer)) == wanted
    return _squeezed(answer) == _squeezed(label)


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
