"""Numbers in running text, in digits or in English words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Context, Decimal

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SMALL = {word: n for n, word in enumerate(_ONES.split())} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS.split())
}
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}

_BELOW_100 = (
    rf"(?:(?:{'|'.join(_TENS.split())})(?:[- ](?:{'|'.join(_ONES.split()[1:10])})\b)?"
    rf"|{'|'.join(_ONES.split())})\b"
)
_BELOW_1000 = rf"(?:(?:{_BELOW_100}|a) hundred\b(?: (?:and )?{_BELOW_100})?|{_BELOW_100})"
_SCALE = rf"(?:{'|'.join(SCALES)})\b"
_NUMBER = re.compile(
    # A hyphen after a word or a digit joins or spans; only elsewhere is it a sign.
    r"(?P<sign>(?<![\w)%.,-])[-−–](?=[$€£¥]?\.?\d)[$€£¥]?)?"
    r"(?<!\d)(?P<digits>\d{1,3}(?:[,\u00a0\u202f\u2009]\d{3})+(?!,?\d)(?:\.\d+)?"
    r"|\d{1,40}(?:\.\d+)?(?!\d)|(?<![\w.)\]])\.\d+)"
    rf"(?:\s(?P<scale>{_SCALE}))?"
    rf"|\b(?P<words>(?:(?:{_BELOW_1000}|a) {_SCALE}(?: (?:and )?(?={_BELOW_1000}))?){{1,4}}"
    rf"{_BELOW_1000}?|{_BELOW_1000})",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Number:
    value: Decimal
    start: int
    end: int
    scale: int = 1
    """1000000 for "2.5 million", whose value is 2500000."""


def numbers_in(text: str) -> Iterator[Number]:
    for match in _NUMBER.finditer(text):
        if match["words"]:
            yield Number(Decimal(_from_words(match["words"])), *match.span())
            continue
        scale = SCALES.get((match["scale"] or "").lower(), 1)
        value = Decimal(("-" if match["sign"] else "") + re.sub(r"[^\d.]", "", match["digits"]))
        yield Number(value * scale if scale > 1 else value, *match.span(), scale)


def as_number(text: str) -> Number | None:
    """The number that `text` is, a currency or percent sign aside."""
    bare = text.strip().lstrip("$€£¥").rstrip("%").strip()
    first = next(numbers_in(bare), None)
    return first if first and (first.start, first.end) == (0, len(bare)) else None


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
