"""The form that a question asks for. Reading its English is the model's job, and code takes each
change only with the words of the question that order it."""

import json
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, Field

from surefoot.models.session import Prompt, Session
from surefoot.values.dates import pattern_in
from surefoot.values.equality import agree
from surefoot.values.matching import find
from surefoot.values.numbers import SCALES
from surefoot.values.terms import terms

_LIST = {"is_list": True}
CHANGES: dict[str, dict[str, Any]] = {
    "whole number": {"step": Decimal(1)},
    **{f"{n} decimals": {"step": Decimal(1).scaleb(-n)} for n in range(1, 10)},
    **{f"nearest {10**n}": {"step": Decimal(10**n)} for n in range(1, 10)},
    **{f"{n} significant figures": {"figures": n} for n in range(1, 10)},
    **{f"in {word}s": {"scale": size} for word, size in SCALES.items()},
    "round up": {"rounding": "ROUND_CEILING"},
    "round down": {"rounding": "ROUND_FLOOR"},
    "digits only": {"digits": True},
    "include unit": {"with_unit": True},
    "thousands separators": {"commas": True},
    "date pattern": {},
    "comma list": _LIST,
    "no spaces": _LIST | {"separator": ","},
    "semicolon list": _LIST | {"separator": "; "},
    "alphabetical": _LIST | {"order": "value"},
    "ascending": _LIST | {"order": "value"},
    "descending": _LIST | {"order": "value", "descending": True},
    "sort by surname": _LIST | {"order": "surname"},
    "first name only": {"name_part": "first"},
    "surname only": {"name_part": "last"},
    "lower case": {"case": "lower"},
    "upper case": {"case": "upper"},
    "no punctuation": {"unpunctuated": True},
    "no abbreviations": {"unabbreviated": True},
}
PLAIN_WORDS = 12
_NAMES = "; ".join(name for name in CHANGES if not any(map(str.isdigit, name)))
INSTRUCTIONS = f"""\
List each order on how to write an answer. JSON, with asking_words copied exactly, and change one \
of: N decimals; nearest N; N significant figures; {_NAMES}."""


class Order(BaseModel):
    asking_words: str = Field(json_schema_extra={"maxLength": 100})
    change: str = Field(json_schema_extra={"maxLength": 40})
    """Not an enum: held to one, a model that means something else picks a change at random."""


class Changes(BaseModel):
    orders: list[Order] = Field(json_schema_extra={"maxItems": 4})


def _example(question: str, *orders: tuple[str, str]) -> tuple[str, str]:
    listed = [{"asking_words": words, "change": change} for words, change in orders]
    return question, json.dumps({"orders": listed}, separators=(",", ":"))


EXAMPLES = (
    _example(
        "Who sang? Give last names, in alphabetical order.",
        ("last names", "surname only"),
        ("alphabetical order", "alphabetical"),
    ),
    _example("Use the chart, and round to the nearest tenth.", ("nearest tenth", "1 decimals")),
    _example("Which ship was it? Explain nothing."),
)


def is_quoted(words: str, question: str) -> bool:
    """A model that copies a phrase changes its small words, or an ending."""
    telling = set(terms(words)) - {"no"}
    return bool(find(words, question) or set() < telling <= set(terms(question)))


def rounding_in(words: str) -> str:
    said = " ".join(terms(words))
    return next((it for it in CHANGES if it[0].isdigit() and find(" ".join(terms(it)), said)), "")


def ordered_form(sentences: list[str], quoted: str, models: Session) -> dict[str, Any]:
    """A rounding that is spelt out is taken as it stands, since a small model may overlook it. No
    request is made if that is all that the sentences order."""
    text = " ".join(sentences)
    stated = [*(it for it in sentences if "?" not in it), quoted]
    orders = [Order(asking_words=it, change="") for it in stated if rounding_in(it)][:1]
    others = [it for it in CHANGES if not it[0].isdigit()]
    is_plain = len(text.split()) <= PLAIN_WORDS and not any(is_quoted(it, text) for it in others)
    if not (orders and is_plain):
        orders += models.ask(
            "plan", Prompt(INSTRUCTIONS, text, EXAMPLES), Changes, 200
        ).value.orders
    return form_of(orders, text)


def form_of(orders: Iterable[Order], question: str) -> dict[str, Any]:
    """Form's fields. A scale or a date pattern counts only if its words spell it out."""
    fields: dict[str, Any] = {}
    quoted: list[str] = []
    for order in orders:
        words, label = order.asking_words, order.change
        name = next((it for it in CHANGES if agree(it, label) or find(it, label)), "")
        # The model quotes better than it labels, and a wrong count changes the value.
        name = rounding_in(words) or name
        change = CHANGES.get(name, {})
        if pattern := pattern_in(words):
            change = {"date_pattern": pattern}
        named = [SCALES.get(term) for term in terms(words)]
        if change and is_quoted(words, question) and change.get("scale", 1) in (1, *named):
            fields |= change
            quoted.append(words)
    if "rounding" in fields and "figures" not in fields:
        fields.setdefault("step", Decimal(1))
    return fields | {"words": "; ".join(dict.fromkeys(quoted))}
