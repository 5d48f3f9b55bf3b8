"""The unit that stands beside a number in its line."""

import re
from functools import cache

from surefoot.values.units import CURRENCIES, unit_named

_LOCAL_SIGNS = {
    **{"RM": "MYR", "Rp": "IDR", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "lei": "RON"},
    **{"円": "JPY", "원": "KRW", "руб": "RUB", "Rs": "", "kr": "", "Fr": "", "元": ""},
}
"""With the currency's code, unless several currencies share the sign."""
_SIGN = rf"[A-Z]{{0,2}}[{CURRENCIES}₩₽₺₪₫฿₱₦]"
_BEFORE = re.compile(rf"(?<![^\W\d])({_SIGN}|[^\W\d]{{2,3}})\.? {{0,2}}-?$")
_AFTER = re.compile(rf"\)?[ \u00a0-]?({_SIGN}|%|°?[^\W\d]+(?:/\w+)?)")


def unit_beside(text: str, start: int, end: int) -> str:
    """As the text writes it. Empty if no known unit or currency touches `text[start:end]`."""
    digit = re.search(r"\d", text[start:end])
    before = _BEFORE.search(text[: start + (digit.start() if digit else 0)][-12:])
    if before and _is_money(before[1]):
        return before[1]
    after = _AFTER.match(text, end)
    return after[1] if after and (unit_named(after[1]) or _is_money(after[1])) else ""


def plain_unit(unit: str) -> str:
    """One name for all spellings of a unit."""
    unit = _LOCAL_SIGNS.get(unit) or unit
    return unit_named(unit) or unit.casefold().removesuffix("s")


def _is_money(word: str) -> bool:
    return bool(re.fullmatch(_SIGN, word)) or word in _LOCAL_SIGNS or word in _codes()


@cache
def _codes() -> set[str]:
    from babel.numbers import list_currencies

    return list_currencies()
