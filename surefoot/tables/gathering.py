"""Which tables make one, and what a total over them might leave out or count twice."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from surefoot.sources.source import Unread
from surefoot.tables.doubts import Doubt
from surefoot.tables.locales import MONTHS
from surefoot.tables.reading import Gravity, listed
from surefoot.tables.stack import Column, Rows, Stack, Variant
from surefoot.tables.typed import Member
from surefoot.tables.usage import Usage

TABLE_ENDINGS = (
    *(".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xltx", ".xls", ".xlsb", ".ods", ".numbers"),
    *(".parquet", ".sqlite", ".sqlite3", ".db", ".zip", ".gz"),
)
"""The endings of files that are likely to hold rows."""
_COMPARED_WHOLE = 200_000
"""In a stack of more rows, only tables that share one of their `marks` are compared."""


@dataclass(frozen=True)
class Collection:
    """The tables of many files."""

    members: Sequence[Member] = ()
    unread: Sequence[Unread] = ()
    files: frozenset[str] = frozenset()


def gathered(members: Iterable[Member]) -> list[list[Member]]:
    """Tables with the same columns, in any order, and sheets with a few more or fewer. Two on one
    sheet or in one document stay two."""
    groups: dict[Hashable, list[Member]] = {}
    seen: Counter[Hashable] = Counter()
    order = {member: n for n, member in enumerate(members)}
    for member in order:
        keys = frozenset(member.keys)
        seen[place := (keys, member.place)] += 1
        groups.setdefault((keys, seen[place]), []).append(member)
    stacks: list[list[Member]] = []
    with_key: dict[str, list[tuple[Member, list[Member]]]] = {}
    for group in groups.values():
        first, places = group[0], {member.place for member in group}
        is_sheet = first.file.lower().endswith(TABLE_ENDINGS)
        names = [key for key in first.keys if is_sheet and re.search(r"[^\W\d]", key)]
        alike = (
            it for key in names for other, it in with_key.get(key, []) if _is_wider(first, other)
        )
        stack = next((it for it in alike if places.isdisjoint(m.place for m in it)), [])
        stacks += [] if stack else [stack]
        stack += group
        for key in names:
            with_key.setdefault(key, []).append((first, stack))
    return [sorted(stack, key=order.__getitem__) for stack in stacks]


def _is_wider(one: Member, other: Member) -> bool:
    """Whether either is the other with a few named columns added. Two shared names, such as `id`
    and `name`, say little unless the files are named alike."""
    few, many = sorted([set(one.keys), set(other.keys)], key=len)
    if not few < many or len(few) * 3 < len(many) * 2 or "" in many - few:
        return False
    named = sum(bool(re.search(r"[^\W\d]", key)) for key in few)
    return named > 2 or (named == 2 and _series(*one.place[:2]) == _series(*other.place[:2]))


def places_of(members: Sequence[Member]) -> str:
    return listed(", ".join(filter(None, [it.file, it.where])) for it in members)


def left_out(
    stack: Stack,
    usage: Usage,
    others: Iterable[Sequence[Member]],
    unread: Sequence[Unread],
) -> Iterator[Doubt]:
    """`others` are the tables that the query does not read."""
    if not usage.covers or not stack.members[0].file:
        return
    places = {stack.extras["", suffix].name for suffix in ("file", "sheet")}
    names_its_files = any(column in places for column, _ in usage.matches)
    used = [it for it in stack.columns if usage.star or it.name in usage.columns]
    for column in used:
        yield from _lacking(stack, column)
    for other in others:
        if gravity := _kinship(stack.members, other):
            first = stack.members[0]
            keys = {first.keys[it.parts[0].place] for it in used if 0 in it.parts}
            named = places_of(other)
            message = (
                f"Left out, as a table of its own with much the same columns: {named}. To count"
                " it in, give its columns the same names. Otherwise leave its file out."
            )
            if keys <= set(other[0].keys):
                yield Doubt(message, gravity, [[Variant(added=other)]])
            elif not names_its_files:
                yield Doubt(message, gravity, needs=0)
    if not names_its_files:
        own = {PurePosixPath(it.file).suffix for it in stack.members} - {""}
        endings = (*TABLE_ENDINGS, *own, "/")
        if missed := [*{it.message: 0 for it in unread if it.name.lower().endswith(endings)}]:
            more = f" So were {len(missed) - 3:,} more files." if len(missed) > 3 else ""
            message = f"Left out, and may hold more such rows: {' '.join(missed[:3])}{more}"
            yield Doubt(message, "grave", needs=0)


def _lacking(stack: Stack, column: Column) -> Iterator[Doubt]:
    """A table that lacks a column, and has one that the others lack, may have renamed it."""
    if lacking := [it for m, it in enumerate(stack.members) if m not in column.parts]:
        known = {key for m in column.parts for key in stack.members[m].keys}
        message = f"There is no column {column.title} in {places_of(lacking)}."
        if all(known.issuperset(it.keys) for it in lacking):
            yield Doubt(f"{message} It counts as empty there.", "mild", needs=0)
        else:
            rows = {m: {*range(stack.members[m].typed.size)} for m in column.parts}
            message += (
                " If it has another name there, rename it. If not, add it and leave it empty."
            )
            yield Doubt(message, "grave", [[Variant(dropped=rows)]])


def repeats(stack: Stack) -> Iterator[Doubt]:
    """A copy of a file, a sheet that sums up the others, or exports whose periods overlap."""
    members = stack.members
    marks = Counter(mark for it in members for mark in set(it.typed.marks))
    is_small = stack.starts[-1] <= _COMPARED_WHOLE
    compared = [
        m for m, it in enumerate(members) if is_small or any(marks[n] > 1 for n in it.typed.marks)
    ]
    shared = [column for column in stack.columns if len(column.parts) == len(members)]
    seen: dict[int, int] = {}
    rows_of: dict[int, list[int]] = {}
    dropped: Rows = {}
    pairs = []
    for m in compared if len(compared) > 1 else ():
        cells = enumerate(zip(*(stack.cells(it.name, m) for it in shared), strict=True))
        own = {n: hash(row) for n, row in cells if n not in members[m].aside}
        ours = rows_of[m] = list(own.values())
        for other, count in Counter(seen[it] for it in ours if it in seen).most_common(20):
            theirs = rows_of[other]
            is_run = ours[:count] == theirs[-count:] or ours[-count:] == theirs[:count]
            is_within = {*ours} <= {*theirs} or {*theirs} <= {*ours}
            if (
                (is_run or is_within)
                and (count > 1 or ours == theirs)
                and _is_telling(ours, theirs)
            ):
                dropped.setdefault(m, set()).update(n for n in own if seen.get(own[n]) == other)
                pairs.append(
                    f"{places_of([members[m]])} repeats rows of {places_of([members[other]])}"
                )
        seen |= {row: m for row in ours if row not in seen}
    if dropped:
        yield Doubt(
            f"Rows may be counted twice: {listed(pairs, 3)}. Leave out a copy. If it is none, add a"
            " column, such as the month, that tells the rows apart.",
            "grave",
            [[Variant(dropped=dropped)]],
        )


def _is_telling(ours: list[int], theirs: list[int]) -> bool:
    """Where one table repeats its own rows, two tables share rows as a matter of course."""
    return ours == theirs or all(len({*it}) * 10 > len(it) * 9 for it in (ours, theirs))


def _kinship(ours: Sequence[Member], theirs: Sequence[Member]) -> Gravity | None:
    """How likely it is that two tables are one series whose header was changed."""
    a, b = set(ours[0].keys), set(theirs[0].keys)
    shared, most = len(a & b), max(len(a), len(b))
    if not theirs[0].file or (shared * 2 < most and len(a) != len(b)):
        return None
    here, there = ({it.place for it in members} for members in (ours, theirs))
    if here == there or (here & there and a != b):
        return None
    if {_series(*it[:2]) for it in here} & {_series(*it[:2]) for it in there}:
        return "grave"
    if shared * 3 >= most * 2:
        few, many = sorted([len(here), len(there)])
        return "grave" if a == b or many >= 2 * few else "mild"
    return None


@lru_cache(maxsize=1024)
def _series(file: str, sheet: str) -> tuple[str, ...]:
    """A name without its numbers and months."""
    words = re.findall(r"[^\W\d_]+", f"{PurePosixPath(file).with_suffix('')} {sheet}".lower())
    return tuple(word for word in words if word not in MONTHS and word != "sheet")
