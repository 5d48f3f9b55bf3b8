"""Says how a long document might put the answer, so that lines in other words are ranked too."""

from surefoot.models.session import Prompt, Session
from surefoot.policy.operations import cost_of
from surefoot.research.case import Case, Route
from surefoot.research.log import AnyAttempt, Searched

INSTRUCTIONS = (
    "Write the short sentence in which a document would state the answer, in the question's"
    " language. Put ... for the answer itself."
)
EXAMPLE = (
    "How much is it to post a parcel?",
    "Shipping fee: delivery charges are $... per package.",
)


def wording(question: str, models: Session) -> str:
    prompt = Prompt(INSTRUCTIONS, question, (EXAMPLE,))
    return " ".join(models.write("plan", prompt, 40, until="\n").split())


def applies(case: Case) -> bool:
    is_local = not (case.task.web or case.task.corpus or case.plan.wording)
    is_prose = not (case.is_about_a_table or case.is_about_a_statement)
    return case.is_long and is_local and is_prose and case.wanted == "any"


def run(case: Case, _: int) -> AnyAttempt:
    said = wording(case.topic, case.models)
    return Searched(summary=f'also looks for "{said}"', need=said)


ROUTE = Route("reword", "evidence", 0.6, 1, applies, lambda _: cost_of(120, 20), run)
