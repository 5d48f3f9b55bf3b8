"""Reasons over the material, and answers. A further try sees more of it, or is put another way."""

import re

from surefoot.models.session import Prompt
from surefoot.policy.operations import LOCAL_SEARCH, MODEL_CALL
from surefoot.research.case import Case, Route
from surefoot.research.grounding import proposing
from surefoot.research.log import Attempt, tries
from surefoot.research.material import FIRST_READING, kind_of, prompt_over, shows_the_table, view_of
from surefoot.research.tally import tally
from surefoot.sources.lines import sentences
from surefoot.sources.ranking import LineRef
from surefoot.sources.view import View
from surefoot.values.equality import quantity
from surefoot.values.matching import find
from surefoot.values.terms import terms

# Asked to cite lines, a 3B model copies them out and no longer reasons. So code finds them.
# Told only to reason, it gives its conclusion first, and bends the facts to fit.
JOBS = (
    "Reply in this form:\nFacts: what the material says that bears on the question, briefly\n"
    "Reasoning: a step or two\nAnswer: the shortest exact answer{}",
    'Reason briefly. Then end with "Answer:" and the shortest exact answer{}.',
)
"""Samples take these in turn, and so differ by more than chance."""
# Where facts must be put together, a 3B model reasons its way to the answer and then takes this.
WAY_OUT = ', or "unknown" if the material does not say'
ALONE = 'Work the question out step by step. End with "Answer:" and the shortest exact answer.'
# Left to its own style, it takes three times as many words.
WORKED = (
    (
        "Question: Ann has 6 bags of 13 figs. She eats 20 and gives half of the rest to Bo."
        " How many figs does Bo get?",
        "Ann starts with 6 * 13 = 78 figs. After eating 20 she has 78 - 20 = 58 left. Bo gets half"
        " of those, which is 58 / 2 = 29.\nAnswer: 29",
    ),
)
SHORTEN = (
    "Cut the reply down to the few words that answer the question. If it gives no answer, say"
    ' "unknown".'
)
SHORTENED = (
    ("Question: Which is older, Holm or Roos?\nReply: Holm is older than Roos.", "Holm"),
    ("Question: When did it close?\nReply: The text does not give the date.", "unknown"),
    ("Question: What seals the nests?\nReply: They are sealed with wet clay in May.", "wet clay"),
    ("Question: Are both mills?\nReply: Only one of them is a mill.", "no"),
)
PRIORS = {"look up": 0.55, "link": 0.7, "calculate": 0.7, "solve": 0.7}
PART_OF_A_TABLE = 0.2
WIDER = 3
PREMISES = 4
SHORT_WORDS = 6


def prior(case: Case) -> float:
    if not (case.material or case.plan.stands_alone):
        return 0
    if kind_of(case) != "table":
        return PRIORS[case.plan.approach]
    has_prose = any(case.library.line(ref).kind == "text" for ref in case.ranking.refs[:10])
    return max(PRIORS.values()) if has_prose or shows_the_table(case) else PART_OF_A_TABLE


def cost(case: Case) -> int:
    """A wider reading costs a model call more."""
    is_wider = _widenings(case) and not view_of(case, FIRST_READING).whole
    return LOCAL_SEARCH + MODEL_CALL * (2 if is_wider else 1)


def run(case: Case) -> Attempt:
    earlier = tries(case.log, "read")
    view = view_of(case, FIRST_READING * WIDER ** _widenings(case))
    sample = sum(set(attempt.shown) == set(view.refs) for attempt in earlier)
    is_stated = case.plan.approach == "look up" and kind_of(case) == "text"
    way_out = WAY_OUT if is_stated and case.plan.answer_type != "yes_no" else ""
    if view.refs:
        prompt = prompt_over(view, case, JOBS[sample % len(JOBS)].format(way_out))
        sample //= len(JOBS)
    else:
        prompt = Prompt(ALONE, f"Question: {case.task.question}", WORKED)
    think = case.level.thinks and len(earlier) == 1
    reply = case.models.write("research", prompt, 400, sample, think=think)
    attempt = proposing(_conclusion(reply, view, case), _premises(reply, view, case), view, case)
    return attempt.model_copy(update={"details": [" ".join(reply.split())]})


def _widenings(case: Case) -> int:
    """An answer that only lacks a second opinion is no reason to read more."""
    earlier = tries(case.log, "read")
    answers = [it.best for it in tally(case.log) if "read" in it.routes and not it.rejected]
    is_open = any(it.basis or quantity(it.answer) for it in answers)
    return max(0, len(earlier) - is_open)


def _conclusion(reasoning: str, view: View, case: Case) -> str:
    """One reply in four ends on a sentence, which is then cut down."""
    answers = re.findall(r"(?i)answer[* ]*:[\s*]*(.+)", reasoning)
    said = str(answers[-1]).strip(" *") if answers else ""
    words, bare = len(said.split()), said.removesuffix(".")
    is_quoted = words <= SHORT_WORDS and find(bare, view.text(numbered=False))
    if said and (words <= 2 or is_quoted or quantity(bare) or case.plan.answer_type == "list"):
        return said
    if not (last := said or " ".join(list(sentences(reasoning))[-3:])):
        return ""
    prompt = Prompt(SHORTEN, f"Question: {case.task.question}\nReply: {last}", SHORTENED)
    return case.models.write("research", prompt, 60).strip().partition("\n")[0]


def _premises(reasoning: str, view: View, case: Case) -> list[LineRef]:
    """For each sentence of the reasoning, the line that it retells, if any."""
    lines = {ref: set(terms(case.library.line(ref).text)) for ref in view.best_first}
    merit: dict[LineRef, int] = {}
    for sentence in map(set, map(terms, sentences(reasoning))) if lines else ():
        best = max(lines, key=lambda ref: len(lines[ref] & sentence))
        if shared := len(lines[best] & sentence):
            merit[best] = max(shared, merit.get(best, 0))
    return sorted(merit, key=lambda ref: -merit[ref])[:PREMISES] or view.best_first[:2]


ROUTE = Route("read", "reading", "candidate", 2, cost, prior, run)
