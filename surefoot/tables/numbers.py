"""A column of numbers as people write them."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal
from operator import attrgetter

from surefoot.sources.source import Table
from surefoot.tables.reading import Convention, Gravity, Reading, has_no_say, quoted, without
from surefoot.tables.shapes import STORED, Shape, is_money, parse_shape, shapes_of

MAX_DIGITS = 18
MAX_EXACT_DECIMALS = 6
SPARE_DECIMALS = 2
"""DuckDB cuts a median or quartile off at its column's last decimal."""
CODE = "code"
"""Stands in place of a unit for a text column of codes, such as postcodes."""

_CODE = re.compile(r"[A-Z][A-Z\d/. -]*\d|[a-z]\d+|\d+[a-z+]")
_MANY_CODES = 10
"""With so many cells like `PC 17599`, `207a` or `3+`, the plain numbers are names as well."""
_NOT_PART_OF_A_VALUE = {
    point: bytes(set(range(256)) - set(f"0123456789-eE\n{point}".encode())) for point in ".,"
}


def read_numbers(
    texts: list[str], stored: Collection[int], odd: set[int], table: Table
) -> Reading | None:
    """The column as numbers, if most cells outside the `odd` rows are numbers of one unit. In the
    `stored` rows the file itself stores a number, so their decimal mark is known."""
    shapes = shapes_of(texts)
    for n in stored:
        shapes[n] = STORED + shapes[n]
    votes = Counter(without(shapes, odd))
    distinct = {*votes, *(shapes[n] for n in odd)}
    parsed = _with_letters_settled({it: found for it in distinct if (found := parse_shape(it))})
    known = {shape: parsed[shape] for shape in votes if shape in parsed}
    if _are_codes(known.values()):
        return Reading("VARCHAR", texts, CODE)
    if known and all(it.bracketed and not it.unit for it in known.values()):
        return None
    if (unit := _shared_unit(known, votes) if known else "") is None:
        return None
    # Accounts put the currency only on the first row and on the totals, which have no vote.
    if not unit and len(money := {it.unit for it in parsed.values() if is_money(it.unit)}) == 1:
        unit = money.pop()
    fitting = {s: it for s, it in parsed.items() if it.unit == unit or _goes_without(it, unit)}
    needed: Counter[str] = Counter()
    for shape, found in fitting.items():
        if len(found.points) == 1:
            needed[found.points[0]] += votes[shape] or 1
    open_ = {shape for shape, found in fitting.items() if found.has_two_readings}
    point, gravity = _likelier(fitting, open_, table)
    point = point if not needed else "," if needed[","] > needed["."] else "."
    fitting = {shape: found for shape, found in fitting.items() if point in found.points}
    read = sum(count for shape, count in votes.items() if shape in fitting)
    others = sum(n for shape, n in votes.items() if shape not in fitting and not has_no_say(shape))
    # A word after some numbers (`3 episodes`) does not make a column of remarks numeric.
    if others and read <= others * (4 if unit.isalpha() and not is_implied(unit) else 1):
        return None
    codes = sum(n for shape, n in votes.items() if shape not in fitting and _CODE.fullmatch(shape))
    if codes >= _MANY_CODES:
        return None
    values = _values(texts, shapes, distinct, fitting, point)
    firsts = [
        sorted(shapes.index(shape) for shape, it in fitting.items() if test(it))[:1]
        for test in (attrgetter("bracketed"), attrgetter("power"))
    ]
    notes = tuple(f"{quoted(texts[n])} is read as {values[n]}" for n in firsts[0])
    scaled = "".join(f"{quoted(texts[n])} is {values[n]}" for n in firsts[1])
    type_ = _type_of(values, fitting, point)
    # One `12,34` among many like `1,234` may be a slip, and a few like `1,2` may be lists.
    is_slip = 0 < needed[","] * 20 < sum(votes[shape] for shape in open_)
    if (len(needed) == 1 and not is_slip) or not open_:
        proofs = [it for it in fitting.values() if len(it.points) == 1]
        is_proof = needed[point] * 2 > read or any(
            it.unit or it.digits[0] == "0" or it.digits[-2:].isdigit() for it in proofs
        )
        return Reading(
            type_,
            values,
            unit,
            notes,
            scaled,
            convention=point if len(needed) == 1 and is_proof else "",
        )
    other = _values(texts, shapes, distinct, fitting, "." if point == "," else ",")
    other = [b if s in open_ else a for s, a, b in zip(shapes, values, other, strict=True)]
    rival = Reading(_type_of(other, fitting, ""), other)
    if needed:
        return Reading(type_, values, unit, notes, scaled, rival=rival)
    return Reading(
        type_, values, unit, notes, scaled, convention=point, rival=rival, gravity=gravity
    )


def is_implied(unit: str) -> bool:
    """Whether a bare figure among figures in this unit is in it too. 0.5 beside 50% is not."""
    return unit == "ordinal" or is_money(unit)


def singular(unit: str) -> str:
    return unit.rstrip(".").removesuffix("s") if len(unit) > 2 else unit


def _likelier(
    shapes: dict[str, Shape], open_: set[str], table: Table
) -> tuple[Convention, Gravity]:
    """The decimal mark of a column that does not show it, and what doubt is left."""
    marks = {mark for shape in open_ for mark in ".," if mark in shapes[shape].digits}
    if table.separator == ";":
        return ",", "none" if marks == {","} else "grave"
    if marks != {","}:
        return ".", "grave"
    units = {it.unit for it in shapes.values()}
    if table.separator == "," or units & {"$", "US$", "£", "¥", "₹"}:
        return ".", "none"
    # Measures with three decimals seldom reach the hundreds, and all of them show their decimals.
    digits = {it.digits for it in shapes.values()}
    return ".", "mild" if digits & {"999", "999,999"} or table.decimal_mark == "." else "grave"


def _with_letters_settled(shapes: dict[str, Shape]) -> dict[str, Shape]:
    """Takes K or M for a scale only among figures of other sizes: 5K and 10K alone are races."""
    letters = {it.letter.upper() for it in shapes.values() if it.letter}
    if not letters or (letters & {"K", "M"} and len({it.power for it in shapes.values()}) > 1):
        return shapes
    return {
        shape: replace(it, power=0, unit=f"{it.letter} {it.unit}".strip()) if it.letter else it
        for shape, it in shapes.items()
        if it.letter != "B" or "." in it.digits
    }


def _are_codes(shapes: Collection[Shape]) -> bool:
    """Whether leading zeros or length show codes: 02134, or 007 among others of three digits."""
    whole = [it.digits for it in shapes if it.digits.isdigit() and not it.stored]
    padded = max((len(digits) for digits in whole if digits.startswith("09")), default=0)
    longest = max((len(it.digits) for it in shapes if it.digits.isdigit()), default=0)
    return longest > MAX_DIGITS or padded > 3 or (padded == 3 and {*map(len, whole)} == {3})


def _shared_unit(shapes: dict[str, Shape], votes: Counter[str]) -> str | None:
    """The column's one unit, or None if it has several, since 5 kg and 3 lb must not be added."""
    units: Counter[str] = Counter()
    for shape, found in shapes.items():
        units[found.unit] += votes[shape]
    named = [unit for unit in units if unit]
    if len({singular(unit) for unit in named}) == 1 and (
        is_implied(named[0]) or units[""] * 2 <= units.total()
    ):
        return max(named, key=units.__getitem__)
    mixed_money = len([unit for unit in named if is_implied(unit)]) > 1
    return "" if units[""] * 2 > units.total() and not mixed_money else None


def _goes_without(shape: Shape, unit: str) -> bool:
    if shape.unit:
        return singular(shape.unit) == singular(unit)
    return is_implied(unit) or shape.digits == "0"


def _values(
    texts: list[str], shapes: list[str], distinct: set[str], fitting: dict[str, Shape], point: str
) -> list[str]:
    def stripped(text: str, point: str = point) -> str:
        kept = text.encode(errors="replace").translate(None, _NOT_PART_OF_A_VALUE[point])
        return kept.decode().replace(",", ".")

    def value(text: str, found: Shape | None) -> str:
        if not found or point not in found.points:
            return ""
        bare = found.sign + stripped(text[found.start : found.end], "." if found.stored else point)
        return f"{Decimal(bare).scaleb(found.power):f}" if found.power else bare

    # For most shapes, dropping the symbols is enough, and that is done for all cells at once.
    values = stripped("\n".join(texts)).split("\n")
    values = texts if values == texts else values
    if awkward := {
        shape
        for shape in distinct
        if stripped(shape) != value(shape.removeprefix(STORED), fitting.get(shape))
        or (shape in fitting and fitting[shape].power)
    }:
        return [
            value(text, fitting.get(shape)) if shape in awkward else plain
            for text, shape, plain in zip(texts, shapes, values, strict=True)
        ]
    return values


def _type_of(values: list[str], fitting: dict[str, Shape], point: str) -> str:
    if any(found.scientific for found in fitting.values()):
        return "DOUBLE"
    if point != "." or any(found.power for found in fitting.values()):
        parts = [value.partition(".") for value in set(shapes_of(values))]
    else:
        parts = [found.digits.partition(point) for found in fitting.values()]
    whole = max((sum(map(str.isdigit, before)) for before, _, _ in parts), default=0)
    decimals = max((len(after) for _, _, after in parts), default=0)
    if decimals > MAX_EXACT_DECIMALS or whole > MAX_DIGITS:
        return "DOUBLE"
    if not decimals:
        return "BIGINT"
    return f"DECIMAL({whole + decimals + SPARE_DECIMALS},{decimals + SPARE_DECIMALS})"
