"""All that only a model of a few hundred million parameters needs. It can quote a sentence, but
its yes or no tells nothing, so its validation is a second reading that is not told the answer."""

import re

from surefoot.research.case import Case
from surefoot.research.log import Verdict
from surefoot.research.routes.skim import skim
from surefoot.research.tally import Candidate
from surefoot.research.validation import dossier
from surefoot.values.equality import agree, overlap
from surefoot.values.formatting import format_answer

CONFIDENT = 0.12


def is_tiny(model: str) -> bool:
    """By a size in millions in its name, as in `smollm2:360m`."""
    return bool(re.search(r"(?i)[-:_]\d{2,3}m\b", model))


def read_again(candidate: Candidate, case: Case) -> Verdict:
    proposal = candidate.best
    if proposal.basis not in ("quoted", "perceived"):
        why = "A model this small can only be trusted to quote. Use a larger one."
        return Verdict(accepted=False, cause="beyond_model", feedback=why)
    if (proposal.confidence or 1) < CONFIDENT:
        return Verdict(accepted=False, cause="unsure", feedback="The model is unsure of it.")
    lines = [line for line in dossier(proposal, case).splitlines() if not line.startswith("# ")]
    numbered = "\n".join(f"[{n}] {line}" for n, line in enumerate(lines, 1))
    own = format_answer(skim(numbered, case, "validate").value.answer, case.plan.form)
    if agree(own, proposal.answer) or overlap(own, proposal.answer):
        return Verdict(accepted=True)
    return Verdict(accepted=False, feedback="A second reading of the evidence differs.")
