"""The gate between what a route says and the tally. Only code decides what grounds an answer."""

import re
from collections.abc import Sequence

from surefoot.audit.computations import VERDICTS, Computation
from surefoot.models.session import Prompt
from surefoot.research.case import Case
from surefoot.research.log import TWO_ROUTES, TWO_SAMPLES, Attempt, Proposal, weakened
from surefoot.research.misreading import cleared
from surefoot.sources.ranking import ASIDE, LineRef
from surefoot.sources.view import View
from surefoot.values.dates import dates_in
from surefoot.values.equality import agree, quantity
from surefoot.values.form import Form
from surefoot.values.formatting import format_answer, tidy
from surefoot.values.matching import Span, find, find_all, items_of, tokens
from surefoot.values.numbers import Number, numbers_in
from surefoot.values.terms import STOP_WORDS, fold, terms
from surefoot.values.units import unit_among


def proposing(
    said: str, cited: Sequence[LineRef], view: View, case: Case, confidence: float | None = None
) -> Attempt:
    """Every answer that a model gives in words passes through here."""
    if tidy(said).lower() in ("", "unknown"):
        return Attempt(
            summary=f"no answer in {len(view.refs)} lines", declined=True, shown=view.refs
        )
    # Unasked, a name's initials stay.
    shortened = r"[^\W\d]\." if case.plan.form.words else r"[^\W\d]{2}\."
    if case.plan.form.unabbreviated and re.search(shortened, tidy(said)):
        prompt = Prompt(
            "Write the words in full, with no abbreviation. Reply with them alone.", said
        )
        spelt = tidy(case.models.write("research", prompt, 40))
        said = spelt if locate(spelt, said, case.plan.form) else said
    proposal = ground(said, cited, view.best_first, case)
    proposal = proposal.model_copy(update={"confidence": confidence})
    attempt = Attempt(proposal=proposal, shown=view.refs)
    # Asked whether two things are alike, a model may name what they share, and approve of that.
    is_beside = case.plan.answer_type == "yes_no" and not is_choice(proposal.answer, case)
    return weakened(attempt) if is_beside else attempt


def is_choice(answer: str, case: Case) -> bool:
    """Whether it is a yes, a no, or something that the question itself names."""
    return answer.lower() in VERDICTS or bool(find(answer, case.task.question))


def ground(said: str, cited: Sequence[LineRef], on_view: Sequence[LineRef], case: Case) -> Proposal:
    """A wrong line number is mended if the answer stands in another line `on_view`."""
    return cleared(_ground(said, cited, on_view, case), case)


def _ground(
    said: str, cited: Sequence[LineRef], on_view: Sequence[LineRef], case: Case
) -> Proposal:
    said, library = tidy(said), case.library
    # A title's aside, as in "Mirage (film)", only tells its source from another.
    if any(said == library.source(key).title for key, _ in on_view):
        said = ASIDE.sub("", said) or said
    for ref in (*cited, *on_view):
        computation = case.computations.get(ref[0])
        if computation and agree(_final(said, [], case), _final(computation.value, [], case)):
            return computed(computation, case)
    for ran in filter(None, (case.computations.get(key) for key, _ in cited)):
        if ran.fault or (find(said, ran.code) and not find(said, case.task.question)):
            why = ran.fault or "it spells the answer out"
            return Proposal(
                answer=said, fault=f"It rests on code that is no evidence: {why}.", weight=0
            )
    # Of an output, only its value has been checked. Any other line of it is a premise at most.
    pool = [ref for ref in (*cited, *on_view) if ref[0] not in case.computations]
    # A "no" somewhere in a sentence is not that sentence's answer to the question.
    holders = [] if said.lower() in VERDICTS else _holders(said, pool, case)
    lines = list(dict.fromkeys([*holders, *cited]))
    if not holders:
        return _inferred(_final(said, lines, case), lines, case)
    text = library.line(holders[0]).text
    span = locate(said, text, case.plan.form)
    stated = text[slice(*span)] if span else said
    # A model may drop the source's accents.
    said = stated if fold(stated) == fold(said) and not stated.isascii() else said
    if fault := _in_another_unit(text, span, case.plan.form):
        return Proposal(answer=said, fault=fault, lines=lines, weight=0)
    in_table = any(library.line(ref).kind != "text" for ref in holders)
    return Proposal(
        answer=_final(said, lines, case),
        basis="perceived" if any(library.line(ref).perceived for ref in holders) else "quoted",
        lines=lines,
        needs=_needed_for_cell(said, holders[0], on_view, case) if in_table else 1.0,
    )


def _needed_for_cell(said: str, ref: LineRef, on_view: Sequence[LineRef], case: Case) -> float:
    """In nearly any table a wrong count also stands in some cell, and a part of a table has its own
    greatest and least. Either is seldom in a row that the question singles out."""
    library, number = case.library, quantity(said)
    table = set(library.block(ref[0], library.line(ref).block))
    if table <= set(on_view) and not (number and number[0].value <= len(table)):
        return TWO_SAMPLES
    asked = set(terms(case.task.question))
    shared = {it: asked & set(terms(library.line(it).text)) for it in {ref, *table & {*on_view}}}
    is_singled_out = not any(shared[ref] <= words for it, words in shared.items() if it != ref)
    return TWO_SAMPLES if shared[ref] and is_singled_out else TWO_ROUTES


def computed(computation: Computation, case: Case) -> Proposal:
    verdict = {"true": "yes", "false": "no"}.get(computation.value.lower())
    keeps_spelling = any(name.endswith(".py") for name in computation.files)
    answer = _final(verdict if verdict and not keeps_spelling else computation.value, [], case)
    if computation.fault:
        fault = f"That output is no evidence: {computation.fault}."
        return Proposal(answer=answer, fault=fault, weight=0)
    has_premises = computation.lines or computation.tables or computation.files
    if computation.assumptions and not (has_premises or case.plan.stands_alone):
        fault = f"{computation.assumptions[0]} is in neither the question nor a line."
        return Proposal(answer=answer, fault=fault, weight=0)
    proposal = Proposal(
        answer=answer,
        basis="computed",
        lines=computation.lines,
        computation=computation,
        needs=TWO_ROUTES if computation.assumptions or computation.doubt else TWO_SAMPLES,
    )
    return cleared(proposal, case)


def locate(item: str, text: str, form: Form) -> Span | None:
    """Also as a number, a date or a name in the form that the question asks for."""
    for span in find_all(item, text):
        if form.name_part or not _ends_a_longer_name(text, span):
            return span
    if form.unabbreviated:
        words = [rf"(?:{re.escape(w)}|{_shortened(w)})" for w in item.split() if len(w) < 40]
        if found := re.search(rf"\b{' '.join(words)}(?!\w)", text, re.IGNORECASE):
            return found.span()
    if not form.words:
        return None
    spans = [span for _, span in dates_in(text)] + [(n.start, n.end) for n in numbers_in(text)]
    wanted = format_answer(item, form)
    return next((s for s in spans if format_answer(text[slice(*s)], form, text) == wanted), None)


def _shortened(word: str) -> str:
    """Its first letter, any of the others in order, and a full stop."""
    return re.escape(word[0]) + "".join(f"{re.escape(letter)}?" for letter in word[1:]) + r"\."


def _ends_a_longer_name(text: str, span: Span) -> bool:
    """As "Virginia" does in "West Virginia"."""
    before = re.search(r"([^\W\d]+) \Z", text[max(0, span[0] - 30) : span[0]])
    both_capitals = before and before[1][0].isupper() and text[span[0]].isupper()
    is_one_word = " " not in text[slice(*span)]
    return bool(before and both_capitals and is_one_word and before[1].lower() not in STOP_WORDS)


def _holders(answer: str, pool: Sequence[LineRef], case: Case) -> list[LineRef]:
    """The line that holds the answer, or a line for each of its items."""
    number = quantity(answer)
    for items in (
        [answer],
        [answer[: number[0].end]] if number and not number[0].unit else [],
        items_of(answer),
    ):
        found = [
            next((r for r in pool if locate(it, case.library.line(r).text, case.plan.form)), None)
            for it in items
        ]
        if found and all(found):
            return list(filter(None, found))
    return []


def _in_another_unit(text: str, span: Span | None, form: Form) -> str:
    asked = unit_among(form.unit)
    given = next((n.unit for n in numbers_in(text) if span and n.start == span[0]), "")
    differs = asked and given and asked != given
    return f"The line gives it in {given}, and the question asks for {asked}." if differs else ""


def _inferred(answer: str, cited: list[LineRef], case: Case) -> Proposal:
    fault = ""
    premises = " ".join([case.task.question, *(case.library.line(ref).text for ref in cited)])
    numbers = [answer[it.start : it.end] for it in tokens(answer) if isinstance(it.key, Number)]
    if not answer or len(answer.split()) > 12:
        fault = "It is no short answer that a line holds."
    elif quantity(answer) or not all(find(number, premises) for number in numbers):
        fault = "A number must stand in a cited line, or come from code that ran."
    elif not cited and not case.plan.stands_alone:
        fault = "It is in no line, and no line is cited that it follows from."
    if fault:
        return Proposal(answer=answer, fault=fault, lines=cited)
    # Lines that are silent on the matter read as a no, unless a route that may decline agrees.
    needs = TWO_ROUTES if answer.lower() == "no" and cited else TWO_SAMPLES
    return Proposal(answer=answer, basis="derived", lines=cited, needs=needs)


def _final(said: str, lines: Sequence[LineRef], case: Case) -> str:
    library = case.library
    evidence = [library.line(it).text for ref in lines for it in (*library.header(ref), ref)]
    return format_answer(said, case.plan.form, "\n".join(evidence))
