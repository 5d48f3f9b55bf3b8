"""Reasons over whole paragraphs or a whole table, or over a question that stands alone."""

from surefoot.models.session import Prompt
from surefoot.policy.operations import cost_of
from surefoot.research.case import Case, Route
from surefoot.research.grounding import is_singled_out
from surefoot.research.log import AnyAttempt
from surefoot.research.reasoning import concluded, prompt_over
from surefoot.sources.tokens import estimate_tokens
from surefoot.sources.view import View

TOKENS = 900
WIDER = 3
"""How much more each further try is shown, at high effort."""
BESIDE_A_TABLE = 120
# Told only to reason, a 3B model gives its conclusion first, and bends the facts to fit.
JOBS = (
    "Reply in this form:\nFacts: what the material says that bears on the question, briefly\n"
    "Reasoning: a step or two\nAnswer: the shortest exact answer{}",
    'Reason briefly. Then end with "Answer:" and the shortest exact answer{}.',
)
"""Tries take these in turn, and so differ by more than chance."""
WAY_OUT = ', or "unknown" if the material does not say'
ALONE = 'Work the question out step by step. End with "Answer:" and the shortest exact answer.'
# Left to its own style, the model takes three times as many words.
WORKED = (
    (
        "Question: Ann has 6 bags of 13 figs. She eats 20 and gives half of the rest to Bo."
        " How many figs does Bo get?",
        "Ann starts with 6 * 13 = 78 figs. After eating 20 she has 78 - 20 = 58 left. Bo gets half"
        " of those, which is 58 / 2 = 29.\nAnswer: 29",
    ),
)


def applies(case: Case) -> bool:
    if case.is_about_a_statement and case.is_long and not case.level.patience:
        # Reading further into a report, a small model makes up the figures that it does not see.
        return False
    if case.is_about_a_table and not case.table_lines:
        # Part of a table can give a row that the question singles out, and can confirm no query.
        rows = [it for it in case.ranking.refs[:3] if case.library.line(it).kind == "row"]
        is_look_up = any(is_singled_out(row, case) for row in rows)
        return case.wanted == "any" and bool(case.prose or is_look_up)
    return bool(case.material) or case.stands_alone


def cost(case: Case) -> int:
    return cost_of(estimate_tokens(_view(case, 0).text()) + 100, 100)


def run(case: Case, turn: int) -> AnyAttempt:
    view = _view(case, turn)
    if view.refs:
        sample, wording = divmod(turn, len(JOBS))
        # Where facts must be put together, a 3B model reasons its way to the answer, and then
        # takes the way out all the same.
        is_stated = not case.is_about_a_table and case.plan.kind != "yes_no"
        prompt = prompt_over(view, case, JOBS[wording].format(WAY_OUT * is_stated))
    else:
        sample, prompt = turn, Prompt(ALONE, f"Question: {case.task.question}", WORKED)
    think = case.level.thinks and turn == 1
    return concluded(case.models.write("research", prompt, 400, sample, think=think), view, case)


def _view(case: Case, turn: int) -> View:
    if case.is_about_a_table and case.table_lines:
        return View(case.library, [*case.view(BESIDE_A_TABLE).best_first, *case.table_lines])
    is_lost = case.level.patience and case.wanted == "any"
    return case.view(TOKENS * WIDER ** min(turn, 2) if is_lost else TOKENS)


ROUTE = Route("read", "candidate", 0.6, 2, applies, cost, run, "reading")
