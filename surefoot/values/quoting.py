"""Whether a line states an answer, also in the form that the question asks for."""

import re

from surefoot.values.dates import dates_in
from surefoot.values.equality import quantity
from surefoot.values.form import Form
from surefoot.values.formatting import format_answer
from surefoot.values.matching import Span, find_all
from surefoot.values.numbers import numbers_in
from surefoot.values.terms import STOP_WORDS, terms
from surefoot.values.units import are_alike, unit_among

NOUN_WORDS = 3
"""How far after a number the thing that it counts may be named."""


def locate(item: str, text: str, form: Form) -> Span | None:
    for span in find_all(item, text):
        if form.name_part or not _ends_a_longer_name(text, span):
            return span
    if counted := _with_its_noun(item, text):
        return counted
    if form.unabbreviated:
        words = [rf"(?:{re.escape(w)}|{_shortened(w)})" for w in item.split() if len(w) < 40]
        if found := re.search(rf"\b{' '.join(words)}(?!\w)", text, re.IGNORECASE):
            return found.span()
    wanted = format_answer(item, form)
    if not form.words:
        day = next((day for day, span in dates_in(item) if span == (0, len(item))), None)
        return next((span for other, span in dates_in(text) if other == day), None)
    spans = [span for _, span in dates_in(text)] + [(n.start, n.end) for n in numbers_in(text)]
    return next((s for s in spans if format_answer(text[slice(*s)], form, text) == wanted), None)


def in_another_unit(answer: str, text: str, form: Form) -> str:
    """Says so if the line gives the answer in another unit than the question asks for."""
    asked, span = unit_among(form.unit), locate(answer, text, form)
    given = next((n.unit for n in numbers_in(text) if span and n.start == span[0]), "")
    if are_alike(asked, given):
        return ""
    return f"The line gives it in {given}, and the question asks for {asked}."


def _with_its_noun(item: str, text: str) -> Span | None:
    """ "12 horses" stands in "12 grey horses" and in "horses: 12", and not in "12 cows"."""
    number, noun = quantity(item) or (None, "")
    for found in numbers_in(text) if number and noun else ():
        # In "three (3) months", the noun comes after the bracket.
        rest = re.sub(r"\A(?: \(\d+)?\)", "", text[found.end : found.end + 200])
        after = re.match(rf"(?:[ -][^\W\d]+){{0,{NOUN_WORDS}}}", rest)
        following = terms(after[0] if after else "")
        is_counted = set(terms(noun)) & set(following or terms(text))
        if number and found.equals(number) and (is_counted or (found.unit and number.unit)):
            return found.start, found.end
    return None


def _shortened(word: str) -> str:
    """A pattern for its first letter, any of the others in order, and a full stop."""
    return re.escape(word[0]) + "".join(f"{re.escape(letter)}?" for letter in word[1:]) + r"\."


def _ends_a_longer_name(text: str, span: Span) -> bool:
    """As "Virginia" does in "West Virginia"."""
    before = re.search(r"([^\W\d]+) \Z", text[max(0, span[0] - 30) : span[0]])
    both_capitals = before and before[1][0].isupper() and text[span[0]].isupper()
    is_one_word = " " not in text[slice(*span)]
    return bool(before and both_capitals and is_one_word and before[1].lower() not in STOP_WORDS)
