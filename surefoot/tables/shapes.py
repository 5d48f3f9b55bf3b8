"""The shape of a written number: `$1,234.50` is `$9,999.99`. A long column has only a few."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from surefoot.tables.reading import FOOTNOTE

STORED = "\x02"
"""Begins the shape of a cell that the file stores as a number, which has one reading only."""

_SIGN = "[-+−–△▲]"
MONEY = (
    r"(?:[A-Z]{0,2}\$|[£¥฿₠-₿円元원]|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|INR|CNY|RMB|SEK|NOK|DKK|PLN"
    r"|CZK|HUF|BRL|MXN|ZAR|RUB|TRY|KRW|HKD|SGD|Rs\.?|Rp\.?|[kK]r\.?|Fr\.|zł|Kč|руб\.?)"
)
_WORD = r"(?:°[CF]?|(?:sq |fl )?[^\W\d_]{1,12}(?:/[^\W\d_]{1,4})?[²³]?\.?)"
_JOINED = (
    r"(?:(?:st|nd|rd|th)(?: \(\w{1,4}\))?|°[CF]?|[kmcµ]?[gml][²³]?|lbs?|oz|ft|mi|mph|km/h"
    r"|[kMGT][BW]|ms|min|cc|h|[぀-ヿ一-鿿가-힣]{1,3})"
)
_SCALE_WORDS = {
    3: "thousand tsd тыс 千 천",
    4: "万 萬 만",
    5: "lakh lakhs",
    6: "million millions millionen millones mio mln mn млн 百万",
    7: "crore crores 千万",
    8: "億 亿 억",
    9: "billion billions bn milliard milliards milliarden mrd mld млрд",
    12: "trillion tn 兆 万亿",
}
_SCALES = {word: power for power, words in _SCALE_WORDS.items() for word in words.split()}
_SCALE_LETTERS = {"k": 3, "m": 6, "mm": 6, "b": 9, "t": 12}
_SCALE = "|".join(sorted(_SCALES, key=len, reverse=True))
_NUMBER = re.compile(
    rf"[*=]?(?P<before>(?:[(]|{_SIGN} ?|{MONEY} ?){{0,3}})"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?)(?P<exponent>[eE][-+]\d{1,3}|(?<=\.\d)[eE]\d{1,2})?"
    rf"(?:(?<=\d)\.$)?(?: ?(?P<scale>(?i:{_SCALE}))\.?| ?(?P<letter>MM|[kKMBT])| ?(?P<small>[mb])"
    rf"(?= ?{MONEY}))?"
    rf"(?P<after>\)?(?: ?(?:[%‰]|{MONEY})|{_JOINED}|b| {_WORD}(?: \([\d.,]+ {_WORD}\))?)?\)?)"
    rf"(?: ?(?:{FOOTNOTE}|[*†‡]))*"
)
_STORED_NUMBER = re.compile(
    r"(?P<sign>-?)(?P<before>\D*)(?P<digits>\d+(?:\.\d+)?)(?P<exponent>e[-+]\d+)?(?P<after>.*)"
)
_STYLES = {
    ".": re.compile(
        r"(?:\d*|9\d{0,2}(?:([, '’])\d{3})(?:\1\d{3})*|9\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"
    ),
    ",": re.compile(r"(?:\d+|9\d{0,2}(?:([. '’])\d{3})(?:\1\d{3})*)(?:,\d+)?"),
}
_NOT_A_UNIT = re.compile(
    r"(?i)jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?|[ap]m|bce?|b"
)
_TO_SHAPE = bytes.maketrans(b"012345678\x01", b"9999999990")
_LEADING_ZERO = re.compile(rb"0(?<![\d.,]0)")
_PLAIN = {"٫": ".", "٬": ",", "￥": "¥", "￡": "£", "‐": "-", "‑": "-", "\u200e": "", "\u200f": ""}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−", "0123456789-+-")
_POWER = re.compile(r"(?m)(?:(?<=\d) ?[×x·*] ?|^())10(?:([⁻⁺]?[⁰¹²³⁴-⁹]{1,3})|\^([-−+]?\d{1,3}))$")
# `1990-` is a span of years that has not ended.
_MINUS_BEHIND = re.compile(
    rf"(?m)^(?!(?:1[5-9]|20)\d\d-$)((?:{MONEY} ?)?\d[\d.,' ]{{0,30}}?(?: ?{MONEY})?) ?[-−]"
    rf"( ?{MONEY}|%)?$"
)
_MARKED = re.compile(rf"(?m)^((?:{MONEY} ?)?\d[\d.,' ]{{0,30}}?) ?([CD][Rr])\.?$")
_UNMARKED = re.compile(r"(?m)\d$")
_NO_CENTS = re.compile(rf"(?m)(?<=\d)[.,](?:--?|–)(?= ?{MONEY}$|$)")


@dataclass(frozen=True)
class Shape:
    start: int
    end: int
    digits: str
    sign: str
    unit: str
    scientific: bool
    points: tuple[str, ...] = (".", ",")
    """The decimal marks under which it is a number."""
    power: int = 0
    letter: str = ""
    """A letter after the digits, which may be a scale (5K) or part of a name (3B)."""
    bracketed: bool = False
    stored: bool = False

    @property
    def has_two_readings(self) -> bool:
        return len(self.points) == 2 and not self.stored and bool({".", ","} & {*self.digits})


def respelled(texts: list[str]) -> list[str]:
    """The cells with ASCII digits, minus signs in front, and powers of ten as exponents."""
    joined = plain = "\n".join(texts)
    if not plain.isascii():
        plain = plain.translate({ord(it): new for it in set(plain) if (new := _plain(it)) != it})
    if "^" in plain or (not plain.isascii() and re.search("[⁰¹²³⁴-⁹]", plain)):
        plain = _POWER.sub(_exponent, plain)
    if re.search(r"[-–−](?:\D|$)", plain):
        plain = _MINUS_BEHIND.sub(r"-\1\2", _NO_CENTS.sub("", plain))
    if " )" in plain:
        plain = re.sub(r"(?<=\d) \)", ")", plain)
    if negative := _negative_mark(plain):
        plain = _MARKED.sub(lambda it: "-" * (it[2].upper() == negative) + it[1], plain)
    return texts if plain == joined else plain.split("\n")


def debit_or_credit(texts: list[str]) -> str:
    """The first amount that its mark, CR or DR, makes negative. Empty if there is none."""
    negative = _negative_mark(lines := "\n".join(texts))
    marked = _MARKED.finditer(lines) if negative else ()
    return next((it[0] for it in marked if it[2].upper() == negative), "")


def _negative_mark(lines: str) -> str:
    """Which mark makes an amount negative: DR, or CR where other amounts have no mark."""
    if not re.search(r"[CD][Rr]\.?(?:\n|$)", lines):
        return ""
    marks = {mark for _, mark in _MARKED.findall(lines)}
    # `Cr` alone is also a crore.
    return "DR" if marks & {"DR", "Dr"} else "CR" * bool("CR" in marks and _UNMARKED.search(lines))


def is_money(unit: str) -> bool:
    return bool(re.fullmatch(MONEY, unit))


def shapes_of(texts: list[str]) -> list[str]:
    """Each cell with 9 for its digits. A leading zero stays, since it shows a code or fraction."""
    joined = "\n".join(texts).encode(errors="replace")
    marked = _LEADING_ZERO.sub(b"\x01", joined.replace(b"\x01", b"?").replace(b"\x02", b"?"))
    return marked.translate(_TO_SHAPE).decode().split("\n")[: len(texts)]


@lru_cache(maxsize=4096)
def parse_shape(shape: str) -> Shape | None:
    if shape.startswith(STORED):
        return _parse_stored(shape[1:])
    match = _NUMBER.fullmatch(shape) if len(shape) < 80 else None
    if not match or not match["digits"].replace("’", "").isascii():
        return None
    before, after = match["before"], re.sub(r" \(.*?\)", "", match["after"])
    letter = match["letter"] or match["small"] or ""
    if not letter and re.search(MONEY, before) and after.strip(" )") in ("m", "b", "mm"):
        letter, after = after.strip(" )"), ")" * after.count(")")
    signs = re.findall(_SIGN, before)
    bracketed = "(" in before
    if before.count("(") != after.count(")") or len(signs) + bracketed > 1:
        return None
    unit = " ".join(re.sub(rf"[()]|{_SIGN}", "", f"{before} {after}").split())
    points = tuple(mark for mark, style in _STYLES.items() if style.fullmatch(match["digits"]))
    if not points or _NOT_A_UNIT.fullmatch(unit.rstrip(".")):
        return None
    scale = (match["scale"] or letter).casefold()
    return Shape(
        start=match.start("digits"),
        end=match.end("exponent" if match["exponent"] else "digits"),
        digits=match["digits"],
        sign="-" if bracketed or signs not in ([], ["+"]) else "",
        unit="ordinal" if unit in ("st", "nd", "rd", "th") else unit,
        scientific=bool(match["exponent"]),
        points=points,
        power=_SCALES.get(scale) or _SCALE_LETTERS.get(scale, 0),
        letter="" if is_money(unit) else letter,
        bracketed=bracketed,
    )


def _parse_stored(shape: str) -> Shape | None:
    if not (match := _STORED_NUMBER.fullmatch(shape)):
        return None
    unit = " ".join(f"{match['before']} {match['after']}".split())
    start, end = match.start("digits"), match.start("after")
    scientific = bool(match["exponent"])
    return Shape(start, end, match["digits"], match["sign"], unit, scientific, stored=True)


def _plain(character: str) -> str:
    if "！" <= character <= "～":
        return unicodedata.normalize("NFKC", character)
    return str(int(character)) if character.isdecimal() else _PLAIN.get(character, character)


def _exponent(power: re.Match[str]) -> str:
    return f"{'1' * (power[1] is not None)}e{int((power[2] or power[3]).translate(_RAISED)):+d}"
