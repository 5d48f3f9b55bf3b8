"""The format that a question asks for, read from its wording."""

import re
from dataclasses import dataclass
from typing import Literal

from surefoot.evidence.numbers import SCALES, SMALL

_PLACES = {"integer": 0, "whole": 0, "dollar": 0, "tenth": 1, "hundredth": 2, "cent": 2}
_PLACES |= {"thousandth": 3, "ten": -1, "hundred": -2, "thousand": -3, "million": -6}


@dataclass(frozen=True)
class Asked:
    decimals: int | None
    """Negative for "to the nearest thousand"."""
    scale: str | None
    """Such as `thousand`."""
    is_list: bool
    separator: str
    order: Literal["alphabetical", "surname", "numeric"] | None
    descending: bool
    name_part: Literal["first", "last"] | None
    digits: bool
    """A bare number is wanted."""
    commas: bool
    """Thousands separators are wanted."""
    case: Literal["lower", "upper"] | None


def asked_in(question: str) -> Asked:
    text = " ".join(question.lower().split())

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, text))

    scale = re.search(rf"\b(?:in|how many) ({'|'.join(SCALES)})s?\b", text)
    separator = ";" if says(r"semi-?colon") else ","
    tight = says(r"\b(?:no|without(?: any)?) (?:white ?)?spaces?\b")
    first, last = says(r"\b(?:first|given) names?\b"), says(r"\b(?:last |family |sur)names?\b")
    by_surname = says(r"\bby (?:their )?(?:last |family |sur)names?\b")
    order: Literal["alphabetical", "surname", "numeric"] | None = None
    if not says(r"\b(?:order(?:ed)?|sort(?:ed)?|alphabeti\w+) (?:by|of)\b"):
        if says(r"\balphabeti"):
            order = "alphabetical"
        elif says(r"\b(?:ascending|descending|increasing|decreasing|numerical) order\b"):
            order = "numeric"
    elif by_surname:
        order = "surname"
    whole_name = (
        by_surname or first == last or says(r"\bfull name|\b(?:first|last) and (?:first|last)")
    )
    part = says(
        r"\b(?:only|just|give|provide|use|what(?:'s| is| was| are| were))\b[^.?,]{0,25}?"
        r"\b(?:first |given |last |family |sur)names?\b|names? only\b"
    )
    return Asked(
        decimals=_decimals(text),
        scale=scale[1] if scale else None,
        is_list=says(r"\b(?:a|the|your|ordered) list\b(?! of \w+ (?:is|has))|(?:^|[.?] )list\b")
        or says(r"separated|delimited|\balphabeti[sz]e\b"),
        separator=separator if tight else f"{separator} ",
        order=order,
        descending=says(r"\b(?:descending|decreasing|reverse alphabeti)"),
        name_part=None if whole_name or not part else "first" if first else "last",
        digits=says(
            r"\b(?:as an?|just the|only the) (?:number|integer)\b|\bin digits\b|\bnumerals?\b"
        ),
        commas=says(r"(?<!not )(?<!n't )\b(?:use|with|include) (?:commas|a comma|thousands? sep)"),
        case="lower"
        if says(r"\bin lower ?-?case")
        else "upper"
        if says(r"\bin (?:upper ?-?case|all caps)")
        else None,
    )


def _decimals(text: str) -> int | None:
    if places := re.search(
        r"\b(\d{1,2}|[a-z]+)[ -](?:decimal(?:s| places?| points?)|d\.?p\b)", text
    ):
        return int(places[1]) if places[1].isdigit() else {**SMALL, "no": 0}.get(places[1])
    nearest = re.search(r"\bnearest (0\.0*1\b|10+\b|[a-z]+)", text.replace(",0", "0"))
    if not nearest:
        return None
    if nearest[1][0].isdigit():
        return len(nearest[1]) - 2 if "." in nearest[1] else 1 - len(nearest[1])
    return _PLACES.get(nearest[1])
