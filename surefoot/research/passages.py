"""Which lines of a file a field is asked of, and which fields are asked together."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import PurePosixPath

from surefoot.research.case import Case
from surefoot.research.written_dates import dates_written_in
from surefoot.sources.ranking import LineRef
from surefoot.sources.view import View
from surefoot.values.numbers import numbers_in
from surefoot.values.units import unit_named

WHOLE = 700
"""Tokens. A file this short is shown whole, and once for all of its fields."""
TOKENS = 300
"""For one field of a longer file."""
LINES_TRIED = 6
OPENING_TOKENS = 60
SHARED = 0.6
"""The share of a field's lines that another must need too, for the two to be asked together."""
REACH = 2
"""Lines on either side that may belong to one sentence."""
SENTENCE_CHARACTERS = 300
"""A line this long says enough by itself."""
_SHEET_ENDINGS = ".csv .tsv .tab .xlsx .xlsm .xltx .xls .ods .parquet .sqlite .sqlite3 .db"
_ENDED = re.compile(r"""[.!?。！？]["'”’)\]]*$""")


def is_sheet_file(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _SHEET_ENDINGS.split()


def documents(case: Case) -> list[str]:
    """The sources to copy values from. An invoice may be nothing but tables, and is one too."""
    sources = {key: case.library.source(key) for key in case.material}
    return [
        key
        for key, it in sources.items()
        if key in case.prose or not is_sheet_file(it.origin or it.title)
    ]


def whole(case: Case) -> list[LineRef]:
    """All the lines of the file, or none if they are too many for one prompt."""
    library = case.library
    lines = library.fit(readable(case), min(WHOLE, 2 * case.room))
    return (
        lines if len(lines) == sum(library.index(key).readable for key in documents(case)) else []
    )


def readable(case: Case) -> Iterable[LineRef]:
    library = case.library
    return (ref for ref in library.in_order(documents(case)) if library.line(ref).kind != "link")


def passage(case: Case, seen: Collection[LineRef] = ()) -> list[LineRef]:
    """The likeliest lines that were not `seen`, best first."""
    library, room = case.library, min(TOKENS, case.room)
    keys = set(documents(case))
    ranked = [ref for ref in case.ranking.refs if ref[0] in keys]
    if every := whole(case):
        return [] if seen else list(dict.fromkeys([*ranked, *every]))
    if could_hold := _test_of_lines(case):
        holders = [ref for ref in readable(case) if could_hold(library.line(ref).text)]
        # A document gives its own date first, and seldom in the question's words.
        first = holders[: case.kind == "date"]
        best = [*first, *filter(set(holders).__contains__, ranked), *holders]
    else:
        best = ranked
    # A running head or a footer is on every page.
    firsts = {library.line(ref).text: ref for ref in reversed(best)}
    best = [
        it for it in dict.fromkeys(best) if firsts[library.line(it).text] == it and it not in seen
    ]
    taken: list[LineRef] = []
    for ref in best[:LINES_TRIED]:
        # The best sentence is shown however long it is. Past a long one, a shorter may still fit.
        wanted = list(dict.fromkeys([*taken, *sentence(ref, case)]))
        if not taken or len(library.fit(wanted, room)) == len(wanted):
            taken = wanted
    opening = [] if could_hold or seen else library.fit(readable(case), OPENING_TOKENS)
    return list(dict.fromkeys([*taken, *opening]))


def sentence(ref: LineRef, case: Case) -> list[LineRef]:
    """The line, then those that it runs on from and into. A PDF breaks a sentence at a page's end,
    and a form or a receipt has a label on one line and its value on the next."""
    library = case.library
    if library.line(ref).kind != "text":
        return [ref, *library.header(ref)]
    near, found = set(library.neighbours(ref, REACH)), [ref]
    for step in (-1, 1):
        at = ref[1]
        while (ref[0], at + step) in near and _size(found, case) < SENTENCE_CHARACTERS:
            if _ENDED.search(library.line((ref[0], min(at, at + step))).text):
                break
            at += step
            found.append((ref[0], at))
    return found


def grouped(passages: Mapping[str, list[LineRef]], case: Case) -> list[list[str]]:
    """The fields' names, with those that need much the same lines in one group."""
    groups: list[list[str]] = []
    for name, lines in passages.items():
        for group in groups if lines else ():
            theirs = {ref for it in group for ref in passages[it]}
            both = list(dict.fromkeys([*lines, *theirs]))
            is_alike = _size(theirs.intersection(lines), case) >= SHARED * _size(lines, case)
            if is_alike and len(case.library.fit(both, min(WHOLE, 2 * case.room))) == len(both):
                group.append(name)
                break
        else:
            groups.append([name])
    return groups


def view_of(lines: Iterable[LineRef], case: Case) -> View:
    return View(case.library, lines, documents(case) if whole(case) else ())


def _size(lines: Iterable[LineRef], case: Case) -> int:
    return len(case.library.text(lines))


def _test_of_lines(case: Case) -> Callable[[str], bool] | None:
    """Tells the lines that have a value of the field's kind, if code can tell."""
    if case.kind == "date":
        return lambda text: bool(dates_written_in(text))
    if case.kind not in ("number", "phrase"):
        return None
    # One letter is more often a word of some language than a unit.
    units = _units(re.sub(r"\b\w\b", "", case.topic))

    def has_number(text: str) -> bool:
        return next(numbers_in(text), None) is not None

    def has_unit(text: str) -> bool:
        return bool(units & _units(text)) and has_number(text)

    if units and any(has_unit(case.library.line(ref).text) for ref in readable(case)):
        return has_unit
    return has_number if case.kind == "number" else None


def _units(text: str) -> set[str]:
    return set(map(unit_named, re.findall(r"[^\W\d]+|[^\w\s]", text))) - {""}
