"""The last resort, when no route has put anything forward. It can never become an answer."""

from surefoot.policy.operations import MODEL_CALL
from surefoot.research.case import Case, Route
from surefoot.research.log import Attempt, attempts
from surefoot.research.material import FIRST_READING, prompt_over, view_of
from surefoot.values.formatting import format_answer, tidy

JOB = "Make your best guess, even if you are unsure. Reply with the shortest exact answer alone."


def prior(case: Case) -> float:
    """With private material that says nothing at all, a guess from memory would only mislead."""
    has_grounds = case.ranking.refs or case.task.web or case.plan.stands_alone
    return 1 if has_grounds and not any(it.proposal for it in attempts(case.log)) else 0


def run(case: Case) -> Attempt:
    view = view_of(case, FIRST_READING)
    said = tidy(case.models.write("research", prompt_over(view, case, JOB), 30, until="\n"))
    is_short = len(said.split()) <= 12 and said.lower() != "unknown"
    guess = format_answer(said, case.plan.form) if is_short else ""
    return Attempt(summary=f'guesses "{guess}"' if guess else "no guess", guess=guess)


ROUTE = Route("guess", "guess", "guess", 1, lambda _: MODEL_CALL, prior, run)
