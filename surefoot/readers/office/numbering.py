"""The numbers that Word puts before list items and headings. The file does not store them."""

import re

from surefoot.readers.package import Element, value_of
from surefoot.readers.runs import in_font

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_STYLES |= {"decimalZero": "01", "none": ""}
_ROMAN = {100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}


class Numbering:
    def __init__(self, root: Element | None) -> None:
        self._lists: dict[str, tuple[str, dict[int, Element]]] = {}
        self._restarts: dict[str, dict[int, int]] = {}
        self._counts: dict[str, dict[int, int]] = {}
        if root is None:
            return
        schemes = {value_of(s, "abstractNumId"): s for s in root.iterfind("{*}abstractNum")}
        styled = {value_of(s.find("{*}styleLink")): s for s in schemes.values()}
        for entry in root.iterfind("{*}num"):
            name, scheme = value_of(entry, "numId"), value_of(entry.find("{*}abstractNumId"))
            levels = []
            if (own := schemes.get(scheme)) is not None:
                link = value_of(own.find("{*}numStyleLink"))
                levels += (styled.get(link, own) if link else own).iterfind("{*}lvl")
            overrides = entry.findall("{*}lvlOverride/{*}lvl")
            self._lists[name] = scheme, {_depth(level): level for level in levels + overrides}
            starts = {_depth(o): _start(o) for o in overrides if o.find("{*}start") is not None}
            starts |= {
                _depth(start.getparent()): int(value_of(start))
                for start in entry.iter("{*}startOverride")
            }
            self._restarts[name] = {depth: start - 1 for depth, start in starts.items()}

    def next_label(self, name: str, depth: int) -> str:
        """The label of the next paragraph at this depth of this list, or "" for a plain bullet."""
        scheme, levels = self._lists.get(name, ("", {}))
        if depth not in levels:
            return ""
        counts = self._counts.get(scheme, {})
        if depth in self._restarts[name]:
            counts[depth] = self._restarts[name].pop(depth)
        # A list that begins further in has used up the first number of the levels above.
        counts = {d: _start(level) for d, level in levels.items() if d < depth} | counts
        counts = self._counts[scheme] = {
            d: count for d, count in counts.items() if d <= depth or _runs_on(levels.get(d), depth)
        }
        counts[depth] = counts.get(depth, _start(levels[depth]) - 1) + 1
        pattern = value_of(levels[depth].find("{*}lvlText"))
        if value_of(levels[depth].find("{*}numFmt")) == "bullet":
            return bullet(pattern, value_of(levels[depth].find("{*}rPr/{*}rFonts"), "ascii"))

        def number(slot: re.Match[str]) -> str:
            index = int(slot[1]) - 1
            level = levels[index if index in levels else depth]
            style = _STYLES.get(value_of(level.find("{*}numFmt")), "1")
            is_legal = levels[depth].find("{*}isLgl") is not None
            return numeral(counts.get(index, _start(level)), "1" if is_legal else style)

        return re.sub(r"%(\d)", number, pattern)


def _start(level: Element) -> int:
    return int(value_of(level.find("{*}start")) or 1)


def _runs_on(level: Element | None, depth: int) -> bool:
    """Whether a level is set to go on counting after an item at this depth above it."""
    restart = "" if level is None else value_of(level.find("{*}lvlRestart"))
    return bool(restart) and depth >= int(restart)


def _depth(level: Element) -> int:
    return int(value_of(level, "ilvl") or 0)


def bullet(sign: str, font: str = "") -> str:
    """A tick, a cross or a box says something. Other bullets do not."""
    sign = in_font(sign, font).strip()
    return sign if sign in "✓✔✗✘☐☑☒" else ""


def numeral(number: int, style: str) -> str:
    """`style` is how the first is written: `1`, `01`, `a`, `A`, `i` or `I`; or "" for none."""
    text = ""
    if style in ("a", "A") and 0 < number < 400:
        text = chr(97 + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style in ("i", "I") and 0 < number < 400:
        for value, letters in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return style and ((text.upper() if style.isupper() else text) or str(number).zfill(len(style)))
