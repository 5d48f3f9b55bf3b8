"""What code makes of an answer: whether lines hold it, code gave it, or it follows from lines."""

import re
import unicodedata
from collections.abc import Sequence

from surefoot.audit.computations import VERDICTS, Computation
from surefoot.models.session import Prompt
from surefoot.research.case import Case
from surefoot.research.log import Missed, Proposal, Proposed
from surefoot.research.table_checks import cleared
from surefoot.sources.ranking import ASIDE, LineRef
from surefoot.sources.scales import scale_of
from surefoot.sources.source import Table
from surefoot.sources.view import View
from surefoot.values.equality import agree, quantity
from surefoot.values.formatting import format_answer, tidy
from surefoot.values.matching import find, items_of, tokens
from surefoot.values.numbers import Number, as_number, numbers_in
from surefoot.values.quoting import in_another_unit, locate
from surefoot.values.terms import fold, terms

MAX_DERIVED_WORDS = 12
_ENGLISH = re.compile(r"(?i)\b(?:the|of|and|is|which|what|who|how)\b")
SPELL_OUT = "Write the words in full, with no abbreviation. Reply with them alone."


def proposing(said: str, cited: Sequence[LineRef], view: View, case: Case) -> Proposed | Missed:
    """Every answer that a model gives in words passes through here."""
    if tidy(said).lower() in ("", "unknown"):
        return Missed(summary=f"no answer in {len(view.refs)} lines", shown=view.refs)
    # Unasked, a name's initials stay.
    shortened = r"[^\W\d]\." if case.plan.form.words else r"[^\W\d]{2}\."
    if case.plan.form.unabbreviated and re.search(shortened, tidy(said)):
        spelt = tidy(case.models.write("research", Prompt(SPELL_OUT, said), 40))
        said = spelt if locate(spelt, said, case.plan.form) else said
    return Proposed(proposal=ground(said, cited, view.best_first, case), shown=view.refs)


def is_choice(answer: str, case: Case) -> bool:
    """Whether it is a yes, a no, or something that the question itself names."""
    return answer.lower() in VERDICTS or bool(find(answer, case.task.question))


def ground(said: str, cited: Sequence[LineRef], on_view: Sequence[LineRef], case: Case) -> Proposal:
    """If the cited lines lack the answer, any other line `on_view` may hold it."""
    said, library = tidy(said), case.library
    said = said.lower() if said.lower() in VERDICTS else said
    # A title's aside, as in "Mirage (film)", only tells its source from another.
    if any(said == library.source(key).title for key, _ in on_view):
        said = ASIDE.sub("", said) or said
    if from_code := _from_output(said, cited, on_view, case):
        return from_code
    # Of an output, only its value has been checked. Any other line of it is a premise at most.
    pool = [ref for ref in (*cited, *on_view) if ref[0] not in case.computations]
    # A "no" somewhere in a sentence is not that sentence's answer to the question.
    holders = [] if said.lower() in VERDICTS else _holders(said, pool, case)
    lines = list(dict.fromkeys([*holders, *cited]))
    proposal = _quoted(said, holders, lines, case) if holders else _derived(said, lines, case)
    # A row that the question does not single out was picked by comparing or counting rows.
    rows = [ref for ref in (holders[:1] or lines) if library.line(ref).kind == "row"]
    if any(not set(_table_of(ref, case)) <= set(on_view) for ref in rows):
        if not is_singled_out(rows[0], case):
            return _refused(proposal, "It rests on a part of a table. Only a query covers it all.")
    elif not proposal.basis and quantity(proposal.answer) and not holders:
        proposal = proposal.model_copy(update={"is_worked_out": True})
    elif holders and rows and not is_singled_out(rows[0], case):
        number = as_number(said)
        if number and number.value <= len(_table_of(rows[0], case)):
            why = "It may be a count, and in nearly any table a count also stands in some cell."
            return _refused(proposal, why).model_copy(update={"is_worked_out": True})
        basis = proposal.basis and "derived"
        proposal = proposal.model_copy(update={"basis": basis, "is_worked_out": True})
    return cleared(proposal, case)


def computed(computation: Computation, case: Case) -> Proposal:
    verdict = {"true": "yes", "false": "no"}.get(computation.value.lower())
    keeps_spelling = any(name.endswith(".py") for name in computation.files)
    value = verdict if verdict and not keeps_spelling else computation.value
    # The code and the columns that it read tell whether the value is in the asked scale already.
    context = "\n".join([value, computation.code, *computation.headers])
    proposal = Proposal(
        answer=value if computation.is_table else format_answer(value, case.plan.form, context),
        basis="computed",
        lines=computation.lines,
        computation=computation,
    )
    if computation.fault:
        return _refused(proposal, f"That output is no evidence: {computation.fault}.")
    if computation.tie:
        return _refused(proposal, computation.tie).model_copy(update={"is_ambiguous": True})
    return cleared(proposal, case)


def in_form(said: str, lines: Sequence[LineRef], case: Case) -> str:
    library = case.library
    headings = [library.line(ref).heading for ref in lines]
    evidence = library.text(it for ref in lines for it in (*library.header(ref), ref))
    return format_answer(said, case.plan.form, "\n".join([*headings, evidence]))


def _refused(proposal: Proposal, why: str) -> Proposal:
    return proposal.model_copy(update={"basis": None, "fault": why})


def _from_output(
    said: str, cited: Sequence[LineRef], on_view: Sequence[LineRef], case: Case
) -> Proposal | None:
    for ref in (*cited, *on_view):
        ran = case.computations.get(ref[0])
        if ran and agree(in_form(said, [], case), in_form(ran.value, [], case)):
            return computed(ran, case).model_copy(update={"is_retold": True})
    for ran in filter(None, (case.computations.get(key) for key, _ in cited)):
        if ran.fault or (find(said, ran.code) and not find(said, case.task.question)):
            why = ran.fault or "it spells the answer out"
            return Proposal(answer=said, fault=f"It rests on code that is no evidence: {why}.")
    return None


def _holders(answer: str, pool: Sequence[LineRef], case: Case) -> list[LineRef]:
    """The line that holds the answer, or a line for each item of a list."""

    def holding(*items: str) -> LineRef | None:
        return next((it for it in pool if all(_stated(item, it, case) for item in items)), None)

    items = items_of(answer)
    if line := holding(answer) or (len(items) > 1 and holding(*items)):
        return [line]
    # "Marks and Spencer" may be one name, so its halves are not sought in two lines.
    found = [holding(it) for it in items] if re.search("[,;]", answer) else []
    return list(filter(None, found)) if all(found) else []


def _stated(item: str, ref: LineRef, case: Case) -> str:
    """The item as the line has it, with the scale of a table's figures. Empty if it lacks it."""
    line, form = case.library.line(ref), case.plan.form
    number = quantity(item)
    if line.kind == "row" and number:
        table = case.library.source(ref[0]).blocks[line.block]
        assert isinstance(table, Table)
        for column, cell in enumerate(map(str, table.rows[line.row])):
            figure = next(numbers_in(cell), None)
            if figure and figure.scale == 1 and (scale := scale_of(table, line.row, column)):
                full = f"{cell[figure.start : figure.end]} {scale}"
                is_printed = number[0].scale == 1 and figure.equals(number[0])
                if is_printed or agree(format_answer(item, form), format_answer(full, form)):
                    return full
        # What a cell counts is said in its header.
        item = item if number[0].unit else item[: number[0].end]
    span = locate(item, line.text, form)
    return line.text[slice(*span)] if span else ""


def _quoted(said: str, holders: list[LineRef], lines: list[LineRef], case: Case) -> Proposal:
    library, form = case.library, case.plan.form
    stated, text = _stated(said, holders[0], case), library.line(holders[0]).text
    # A model may drop the source's accents, or the scale of a table.
    if (fold(stated) == fold(said) and not stated.isascii()) or (stated and stated not in text):
        said = stated
    is_perceived = any(library.line(ref).perceived for ref in holders)
    proposal = Proposal(
        answer=in_form(said, lines, case),
        # That a line names one of the question's own options does not make it the right one.
        basis="derived" if is_choice(said, case) else "perceived" if is_perceived else "quoted",
        lines=lines,
        # The validator sees a number as its source has it, before any rounding.
        stated=said if stated in text and not (form.step and stated) else stated,
    )
    if fault := in_another_unit(said, text, form):
        return _refused(proposal, fault)
    return _refused(proposal, fault) if (fault := _misfit(said, case)) else proposal


def _derived(said: str, cited: list[LineRef], case: Case) -> Proposal:
    answer = in_form(said, cited, case)
    proposal = Proposal(answer=answer, basis="derived", lines=cited, stated=answer)
    premises = f"{case.task.question}\n{case.library.text(cited)}"
    numbers = [answer[it.start : it.end] for it in tokens(answer) if isinstance(it.key, Number)]
    if not answer or (len(answer.split()) > MAX_DERIVED_WORDS and not case.plan.form.is_list):
        return _refused(proposal, "It is no short answer that a line holds.")
    if quantity(answer) or not all(find(number, premises) for number in numbers):
        return _refused(
            proposal, "A number must stand in a cited line, or come from code that ran."
        )
    if not cited and not case.stands_alone:
        return _refused(proposal, "It is in no line, and no line is cited that it follows from.")
    if cited and not is_choice(answer, case) and _is_translated(answer, premises):
        return _refused(proposal, "It is not in the language of its source.")
    return _refused(proposal, fault) if (fault := _misfit(answer, case)) else proposal


def _misfit(answer: str, case: Case) -> str:
    """Asked whether two things are alike, a model may name what they share, and approve of that."""
    if case.plan.kind == "yes_no" and not is_choice(answer, case):
        return "A yes or a no is asked for."
    return ""


def _is_translated(answer: str, premises: str) -> bool:
    """A model slips into English. Where the premises are not English, their own words must do."""
    if _ENGLISH.search(premises):
        return not _scripts(answer) <= _scripts(premises)
    return not set(terms(answer)) <= set(terms(premises))


def _scripts(text: str) -> set[str]:
    return {unicodedata.name(it, "").partition(" ")[0] for it in set(text) if it.isalpha()}


def _table_of(row: LineRef, case: Case) -> list[LineRef]:
    return case.library.block(row[0], case.library.line(row).block)


def is_singled_out(row: LineRef, case: Case) -> bool:
    """Whether the row has words of the question that no other row of its table has all of."""
    index, asked = case.library.index(row[0]), set(terms(case.task.question))
    own = asked & set(terms(case.library.line(row).text))
    rows = {n for _, n in _table_of(row, case) if index.lines[n].kind == "row"}
    return bool(own) and rows.intersection(*(index.postings[it] for it in own)) == {row[1]}
