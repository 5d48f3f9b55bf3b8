"""Whether code really worked its output out from the evidence."""

import re
from collections.abc import Mapping
from decimal import Decimal

from surefoot.evidence.literals import Literals, python_literals, sql_literals
from surefoot.evidence.matching import find, tokens
from surefoot.evidence.notebook import Computation
from surefoot.evidence.numbers import as_number

UNIT_CONSTANTS = frozenset(
    Decimal(number)
    for number in re.findall(
        r"\S+",
        """0 1 2 3 4 5 7 8 9 12 14 16 24 26 28 30 31 32 36 52 60 90 128 180 360 365 366 1024 1440
        1760 2000 3600 5280 86400 0.5 0.25 0.75 1.5 1.8 2.2 2.54 3.6 3.14 3.14159 273.15 365.25
        0.3048 3.28084 1.609 1.60934 1.609344 0.621371 1.852 0.453592 0.45359237 2.20462 3.785
        3.78541 28.35""",
    )
) | {Decimal(10) ** power for power in range(-12, 13)}
_ORDINALS = {"sixth": 6, "eleventh": 11, "thirteenth": 13, "fifteenth": 15, "twentieth": 20}
_VERDICTS = {"yes", "no", "true", "false"}


def traced(computation: Computation, question: str, lines: Mapping[int, str]) -> Computation:
    """Adds those of `lines` that its data came from, or else the fault."""
    try:
        literals = _literals(computation)
    except (SyntaxError, ArithmeticError, RecursionError):
        return _faulty(computation, "its constants could not be checked; write it more plainly")
    if not literals.operates:
        return _faulty(computation, "it only prints a constant")
    premises = {0: _keys(question)} | {n: _keys(text) for n, text in lines.items()}
    data: list[str | Decimal] = list(literals.numbers)
    # A string may name a column or a member of a file, which the lines need not show.
    if not computation.files:
        data += [t.key for text in literals.strings for t in tokens(text) if t.key not in _VERDICTS]
    used = {n for label in literals.labels for n in _holders(label, premises)}
    for datum in data:
        holder = next((n for n, keys in premises.items() if datum in keys), None)
        if holder is not None:
            used.add(holder)
        elif datum not in UNIT_CONSTANTS:
            return _faulty(computation, f"{datum} is not in the question or in the cited lines")
    structural = {t.key for t in tokens(computation.code) if isinstance(t.key, Decimal)}
    if not (used or computation.tables or computation.files or structural & premises[0]):
        return _faulty(computation, "it uses no data from the question or the sources")
    cited = dict.fromkeys([*computation.lines, *sorted(used - {0})])
    return computation.model_copy(update={"lines": list(cited)})


def is_written_in(answer: str, computation: Computation, premises: str) -> bool:
    """Whether the code spells the answer out, as against arriving at it."""
    literals = _literals(computation)
    if answer.lower() in _VERDICTS:
        return not (literals.selects or computation.tables)
    number = as_number(answer)
    if number and abs(number.value) in literals.numbers:
        return not (literals.selects or literals.combines or computation.files)
    squeezed = re.sub(r"\W", "", answer).lower()
    for text in (*literals.labels, *literals.strings):
        piece = re.sub(r"\W", "", text).lower()
        if find(answer, text) or (len(piece) > 1 and piece in squeezed and not number):
            picked = literals.selects or computation.tables or computation.files
            if not picked or not (find(answer, premises) or find(text, premises)):
                return True
    return False


def _literals(computation: Computation) -> Literals:
    read = sql_literals if computation.language == "sql" else python_literals
    return read(computation.code)


def _faulty(computation: Computation, fault: str) -> Computation:
    return computation.model_copy(update={"fault": fault})


def _holders(label: str, premises: Mapping[int, set[str | Decimal]]) -> list[int]:
    wanted = {token.key for token in tokens(label)}
    return [n for n, keys in premises.items() if wanted and wanted <= keys][:1]


def _keys(text: str) -> set[str | Decimal]:
    """Its words, and its numbers as code may write them: 15% also as 0.15, 0.85 and 1.15."""
    keys: set[str | Decimal] = set()
    for token in tokens(text):
        keys.add(token.key)
        if isinstance(token.key, Decimal):
            keys |= {abs(token.key), token.unscaled or token.key}
            if re.match(r"\s*(?:%|per ?cent|cents?\b)", text[token.end : token.end + 10]):
                keys |= {token.key / 100, 1 - token.key / 100, 1 + token.key / 100}
        elif token.key in _ORDINALS:
            keys.add(Decimal(_ORDINALS[token.key]))
    # "3,141,592" may be a list as well as a number.
    return keys | {Decimal(digits) for digits in re.findall(r"(?<![\d.])\d{1,40}(?!\.?\d)", text)}
