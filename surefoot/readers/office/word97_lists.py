"""The numbers of a Word 97-2003 file's lists. office-oxide finds lists, but starts each at 1."""

import re
import struct
from collections.abc import Iterator

from lxml.builder import E

from surefoot.readers.office.numbering import Numbering
from surefoot.readers.office.word97 import Word97, counted_text, number
from surefoot.readers.package import Element

_LISTS, _OVERRIDES = 0x2E2, 0x2EA
_LIST, _DEPTH, _DELETED, _HIDDEN = 0x460B, 0x260A, 0x0800, 0x083C
_FORMATS = {1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter"}
_FORMATS |= {22: "decimalZero", 23: "bullet", 255: "none"}
_FIELD_CODE = re.compile(r"\x13[^\x13\x14\x15]*[\x14\x15]")


def labelled_paragraphs(file: Word97) -> Iterator[tuple[str, str]]:
    """The text of each paragraph, and the number that stands before it."""
    if not file.part(_LISTS)[1]:
        return
    numbering, text = Numbering(_as_in_docx(file)), ""
    for start, width, stretch, properties in file.stretches():
        if number(properties, _DELETED) & 1 or number(properties, _HIDDEN) & 1:
            continue
        for found in re.finditer(r"([^\r\x07\x0c]*)([\r\x07\x0c]?)", stretch):
            text += found[1]
            if found[2]:
                own = file.paragraph_at(start + found.start(2) * width)
                label = numbering.next_label(str(number(own, _LIST)), number(own, _DEPTH))
                yield _FIELD_CODE.sub("", _FIELD_CODE.sub("", text)), label
                text = ""


def _as_in_docx(file: Word97) -> Element:
    """A DOCX file defines lists in the same way, so one counter serves both."""
    table, root, (first, _) = file.table, E.numbering(), file.part(_LISTS)
    (count,) = struct.unpack_from("<H", table, first)
    at = first + 2 + 28 * count
    for n in range(count):
        name, flags = struct.unpack_from("<I22xB", table, first + 2 + 28 * n)
        root.append(scheme := E.abstractNum(abstractNumId=str(name)))
        for depth in range(1 if flags & 1 else 9):
            level, at = _level(table, at, depth)
            scheme.append(level)
    first, size = file.part(_OVERRIDES)
    count = struct.unpack_from("<I", table, first)[0] if size else 0
    at = first + 4 + 16 * count
    for n in range(count):
        name, overrides = struct.unpack_from("<I8xB", table, first + 4 + 16 * n)
        root.append(entry := E.num(E.abstractNumId(val=str(name)), numId=str(n + 1)))
        at += 4
        for _ in range(overrides):
            (start, flags), at = struct.unpack_from("<iI", table, at), at + 8
            entry.append(override := E.lvlOverride(ilvl=str(flags & 15)))
            if flags & 32:
                level, at = _level(table, at, flags & 15)
                override.append(level)
                # A level that is only formatted anew goes on counting.
                if not flags & 16:
                    level.remove(level.find("start"))
            elif flags & 16:
                override.append(E.startOverride(val=str(start)))
    return root


def _level(table: bytes, at: int, depth: int) -> tuple[Element, int]:
    start, kind, flags, *sizes, restart = struct.unpack_from("<iBB18xBBB", table, at)
    text, end = counted_text(table, at + 28 + sum(sizes))
    pattern = re.sub(r"[\0-\x08]", lambda slot: f"%{ord(slot[0]) + 1}", text)
    level = E.lvl(
        E.start(val=str(start)),
        E.numFmt(val=_FORMATS.get(kind, "decimal")),
        E.lvlText(val=re.sub(r"[\0-\x1f\ufffe\uffff]", " ", pattern)),
        *[E.isLgl()] * bool(flags & 4),
        *[E.lvlRestart(val=str(restart))] * bool(flags & 8),
        ilvl=str(depth),
    )
    return level, end
