"""Whether an answer stands in a text: as whole words, or as an equal number."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from surefoot.values.numbers import Number, numbers_in
from surefoot.values.terms import CJK, fold

Span = tuple[int, int]
_WORD = re.compile(
    rf"[{CJK}]|(?:[^\W_{CJK}]|[\u0300-\u036f\u0900-\u0963])+(?:\+\+|[+#](?![\w+])|[♯♭♮])?"
)
_LIST_SEPARATOR = re.compile(r"\s*;\s*|,\s+(?:and\s+)?|,(?!\d{3}(?!\d))|\s+and\s+")


@dataclass(frozen=True)
class Token:
    key: str | Number
    start: int
    end: int

    def equals(self, other: "Token") -> bool:
        if isinstance(self.key, Number) and isinstance(other.key, Number):
            return self.key.equals(other.key)
        return self.key == other.key


@lru_cache(maxsize=256)
def tokens(text: str) -> tuple[Token, ...]:
    """Words without case or accents, and numbers by value. "A380" and "007" are words."""
    found: list[Token] = []
    position = 0

    def words_until(end: int) -> None:
        found.extend(Token(fold(m[0]), *m.span()) for m in _WORD.finditer(text, position, end))

    for number in numbers_in(text):
        start, end = number.start, number.end
        if not re.match(r"[A-Za-z][\d.]|.?\b0\d", text[start - 1 : end] if start else text[:end]):
            words_until(start)
            found.append(Token(number, start, end))
            position = end
    words_until(len(text))
    return tuple(found)


def find_all(answer: str, text: str) -> Iterator[Span]:
    wanted, symbol = tokens(answer), answer.strip()
    if not wanted:
        if len(symbol) == 1 and unicodedata.category(symbol).startswith("S") and symbol in text:
            yield text.index(symbol), text.index(symbol) + 1
        return
    have = tokens(text)
    for start in range(len(have) - len(wanted) + 1):
        if all(have[start + n].equals(token) for n, token in enumerate(wanted)):
            yield have[start].start, have[start + len(wanted) - 1].end


def find(answer: str, text: str) -> Span | None:
    return next(find_all(answer, text), None)


def items_of(answer: str) -> list[str]:
    return [item.strip() for item in _LIST_SEPARATOR.split(answer) if item.strip()]
