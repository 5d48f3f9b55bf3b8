"""Units of measure and currencies, each under one name however it is written."""

import re

_SPELLINGS = """
$|usd|dollar €|eur|euro £|gbp pound lb ¥|jpy|yen ₹|inr|rupee %|percent|percentage
km|kilometer|kilometre m|meter|metre cm|centimeter|centimetre mm|millimeter|millimetre
mi|mile ft|foot|feet yd|yard inch|inches kg|kilogram|kilo g|gram mg|milligram oz|ounce
t|ton|tonne l|liter|litre ml|milliliter|millilitre gal|gallon h|hr|hour min|minute sec|second
day week month yr|year mph km/h|kph m/s m/h °c|celsius °f|fahrenheit
"""
_NAMES = {word: group.split("|")[0] for group in _SPELLINGS.split() for word in group.split("|")}
CURRENCIES = "$€£¥₹"
_WORD = re.compile(rf"[{CURRENCIES}%]|°?[^\W\d]+(?:[/^]\w+)?")


def unit_named(word: str) -> str:
    """Empty if `word` is no unit that is known here."""
    word = word.strip().lower()
    return _NAMES.get(word) or (_NAMES.get(word.removesuffix("s"), "") if len(word) > 2 else "")


def are_alike(one: str, other: str) -> bool:
    """An unstated unit fits any, and "pound" fits both the weight and the money."""
    return len({one, other} - {""}) < 2 or {one, other} in ({"pound", "£"}, {"pound", "lb"})


def unit_at_start(text: str) -> str:
    word = _WORD.match(text.lstrip(" -\u00a0"))
    return unit_named(word[0]) if word else ""


def unit_among(words: str) -> str:
    """The one unit that they name, as "millions of euros" does. Of a rate, none."""
    named = set(filter(None, map(unit_named, _WORD.findall(words))))
    return named.pop() if len(named) == 1 else ""
