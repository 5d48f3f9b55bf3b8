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
SURE = 0.75
"""That there is any order. In a long question a 3B model half sees one where there is none."""
_NAMES = "; ".join(name for name in CHANGES if not any(map(str.isdigit, name)))
INSTRUCTIONS = f"""\
List each order that a question gives on how to write its answer. Do not answer it. Reply in JSON:
orders: [] if it gives none. Else for each, asking_words: copied exactly; change: one of \
N decimals; nearest N; N significant figures; {_NAMES}."""


class Order(BaseModel):
    asking_words: str = Field(json_schema_extra={"maxLength": 100})
    change: str = Field(json_schema_extra={"maxLength": 40})
    """Not an enum: held to one, a model that means something else picks a change at random."""


class Changes(BaseModel):
    orders: list[Order] = Field(json_schema_extra={"maxItems": 4})


def _example(question: str, *orders: tuple[str, str]) -> tuple[str, str]:
    listed = [{"asking_words": words, "change": change} for words, change in orders]
    return f"Question: {question}", json.dumps({"orders": listed})


EXAMPLES = (
    _example(
        "How long is it in km, to three decimal places?", ("three decimal places", "3 decimals")
    ),
    _example("How far off is the nearest Penny Market, in yards?"),
    _example(
        "Who sang? Give last names, comma-separated, in alphabetical order.",
        ("last names", "surname only"),
        ("comma-separated", "comma list"),
        ("alphabetical order", "alphabetical"),
    ),
    _example("What was the last name of the ship?"),
    _example("How many thousand seats are there?", ("many thousand", "in thousands")),
    _example("Which port was it? Do not abbreviate.", ("not abbreviate", "no abbreviations")),
    _example("Which town comes first in alphabetical order?"),
    _example(
        "What does it cost in pounds? Round to the nearest hundredth.",
        ("nearest hundredth", "2 decimals"),
    ),
)


def asked_form(question: str, models: Session) -> dict[str, Any]:
    prompt = Prompt(INSTRUCTIONS, f"Question: {question}", EXAMPLES)
    reply = models.ask("plan", prompt, Changes, 200)
    is_sure = (reply.confidence("orders") or 1) >= SURE
    orders = [it for it in reply.value.orders if is_sure or pattern_in(it.asking_words)]
    return form_of(orders, question)


def form_of(orders: Iterable[Order], question: str) -> dict[str, Any]:
    """Form's fields. A scale or a date pattern counts only if its words spell it out."""
    fields: dict[str, Any] = {}
    quoted: list[str] = []
    for order in orders:
        words, label = order.asking_words, order.change
        name = next((it for it in CHANGES if agree(it, label) or find(it, label)), "")
        # The model quotes better than it labels, and a wrong count changes the value.
        name = next((it for it in CHANGES if it[0].isdigit() and find(it, words)), name)
        change = CHANGES.get(name, {})
        if pattern := pattern_in(words):
            change = {"date_pattern": pattern}
        named = [SCALES.get(term) for term in terms(words)]
        if change and find(words, question) and change.get("scale", 1) in (1, *named):
            fields |= change
            quoted.append(words)
    if "rounding" in fields and "figures" not in fields:
        fields.setdefault("step", Decimal(1))
    return fields | {"words": "; ".join(dict.fromkeys(quoted))}
