"""Undoing the line breaks that a page's width put into prose."""

import re
import unicodedata
from collections.abc import Container, Sequence
from itertools import pairwise

NARROWEST_WRAP = 30
WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")

_LIST_ITEM = re.compile(r"\s*(?:[-*+•◦▪●–]|\(?\d{1,3}[.)]|\(?[a-z]\)|\[\d{1,3}\])\s")
_AMOUNT = re.compile(r"\d[.,]\d\d$")
_RULE = re.compile(r"[-=_*~#\s]+")


def unwrapped(lines: Sequence[str]) -> list[list[str]]:
    """Groups the lines of one block that were broken only because the next word did not fit."""
    width = max((len(line) for line in lines if not _RULE.fullmatch(line)), default=0)
    broken = [_is_broken(above, below, width) for above, below in pairwise(lines)]
    # Records and verses can be even in length too, but seldom go on in lower case.
    one_sentence = len(lines) <= 3 and lines[-1].endswith(".") and not lines[0].endswith(".")
    running_on = sum(
        cut and (one_sentence or _goes_on(below.lstrip()[0]))
        for cut, below in zip(broken, lines[1:], strict=True)
    )
    is_prose = width >= NARROWEST_WRAP and running_on * 4 >= sum(broken)
    groups = [[lines[0]]]
    for cut, line in zip(broken, lines[1:], strict=True):
        if is_prose and cut:
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def joined(lines: Sequence[str], words: Container[str] | None = None) -> str:
    """`words` are the document's own, in lower case. Without them every hyphen stays."""
    parts = [lines[0].strip()]
    for line in map(str.strip, lines[1:]):
        if not (parts[-1].endswith("-") and parts[-1][-2:-1].isalnum()):
            parts.append(" ")
        elif words is not None and _is_one_word(parts[-1], line, words):
            parts[-1] = parts[-1][:-1]
        parts.append(line)
    return "".join(parts)


def _goes_on(letter: str) -> bool:
    """Arabic and Hebrew have no capitals to tell by."""
    return letter.islower() or unicodedata.bidirectional(letter) in ("R", "AL")


def _is_broken(above: str, below: str, width: int) -> bool:
    first_word = below.split()[0]
    return (
        len(above) + len(first_word) >= 0.8 * width
        and " " in above.strip()
        and not (_LIST_ITEM.match(below) or _RULE.fullmatch(below) or _RULE.fullmatch(above))
        and not (_AMOUNT.search(above) and (_AMOUNT.search(below) or not first_word.islower()))
    )


def _is_one_word(above: str, below: str, words: Container[str]) -> bool:
    before, after = WORD.findall(above[-60:]), WORD.match(below)
    if not (before and after and above[-2].isalpha()):
        return False
    head, tail = before[-1].lower(), after[0].lower()
    if head + tail in words:
        return True
    is_compound = f"{head}-{tail}" in words or (len(head) > 2 and head in words and tail in words)
    return below[0].islower() and not is_compound
