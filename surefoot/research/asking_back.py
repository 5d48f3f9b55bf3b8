"""A further check of a number that a field takes from a sentence.

Shown a sentence with a period or a sum in it, a small validator says yes whatever the number
measures. So the model is shown the sentence without the field's question, and writes the question
that the number answers. If that is plainly another question, the number is another value.
"""

from surefoot.models.session import Prompt
from surefoot.research.case import Case
from surefoot.research.judge import Candidate
from surefoot.research.log import Proposal, Reason, Verdict
from surefoot.research.routes.fill import SHORT_LINE
from surefoot.research.validation import SURE
from surefoot.sources.view import View
from surefoot.values.numbers import numbers_in

ASK_BACK = "Write the short question that the text answers with the given words."
COMPARE = "Do the two questions ask for the same thing? Reply Yes or No."
LONGEST_QUANTITY = 6
"""Words."""


def validate(candidate: Candidate, case: Case, verdict: Verdict) -> Verdict:
    """`verdict` is the usual validator's, which this can only make stricter."""
    proposal = candidate.best
    if verdict.reason or not _is_a_number_in_a_sentence(proposal, case):
        return verdict
    text = case.library.text(View(case.library, proposal.lines).refs)
    prompt = Prompt(ASK_BACK, f"Text: {text}\n\nAnswer: {proposal.stated}\nQuestion:")
    said = case.models.write("validate", prompt, 24, until="?")
    other = " ".join(said.partition("?")[0].split()).removeprefix("Question: ") + "?"
    chance = case.models.chance_of_yes("validate", Prompt(COMPARE, f"1. {case.topic}\n2. {other}"))
    # The model seldom says yes even to a fair rewording, so only a sure no counts.
    if chance is None or chance < 1 - SURE:
        feedback = f'The sentence seems to answer another question: "{other}"'
        return Verdict(reason=Reason.REFUSED, chance=chance, feedback=feedback)
    check = "read without the question, the sentence is not about something else"
    return verdict.model_copy(update={"checks": [*verdict.checks, check]})


def _is_a_number_in_a_sentence(proposal: Proposal, case: Case) -> bool:
    """On a form or in a table, the label beside a number says what it measures."""
    if proposal.basis not in ("quoted", "perceived") or case.kind not in ("number", "phrase"):
        return False
    first = next(numbers_in(proposal.stated), None)
    is_quantity = first and not first.start and len(proposal.stated.split()) <= LONGEST_QUANTITY
    lines = list(map(case.library.line, proposal.lines))
    in_a_sentence = any(it.kind == "text" and len(it.text) >= SHORT_LINE for it in lines)
    return bool(case.kind == "number" or is_quantity) and in_a_sentence
