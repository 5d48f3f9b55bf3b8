"""An answer in the form that was asked for. Unasked, nothing here may change its value."""

import re
from decimal import MAX_PREC, Context, Decimal

from surefoot.values.dates import dates_in, written
from surefoot.values.equality import quantity
from surefoot.values.form import Form
from surefoot.values.matching import items_of
from surefoot.values.numbers import SCALES, Number, as_number, numbers_in
from surefoot.values.terms import fold, terms
from surefoot.values.units import are_alike, unit_among

_PREFIX = re.compile(
    r"^\W*(?:(?:the |my )?final answer(?: is)?\W*?[:\s]|(?:the )?answer(?: is |\s*:))"
    r"(?:\*\*\s)?[\s:]*",
    re.IGNORECASE,
)
_WRAPPED = re.compile(r"""(\*\*|`|")([^*`"]+)\1|“([^“”]+)”""")
_BRACKETED = re.compile(r"[\[{]([^\[\]{}]+)[\]}]")
_ABBREVIATED = re.compile(r"(?:\.\w|\b[A-Z]|\b(?:Jr|Sr|Inc|Ltd|Co|Corp|Bros|St|etc)|\.)\.$")
_TITLES = {"mr", "mrs", "ms", "dr", "prof", "sir", "dame", "jr", "sr", "ii", "iii", "iv"}
_PARTICLES = {"van", "von", "de", "der", "den", "del", "della", "di", "da", "du", "la", "le", "bin"}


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


def format_answer(answer: str, form: Form, evidence: str = "") -> str:
    """`evidence` tells whether a value is already in the asked scale or name part."""
    text = tidy(answer)
    if form.date_pattern:
        for date, (start, end) in sorted(dates_in(text), key=lambda it: it[1], reverse=True):
            text = text[:start] + written(date, form.date_pattern) + text[end:]
    items = _items(text, form) if form.is_list else [text]
    items = [_number(item, form, evidence) or _name(item, form, evidence) for item in items]
    if form.no_article:
        items = [_without_article(item, evidence) for item in items]
    if form.unpunctuated:
        items = [item if as_number(item) else _unpunctuated(item) for item in items]
    text = form.separator.join(_ordered(items, form))
    return {"lower": text.lower(), "upper": text.upper(), "": text}[form.case]


def rounded(value: Decimal, form: Form) -> Decimal:
    step = Decimal(1).scaleb(value.adjusted() + 1 - form.figures) if form.figures else form.step
    if step is None:
        return value
    # "In thousands, to the nearest thousand" asks for a whole number of them.
    step = (step / form.scale if form.step and step >= form.scale else step).normalize()
    exact = Context(prec=MAX_PREC)
    steps = Context(prec=200).divide(value, step).quantize(Decimal(1), form.rounding, exact)
    return exact.multiply(steps, step)


def _without_article(item: str, evidence: str) -> str:
    """One that belongs to a name or a title stays, as in "The Hague"."""
    found = re.fullmatch(r"(?i:(the|an?)) (\w\S+.*)", item)
    if not found:
        return item
    is_spare = found[1].islower() or f"{found[1].lower()} {found[2]}" in evidence
    return found[2] if is_spare or found[2].islower() else item


def _unpunctuated(item: str) -> str:
    """The marks in "O'Brien", "well-known" and "3.5" stay."""
    marks = r"""[;:!?"“”()]|(?<!\d)[.,]|[.,](?!\d)|(?<!\w)'|'(?!\w)"""
    return " ".join(re.sub(marks, "", item).split())


def _items(text: str, form: Form) -> list[str]:
    if bracketed := _BRACKETED.fullmatch(text):
        text = re.sub(
            r"""(?:^|(?<=[,;]))\s*(['"])(.*?)\1\s*(?=[,;]|$)""", r" \2", bracketed[1]
        ).strip()
    if ";" in text:
        return [item.strip() for item in text.split(";") if item.strip()]
    if form.order and len(parts := items_of(text)) > 1 and all(map(as_number, parts)):
        return parts
    if as_number(text) and not (form.order and text.count(",") > 1):
        return [text]
    # "Washington, D.C.", "Davis, Jr." and "May 5, 1990" are one item each.
    kept = r"(?!\s*(?:(?:[A-Z]\.){2}|(?:Jr|Sr|Inc|Ltd)\b))"
    comma = r",\s*"
    if not form.words or (", " in text and re.search(r"\d,\d{3}\b", text)):
        comma = r"(?:,\s+|(?<!\d),|,(?!\d))"
    items: list[str] = []
    for item in filter(None, map(str.strip, re.split(comma + kept, text))):
        if items and re.fullmatch(r"[A-Z][a-z]+ \d\d?,\d{4}", f"{items[-1]},{item}"):
            items[-1] += f", {item}"
        else:
            items.append(item.removeprefix("and ") if items else item)
    return items or [text]


def _number(item: str, form: Form, evidence: str) -> str | None:
    if not (found := quantity(item)):
        return None
    number, rest = found
    bare = form.digits or form.scale > 1 or form.step is not None or form.figures
    is_plain = not (rest or number.unit) and number.scale == 1 and re.search(r"\d", item)
    if not is_plain and not (bare and _is_spare(number, rest, form)):
        return None
    value = number.value
    if form.scale > 1 and (number.scale > 1 or _is_absolute(number, form.scale, evidence)):
        value /= form.scale
    if value != number.value or number.scale > 1:
        value = value.normalize()
    return format(rounded(value, form), ",f" if form.commas else "f")


def _is_spare(number: Number, rest: str, form: Form) -> bool:
    """A unit goes only when the number means the same without it."""
    if form.with_unit or not (rest or number.unit):
        return not form.with_unit
    if asked := unit_among(form.unit):
        return bool(number.unit) and are_alike(number.unit, asked)
    return not (form.unit and number.unit) or set(terms(rest)) <= set(terms(form.unit))


def _is_absolute(number: Number, factor: int, evidence: str) -> bool:
    """Whether the evidence gives this very number in ones, not in the asked scale."""
    scale = next(word for word, size in SCALES.items() if size == factor)
    hint = rf"{scale}|\b000s|['’$(]000|\b(?:{factor}|{factor:_}|1e\d+|[kmb]n?\))"
    stated = any(found.value == number.value for found in numbers_in(evidence))
    return stated and abs(number.value) >= factor and not re.search(hint, evidence, re.IGNORECASE)


def _name(item: str, form: Form, evidence: str) -> str:
    words = _name_words(item)
    if form.name_part and len(words) == 1:
        return words[0]
    if (
        not form.name_part
        or len(words) < 2
        or not all(w[0].isupper() or w in _PARTICLES for w in words)
    ):
        return item
    if "," in item:
        return item
    # "García Márquez" beside "Gabriel" in the evidence is the asked part already.
    rest = (
        rf"\w [A-Z]\w+ {re.escape(item)}"
        if form.name_part == "last"
        else rf"{re.escape(item)} [A-Z]"
    )
    if re.search(rest, f"x {evidence}"):
        return item
    return words[0] if form.name_part == "first" else _surname(item)


def _name_words(name: str) -> list[str]:
    return [word for word in name.split() if word.lower().strip(".,") not in _TITLES]


def _surname(name: str) -> str:
    words = _name_words(name) or [name]
    start = next((n for n, word in enumerate(words) if word.lower() in _PARTICLES), -1)
    return " ".join(words[start:])


def _ordered(items: list[str], form: Form) -> list[str]:
    if not form.order:
        return items
    values = {item: number.value for item in items if (number := as_number(item))}
    if values.keys() == set(items):
        return sorted(items, key=values.__getitem__, reverse=form.descending)
    part = _surname if form.order == "surname" else str
    return sorted(items, key=lambda item: fold(part(item)), reverse=form.descending)
