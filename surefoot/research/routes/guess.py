"""The last resort, when no route has put anything forward. It can never become an answer."""

from surefoot.policy.operations import cost_of
from surefoot.research.case import Case, Route
from surefoot.research.log import AnyAttempt, Guessed, Proposed, records
from surefoot.research.reasoning import prompt_over
from surefoot.research.routes.skim import TOKENS
from surefoot.values.formatting import format_answer, tidy

JOB = "Make your best guess, even if you are unsure. Reply with the shortest exact answer alone."


def applies(case: Case) -> bool:
    """Where the user's own files do not say, a guess from memory would only mislead."""
    return (case.task.web or case.task.benchmark) and not records(case.log, Proposed)


def run(case: Case, _: int) -> AnyAttempt:
    prompt = prompt_over(case.view(TOKENS), case, JOB)
    said = tidy(case.models.write("research", prompt, 30, until="\n"))
    is_short = len(said.split()) <= 12 and said.lower() != "unknown"
    return Guessed(guess=format_answer(said, case.plan.form) if is_short else "")


ROUTE = Route("guess", "guess", 1, 1, applies, lambda _: cost_of(TOKENS, 10), run)
