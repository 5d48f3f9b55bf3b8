"""A candidate's evidence, and the result that a task ends with."""

from collections.abc import Sequence

from nodes.context import Work
from state import TaskState
from surefoot.evidence.desk import Desk
from surefoot.evidence.formatting import Format, format_answer
from surefoot.evidence.grounding import locate
from surefoot.evidence.lines import locator, row_text
from surefoot.evidence.matching import items_of
from surefoot.evidence.notebook import Candidate, Computation
from surefoot.evidence.ranking import LineRef
from surefoot.results import Abstention, Evidence, Result, Step, Usage
from surefoot.tools.query_table import described

_GUESS_ORDER = ("ungrounded", "rejected", "unsure")


def supporting_lines(candidate: Candidate, desk: Desk) -> list[int]:
    """The cited lines, those of every noted hop, and those that any cited code drew on."""
    lines = list(
        dict.fromkeys([*candidate.lines, *(n for f in desk.notebook.facts for n in f.lines)])
    )
    for number in lines:  # Grows as it goes, so that code which used an output is followed back.
        if computation := desk.notebook.computations.get(desk.ref(number)[0]):
            lines += [n for n in computation.lines if n not in lines]
    return lines


def dossier(candidate: Candidate, work: Work, reach: int) -> str:
    """All that validation may see: source text and code, and none of the researcher's words."""
    desk = work.desk
    refs = [desk.ref(n) for n in supporting_lines(candidate, desk)]
    computations = desk.notebook.computations
    quoted = [ref for ref in refs if ref[0] not in computations]
    around = [near for ref in quoted for near in desk.neighbours(ref, reach)]
    headers = [header for ref in quoted for header in desk.header(ref)]
    shown = [*quoted, *headers, *desk.fit(around, work.room)]
    parts = [desk.show(shown, numbered=False, best_last=True)]
    for key in dict.fromkeys(ref[0] for ref in refs if ref[0] in computations):
        computation = computations[key]
        cited = [ref for ref in refs if ref[0] == key]
        output = sorted({*cited, *desk.fit(desk.in_order([key]), work.room // 2)})
        parts += [line for name in computation.tables for line in described(name, work)]
        for source in map(desk.library.source, desk.ids("given")):
            if source.title in computation.files:
                opening = desk.fit(desk.in_order([source.id]), work.room // 2)
                parts.append(desk.show(opening, numbered=False))
        parts += [f"This {computation.language} ran:", computation.code.strip(), "Its output:"]
        parts += [desk.library.line(ref).text for ref in output]
        parts += desk.library.source(key).notes
    return "\n".join(filter(None, parts))


def wanted_format(work: Work, evidence: str) -> Format:
    task = work.task
    return Format(task.question, work.plan.answer_type == "list", task.benchmark, evidence)


def answer(state: TaskState, candidate: Candidate, work: Work, last: Step) -> Result:
    desk = work.desk
    evidence = [
        item
        for number in supporting_lines(candidate, desk)
        for item in _evidence(desk.ref(number), candidate.answer, work)
    ] or [Evidence(text=work.task.question, locator="the question")]
    first, *others = evidence
    # A stray citation of a mere heading shows nothing.
    headings = {desk.line(number).heading for number in candidate.lines}
    evidence = [first, *(item for item in others if item.marks or item.text not in headings)]
    return totalled(
        Result(
            status="answered",
            answer=candidate.answer,
            reason=f"The answer is {candidate.basis} and passed validation.",
            basis=candidate.basis,
            evidence=list({(item.locator, item.text): item for item in evidence}.values()),
            support_passage=" ".join(filter(None, [first.before, first.text, first.after])),
        ),
        [*state.trace, last],
    )


def abstention(state: TaskState, work: Work, last: Step, *, ran_out: bool = False) -> Result:
    refusals = [refusal for refusal in work.desk.notebook.refusals if refusal.answer]
    cause: Abstention = "no_evidence"
    reason, guess = "Nothing that was read answers the question.", None
    if not work.desk.notebook.sources and not work.task.web:
        reason = "No source has anything on the question, and the web is off."
    if limit := next((r for r in work.desk.notebook.refusals if r.cause == "beyond_model"), None):
        cause, reason = limit.cause, limit.why
    elif refusals:
        best = max(refusals, key=lambda refusal: _GUESS_ORDER.index(refusal.cause))
        guess = format_answer(best.answer, Format(work.task.question, strict=work.task.benchmark))
        cause, reason = best.cause, f'"{guess}" was turned down. {best.why}'
    if ran_out:
        cause, reason = "budget", f"The budget ran out. {reason}"
    result = Result(status="abstained", cause=cause, reason=reason, best_guess=guess)
    return totalled(result, [*state.trace, last])


def totalled(result: Result, trace: Sequence[Step]) -> Result:
    usage = sum((step.usage for step in trace), Usage())
    cost = sum(step.cost for step in trace)
    return result.model_copy(update={"trace": list(trace), "usage": usage, "cost": cost})


def _evidence(ref: LineRef, answer: str, work: Work) -> list[Evidence]:
    desk = work.desk
    text = desk.library.line(ref).text
    whole = locate(answer, text, work.task.question)
    spans = [whole] if whole else [locate(i, text, work.task.question) for i in items_of(answer)]
    marks = sorted(set(filter(None, spans)))
    if computation := desk.notebook.computations.get(ref[0]):
        return [
            Evidence(text=text, locator="the code's output", marks=marks),
            *_code(computation, desk),
        ]
    near = {other[1] - ref[1]: desk.library.line(other).text for other in desk.neighbours(ref)}
    header = " ".join(desk.library.line(line).text for line in desk.header(ref))
    before, after = (header, "") if header else (near.get(-1, ""), near.get(1, ""))
    return [Evidence(text=text, locator=desk.locator(ref), before=before, after=after, marks=marks)]


def _code(computation: Computation, desk: Desk) -> list[Evidence]:
    ran_on = f", run on {', '.join(computation.files)}" if computation.files else ""
    found = [
        Evidence(text=computation.code.strip(), locator=f"{computation.language} code{ran_on}")
    ]
    for name in computation.tables:
        source_id, _, table = desk.tables()[name]
        where = locator(desk.library.source(source_id), table.where)
        found.append(
            Evidence(
                text=row_text(table.columns), locator=f"{where} ({name}, {len(table.rows)} rows)"
            )
        )
    return found
