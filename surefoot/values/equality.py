"""When two answers are one value: a number with its sign, scale and unit, a date, a name, or a
list of those."""

import datetime
import re
from decimal import Decimal

from surefoot.values.dates import dates_in
from surefoot.values.matching import Token, find, items_of, tokens
from surefoot.values.numbers import Number, as_number, numbers_in
from surefoot.values.terms import STOP_WORDS, terms
from surefoot.values.units import are_alike, unit_named

NOISE = Decimal("1e-11")
_ARTICLES = ("a", "an", "the")
_COUNTED = re.compile(r"(?: [a-z]+){1,3}| [^\W\d]+[/^]\w+")


def agree(one: str, other: str) -> bool:
    ones, others = _items(one), _items(other)
    in_order = len(ones) == len(others) > 1 and all(map(_same, ones, others))
    return in_order or _same(one, other)


def agree_in_value(one: str, other: str) -> bool:
    """For numbers that were worked out, in which a trailing zero and floating-point noise mean
    nothing. One that is given to hundredths or finer also agrees with a longer one that rounds to
    it."""
    first, second = quantity(one), quantity(other)
    if not (first and second) or not are_alike(first[0].unit, second[0].unit):
        return agree(one, other)
    a, b = first[0].value, second[0].value
    places = min(-int(it.as_tuple().exponent) for it in (a, b))
    rounding = Decimal(5).scaleb(-places - 1) if places > 1 and a and b else 0
    return abs(a - b) <= max(abs(a) * NOISE, rounding)


def overlap(one: str, other: str) -> bool:
    """Whether one may be the other with more said. Such answers neither agree nor conflict."""
    short, long = sorted((one, other), key=len)
    return not quantity(short) and all(find(word, long) for word in short.split() if tokens(word))


def quantity(text: str) -> tuple[Number, str] | None:
    """The number that `text` is, with the unit or the thing counted that follows it."""
    number = next(numbers_in(text), None)
    if not number or number.start or re.match(r"0\d", text):
        return None
    rest = text[number.end :]
    is_noun = _COUNTED.fullmatch(rest) and STOP_WORDS.isdisjoint(rest.split())
    if not rest or unit_named(rest) or (is_noun and not any(map(as_number, rest.split()))):
        return number, rest.strip()
    return None


def _same(one: str, other: str) -> bool:
    if (first := quantity(one)) and (second := quantity(other)):
        nouns = [terms(rest) for _, rest in (first, second) if rest and not unit_named(rest)]
        stated = sum(bool(number.unit or rest) for number, rest in (first, second))
        alike = stated < 2 or not nouns or (len(nouns) == 2 and nouns[0] == nouns[1])
        return alike and first[0].equals(second[0])
    if (date := _date(one)) and date == _date(other):
        return True
    ones, others = _words(one), _words(other)
    if not ones:
        return one.strip() == other.strip()
    return len(ones) == len(others) and all(map(Token.equals, ones, others))


def _items(text: str) -> list[str]:
    return [text] if _date(text) else items_of(text)


def _date(text: str) -> datetime.date | None:
    return next((date for date, span in dates_in(text) if span == (0, len(text))), None)


def _words(text: str) -> tuple[Token, ...]:
    """The "A" of "A minor" is no article."""
    found = tokens(text)
    is_article = len(found) > 1 and found[0].key in _ARTICLES and not text.startswith("A ")
    return found[1:] if is_article else found
