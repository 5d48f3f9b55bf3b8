"""Numbers as people write them.

Cells are parsed by shape (`$1,234.50` is `$9,999.99`): a long column has only a few.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from surefoot.tools.sql.reading import FOOTNOTE, Reading, is_placeholder, quoted

MAX_DIGITS = 18
MAX_EXACT_DECIMALS = 6
SPARE_DECIMALS = 2
"""DuckDB cuts a median or quartile off at its column's last decimal."""

_SIGN = "[-+−–]"
_MONEY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫฿]|USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY|Rs\.?)"
_WORD = r"(?:°[CF]?|(?:sq |fl )?[^\W\d_]{1,12}(?:/[^\W\d_]{1,4})?[²³]?\.?)"
_JOINED = r"(?:st|nd|rd|th|°[CF]?|[kmcµ]?[gml][²³]?|lbs?|oz|ft|mi|mph|km/h|[kMGT][BW]|ms|min|cc|h)"
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
_NUMBER = re.compile(
    rf"[*=]?(?P<before>(?:[(]|{_SIGN} ?|{_MONEY} ?){{0,3}})"
    r"(?P<digits>\.?\d(?:[\d.,'’ ]*\d)?)(?P<exponent>[eE][-+]\d{1,3}|(?<=\.\d)[eE]\d{1,2})?"
    rf"(?:(?<=\d)\.$)?(?: ?(?P<scale>(?i:{'|'.join(_SCALES)})))?"
    rf"(?P<after>\)?(?: ?(?:[%‰]|{_MONEY})|{_JOINED}| {_WORD}(?: \([\d.,]+ {_WORD}\))?)?\)?)"
    rf"(?: ?(?:{FOOTNOTE}|[*†‡]))*"
)
_STYLES = {
    ".": re.compile(
        r"(?:\d*|9\d{0,2}(?:([, '’])\d{3})(?:\1\d{3})*|9\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"
    ),
    ",": re.compile(r"(?:\d+|9\d{0,2}(?:([. '’])\d{3})(?:\1\d{3})*)(?:,\d+)?"),
}
_NOT_A_UNIT = re.compile(
    r"(?i)jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?|[ap]m|bce?"
)
_TO_SHAPE = bytes.maketrans(b"012345678\x01", b"9999999990")
_GROUPING = {".": ", '’", ",": ". '’"}


@dataclass(frozen=True)
class _Shape:
    start: int
    end: int
    digits: str
    sign: str
    unit: str
    power: int
    bracketed: bool
    scientific: bool
    points: tuple[str, ...]
    """The decimal marks under which it is a number."""


def read_numbers(
    texts: list[str], voters: list[int] | None, stored: frozenset[int] = frozenset()
) -> Reading | None:
    """None unless most of the cells at `voters` (None means all) are numbers of one unit.

    The cells at `stored` are numbers in the file itself, whatever the spelling of the others.
    """
    shapes = _shapes_of(texts)
    votes = Counter(shapes if voters is None else [shapes[n] for n in voters])
    parsed = {shape: found for shape in set(shapes) if (found := _parse(shape))}
    known = {shape: parsed[shape] for shape in votes if shape in parsed}
    if (
        not known
        or any(map(_is_code, known.values()))
        or all(s.bracketed and s.unit == "" for s in known.values())
    ):
        return None
    written = set(votes)
    if stored:
        written &= {shape for n, shape in enumerate(shapes) if n not in stored}
    point, settled = _decimal_mark({s: known[s] for s in written if s in known}, votes)
    unit = _shared_unit(known, votes)
    if unit is None:
        return None
    fitting = {
        shape: found
        for shape, found in parsed.items()
        if point in found.points and (found.unit == unit or _goes_without_saying(found, unit))
    }
    values = _values(texts, shapes, fitting, point)
    for n in stored if point == "," else ():
        values[n] = texts[n]
    read = sum(count for shape, count in votes.items() if shape in fitting)
    others = sum(n for s, n in votes.items() if s not in fitting and not is_placeholder(s))
    # A word after some numbers (`3 episodes`) does not make a column of remarks numeric.
    if read <= others * (4 if unit.isalpha() and not _is_implied(unit) else 1):
        return None
    voted = {shape: found for shape, found in fitting.items() if shape in written}
    notes = tuple(_choices(voted, point, settled, shapes, texts, values))
    return Reading(_type_of(values, fitting, point, bool(stored)), values, unit, notes)


def _choices(
    found: dict[str, _Shape],
    point: str,
    settled: bool,
    shapes: list[str],
    texts: list[str],
    values: list[str],
) -> Iterator[str]:
    open_ = [] if settled else [s for s in found if len(found[s].points) == 2]
    if point == "." and any("," in found[shape].digits for shape in open_):
        yield "a comma is read as a thousands mark"
    for group in (
        [shape for shape in open_ if "." in found[shape].digits],
        [shape for shape in found if point == "," and "," in found[shape].digits],
        [shape for shape in found if found[shape].bracketed],
    ):
        if group:
            n = min(map(shapes.index, group))
            yield f"{quoted(texts[n])} is read as {values[n]}"


def _shapes_of(texts: list[str]) -> list[str]:
    """A leading zero stays, since it tells a code or a fraction from a count."""
    joined = ("\n" + "\n".join(texts)).encode(errors="replace").replace(b"\x01", b"?")
    marked = joined.replace(b"\n0", b"\n\x01").replace(b"\n-0", b"\n-\x01")
    return marked.translate(_TO_SHAPE).decode().split("\n")[1:]


def _parse(shape: str) -> _Shape | None:
    match = _NUMBER.fullmatch(shape) if len(shape) < 80 else None
    if not match or not match["digits"].replace("’", "").isascii():
        return None
    before, after = match["before"], re.sub(r" \(.*?\)", "", match["after"])
    signs = re.findall(_SIGN, before)
    bracketed = "(" in before
    if before.count("(") != after.count(")") or len(signs) + bracketed > 1:
        return None
    unit = " ".join(re.sub(rf"[()]|{_SIGN}", "", f"{before} {after}").split())
    points = tuple(mark for mark, style in _STYLES.items() if style.fullmatch(match["digits"]))
    if not points or _NOT_A_UNIT.fullmatch(unit.rstrip(".")):
        return None
    return _Shape(
        start=match.start("digits"),
        end=match.end("exponent" if match["exponent"] else "digits"),
        digits=match["digits"],
        sign="-" if bracketed or signs not in ([], ["+"]) else "",
        unit="ordinal" if unit in ("st", "nd", "rd", "th") else unit,
        power=_SCALES[match["scale"].lower()] if match["scale"] else 0,
        bracketed=bracketed,
        scientific=bool(match["exponent"]),
        points=points,
    )


def _is_code(shape: _Shape) -> bool:
    digits = shape.digits
    return digits.isdigit() and (len(digits) > MAX_DIGITS or digits.startswith("09"))


def _decimal_mark(shapes: dict[str, _Shape], votes: Counter[str]) -> tuple[str, bool]:
    """The mark that most cells require, and whether no cell speaks against it."""
    needed: Counter[str] = Counter()
    for shape, found in shapes.items():
        if len(found.points) == 1:
            needed[found.points[0]] += votes[shape]
    return "," if needed[","] > needed["."] else ".", len(needed) == 1


def _shared_unit(shapes: dict[str, _Shape], votes: Counter[str]) -> str | None:
    """None where units are mixed: 5 kg and 3 lb must not be added."""
    units: Counter[str] = Counter()
    for shape, found in shapes.items():
        units[found.unit] += votes[shape]
    named = [unit for unit in units if unit]
    if len({_singular(unit) for unit in named}) == 1 and (
        _is_implied(named[0]) or units[""] * 2 <= units.total()
    ):
        return max(named, key=units.__getitem__)
    mixed_money = len([unit for unit in named if _is_implied(unit)]) > 1
    return "" if units[""] * 2 > units.total() and not mixed_money else None


def _singular(unit: str) -> str:
    return unit.rstrip(".").removesuffix("s") if len(unit) > 2 else unit


def _is_implied(unit: str) -> bool:
    """Accounts put the currency on the first row only. But 0.5 beside 50% is in doubt."""
    return unit == "ordinal" or bool(re.fullmatch(_MONEY, unit))


def _goes_without_saying(shape: _Shape, unit: str) -> bool:
    if shape.unit:
        return _singular(shape.unit) == _singular(unit)
    return _is_implied(unit) or shape.digits == "0"


def _values(
    texts: list[str], shapes: list[str], fitting: dict[str, _Shape], point: str
) -> list[str]:
    cuts = {shape: (found.sign, found.start, found.end) for shape, found in fitting.items()}
    if all(cuts.get(shape) == ("", 0, len(shape)) for shape in set(shapes) if shape):
        joined = "\n".join(texts)
    else:
        spans = [cuts.get(shape, ("", 0, 0)) for shape in shapes]
        joined = "\n".join([s + text[a:b] for text, (s, a, b) in zip(texts, spans, strict=True)])
    for mark in _GROUPING[point]:
        joined = joined.replace(mark, "")
    values = joined.replace(",", ".").split("\n")
    if powers := {shape: found.power for shape, found in fitting.items() if found.power}:
        for n, shape in enumerate(shapes):
            if shape in powers:
                values[n] = f"{Decimal(values[n]).scaleb(powers[shape]):f}"
    return values


def _type_of(values: list[str], fitting: dict[str, _Shape], point: str, stored: bool) -> str:
    if any(found.scientific for found in fitting.values()):
        return "DOUBLE"
    if any(found.power for found in fitting.values()) or (stored and point == ","):
        parts = [value.partition(".") for value in set(_shapes_of(values))]
    else:
        parts = [found.digits.partition(point) for found in fitting.values()]
    whole = max(sum(map(str.isdigit, before)) for before, _, _ in parts)
    decimals = max(len(after) for _, _, after in parts)
    if decimals > MAX_EXACT_DECIMALS or whole > MAX_DIGITS:
        return "DOUBLE"
    if not decimals:
        return "BIGINT"
    return f"DECIMAL({whole + decimals + SPARE_DECIMALS},{decimals + SPARE_DECIMALS})"
