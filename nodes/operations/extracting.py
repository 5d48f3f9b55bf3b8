"""The specialists' operations: rerank, extract, and confirm by a second reader."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import groupby

from nodes.context import Move, Outcome, Work
from nodes.operations.conditions import best_text, untried
from state import Verdict
from surefoot.evidence.matching import agree
from surefoot.evidence.notebook import Candidate, Proposal
from surefoot.evidence.ranking import LineRef
from surefoot.evidence.terms import terms
from surefoot.models.specialists import Specialists
from surefoot.policy.operations import SPECIALIST, Goal, Operation

RERANKED_LINES = 12
CONTEXT_TOKENS = 300
ANSWERABLE = 0.8
CHAIN_TERMS = 7
"""A question this long whose words no one passage holds is taken for a chain of facts."""
CHAIN_COVERAGE = 0.85
CONFIDENT = 0.15
BOTH_CONFIDENT = 0.15
"""The product of the two readers' probabilities."""


def moves(specialists: Specialists, *, confirming: bool) -> list[Move]:
    """`confirming` is for a crew whose validator is not that second reader already."""
    found: dict[Goal, float] = {"answered": 0.9, "grounded": 0.9}
    rerank = Operation(
        "rerank",
        "ranking",
        SPECIALIST,
        {"evidence": 1.0},
        needs=frozenset({"matching text", untried("rerank")}),
        unlocks=frozenset({"reranked text"}),
        chance=1.0,
    )
    extract = Operation(
        "extract",
        "specialists",
        SPECIALIST,
        found,
        needs=frozenset({"reranked text", "extractable", untried("extract")}),
        unlocks=frozenset({"candidate"}),
        chance=0.9,
    )
    confirm = Operation(
        "confirm",
        "confirming",
        SPECIALIST,
        found,
        frozenset({"extract"}),
        frozenset({"candidate"}),
        0.9,
    )
    return [
        Move(rerank, partial(_rerank, specialists)),
        Move(extract, partial(_extract, specialists, confirming)),
        Move(confirm, partial(_confirm, specialists)),
    ]


def second_reading(
    specialists: Specialists, candidate: Candidate | Proposal, work: Work
) -> Verdict:
    """The checker answers afresh from the cited lines and their best rivals."""
    cited = [work.desk.ref(number) for number in candidate.lines]
    text, _ = _context([*cited, *best_text(work).refs], work)
    own, confidence = specialists.answer(work.task.question, text)
    if not agree(candidate.answer, own, exactly=False):
        return Verdict(accepted=False, feedback=f'A second reader answers "{own}".')
    if (confidence := confidence * (candidate.confidence or 1)) < BOTH_CONFIDENT:
        return Verdict(accepted=False, feedback=f"The two readers are unsure ({confidence:.0%}).")
    return Verdict(accepted=True)


def _rerank(specialists: Specialists, work: Work) -> Outcome:
    desk, notebook = work.desk, work.desk.notebook
    notebook.done.append("rerank")
    notebook.reranked = []
    refs = best_text(work).refs[:RERANKED_LINES]
    texts = [
        f"{desk.library.source(ref[0]).title[:80]}: {desk.library.line(ref).text}" for ref in refs
    ]
    scores = specialists.relevance(work.task.question, texts)
    by_model = sorted(range(len(refs)), key=lambda n: -scores[n])
    # Reciprocal ranks, since each ranking sees what the other misses.
    fused = sorted(range(len(refs)), key=lambda n: -1 / (2 + n) - 1.2 / (2 + by_model.index(n)))
    notebook.reranked = [refs[n] for n in fused]
    return Outcome(f"{len(refs)} lines reranked", "lead")


def _extract(specialists: Specialists, confirming: bool, work: Work) -> Outcome:
    desk, question = work.desk, work.task.question
    desk.notebook.done.append("extract")
    ranking = best_text(work)
    text, starts = _context(ranking.refs, work)
    found = specialists.extract(
        question, text, {start: len(desk.library.line(ref).text) for start, ref in starts.items()}
    )
    # The extractor learnt "no answer" on single passages, and says it of most chains.
    is_chain = len(set(terms(question))) >= CHAIN_TERMS and ranking.coverage < CHAIN_COVERAGE
    if found.answerable < ANSWERABLE and not is_chain:
        return Outcome("the extractor finds no answer")
    holder = starts[max(start for start in starts if start <= found.start)]
    other_hop = [ref for ref in ranking.refs[:3] if is_chain and ref[0] != holder[0]][:1]
    proposal = Proposal(
        answer=_trimmed(text[found.start : found.end], question),
        lines=desk.number([holder, *other_hop]),
        confidence=found.confidence,
        needed_confidence=CONFIDENT,
    )
    if not confirming:
        return Outcome("", proposal=proposal)
    desk.notebook.extract = proposal
    return Outcome(f'the extractor finds "{proposal.answer}"', "lead")


def _trimmed(span: str, question: str) -> str:
    """Without half a parenthesis, or the noun whose kind is asked for."""
    if span.count("(") > span.count(")"):
        span = span.rpartition("(")[0]
    if noun := re.search(r"\b(?:kind|type|sort)s? of (\w+)", question):
        span = span.removesuffix(f" {noun[1]}")
    return span.strip(" ,")


def _confirm(specialists: Specialists, work: Work) -> Outcome:
    proposal, work.desk.notebook.extract = work.desk.notebook.extract, None
    assert proposal, "confirming needs an extract"
    verdict = second_reading(specialists, proposal, work)
    if not verdict.accepted:
        return Outcome(verdict.feedback)
    return Outcome("", proposal=proposal.model_copy(update={"confirmed": True}))


def _context(ranked: Sequence[LineRef], work: Work) -> tuple[str, dict[int, LineRef]]:
    """Running text for a small reader, and the offset at which each line starts in it."""
    desk = work.desk
    around = [near for ref in ranked[:2] for near in desk.neighbours(ref)]
    room = min(CONTEXT_TOKENS, work.room)
    text, starts = "", {}
    chosen = desk.grouped(desk.fit([*ranked[:4], *around, *ranked[4:]], room))
    for source_id, refs in groupby(chosen, lambda ref: ref[0]):
        lines = {ref: desk.library.line(ref).text for ref in refs}
        index = desk.library.index(source_id)
        if not index.name <= set(terms(" ".join(lines.values()))):
            text += f"{desk.library.source(source_id).title[:80]}: "
        for ref, line in lines.items():
            starts[len(text)] = ref
            text += f"{line} "
        text = f"{text.rstrip()}\n"
    return text.rstrip(), starts
