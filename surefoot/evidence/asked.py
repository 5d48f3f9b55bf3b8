"""The format that a question asks for, read from its wording."""

import re
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP
from typing import Literal

from surefoot.evidence.dates import pattern_in
from surefoot.evidence.numbers import SCALES, SMALL

_PLACES = {"integer": 0, "whole": 0, "dollar": 0, "tenth": 1, "hundredth": 2, "cent": 2}
_PLACES |= {"thousandth": 3, "ten": -1, "hundred": -2, "thousand": -3, "million": -6, "percent": 0}


@dataclass(frozen=True)
class Asked:
    decimals: int | None
    """Negative for "to the nearest thousand"."""
    figures: int | None
    """Significant ones."""
    rounding: str
    """A mode of `decimal`."""
    rounds: bool
    """Some rounding is asked for, whether or not code can tell which."""
    date_pattern: str | None
    unpunctuated: bool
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
    figures = re.search(r"\b(\d\d?|[a-z]+) (?:significant (?:figure|digit)|sig\.? figs?\b)", text)
    direction = re.search(r"\bround(?:ed|ing)? (?:[a-z]+ ){0,2}?(up|down)\b", text)
    if says(r"\bup or down\b|\bhal(?:f|ves)\b[^.?]* up\b|\.5\b[^.?]* up\b"):
        direction = None
    return Asked(
        decimals=_in_scale(_decimals(text), scale[1] if scale else None),
        figures=_count(figures[1]) if figures else None,
        rounding={"up": ROUND_CEILING, "down": ROUND_FLOOR}[direction[1]]
        if direction
        else ROUND_HALF_UP,
        rounds=says(r"\bround(?:ed|ing)?(?: \w+){0,3} (?:up|down|to)\b|\bto the nearest\b"),
        date_pattern=pattern_in(text),
        unpunctuated=says(
            r"\b(?:no|without|omit|remove|n[o']t (?:use|include))(?: any)? punctuation"
        ),
        scale=scale[1] if scale else None,
        is_list=says(r"\b(?:a|the|your|ordered) list\b(?! of \w+ (?:is|has))|(?:^|[.?] )list\b")
        or says(r"separated|delimited|\balphabeti[sz]e\b|\b(?:first |last |sur)names only\b"),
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
    if places := re.search(r"\b(\d\d?|[a-z]+)[ -](?:decimal(?:s| places?| points?)|d\.?p\b)", text):
        return _count(places[1])
    if re.search(r"\bto (?:1|one) decimal\b", text):
        return 1
    nearest = re.search(
        r"\b(?:nearest|next(?= whole| integer)) (0\.0*1\b|10+\b|[a-z]+)", text.replace(",0", "0")
    )
    if not nearest:
        return None
    if nearest[1][0].isdigit():
        return len(nearest[1]) - 2 if "." in nearest[1] else 1 - len(nearest[1])
    return _PLACES.get(nearest[1])


def _in_scale(decimals: int | None, scale: str | None) -> int | None:
    """ "In thousands, to the nearest thousand" asks for a whole number of them."""
    zeros = len(str(SCALES[scale])) - 1 if scale else 0
    return decimals + zeros if decimals is not None and -decimals >= zeros else decimals


def _count(word: str) -> int | None:
    return int(word) if word.isdigit() else {**SMALL, "no": 0}.get(word)
