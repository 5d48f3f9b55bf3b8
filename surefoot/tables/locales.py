"""What Babel knows: how a locale writes numbers and dates, and the months in many languages."""

import re
from collections.abc import Collection
from functools import cache

from surefoot.errors import UsageError
from surefoot.tables.reading import Convention

_ENGLISH = "january february march april may june july august september october november december"
MONTHS = {"sept": 9} | {
    spelling: n for n, name in enumerate(_ENGLISH.split(), 1) for spelling in (name, name[:3])
}
LOCALES_OFFERED = ("en_US", "en_GB", "de_DE")
"""One for each way that a decimal mark and an order of day and month go together."""
_LANGUAGES = "de de_AT fr es pt it nl sv da nb fi pl cs sk hr sl hu ro tr id ca ru uk bg el"


@cache
def conventions_of(locale: str | None) -> frozenset[Convention]:
    if not locale:
        return frozenset()
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        known = Locale.parse(locale.replace("-", "_"))
    except (ValueError, UnknownLocaleError) as error:
        raise UsageError(
            f'"{locale[:40]}" is no locale. Name a language and a country, as in de_DE or en_GB.'
        ) from error
    point: Convention = "," if get_decimal_symbol(known) == "," else "."
    order = "".join(re.findall("[yMd]", known.date_formats["short"].pattern))
    # Where the year comes first, the locale says nothing about 03/04/2024.
    orders: dict[str, set[Convention]] = {"d": {"day"}, "M": {"month"}}
    return frozenset({point} | orders.get(order[:1], set()))


def months_named(words: Collection[str]) -> dict[str, int]:
    """By the language that knows most of the words. `listopad` alone is October or November."""
    if sum(word in MONTHS for word in words) == len(words):
        return MONTHS
    known = [MONTHS, *map(_months, _LANGUAGES.split())]
    readings = [{word: months[word] for word in words if word in months} for months in known]
    most = max(map(len, readings))
    first, *others = [reading for reading in readings if len(reading) == most]
    return {word: n for word, n in first.items() if all(it.get(word, n) == n for it in others)}


@cache
def _months(language: str) -> dict[str, int]:
    from babel import Locale

    months = Locale.parse(language).months
    named = {
        name.lower().rstrip("."): n
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for n, name in months[context][width].items()
    }
    short = {
        name[:3]: n
        for name, n in named.items()
        if all(m == n for other, m in named.items() if other[:3] == name[:3])
    }
    return short | named
