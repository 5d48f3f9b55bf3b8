"""Numbers in running text, in digits or in English words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Context, Decimal

from surefoot.values.units import CURRENCIES, are_alike, unit_at_start, unit_named

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SMALL = {word: n for n, word in enumerate(_ONES.split())} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS.split())
}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
ORDINALS = {word: n for n, word in enumerate(_ORDINALS.split(), 1)}
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_AFTER_DIGITS = SCALES | {"dozen": 12, "hundred": 100, "k": 10**3, "m": 10**6, "mn": 10**6}
_AFTER_DIGITS |= {"b": 10**9, "bn": 10**9}

_BELOW_100 = (
    rf"(?:(?:{'|'.join(_TENS.split())})(?:[- ](?:{'|'.join(_ONES.split()[1:10])})\b)?"
    rf"|{'|'.join(_ONES.split())})\b"
)
_BELOW_1000 = rf"(?:(?:{_BELOW_100}|a) hundred\b(?: (?:and )?{_BELOW_100})?|{_BELOW_100})"
_SCALE = rf"(?:{'|'.join(SCALES)})\b"
_NUMBER = re.compile(
    # A hyphen after a word or a digit joins or spans; only elsewhere is it a sign.
    rf"(?P<sign>(?<![\w)%.,-])[-−–](?=[{CURRENCIES}]?\.?\d)|(?<!\d )\b(?:minus|negative) )?"
    rf"(?:(?P<currency>[{CURRENCIES}] ?)?"
    r"(?<!\d)(?P<digits>\d{1,3}(?:[,\u00a0\u202f\u2009]\d{3})+(?!,?\d)(?:\.\d+)?"
    r"|\d{1,40}(?:\.\d+)?(?!\d)|(?<![\w.)\]])\.\d+)"
    # "5m" is a length and "5B" a seat, unless they are money.
    rf"(?P<scale>\s(?:{_SCALE}|dozen\b|hundred\b)|(?(currency)[mb]|(?-i:M))\b|k\b| ?[mb]n\b)?"
    rf"|\b(?P<words>(?:(?:{_BELOW_1000}|a) {_SCALE}(?: (?:and )?(?={_BELOW_1000}))?){{1,4}}"
    rf"{_BELOW_1000}?|{_BELOW_1000}))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Number:
    value: Decimal
    start: int
    end: int
    """The span takes in a sign, a currency in front and a scale, but no unit behind."""
    scale: int = 1
    """1000000 for "2.5 million", whose value is 2500000."""
    unit: str = ""

    def equals(self, other: "Number") -> bool:
        """An unstated unit fits any. With none at all, 3.1 and 3.10 may be two versions."""
        if self.value != other.value or not are_alike(self.unit, other.unit):
            return False
        measured = self.unit or other.unit or self.value == self.value.to_integral()
        return bool(measured) or self.value.as_tuple() == other.value.as_tuple()


def numbers_in(text: str) -> Iterator[Number]:
    for match in _NUMBER.finditer(text):
        scale = _AFTER_DIGITS.get((match["scale"] or "").strip().lower(), 1)
        digits = match["digits"]
        value = Decimal(re.sub(r"[^\d.]", "", digits) if digits else _from_words(match["words"]))
        value = value.copy_negate() if match["sign"] else value
        unit = unit_named(match["currency"] or "") or unit_at_start(text[match.end() :][:16])
        yield Number(value * scale if scale > 1 else value, *match.span(), scale, unit)


def as_number(text: str) -> Number | None:
    """The number that `text` is, a percent sign aside."""
    text = text.strip()
    first = next(numbers_in(text), None)
    return first if first and not first.start and not text[first.end :].strip("% ") else None


def denoised(value: Decimal) -> Decimal:
    """What a float stands for: 75 for 75.0, and 0.3 for 0.30000000000000004."""
    near = Context(prec=13).normalize(value)
    if (
        len(value.as_tuple().digits) > 14
        and value != value.to_integral()
        and len(near.as_tuple().digits) < 11
    ):
        return near
    return value.to_integral() if value == value.to_integral() else value


def _from_words(words: str) -> int:
    total = group = 0
    for word in re.findall(r"\w+", words.lower()):
        if word == "hundred":
            group = max(group, 1) * 100
        elif word in SCALES:
            total, group = total + max(group, 1) * SCALES[word], 0
        else:
            group += SMALL.get(word, 0)
    return total + group
