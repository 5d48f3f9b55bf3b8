"""A cell's validation: that of any answer, and two checks for where a small validator errs."""

from collections.abc import Callable

from surefoot.models.session import Prompt
from surefoot.research.case import Case
from surefoot.research.judge import Candidate
from surefoot.research.log import Attempt, Missed, Proposal, Proposed, Reason, Verdict, records
from surefoot.research.routes.fill import SHORT_LINE
from surefoot.research.validation import SURE
from surefoot.sources.view import View
from surefoot.values.equality import agree
from surefoot.values.numbers import numbers_in

ASK_BACK = "Write the short question that the text answers with the given words."
COMPARE = "Do the two questions ask for the same thing? Reply Yes or No."
LONGEST_QUANTITY = 6
SHORTEST_SENTENCE = 9
"""Both in words."""


def validate(
    candidate: Candidate, case: Case, verdict: Verdict, second: Callable[[], Proposed | Missed]
) -> Verdict:
    """`verdict` is the usual validator's. `second` reads the first passage again."""
    if _is_a_number_in_a_sentence(candidate.best, case):
        return verdict if verdict.reason else _asked_back(candidate.best, verdict, case)
    is_faint = verdict.reason == Reason.UNSURE and verdict.chance
    return _read_twice(candidate.best, verdict, second, case) if is_faint else verdict


def _read_twice(
    proposal: Proposal, verdict: Verdict, second: Callable[[], Proposed | Missed], case: Case
) -> Verdict:
    """A form seldom uses the question's words, so the validator's yes to a right value is often
    faint. As for a derived answer, a faint yes is enough if two readings agree."""
    # A later attempt may be that second reading itself.
    is_first = [it.route for it in records(case.log, Attempt)] == ["fill"]
    again = second() if is_first else None
    other = again.proposal if isinstance(again, Proposed) else None
    if not (other and other.basis and agree(other.answer, proposal.answer)):
        return verdict
    checks = ["the validator leans to yes beside the cited lines", "a second reading agrees"]
    return Verdict(chance=verdict.chance, checks=checks)


def _asked_back(proposal: Proposal, verdict: Verdict, case: Case) -> Verdict:
    """Shown a sentence with a period or a sum in it, the validator says yes whatever the number
    measures. So the model is shown the sentence without the field's question, and writes the
    question that the number answers."""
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
    in_a_sentence = any(it.kind == "text" and _is_a_sentence(it.text) for it in lines)
    return bool(case.kind == "number" or is_quantity) and in_a_sentence


def _is_a_sentence(text: str) -> bool:
    """Some scripts have no spaces, so a long line counts too."""
    return sum(map(str.isalpha, text.split())) >= SHORTEST_SENTENCE or len(text) >= SHORT_LINE
