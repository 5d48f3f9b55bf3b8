"""At high effort, reads on through a file until it comes upon a field's value or the file ends."""

from surefoot.policy.operations import cost_of
from surefoot.research import passages
from surefoot.research.case import Case, Route
from surefoot.research.log import AnyAttempt, Attempt, Missed, Proposed, records
from surefoot.research.routes import fill
from surefoot.results.fields import Field
from surefoot.sources.ranking import LineRef

TOKENS = 900


def unread(case: Case) -> list[LineRef]:
    """The file's lines that no attempt has shown to the model, in reading order."""
    seen = {ref for it in records(case.log, Attempt) for ref in it.shown}
    return [ref for ref in passages.readable(case) if ref not in seen]


def route(name: str, asked: Field) -> Route:
    def applies(case: Case) -> bool:
        return case.wanted == "any" and bool(unread(case))

    def run(case: Case, _: int) -> AnyAttempt:
        left, shown = unread(case), list[LineRef]()
        while left:
            part = case.library.fit(left, min(TOKENS, case.room))
            # A sentence that the last part ended in is shown whole in this one.
            lines = list(dict.fromkeys([*passages.sentence(left[0], case), *part]))
            attempt = fill.attempt(name, fill.Reading(lines, {name: asked}), case)
            if isinstance(attempt, Proposed) and attempt.proposal.basis:
                return attempt.model_copy(update={"shown": [*lines, *shown]})
            shown += lines
            done = set(part)
            left = [ref for ref in left if ref not in done]
        return Missed(summary=f"no answer in the other {len(set(shown))} lines", shown=shown)

    return Route("sweep", "candidate", 0.6, 4, applies, lambda _: cost_of(TOKENS, 15), run)
