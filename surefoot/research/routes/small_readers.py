"""The small readers of the `reader` extra: rerank, extract, and a second reading."""

import unicodedata
from collections.abc import Sequence
from functools import partial
from itertools import groupby

from surefoot.audit.computations import VERDICTS
from surefoot.models.specialists import Specialists
from surefoot.models.unknown_characters import BLANK
from surefoot.policy.operations import SPECIALIST
from surefoot.research.case import Case, Route
from surefoot.research.grounding import proposing
from surefoot.research.log import (
    AnyAttempt,
    Missed,
    Proposal,
    Proposed,
    Reason,
    Searched,
    Verdict,
    tries,
)
from surefoot.sources.ranking import LineRef
from surefoot.sources.view import View
from surefoot.values.equality import agree, overlap, quantity
from surefoot.values.matching import items_of, tokens
from surefoot.values.terms import fold, terms

RERANKED_LINES = 12
CONTEXT_TOKENS = 300
ANSWERABLE = 0.8
CHAIN_TERMS = 7
"""A question this long whose words no one passage holds is taken for a chain of facts."""
CHAIN_COVERAGE = 0.85
CONFIDENT = 0.15
BOTH_CONFIDENT = 0.15
"""The product of the two readers' probabilities."""


def routes(specialists: Specialists, *, alone: bool) -> list[Route]:
    """`alone` means that there is no chat model, and that the second reading is validation."""

    def can_rerank(case: Case) -> bool:
        return bool(_prose(case))

    def can_extract(case: Case) -> bool:
        return case.kind != "yes_no" and bool(tries(case.log, "rerank"))

    def cost(_: Case) -> int:
        return SPECIALIST

    rerank, extract = partial(_rerank, specialists), partial(_extract, specialists, alone)
    found = [
        Route("rerank", "candidate", 1, 1, can_rerank, cost, rerank),
        Route("extract", "candidate", 0.9, 1, can_extract, cost, extract),
    ]
    decline = Route("decline", "evidence", 0.1, 1, _obstacle, cost, _decline)
    return [*found, decline] if alone else found


def second_reading(specialists: Specialists, proposal: Proposal, case: Case) -> Verdict:
    """The checker answers afresh from the cited lines and their best rivals."""
    text, _ = _context([*proposal.lines, *_prose(case)], case)
    own, confidence = specialists.answer(case.task.question, text)
    if own.lower() in VERDICTS:
        why = "`reader` only quotes prose, and this question asks for yes or no."
        return Verdict(reason=Reason.BEYOND_MODEL, feedback=why)
    if BLANK in own or not own:
        why = "The second reader cannot spell its answer, so nothing confirms this one."
        return Verdict(reason=Reason.BEYOND_MODEL, feedback=why)
    if not _says_the_same(proposal.answer, own):
        return Verdict(reason=Reason.REFUSED, feedback=f'A second reader answers "{own}".')
    if (confidence := confidence * proposal.confidence) < BOTH_CONFIDENT:
        return Verdict(
            reason=Reason.REFUSED, feedback=f"The two readers are unsure ({confidence:.0%})."
        )
    return Verdict(checks=["a second reader gives the same answer"])


def _says_the_same(one: str, other: str) -> bool:
    """Two span readers cut one phrase at different points. The candidate is the extractor's."""
    spellings = {unicodedata.normalize("NFKC", text).casefold() for text in (one, other)}
    if fold(one) == fold(other) and len(spellings) > 1:
        return False  # Both copy from one text, so Ås and Aš are two of its words.
    short, long = sorted((one, other), key=len)
    is_close = len(long.split()) - len(short.split()) <= 5
    is_part_of_a_list = len(items_of(long)) > max(2 - (" and " in long), len(items_of(short)))
    within = overlap(one, other) or bool(quantity(short) and short in long.split())
    return agree(one, other) or (within and is_close and not is_part_of_a_list)


def _prose(case: Case) -> list[LineRef]:
    """The best lines, or none if the very best is a row or code."""

    def is_prose(ref: LineRef) -> bool:
        is_code = case.library.source(ref[0]).title.endswith(".py")
        return case.library.line(ref).kind == "text" and not is_code

    refs = case.ranking.refs
    return list(filter(is_prose, refs)) if refs and is_prose(refs[0]) else []


def _rerank(specialists: Specialists, case: Case, _: int) -> AnyAttempt:
    library, refs = case.library, _prose(case)[:RERANKED_LINES]
    texts = [f"{library.source(ref[0]).title[:80]}: {library.line(ref).text}" for ref in refs]
    scores = specialists.relevance(case.task.question, texts)
    by_model = sorted(range(len(refs)), key=lambda n: -scores[n])
    # Reciprocal ranks, since each ranking sees what the other misses.
    fused = sorted(range(len(refs)), key=lambda n: -1 / (2 + n) - 1.2 / (2 + by_model.index(n)))
    return Searched(summary=f"{len(refs)} lines reranked", shown=[refs[n] for n in fused])


def _extract(specialists: Specialists, alone: bool, case: Case, _: int) -> AnyAttempt:
    question, refs = case.task.question, _prose(case)
    text, starts = _context(refs, case)
    sizes = {start: len(case.library.line(ref).text) for start, ref in starts.items()}
    found = specialists.extract(question, text, sizes)
    # The extractor learnt "no answer" on single passages, and says it of most chains.
    is_chain = len(set(terms(question))) >= CHAIN_TERMS and case.ranking.coverage < CHAIN_COVERAGE
    if (found.answerable < ANSWERABLE and not is_chain) or found.confidence < CONFIDENT:
        return Missed(summary="the extractor finds no answer")
    holder = starts[max(start for start in starts if start <= found.start)]
    cited = [holder, *[ref for ref in refs[:3] if is_chain and ref[0] != holder[0]][:1]]
    span = _whole_words(text, found.start, found.end)
    span = span.rpartition("(")[0] if span.count("(") > span.count(")") else span
    view = View(case.library, cited)
    attempt = proposing(span.strip(" ,"), cited, view, case)
    if not isinstance(attempt, Proposed):
        return attempt
    changes: dict[str, object] = {"confidence": found.confidence}
    if alone and attempt.proposal.basis == "derived" and attempt.proposal.stated in text:
        # Nothing here can reach a choice twice, so the second reader must settle it as a quotation.
        changes["basis"] = "quoted"
    proposal = attempt.proposal.model_copy(update=changes)
    if not alone and (verdict := second_reading(specialists, proposal, case)).reason:
        return Missed(summary=verdict.feedback)
    return attempt.model_copy(update={"proposal": proposal})


def _whole_words(text: str, start: int, end: int) -> str:
    """The extractor reads a foreign word in pieces, and may start or stop within one."""
    touched = [
        word
        for word in tokens(text)
        if isinstance(word.key, str) and word.start < end and start < word.end
    ]
    edges = [start, end, *(edge for word in touched for edge in (word.start, word.end))]
    return text[min(edges) : max(edges)]


def _context(ranked: Sequence[LineRef], case: Case) -> tuple[str, dict[int, LineRef]]:
    """Running text for a small reader, and the offset at which each line starts in it."""
    library = case.library
    around = [near for ref in ranked[:2] for near in library.neighbours(ref)]
    chosen = library.fit([*ranked[:4], *around, *ranked[4:]], min(CONTEXT_TOKENS, case.room))
    text, starts = "", {}
    for source_id, refs in groupby(View(library, chosen).refs, lambda ref: ref[0]):
        lines = {ref: library.line(ref).text for ref in refs}
        if not library.index(source_id).name <= set(terms(" ".join(lines.values()))):
            text += f"{library.source(source_id).title[:80]}: "
        for ref, line in lines.items():
            starts[len(text)] = ref
            text += f"{line} "
        text = f"{text.rstrip()}\n"
    return text.rstrip(), starts


def _obstacle(case: Case) -> str:
    if not (case.task.documents or case.task.web_documents or case.task.files or case.task.corpus):
        return "comes with no documents"
    return "needs a query over a table" if case.table and not _prose(case) else ""


def _decline(case: Case, _: int) -> AnyAttempt:
    why = f"`reader` only quotes prose, and this question {_obstacle(case)}. Use a chat model."
    return Missed(summary=why, beyond_model=True)
