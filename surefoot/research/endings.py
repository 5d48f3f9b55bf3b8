"""The result that a question ends with, and a candidate's evidence."""

import re
from contextlib import suppress
from itertools import groupby

from surefoot.audit.computations import Computation
from surefoot.errors import ServiceUnavailable, ToolError
from surefoot.research.case import Case
from surefoot.research.grounding import is_choice, locate
from surefoot.research.log import Proposal, attempts, verdicts
from surefoot.research.misreading import DEPENDS, UNTESTED, obstacle
from surefoot.research.tally import Candidate, tally
from surefoot.research.trace import with_trace
from surefoot.results import Abstention, Evidence, Result, SourceRow
from surefoot.sources.lines import locator, row_text
from surefoot.sources.ranking import LineRef
from surefoot.sources.source import Table
from surefoot.tools.catalogue import tables_of
from surefoot.values.equality import agree
from surefoot.values.matching import items_of

MAX_ROWS = 50
PASSAGE_CHARACTERS = 1500


def supporting_lines(proposal: Proposal, case: Case) -> list[LineRef]:
    """The cited lines, those of every noted hop, and those that any cited code drew on."""
    lines = list(dict.fromkeys([*proposal.lines, *case.facts]))
    for ref in lines:  # Grows as it goes, so that code which used an output is followed back.
        if computation := case.computations.get(ref[0]):
            lines += [line for line in computation.lines if line not in lines]
    return lines


def answer(proposal: Proposal, case: Case) -> Result:
    # A query may have come upon a doubt since the proposal was made.
    if fault := obstacle(proposal, case):
        return _abstained("ambiguous", fault, proposal.answer, case)
    lines = supporting_lines(proposal, case)
    outputs = [proposal.computation.output] if proposal.computation else []
    shown = [*case.library.fit(case.library.in_order(outputs), case.room)]
    shown = [ref for ref in shown if case.library.line(ref).kind != "header"]
    first, *others = [
        item for ref in [*shown[-50:], *lines] for item in _evidence(ref, proposal.answer, case)
    ] or [Evidence(text=case.task.question, locator="the question")]
    # A stray citation of a mere heading shows nothing.
    headings = {case.library.line(ref).heading for ref in lines}
    evidence = [first, *(item for item in others if item.marks or item.text not in headings)]
    used = [proposal.computation, *(case.computations.get(key) for key, _ in lines)]
    rows, more_rows = _rows(proposal.computation, case) if proposal.computation else ([], 0)
    result = Result(
        status="answered",
        answer=proposal.answer,
        reason=f"The answer is {proposal.basis} and passed validation.",
        basis=proposal.basis,
        evidence=list({(item.locator, item.text): item for item in evidence}.values()),
        support_passage=" ".join(filter(None, [first.before, first.text, first.after])),
        rows=rows,
        more_rows=more_rows,
        warnings=[warning for it in used if it for warning in it.warnings],
    )
    return with_trace(result, case.log)


def abstention(case: Case, *, ran_out: bool = False) -> Result:
    problems = [it.unreachable for it in attempts(case.log) if it.unreachable]
    if problems and not case.ids("page"):
        # That the evidence is not there is known only of pages that could be looked at.
        advice = "If this network needs a proxy, name it in HTTPS_PROXY."
        error = ServiceUnavailable(f"No web page could be opened. {problems[-1]} {advice}")
        return with_trace(Result.failure(error), case.log)
    for proposal in filter(None, (it.proposal for it in attempts(case.log))):
        if proposal.fault.startswith(DEPENDS):
            return _abstained("ambiguous", proposal.fault, proposal.answer, case)
    cause: Abstention = "no_evidence"
    reason = _nothing_found(case)
    guess = next((it.guess for it in reversed(attempts(case.log)) if it.guess), None)
    if limit := next((it for it in attempts(case.log) if it.beyond_model), None):
        cause, reason = "beyond_model", limit.summary
    elif best := min(tally(case.log), key=lambda it: _is_ruled_out(it, case), default=None):
        cause, why = _why_not(best, case)
        guess = best.best.answer
        reason = f'"{guess}" was turned down. {why}'
    if ran_out and cause != "ambiguous":
        cause, reason = "budget", f"The budget ran out. {reason}"
    return _abstained(cause, reason, guess, case)


def _is_ruled_out(candidate: Candidate, case: Case) -> bool:
    """The check's no says little of a comparison."""
    is_refuted = candidate.refuted and not is_choice(candidate.best.answer, case)
    return is_refuted or not candidate.best.weight


def _abstained(cause: Abstention, reason: str, guess: str | None, case: Case) -> Result:
    sources = map(case.library.source, case.ids("given", "second", "page"))
    result = Result(
        status="abstained",
        cause=cause,
        reason=reason,
        best_guess=None if guess == "NULL" else guess,
        looked_at=list(dict.fromkeys(source.origin or source.title for source in sources)),
    )
    return with_trace(result, case.log)


def _nothing_found(case: Case) -> str:
    """What happened. Whether the sources hold an answer, code cannot know."""
    if not case.sources and not case.task.web:
        searched = "The search of the corpus found nothing" if case.task.corpus else ""
        return f"{searched or 'There was nothing to read'}, and the web is off."
    reason = "The model found no answer in what it was shown."
    if errors := [it.error for it in attempts(case.log, "query") if it.error]:
        tries = "Its query" if len(errors) == 1 else f"Its {len(errors)} queries"
        reason += f" {tries} over the tables gave none. {errors[-1].splitlines()[0][:200]}"
    return reason


def _why_not(candidate: Candidate, case: Case) -> tuple[Abstention, str]:
    for verdict in reversed(verdicts(case.log)):
        if agree(verdict.answer, candidate.best.answer):
            return verdict.cause, verdict.feedback
    if not candidate.best.basis:
        fault = candidate.best.fault
        return "ambiguous" if fault.startswith(UNTESTED) else "ungrounded", fault
    if candidate.against:
        return "unsure", "Other attempts came to something else."
    return "unsure", "No second attempt came to the same."


def _evidence(ref: LineRef, answer: str, case: Case) -> list[Evidence]:
    library, form = case.library, case.plan.form
    text = library.line(ref).text
    whole = locate(answer, text, form)
    spans = [whole] if whole else [locate(item, text, form) for item in items_of(answer)]
    marks = sorted(set(filter(None, spans)))
    if computation := case.computations.get(ref[0]):
        output = Evidence(text=text, locator="the code's output", marks=marks)
        return [output, *_code(computation, case)]
    near = {other[1] - ref[1]: library.line(other).text for other in library.neighbours(ref)}
    header = " ".join(library.line(line).text for line in library.header(ref))
    before, after = (header, "") if header else (near.get(-1, ""), near.get(1, ""))
    where = library.locator(ref)
    passage = _passage(ref, case) if library.line(ref).kind == "text" else ""
    return [
        Evidence(text=text, locator=where, before=before, after=after, passage=passage, marks=marks)
    ]


def _passage(ref: LineRef, case: Case) -> str:
    """The line, and as much of its section on either side as fits."""
    library = case.library
    kept, room = {ref[1]: library.line(ref)}, PASSAGE_CHARACTERS - len(library.line(ref).text)
    for near in library.neighbours(ref, reach=30):
        line = library.line(near)
        is_next = near[1] - 1 in kept or near[1] + 1 in kept
        if is_next and line.heading == kept[ref[1]].heading and len(line.text) < room:
            kept[near[1]], room = line, room - len(line.text) - 1
    paragraphs = groupby((kept[n] for n in sorted(kept)), key=lambda line: line.block)
    return "\n".join(" ".join(line.text for line in lines) for _, lines in paragraphs)


def _rows(computation: Computation, case: Case) -> tuple[list[SourceRow], int]:
    """Of a program, the rows that it copied figures from, or all of each table that it read."""
    tables = tables_of(case)
    if computation.tables:
        whole = " UNION ALL ".join(f"SELECT count(*) FROM {name}" for name in computation.tables)
        sql = computation.code if computation.language == "sql" else whole
        with suppress(ToolError):
            return case.database.rows_behind(sql, case.perception.stop, MAX_ROWS)
    rows = []
    for ref in computation.lines if tables else ():
        source, line = case.library.source(ref[0]), case.library.line(ref)
        if line.kind == "row" and ref[0] not in case.computations:
            table = source.blocks[line.block]
            assert isinstance(table, Table)
            number = int(re.findall(r"\d+", line.where)[-1])
            cells = table.rows[table.row_numbers.index(number) if table.row_numbers else number - 1]
            rows.append(
                SourceRow(
                    file=source.origin or source.title,
                    sheet=table.where.removeprefix("sheet "),
                    row=number,
                    cells=dict(zip(table.columns, map(str, cells), strict=True)),
                )
            )
    return rows[:MAX_ROWS], len(rows[MAX_ROWS:])


def _code(computation: Computation, case: Case) -> list[Evidence]:
    ran_on = f", run on {', '.join(computation.files)}" if computation.files else ""
    code = computation.code.strip()
    found = [Evidence(text=code, locator=f"{computation.language} code{ran_on}")]
    if computation.assumptions:
        assumed = ", ".join(computation.assumptions)
        found.append(Evidence(text=assumed, locator="assumed by the code, and in no source"))
    for name in computation.tables:
        offer = tables_of(case)[name]
        key, table = offer.places[0][0], offer.first
        where = locator(case.library.source(key), table.where)
        size = f"({name}, {case.database.stack(name).starts[-1]} rows)"
        where = offer.origin if len(offer.members) > 1 else where
        found.append(Evidence(text=row_text(table.columns), locator=f"{where} {size}"))
    return found
