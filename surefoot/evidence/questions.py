"""What a question's own wording settles. A model's plan cannot loosen these."""

import re

_AUXILIARY = r"(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would|should)"
_YES_NO = re.compile(
    rf"(?:^|[.?!]\s+){_AUXILIARY}\b(?! you\b)|\byes\W+(?:or\W+)?no\b|\btrue or false\b|\bwhether\b",
    re.IGNORECASE,
)
_YES_NO_CLAUSE = re.compile(rf"[:;,]\s+{_AUXILIARY}\b(?! you\b)", re.IGNORECASE)
_OPEN = re.compile(r"\b(?:what|which|who|whom|whose|when|where|why|how)\b", re.IGNORECASE)
_COUNT = re.compile(r"\bhow many\b|\b(?:number|count) of\b|\bcount\b|\bhow often\b", re.IGNORECASE)
_AGGREGATE = re.compile(
    r"\b(?:most|least|fewest|(?:high|low|larg|small|bigg|great|long|short|old|young|earli|lat|new"
    r"|fast|slow|tall|heavi|light|cheap|deep|wid|clos|near|rich)est|best|worst|top|maximum|minimum"
    r"|total|sum|average|mean|median|combined|difference|list)\b",
    re.IGNORECASE,
)
_TRANSFORMATION = re.compile(
    r"\btranslat|\b(?:in|into) (?:English|French|Spanish|German|Italian)\b|\bopposite\b"
    r"|\b(?:ant|syn)onym|\banagram|\bdecod|\bdecrypt|cipher|\brevers|\bbackwards?\b|\bclassif"
    r"|\bcategor|\bsentiment\b|\briddle\b|\bpuzzle\b|\b(?:next|best|winning|which) move\b"
    r"|\babbreviat|\b(?:country|IOC|ISO|airport|postal) code\b|\bday of the week\b"
    r"|\b(?:singular|plural)\b|\bspell(?:ed|t)? out\b|\bchess\b|\b(?:what|who) am I\b",
    re.IGNORECASE,
)
_SOURCE = re.compile(
    r"https?://|\bwww\.|\b(?:wikipedia|youtube|arxiv|github|web ?site|web ?page|attached)\b",
    re.IGNORECASE,
)


def is_english(question: str) -> bool:
    return bool(_OPEN.search(question) or re.search(r"\b(?:the|and|this|that)\b", question, re.I))


def asks_yes_or_no(question: str) -> bool:
    in_a_clause = _YES_NO_CLAUSE.search(question) and not _OPEN.search(question)
    return bool(in_a_clause or _YES_NO.search(question.strip()))


def verdicts_for(question: str) -> list[str]:
    """The words that would settle it, though they stand in no source."""
    if re.search(r"\btrue or false\b", question, re.IGNORECASE):
        return ["true", "false"]
    return ["yes", "no"] if asks_yes_or_no(question) else []


def asks_for_count(question: str) -> bool:
    """Which has "the largest number of" something is an extreme, and no count."""
    return bool(_COUNT.search(re.sub(r"(?i)\b(?:most|least|\w+est) number of\b", "", question)))


def asks_for_aggregate(question: str) -> bool:
    """A count, a sum, an extreme or a list: something that one row cannot show."""
    return asks_for_count(question) or bool(_AGGREGATE.search(question))


def asks_for_calculation(question: str) -> bool:
    arithmetic = (
        r"\bhow (?:many|much) (?:\w+ )?(?:more|fewer|less|longer|older|younger)\b|\bin total\b"
        r"|\b(?:altogether|combined|calculate|compute)\b|\b(?:sum|average|ratio) of\b"
    )
    return bool(re.search(arithmetic, question, re.IGNORECASE))


def offers_choice(question: str) -> bool:
    """Whether it names things that the answer is to be picked from."""
    choice = r"\bor\b|\b(?:between|among|of these|of the following|versus|vs)\b|\band\b[^?]*, wh|:"
    return bool(re.search(choice, question, re.IGNORECASE))


def asks_for_transformation(question: str) -> bool:
    """Whether a right answer may well use words that stand nowhere in the evidence."""
    return bool(_TRANSFORMATION.search(question))


def is_self_contained(question: str) -> bool:
    """Whether it can be its own premise. A title in quotes is no data, and a question that points
    to a source is to be answered from that."""
    unquoted = question if asks_for_transformation(question) else re.sub(r'["“”`]', "", question)
    return carries_data(unquoted) and not _SOURCE.search(question)


def carries_data(question: str) -> bool:
    """Whether it states something besides asking."""
    parts = [part for part in re.split(r"(?<=[.?!:])\s+|\s+(?=[.?!])|\n", question) if part.strip()]
    instruction = re.compile(r"(?:please|give|answer|reply|respond|use|just|only)\b", re.IGNORECASE)
    statements = [part for part in parts if not instruction.match(part)]
    return len(statements) > 1 or bool(re.search(r"""["“`]|\bif\b|(?:,.*){3}""", question, re.I))
