"""Whether an answer stands in a text: as whole words, or as an equal number."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from surefoot.evidence.numbers import as_number, numbers_in
from surefoot.evidence.terms import CJK, fold

Span = tuple[int, int]
_WORD = re.compile(rf"[{CJK}]|(?:[^\W_{CJK}]|[\u0300-\u036f\u0900-\u0963])+(?:\+\+|[+#](?![\w+]))?")
_LIST_SEPARATOR = re.compile(r"\s*;\s*|,\s+(?:and\s+)?|,(?!\d{3}\b)|\s+and\s+")
MAX_EXTRA_WORDS = 5
_ARTICLES = {"a", "an", "the"}


@dataclass(frozen=True)
class Token:
    key: str | Decimal
    start: int
    end: int
    unscaled: Decimal | None = None
    """2.5 for "2.5 million": the answer when the question asks in millions."""


@lru_cache(maxsize=256)
def tokens(text: str) -> tuple[Token, ...]:
    """Words without case or accents, and numbers by value. "A380" and "007" are words."""
    found: list[Token] = []
    position = 0

    def words_until(end: int) -> None:
        found.extend(Token(fold(m[0]), *m.span()) for m in _WORD.finditer(text, position, end))

    for number in numbers_in(text):
        written = text[number.start : number.end]
        glued = number.start > 0 and re.match(r"[A-Za-z]", text[number.start - 1])
        if glued or re.match(r"0\d", written):
            continue
        words_until(number.start)
        unscaled = number.value / number.scale if number.scale > 1 else None
        found.append(Token(number.value, number.start, number.end, unscaled))
        position = number.end
    words_until(len(text))
    return tuple(found)


def find(answer: str, text: str) -> Span | None:
    wanted = [token.key for token in tokens(answer)]
    if not wanted:
        symbol = answer.strip()
        is_symbol = len(symbol) == 1 and unicodedata.category(symbol).startswith("S")
        return (
            (text.index(symbol), text.index(symbol) + 1) if is_symbol and symbol in text else None
        )
    have = tokens(text)
    for start in range(len(have) - len(wanted) + 1):
        if all(have[start + n].key == key for n, key in enumerate(wanted)):
            return have[start].start, have[start + len(wanted) - 1].end
    return None


def find_unscaled(answer: str, text: str) -> Span | None:
    number = as_number(answer)
    return next(
        ((t.start, t.end) for t in tokens(text) if number and t.unscaled == number.value), None
    )


def items_of(answer: str) -> list[str]:
    return [item.strip() for item in _LIST_SEPARATOR.split(answer) if item.strip()]


def gist(answer: str) -> tuple[str | Decimal, ...]:
    """Equal for two spellings of one answer."""
    keys = tuple(token.key for token in tokens(answer))
    return tuple(key for key in keys if key not in _ARTICLES) or keys or (answer.strip(),)


def agree(one: str, other: str, *, exactly: bool) -> bool:
    """Whether two answers are the same or, unless `exactly`, one only says more of the same."""
    if gist(one) == gist(other):
        return True
    if exactly:
        return False
    short, long = sorted((one, other), key=len)
    items = items_of(short), items_of(long)
    if len(items[0]) > 1 and sorted(map(str, map(gist, items[0]))) == sorted(
        map(str, map(gist, items[1]))
    ):
        return True
    shorter_list = len(items[1]) > len(items[0]) and re.search(r"\band\b|;|,.*,", long)
    negated = {"not", "no", "never", "non"} & (set(gist(long)) - set(gist(short)))
    close = len(gist(long)) - len(gist(short)) <= MAX_EXTRA_WORDS
    return bool(find(short, long)) and close and not shorter_list and not negated
