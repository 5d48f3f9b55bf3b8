"""The narrow check: given only the evidence, the question and the answer, how likely is "yes"?"""

import ast
from dataclasses import replace
from itertools import permutations

from surefoot.audit.computations import Computation
from surefoot.models.session import Prompt
from surefoot.research.case import Case
from surefoot.research.endings import supporting_lines
from surefoot.research.grounding import is_choice
from surefoot.research.log import Proposal, Verdict
from surefoot.research.material import FEW_LINES, view_of
from surefoot.research.tally import HOPELESS, Candidate
from surefoot.sources.ranking import LineRef
from surefoot.sources.view import View
from surefoot.tools.catalogue import described
from surefoot.values.terms import terms

INSTRUCTIONS = (
    "Say whether the evidence shows that the proposed answer to the question is right. Every"
    " detail of the question must match the evidence. Reply Yes or No."
)


def _case(evidence: str, question: str, answer: str) -> str:
    return f"Evidence:\n{evidence}\n\nQuestion: {question}\nProposed answer: {answer}"


EXAMPLES = (
    (
        _case(
            "The mill was built in 1821 by Anna Roos, a grain merchant.",
            "Who put up the mill?",
            "Anna Roos",
        ),
        "Yes",
    ),
    (
        _case("The ferry stopped running in 1962.", "When did the ferry start running?", "1962"),
        "No",
    ),
    (
        _case(
            "Holm Mill dates from 1790.\nRoos Mill was built in 1821.",
            "Is Roos Mill older than Holm Mill?",
            "no",
        ),
        "Yes",
    ),
    (
        _case(
            "The bakers' guild paid for the chapel's roof.",
            "Who paid for the school's roof?",
            "the bakers' guild",
        ),
        "No",
    ),
)
ASSUMED = Prompt(
    "Say whether the number, as the code uses it, could be different at another time, in another"
    " place or in another case. A factor between two units of measure never is. Reply Yes or No.",
    "",
    (
        ("hours = 3\nprint(hours * 60)\n\nCould 60 be different?", "No"),
        ("price = 80\ntax_rate = 0.2\nprint(price * tax_rate)\n\nCould 0.2 be different?", "Yes"),
        (
            "pounds = 12\nkilograms = pounds * 0.453592\nprint(kilograms)\n\n"
            "Could 0.453592 be different?",
            "No",
        ),
        ("born = 1799\nprint(1850 - born)\n\nCould 1799 be different?", "Yes"),
    ),
)
UNRELATED = "The mill stands by the river."
DECOY = "a green teapot"
EVEN = 0.5
MAY_VARY = 0.2
"""The chance that an assumed constant varies, from which it is refused."""
SHORT = FEW_LINES // 3


def needed_chance(candidate: Candidate, case: Case) -> float:
    """The more the routes agree, the less rests on the check."""
    best, is_agreed = candidate.best, len(candidate.routes) > 1 and candidate.lead >= 1
    if best.basis == "computed":
        return HOPELESS
    # One word can neither work through a comparison nor follow a chain, and the reading has.
    chooses = is_choice(best.answer, case)
    if "read" in candidate.routes and (chooses or _is_chain(best, case)):
        if is_agreed:
            return HOPELESS
        if candidate.support > 1 or (chooses and case.plan.approach == "link"):
            return EVEN
    # Nor can it rank rows, of which it sees only a few.
    if any(case.library.line(ref).kind == "row" for ref in best.lines[:1]):
        return EVEN
    # Over one passage, every route takes the same near miss for the answer.
    is_harder = best.needs > 1 or len({key for key, _ in best.lines}) > 1
    return 0.9 if is_harder and is_agreed else 0.97


def _is_chain(proposal: Proposal, case: Case) -> bool:
    """Whether a line of the evidence names another of its sources, or the question names two.
    Parts of one document share their name, but for a number."""
    said: dict[frozenset[str], set[str]] = {}
    for ref in [*supporting_lines(proposal, case), *_start(case)]:
        name = frozenset(word for word in case.library.index(ref[0]).name if not word.isdigit())
        said.setdefault(name, set()).update(terms(case.library.line(ref).text))
    names, asked = list(filter(None, said)), set(terms(case.task.question))
    is_linked = any(name <= said[other] for name, other in permutations(names, 2))
    return is_linked or sum(name <= asked for name in names) > 1


def _start(case: Case) -> list[LineRef]:
    """A model cites where a chain ends. It begins in the lines that match the question best."""
    return view_of(case, SHORT).best_first[:2]


def check_support(candidate: Candidate, case: Case) -> Verdict:
    proposal = candidate.best
    chance = _chance(dossier(proposal, case), "yes" if _is_no(proposal) else proposal.answer, case)
    # Asked whether "no" is right, a small model muddles the two noes.
    chance = 1 - chance if chance is not None and _is_no(proposal) else chance
    if chance is None:
        return Verdict(accepted=False, feedback="The validator said neither yes nor no.")
    if chance < needed_chance(candidate, case):
        if chance < EVEN:
            return Verdict(accepted=False, chance=chance, feedback="The evidence does not show it.")
        feedback = "The validator is unsure that the evidence shows it."
        return Verdict(accepted=False, chance=chance, cause="unsure", feedback=feedback)
    if feedback := _leans_on_memory(proposal, case):
        return Verdict(accepted=False, chance=0, cause="ungrounded", feedback=feedback)
    return Verdict(accepted=True, chance=chance)


def dossier(proposal: Proposal, case: Case) -> str:
    """All that validation may see: source text and code, and none of the researcher's words."""
    library, lines = case.library, supporting_lines(proposal, case)
    quoted = [ref for ref in lines if ref[0] not in case.computations]
    context = [it for ref in quoted for it in library.header(ref)]
    if (short := view_of(case, SHORT)).whole:
        context += short.refs
    elif case.plan.approach == "link" or proposal.basis == "derived" or _is_chain(proposal, case):
        context += _start(case)
    parts = [View(library, library.fit([*quoted, *context], 2 * case.room)).text(numbered=False)]
    cited = [case.computations[ref[0]] for ref in lines if ref[0] in case.computations]
    for ran in {it.output: it for it in filter(None, [*cited, proposal.computation])}.values():
        parts += [described(name, case, samples=False)[0] for name in ran.tables]
        output = library.fit(library.in_order([ran.output]), case.room // 2)
        parts += [f"This {ran.language} ran:", _bare(ran), "Its output:"]
        parts += [line.text for line in map(library.line, output) if line.kind != "header"]
    return "\n".join(filter(None, parts)) or "Common knowledge, and the question itself."


def _leans_on_memory(proposal: Proposal, case: Case) -> str:
    """General knowledge may link the premises, and not take their place. Each question here must
    get a no, so a model that approves everything passes none."""
    ran = proposal.computation
    is_inferred = proposal.basis == "derived" and not _is_no(proposal)
    if not (is_inferred or (ran and ran.assumptions)):
        return ""
    limit = EVEN
    if case.plan.stands_alone:
        chance = _chance(dossier(proposal, case), DECOY, case)
        feedback = "The validator approves a senseless answer just as well."
    elif not ran:
        chance = _chance(UNRELATED, proposal.answer, case)
        feedback = "The validator approves it just as well without the evidence."
    else:
        assumed = ", ".join(ran.assumptions)
        prompt = replace(ASSUMED, user=f"{_bare(ran)}\n\nCould {assumed} be different?")
        chance, limit = case.models.chance_of_yes("validate", prompt), MAY_VARY
        feedback = f"The code assumes {assumed}, which no source gives."
    return feedback if chance is None or chance >= limit else ""


def _bare(ran: Computation) -> str:
    """A program's comments are the researcher's reasoning."""
    is_parsed = ran.language == "python" and not ran.fault
    return ast.unparse(ast.parse(ran.code)) if is_parsed else ran.code.strip()


def _is_no(proposal: Proposal) -> bool:
    return proposal.basis == "derived" and proposal.answer.lower() == "no"


def _chance(evidence: str, answer: str, case: Case) -> float | None:
    prompt = Prompt(INSTRUCTIONS, _case(evidence, case.task.question, answer), EXAMPLES)
    return case.models.chance_of_yes("validate", prompt)
