"""Answers from the few best lines: the cheapest route, and the best for one stated fact."""

from surefoot.policy.operations import cost_of
from surefoot.research.case import Case, Route
from surefoot.research.log import AnyAttempt
from surefoot.research.reasoning import concluded, prompt_over

TOKENS = 400
"""On a CPU reading is most of the wait, and fewer lines distract a small model less."""
# Told only to answer, a 3B model writes a sentence, and gets most comparisons wrong.
JOBS = (
    'Give the facts that bear on it in a sentence or two. Then end with "Answer:" and the'
    " shortest exact answer{}.",
    "Reply in this form:\nFacts: what the material says, briefly\nReasoning: a step or two\n"
    "Answer: the shortest exact answer{}",
)
"""Tries take these in turn, and so differ by more than chance."""
WAY_OUT = ', or "unknown"'


def applies(case: Case) -> bool:
    """To prose. A sheet, or a table that a prompt has room for, is read whole or queried."""
    is_whole = case.is_about_a_table and (case.table_lines or not case.prose)
    return bool(case.material) and case.wanted != "computation" and not is_whole


def run(case: Case, turn: int) -> AnyAttempt:
    view = case.view(TOKENS)
    sample, wording = divmod(turn, len(JOBS))
    job = JOBS[wording].format("" if case.plan.kind == "yes_no" else WAY_OUT)
    reply = case.models.write("research", prompt_over(view, case, job), 200, sample)
    return concluded(reply, view, case)


ROUTE = Route("skim", "candidate", 0.7, 1, applies, lambda _: cost_of(TOKENS, 70), run, "reading")
