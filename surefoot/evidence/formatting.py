"""An answer in the form that was asked for. Nothing here may change its value."""

import re
from dataclasses import dataclass, replace
from decimal import MAX_PREC, Context, Decimal

from surefoot.evidence.asked import Asked, asked_in
from surefoot.evidence.dates import rewritten
from surefoot.evidence.numbers import SCALES, Number, as_number, denoised, numbers_in
from surefoot.evidence.terms import fold, terms

_PREFIX = re.compile(
    r"^\W*(?:(?:the |my )?final answer(?: is)?\W*?[:\s]|(?:the )?answer(?: is |\s*:))"
    r"(?:\*\*\s)?[\s:]*",
    re.IGNORECASE,
)
_WRAPPED = re.compile(r"""(\*\*|`|")([^*`"]+)\1|“([^“”]+)”""")
_BRACKETED = re.compile(r"[\[{]([^\[\]{}]+)[\]}]")
_ABBREVIATED = re.compile(r"(?:\.\w|\b[A-Z]|\b(?:Jr|Sr|Inc|Ltd|Co|Corp|Bros|St|etc)|\.)\.$")
_UNITS = [
    set(group.split("|"))
    for group in re.findall(
        r"\S+",
        """$|usd|dollar €|eur|euro £|gbp|pound|lb %|percent|percentage km|kilometer|kilometre
        m|meter|metre cm|centimeter|centimetre mm|millimeter|millimetre mi|mile ft|foot|feet
        kg|kilogram g|gram l|liter|litre h|hr|hour min|minute sec|second day week month year
        mph km/h °|°c|°f|degree""",
    )
]
_TITLES = {"mr", "mrs", "ms", "dr", "prof", "sir", "dame", "jr", "sr", "ii", "iii", "iv"}
_PARTICLES = {"van", "von", "de", "der", "den", "del", "della", "di", "da", "du", "la", "le", "bin"}


@dataclass(frozen=True)
class Format:
    question: str
    is_list: bool = False
    """The plan expects several items."""
    strict: bool = False
    """GAIA's conventions hold although the question is silent: numbers as digits, no units."""
    evidence: str = ""
    """The cited text, which tells whether a value is already in the asked scale or name part."""


def tidy(answer: str) -> str:
    """Without a "FINAL ANSWER" prefix, wrapping marks or a closing full stop."""
    text = " ".join(answer.split())
    text = _PREFIX.sub("", text) or text
    for _ in range(2):
        if text.endswith(".") and not _ABBREVIATED.search(text):
            text = text[:-1].rstrip()
        if wrapped := _WRAPPED.fullmatch(text):
            text = (wrapped[2] or wrapped[3]).strip()
    return text


def format_answer(answer: str, wanted: Format) -> str:
    asked = asked_in(wanted.question)
    text = tidy(answer)
    if asked.date_pattern:
        text = _with_dates(text, asked.date_pattern)
    items = _items(text, asked) if asked.is_list or wanted.is_list else [text]
    items = [_number(item, asked, wanted) or _name(item, asked, wanted.evidence) for item in items]
    if asked.unpunctuated:
        items = [item if as_number(item) else _unpunctuated(item) for item in items]
    text = asked.separator.join(_ordered(items, asked))
    return {"lower": text.lower(), "upper": text.upper(), None: text}[asked.case]


def may_stand_for(answer: Decimal, number: Number, asked: Asked) -> bool:
    """Whether `answer` is `number`, rounded or scaled as asked."""
    value = denoised(number.value)
    values = {value, value / SCALES[asked.scale]} if asked.scale else {value}
    if asked.rounds and asked.decimals is None and not asked.figures:
        # As in "to the nearest picometre": the model picks the place, and code checks the digits.
        asked = replace(asked, decimals=-int(answer.as_tuple().exponent))
    return answer in values | {_rounded(value, asked) for value in values}


def _with_dates(text: str, pattern: str) -> str:
    for date, (start, end) in sorted(rewritten(text, pattern), key=lambda it: it[1], reverse=True):
        text = text[:start] + date + text[end:]
    return text


def _unpunctuated(item: str) -> str:
    """The marks in "O'Brien", "well-known" and "3.5" stay."""
    marks = r"""[;:!?"“”()]|(?<!\d)[.,]|[.,](?!\d)|(?<!\w)'|'(?!\w)"""
    return " ".join(re.sub(marks, "", item).split())


def _items(text: str, asked: Asked) -> list[str]:
    if bracketed := _BRACKETED.fullmatch(text):
        text = re.sub(
            r"""(?:^|(?<=[,;]))\s*(['"])(.*?)\1\s*(?=[,;]|$)""", r" \2", bracketed[1]
        ).strip()
    if ";" in text:
        return [item.strip() for item in text.split(";") if item.strip()]
    if as_number(text) and not (asked.is_list and text.count(",") > 1):
        return [text]
    # "Washington, D.C.", "Davis, Jr." and "May 5, 1990" are one item each.
    kept = r"(?!\s*(?:(?:[A-Z]\.){2}|(?:Jr|Sr|Inc|Ltd)\b))"
    comma = r",\s+" if ", " in text and re.search(r"\d,\d{3}\b", text) else r",\s*"
    items: list[str] = []
    for item in filter(None, map(str.strip, re.split(comma + kept, text))):
        if items and re.fullmatch(r"[A-Z][a-z]+ \d\d?,\d{4}", f"{items[-1]},{item}"):
            items[-1] += f", {item}"
        else:
            items.append(item.removeprefix("and ") if items else item)
    return items or [text]


def _number(item: str, asked: Asked, wanted: Format) -> str | None:
    number = next(numbers_in(item), None)
    if not number:
        return None
    before, written, after = (
        item[: number.start],
        item[number.start : number.end],
        item[number.end :],
    )
    if before.strip() not in ("", "$", "€", "£") or re.match(r"0\d", written):
        return None
    bare = wanted.strict or asked.digits or asked.scale or asked.decimals is not None
    how_much = re.search(r"\bhow (?:many|much|long|far|old)\b|\bnumber\b", wanted.question, re.I)
    in_words = not re.search(r"\d", written)
    if in_words and not (bare and (how_much or not wanted.strict)):
        return None
    units = [unit for unit in (before.strip(), after.strip()) if unit]
    if units and not all(_is_spare(unit, wanted, bool(bare), bool(how_much)) for unit in units):
        return None
    if number.scale > 1 and not bare:
        return None
    value = number.value
    if asked.scale and (number.scale > 1 or _is_absolute(number, asked.scale, wanted.evidence)):
        value /= SCALES[asked.scale]
    if value != number.value or number.scale > 1:
        value = value.normalize()
    return format(_rounded(value, asked), ",f" if asked.commas else "f")


def _is_spare(unit: str, wanted: Format, bare: bool, how_much: bool) -> bool:
    """A unit goes only when the number means the same without it."""
    question = wanted.question.lower()
    if re.search(r"\b(?:includ\w+|with) (?:the |its |a )?(?:units?|\S+ (?:sign|symbol))", question):
        return False
    named = re.findall(
        r"\b(?:in|many|what|thousands of|millions of) (?:an? )?([^\s?.,)]+)", question
    )
    asked_units = [g for g in _UNITS for word in named if {word, word.removesuffix("s")} & g]
    own = next((g for g in _UNITS if {unit.lower(), unit.lower().removesuffix("s")} & g), None)
    if own is None:
        return bare and (
            bool(re.search(rf"\bin {re.escape(unit.lower())}(?![\w^/])", question))
            or (how_much and _is_counted(unit, question))
        )
    return bare and (own in asked_units or not asked_units)


def _is_counted(words: str, question: str) -> bool:
    """Whether they only name what the question counts, as "studio albums" does "albums"."""
    if set(terms(words)) <= set(terms(question)):
        return bool(terms(words))
    changes_it = re.search(
        r"(?i)\b(?:dozen|hundred|pairs?|half|and|or|of|to|[kmb])\b|[^a-z ]", words
    )
    return not changes_it and terms(words)[-1] in terms(question)


def _is_absolute(number: Number, scale: str, evidence: str) -> bool:
    """Whether the evidence gives this very number in ones, not in the asked scale."""
    factor = SCALES[scale]
    hint = rf"{scale}|\b000s|['’$(]000|\b(?:{factor}|{factor:_}|1e\d+|[kmb]n?\))"
    stated = any(found.value == number.value for found in numbers_in(evidence))
    return stated and abs(number.value) >= factor and not re.search(hint, evidence, re.IGNORECASE)


def _rounded(value: Decimal, asked: Asked) -> Decimal:
    decimals = asked.figures - 1 - value.adjusted() if asked.figures else asked.decimals
    if decimals is None:
        return value
    return value.quantize(Decimal(1).scaleb(-decimals), asked.rounding, Context(prec=MAX_PREC))


def _name(item: str, asked: Asked, evidence: str) -> str:
    words = _name_words(item)
    if asked.name_part and len(words) == 1:
        return words[0]
    if (
        not asked.name_part
        or len(words) < 2
        or not all(w[0].isupper() or w in _PARTICLES for w in words)
    ):
        return item
    if "," in item:
        return item
    # "García Márquez" beside "Gabriel" in the evidence is the asked part already.
    rest = (
        rf"\w [A-Z]\w+ {re.escape(item)}"
        if asked.name_part == "last"
        else rf"{re.escape(item)} [A-Z]"
    )
    if re.search(rest, f"x {evidence}"):
        return item
    return words[0] if asked.name_part == "first" else _surname(item)


def _name_words(name: str) -> list[str]:
    return [word for word in name.split() if word.lower().strip(".,") not in _TITLES]


def _surname(name: str) -> str:
    words = _name_words(name) or [name]
    start = next((n for n, word in enumerate(words) if word.lower() in _PARTICLES), -1)
    return " ".join(words[start:])


def _ordered(items: list[str], asked: Asked) -> list[str]:
    if asked.order == "numeric":
        values = {item: number.value for item in items if (number := as_number(item))}
        if values.keys() != set(items):
            return items
        return sorted(items, key=values.__getitem__, reverse=asked.descending)
    if asked.order:
        part = _surname if asked.order == "surname" else str
        return sorted(items, key=lambda item: fold(part(item)), reverse=asked.descending)
    return items
