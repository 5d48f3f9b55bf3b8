"""The checks that take a model. Each is one narrow question, and sees none of the researcher's
reasoning. Code is never put to it for review: a small model refuses right queries."""

import ast

from surefoot.models.session import Prompt
from surefoot.research.case import Case, without_sentences
from surefoot.research.evidence import supporting_lines
from surefoot.research.judge import Candidate
from surefoot.research.log import Proposal, Reason, Verdict
from surefoot.sources.view import View
from surefoot.values.numbers import SCALES

STRICT = "Be strict."
# Asked after the evidence and with no examples, this tells a near miss from an answer best.
SUPPORTS = "Does the evidence say so, with every detail of the question matching? Reply Yes or No."
# Asked whether the evidence supports a "no", a model counts silence as support.
DENIES = "Does the evidence contradict this, rather than just not mention it? Reply Yes or No."
VARIES = Prompt(
    "Say whether the number, as the code uses it, could be different at another time, in another"
    " place or in another case. A factor between two units of measure never is. Reply Yes or No.",
    "",
    (
        ("hours = 3\nprint(hours * 60)\n\nCould 60 be different?", "No"),
        ("price = 80\ntax_rate = 0.2\nprint(price * tax_rate)\n\nCould 0.2 be different?", "Yes"),
        ("pounds = 12\nprint(pounds * 0.453592)\n\nCould 0.453592 be different?", "No"),
        ("born = 1799\nprint(1850 - born)\n\nCould 1799 be different?", "Yes"),
    ),
)
# Asked for a yes or a no, a 3B model does no better than chance at this.
REMEMBERS = Prompt(
    'Reply with one word: "puzzle" if the question is a word problem or a puzzle that needs only'
    ' what it states and everyday knowledge; "research" if it takes a fact about real people,'
    " places, works, prices or events.",
    "",
    (
        ("Mrs Holm has a dozen hens, and sells half of them. How many are left?", "puzzle"),
        ("What year is it a century after Sibelius was born?", "research"),
        ("Which of these is a tree? Slate, ash, flax.", "puzzle"),
        ("I fly from Oslo to Rome at 800 km/h. How long does it take?", "research"),
    ),
)
UNRELATED = "The mill stands by the river."
EVEN = 0.5
SURE = 0.9
"""The validator's chance of yes that a quotation needs."""
SHORT = 120
"""Tokens. Material this short is shown whole, since a later line may correct an earlier one."""


def validate(candidate: Candidate, case: Case) -> Verdict:
    proposal = candidate.best
    if proposal.computation:
        return _assumptions(proposal, case)
    if not proposal.lines:
        return _needs_no_facts(case)
    if proposal.basis == "derived":
        return _follows(proposal, case)
    return _supported(dossier(proposal, case), proposal.stated, SURE, case)


def dossier(proposal: Proposal, case: Case) -> str:
    """The cited lines, each with what gives it its meaning."""
    library = case.library
    lines = [ref for ref in supporting_lines(proposal, case) if ref[0] not in case.computations]
    if (short := case.view(SHORT)).whole:
        return short.text(numbered=False)
    return View(library, library.fit(lines, case.room)).text(numbered=False)


def _supported(evidence: str, answer: str, needed: float, case: Case) -> Verdict:
    chance = _chance(evidence, answer, case)
    if chance is None:
        return Verdict(reason=Reason.UNSURE, feedback="The validator said neither yes nor no.")
    if chance < EVEN:
        return Verdict(
            reason=Reason.REFUSED, chance=chance, feedback="The evidence does not show it."
        )
    if chance < needed:
        feedback = "The validator is unsure that the evidence shows it."
        return Verdict(reason=Reason.UNSURE, chance=chance, feedback=feedback)
    return Verdict(chance=chance, checks=["the validator says that the cited lines show it"])


def _follows(proposal: Proposal, case: Case) -> Verdict:
    verdict = _supported(dossier(proposal, case), proposal.stated, EVEN, case)
    if verdict.reason:
        return verdict
    control = _must_be_no(
        _chance(UNRELATED, proposal.stated, case),
        "The validator approves it just as well without the evidence.",
        "the validator does not approve it without them",
    )
    return control.model_copy(update={"checks": [*verdict.checks, *control.checks]})


def _assumptions(proposal: Proposal, case: Case) -> Verdict:
    """General knowledge may link the premises, as 60 minutes make an hour, and not replace them."""
    ran = proposal.computation
    if not ran or not ran.assumptions:
        return Verdict(checks=["every constant comes from the question or a cited line"])
    if not (ran.lines or ran.tables or ran.files or case.sources):
        return _needs_no_facts(case)
    assumed = ", ".join(ran.assumptions)
    # A program's comments are the researcher's reasoning.
    code = ast.unparse(ast.parse(ran.code)) if ran.language == "python" else ran.code
    prompt = Prompt(VARIES.system, f"{code}\n\nCould {assumed} be different?", VARIES.examples)
    return _must_be_no(
        case.models.chance_of_yes("validate", prompt),
        f"The code assumes {assumed}, which no source gives.",
        "the validator says that the assumed constants never vary",
    )


def _needs_no_facts(case: Case) -> Verdict:
    prompt = Prompt(REMEMBERS.system, case.task.question, REMEMBERS.examples)
    if "puzzle" not in case.models.write("validate", prompt, 4).lower():
        return Verdict(
            reason=Reason.UNGROUNDED, feedback="It rests on a fact from the model's memory."
        )
    return Verdict(checks=["the validator says that the question needs no outside fact"])


def _must_be_no(chance: float | None, feedback: str, check: str) -> Verdict:
    """Put this way round, a model that approves everything passes none of them."""
    if chance is None or chance >= EVEN:
        return Verdict(reason=Reason.UNGROUNDED, feedback=feedback)
    return Verdict(checks=[check])


def _chance(evidence: str, answer: str, case: Case) -> float | None:
    job = f"\n{DENIES}" if answer == "no" else f"Proposed answer: {answer}\n\n{SUPPORTS}"
    prompt = Prompt(STRICT, f"Evidence:\n{evidence}\n\nQuestion: {_asked(case)}\n{job}")
    return case.models.chance_of_yes("validate", prompt)


def _asked(case: Case) -> str:
    """Without the orders that code carries out later, which the validator would find unmet."""
    form = case.plan.form
    if not (form.step or form.figures or form.order or form.unabbreviated):
        return case.topic
    orders = [it for it in form.words.split("; ") if it and it not in SCALES]
    asked = without_sentences(case.topic, orders)
    for order in orders:
        asked = asked.replace(f", {order}", "")
    return asked
