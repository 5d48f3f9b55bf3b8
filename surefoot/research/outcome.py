"""The result that a question ends with."""

from surefoot.errors import ServiceUnavailable
from surefoot.research.case import Case
from surefoot.research.evidence import (
    evidence_for,
    quotation,
    readings_for,
    row_query,
    rows_behind,
    supporting_lines,
    table_of,
)
from surefoot.research.judge import Candidate, candidates
from surefoot.research.log import Guessed, Missed, Reason, Verdict, records
from surefoot.research.table_checks import obstacle
from surefoot.research.trace import with_trace
from surefoot.results import Abstention, Evidence, Result
from surefoot.tools import ask_image

PASSAGES = 3
CAUSES: dict[Reason, Abstention] = {
    Reason.UNGROUNDED: "ungrounded",
    Reason.AMBIGUOUS: "ambiguous",
    Reason.UNCONFIRMED: "unsure",
    Reason.DISPUTED: "unsure",
    Reason.UNSURE: "unsure",
    Reason.REFUSED: "rejected",
    Reason.BEYOND_MODEL: "beyond_model",
}


def unanswerable(case: Case) -> tuple[Abstention, str] | None:
    """Why no route need be tried, if the plan shows that."""
    if case.kind == "essay" and case.material and not case.task.benchmark:
        return "no_short_answer", "It has no short answer. These passages bear on it most."
    if case.plan.about_a_picture and not ask_image.TOOL.offered(case):
        for source, picture in ask_image.pictures(case):
            is_read = any(
                it.where == picture.where and getattr(it, "perceived", False)
                for it in source.blocks
            )
            if not is_read:
                return "beyond_model", "It asks about a picture, and this model cannot see."
    return None


def answer(candidate: Candidate, verdict: Verdict, case: Case) -> Result:
    proposal, ran = candidate.best, candidate.best.computation
    # A query may have come upon an ambiguity since the proposal was made.
    if fault := obstacle(proposal, case):
        return _abstained("ambiguous", fault, proposal.answer, case)
    first, *_ = evidence = evidence_for(proposal, case)
    used = [ran, *(case.computations.get(key) for key, _ in supporting_lines(proposal, case))]
    rows, more_rows = rows_behind(ran, case) if ran else ([], 0)
    result = Result(
        status="answered",
        answer=proposal.answer,
        reason=f"The answer is {proposal.basis} and passed validation.",
        basis=proposal.basis,
        checks=[*_checked_by_code(candidate), *verdict.checks],
        table=table_of(ran, case) if ran else None,
        evidence=evidence,
        support_passage=" ".join(filter(None, [first.before, first.text, first.after])),
        rows=rows,
        more_rows=more_rows,
        row_query=row_query(ran, case) if ran and rows else None,
        warnings=[warning for it in used if it for warning in it.warnings],
    )
    return with_trace(result, case.log)


def abstention(case: Case, *, ran_out: bool = False) -> Result:
    problems = [it.unreachable for it in case.searches if it.unreachable]
    if problems and not case.ids("page"):
        # That the evidence is not there is known only of pages that could be looked at.
        advice = "If this network needs a proxy, name it in HTTPS_PROXY."
        error = ServiceUnavailable(f"No web page could be opened. {problems[-1]} {advice}")
        return with_trace(Result.failure(error), case.log)
    if ending := unanswerable(case):
        passages = _best_passages(case) if ending[0] == "no_short_answer" else []
        return _abstained(*ending, None, case).model_copy(update={"evidence": passages})
    cause: Abstention = "no_evidence"
    reason = _nothing_found(case)
    guess = next((it.guess for it in records(case.log, Guessed) if it.guess), None)
    # What the user can settle comes first.
    left = sorted(candidates(case.log), key=lambda it: it.reason != Reason.AMBIGUOUS)
    if limit := next((it for it in records(case.log, Missed) if it.beyond_model), None):
        cause, reason = "beyond_model", limit.summary
    elif left:
        cause, guess = CAUSES[left[0].reason or Reason.UNSURE], left[0].best.answer
        reason = (
            left[0].why if cause == "ambiguous" else f'"{guess}" was turned down. {left[0].why}'
        )
    if ran_out and cause != "ambiguous":
        cause, reason = "budget", f"The budget ran out. {reason}"
    return _abstained(cause, reason.strip(), guess, case)


def _checked_by_code(candidate: Candidate) -> list[str]:
    ran = candidate.best.computation
    if not ran:
        is_derived = candidate.best.basis == "derived"
        return [
            f"{candidate.opinions} separate readings reach it"
            if is_derived
            else "it stands in the cited lines"
        ]
    audits = {
        "sql": "the query reads the whole table, filters only on what is asked, and hides no tie",
        "python": "the program gives the same each time, and something else on other data",
        "formula": "each figure is a cell in its table's scale, and the result depends on each",
    }
    return [f"{candidate.opinions} separately written computations agree", audits[ran.language]]


def _abstained(cause: Abstention, reason: str, guess: str | None, case: Case) -> Result:
    sources = map(case.library.source, case.ids("given", "second", "page"))
    result = Result(
        status="abstained",
        cause=cause,
        reason=reason,
        readings=readings_for(reason, case) if cause == "ambiguous" else [],
        best_guess=None if guess == "NULL" else guess,
        looked_at=list(dict.fromkeys(source.origin or source.title for source in sources)),
    )
    return with_trace(result, case.log)


def _best_passages(case: Case) -> list[Evidence]:
    """Where no line has the question's words, the document's opening."""
    found: list[Evidence] = []
    for ref in case.view(case.room).best_first:
        line = case.library.line(ref)
        is_new = not any(line.text in it.passage for it in found)
        if len(found) < PASSAGES and is_new and line.kind != "header":
            found.append(quotation(ref, [], case))
    return found


def _nothing_found(case: Case) -> str:
    """What happened. Whether the sources hold an answer, code cannot know."""
    if not case.sources and not case.task.web:
        searched = "The search of the corpus found nothing" if case.task.corpus else ""
        return f"{searched or 'There was nothing to read'}, and the web is off."
    errors = [it.error for it in records(case.log, Missed) if it.error]
    last = f" Its last try went wrong: {errors[-1].splitlines()[0][:200]}" if errors else ""
    return f"The model found no answer in what it was shown.{last}"
