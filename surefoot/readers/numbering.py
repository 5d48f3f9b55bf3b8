"""The numbers that Word puts before list items and headings. The file does not store them."""

import re

from surefoot.readers.package import Element, value_of

_ROMAN = {100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}


class Numbering:
    def __init__(self, root: Element | None) -> None:
        self._lists: dict[str, tuple[str, dict[int, Element]]] = {}
        self._restarts: dict[str, dict[int, int]] = {}
        self._counts: dict[str, dict[int, int]] = {}
        if root is None:
            return
        schemes = {value_of(s, "abstractNumId"): s for s in root.iterfind("{*}abstractNum")}
        for entry in root.iterfind("{*}num"):
            name, scheme = value_of(entry, "numId"), value_of(entry.find("{*}abstractNumId"))
            levels = schemes[scheme].iterfind("{*}lvl") if scheme in schemes else []
            self._lists[name] = scheme, {int(value_of(level, "ilvl")): level for level in levels}
            self._restarts[name] = {
                int(value_of(start.getparent(), "ilvl")): int(value_of(start)) - 1
                for start in entry.iter("{*}startOverride")
            }

    def next_label(self, properties: Element) -> str:
        """For a paragraph with these `numPr`; "" for a bullet."""
        name = value_of(properties.find("{*}numId"))
        depth = int(value_of(properties.find("{*}ilvl")) or 0)
        scheme, levels = self._lists.get(name, ("", {}))
        if depth not in levels:
            return ""
        counts = self._counts.get(scheme, {}) | self._restarts.pop(name, {})
        counts = self._counts[scheme] = {d: count for d, count in counts.items() if d <= depth}
        counts[depth] = counts.get(depth, _start(levels[depth]) - 1) + 1
        if value_of(levels[depth].find("{*}numFmt")) == "bullet":
            return ""

        def number(slot: re.Match[str]) -> str:
            index = int(slot[1]) - 1
            level = levels[index if index in levels else depth]
            return _written(counts.get(index, _start(level)), value_of(level.find("{*}numFmt")))

        return re.sub(r"%(\d)", number, value_of(levels[depth].find("{*}lvlText")))


def _start(level: Element) -> int:
    return int(value_of(level.find("{*}start")) or 1)


def _written(number: int, style: str) -> str:
    text = ""
    if style.endswith("Letter") and 0 < number < 400:
        text = chr(97 + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style.endswith("Roman") and 0 < number < 400:
        for value, letters in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return (text.upper() if style.startswith("upper") else text) or str(number)
