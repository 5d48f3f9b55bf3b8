"""The gate between a model's proposal and validation. Only code decides what passes."""

import re
from collections.abc import Sequence
from decimal import Decimal

from surefoot.evidence import questions
from surefoot.evidence.asked import asked_in
from surefoot.evidence.computations import is_written_in
from surefoot.evidence.dates import rewritten
from surefoot.evidence.desk import Desk
from surefoot.evidence.formatting import may_stand_for, tidy
from surefoot.evidence.lines import row_text
from surefoot.evidence.matching import Span, find, items_of
from surefoot.evidence.notebook import Candidate, Computation, Proposal, Refusal
from surefoot.evidence.numbers import as_number, denoised, numbers_in
from surefoot.evidence.sources import Table
from surefoot.evidence.terms import terms
from surefoot.results import Basis

SHORT_OUTPUT_LINES = 5
_FLOAT = re.compile(r"(?<![\w.:])\d+\.\d+(?!\.?\w)")


class Ungrounded(Exception):
    """Its message tells the model what to do instead."""


def ground(
    proposal: Proposal, question: str, desk: Desk, on_view: Sequence[int]
) -> Candidate | Refusal:
    """A wrong line number is mended if the answer stands in another line `on_view`."""
    answer, cited = tidy(proposal.answer), desk.valid(proposal.lines)
    try:
        basis, lines = _basis(answer, proposal.inference, question, desk, cited, on_view)
    except Ungrounded as problem:
        return Refusal(answer=answer, cause="ungrounded", why=str(problem), lines=cited)
    if basis == "computed":
        answer = _as_people_write_it(answer, question, desk, lines)
    return Candidate(
        answer=answer,
        basis=basis,
        lines=lines,
        confidence=proposal.confidence,
        confirmed=proposal.confirmed,
    )


def locate(item: str, text: str, question: str) -> Span | None:
    """Also as a number or a date in the form that the question asks for."""
    if span := find(item, text):
        return span
    number, asked = as_number(item), asked_in(question)
    if asked.date_pattern and not number:
        dates = rewritten(text, asked.date_pattern)
        return next((span for date, span in dates if date == item), None)
    equal = (n for n in numbers_in(text) if number and may_stand_for(number.value, n, asked))
    return next(((found.start, found.end) for found in equal), None)


def _as_people_write_it(answer: str, question: str, desk: Desk, lines: Sequence[int]) -> str:
    """Python's 75.0 would lose an exact match with 75. A number that the sources spell so, and
    the output of an attached program, stay as they are."""
    ran = [computation for n in lines if (computation := _computation(desk, n))]
    if any(c.language == "sql" or any(f.endswith(".py") for f in c.files) for c in ran):
        return answer
    given = [question, *(desk.line(n).text for c in ran for n in c.lines)]
    spelt = set(_FLOAT.findall("\n".join(given)))
    return _FLOAT.sub(lambda m: m[0] if m[0] in spelt else f"{denoised(Decimal(m[0])):f}", answer)


def _basis(
    answer: str, inference: str, question: str, desk: Desk, cited: list[int], on_view: Sequence[int]
) -> tuple[Basis, list[int]]:
    if not answer:
        raise Ungrounded("The answer is empty.")
    verdict = answer.lower() in ("yes", "no", "true", "false")
    # A "no" somewhere in a sentence is not that sentence's answer to the question.
    pool = [n for n in (*cited, *on_view) if not verdict or _computation(desk, n)]
    pool.sort(key=lambda n: not _computation(desk, n))
    holders = _holders(answer, [n for n in pool if n in cited], question, desk)
    if not holders and not inference:
        holders = _holders(answer, pool, question, desk)
    if not holders:
        _check_inference(answer, verdict, inference, question, desk, cited)
        return "derived", cited
    if _needs_whole_table(question, desk, holders):
        # The model may cite a row, though it has just computed the same value.
        worked_out = [n for n in pool if _computation(desk, n)]
        holders = _holders(answer, worked_out, question, desk) or holders
    lines = list(dict.fromkeys([*holders, *cited]))
    if outputs := [n for n in holders if _computation(desk, n)]:
        for number in outputs:
            _check_output(answer, question, desk, number)
        return "computed", lines
    if _needs_whole_table(question, desk, holders):
        raise Ungrounded(
            "A count, total, extreme or list from a table must be computed over the whole table."
            " Use query_table."
        )
    return "perceived" if any(desk.line(n).perceived for n in holders) else "quoted", lines


def _holders(answer: str, pool: Sequence[int], question: str, desk: Desk) -> list[int]:
    """The line that holds the answer, or a line for each of its items."""
    for items in ([answer], items_of(answer)):
        found = [
            next((n for n in pool if locate(item, desk.line(n).text, question)), 0)
            for item in items
        ]
        if found and all(found):
            return found
    return []


def _computation(desk: Desk, number: int) -> Computation | None:
    return desk.notebook.computations.get(desk.ref(number)[0])


def _check_output(answer: str, question: str, desk: Desk, number: int) -> None:
    source_id, position = desk.ref(number)
    computation = desk.notebook.computations[source_id]
    if computation.fault:
        raise Ungrounded(f"That output is no evidence: {computation.fault}.")
    premises = "\n".join([question, *(desk.line(n).text for n in computation.lines)])
    if is_written_in(answer, computation, premises) or desk.line(number).kind == "header":
        raise Ungrounded("The code spells that answer out instead of working it out.")
    output = [line for line in desk.library.index(source_id).lines if line.kind != "header"]
    if computation.language == "sql":
        ranked_first = position == 1 and re.search(r"\border\s+by\b", computation.code, re.I)
        singled_out = len(output) == 1 or (ranked_first and not questions.asks_for_count(question))
    else:
        singled_out = len(output) <= SHORT_OUTPUT_LINES or position == len(output) - 1
    counted = questions.asks_for_count(question) and as_number(answer)
    items = items_of(answer)
    complete = not counted and all(any(find(i, line.text) for i in items) for line in output)
    if questions.asks_for_aggregate(question) and not (singled_out or complete):
        raise Ungrounded("That is one value among many. Make the code give the answer alone.")


def _needs_whole_table(question: str, desk: Desk, holders: Sequence[int]) -> bool:
    """In nearly any table a wrong count also stands in some cell. A question in another language
    may be asking for one, for all that code can tell."""
    if questions.is_english(question) and not questions.asks_for_aggregate(question):
        return False
    in_tables = [n for n in holders if desk.line(n).kind in ("header", "row")]
    return not all(_states_outright(question, desk, n) for n in in_tables)


def _states_outright(question: str, desk: Desk, number: int) -> bool:
    """A row such as "Episodes | 40", if no other has its label."""
    line = desk.line(number)
    table = desk.library.source(desk.ref(number)[0]).blocks[line.block]
    if line.kind != "row" or not isinstance(table, Table) or len(table.columns) != 2:
        return False
    label = line.text.partition(" | ")[0]
    asked_for = bool(terms(label)) and set(terms(label)) <= set(
        terms(f"{question} number total no")
    )
    return asked_for and sum(row_text(row[:1]) == label for row in table.rows) == 1


def _check_inference(
    answer: str, verdict: bool, inference: str, question: str, desk: Desk, cited: list[int]
) -> None:
    if verdict and not questions.asks_yes_or_no(question):
        raise Ungrounded("The question does not ask for yes or no.")
    if not verdict and not inference:
        raise Ungrounded("It is not in the cited lines. Copy it from a line, or compute it.")
    has_material = bool(desk.ids("given", "second"))
    if not cited and (has_material or not questions.is_self_contained(question)):
        raise Ungrounded("An inference needs premises. Cite the lines that it follows from.")
    if any((c := _computation(desk, n)) and c.fault for n in cited):
        raise Ungrounded("It rests on output that is no evidence.")
    if verdict:
        return
    offers = questions.offers_choice(question) or questions.carries_data(question)
    offered = offers and all(find(item, question) for item in items_of(answer))
    if as_number(answer.split()[0]) and not (offered and " or " in question):
        raise Ungrounded("A number must stand in a cited line, or come from code that ran.")
    from_rows = any(desk.line(n).kind == "row" for n in cited)
    if from_rows and questions.asks_for_aggregate(question) and " or " not in question:
        raise Ungrounded("That must be computed over the whole table. Use query_table.")
    # A question in code shows what it asks only once it is decoded.
    decoded = [desk.line(n).text for n in cited if _computation(desk, n)]
    if not (offered or any(map(questions.asks_for_transformation, [question, *decoded]))):
        raise Ungrounded("It is in no cited line. Find a line that states it, or compute it.")
