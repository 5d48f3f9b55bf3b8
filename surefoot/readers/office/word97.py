"""The parts of a Word 97-2003 file that office-oxide does not give: which formatting each stretch
of text has. Names and offsets are those of [MS-DOC]."""

import struct
from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import olefile

Properties = dict[int, memoryview]
"""Formatting values, by their property code (sprm). Writing to a value changes the file."""

PACKED = -1
"""The key under which a paragraph's properties have all of their own bytes."""

_PAGE = 512
_STYLES, _CHARACTERS, _PARAGRAPHS, _PIECES = 0xA2, 0xFA, 0x102, 0x1A2
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_STYLE = 0x4600


class Stretch(NamedTuple):
    """Text with one formatting."""

    start: int
    width: int
    """Bytes for each character."""
    text: str
    properties: Properties


class Word97:
    def __init__(self, ole: olefile.OleFileIO) -> None:
        self.main = bytearray(ole.openstream("WordDocument").read())
        self.table = ole.openstream("1Table" if self.main[11] & 2 else "0Table").read()
        self.data = ole.openstream("Data").read() if ole.exists("Data") else b""

    def part(self, pointer: int) -> tuple[int, int]:
        """Where in `table` a structure lies, and its size, from its place in the file's header."""
        at, size = struct.unpack_from("<II", self.main, pointer)
        return at, size

    def stretches(self) -> Iterator[Stretch]:
        """Yields the stretches of text in reading order."""
        starts, formats = self._formats(_CHARACTERS)
        for start, end, width in self._pieces():
            while start < end:
                at = bisect(starts, start)
                stop = min(starts[at], end) if at < len(starts) else end
                text = self.main[start:stop].decode(
                    "cp1252" if width == 1 else "utf-16-le", "replace"
                )
                yield Stretch(start, width, text, formats[at - 1] if at else {})
                start = stop

    def paragraph_at(self, offset: int) -> Properties:
        """The properties of the paragraph whose mark is at this byte, with those of its style."""
        starts, formats = self.paragraphs
        own = formats[at - 1] if (at := bisect(starts, offset)) else {}
        style = number(own, _STYLE)
        for _ in range(20):
            if style not in self._styles:
                break
            style, inherited = self._styles[style]
            own = inherited | own
        return own

    @cached_property
    def paragraphs(self) -> tuple[list[int], list[Properties]]:
        return self._formats(_PARAGRAPHS)

    def _pieces(self) -> Iterator[tuple[int, int, int]]:
        at, _ = self.part(_PIECES)
        while self.table[at] == 1:
            at += 3 + struct.unpack_from("<H", self.table, at + 1)[0]
        count = (struct.unpack_from("<I", self.table, at + 1)[0] - 4) // 12
        places = struct.unpack_from(f"<{count + 1}I", self.table, at + 5)
        room = len(self.main)
        for n in range(count):
            (offset,) = struct.unpack_from("<I", self.table, at + 11 + 4 * count + 8 * n)
            start, width = (offset % 2**30 // 2, 1) if offset & 2**30 else (offset, 2)
            # Pieces that overlap could make a small file's text endless.
            size = max(min((places[n + 1] - places[n]) * width, room), 0)
            room -= size
            yield start, start + size, width

    def _formats(self, pointer: int) -> tuple[list[int], list[Properties]]:
        """Formatting lies in pages, each with the offsets of the text that it covers."""
        at, size = self.part(pointer)
        count = max(size - 4, 0) // 8
        found: dict[int, Properties] = {}
        for index in set(struct.unpack_from(f"<{count}I", self.table, at + 4 * (count + 1))):
            page = memoryview(self.main)[index * _PAGE : (index + 1) * _PAGE]
            runs = page[-1]
            for n, start in enumerate(struct.unpack_from(f"<{runs}I", page)):
                own = page[2 * page[4 * (runs + 1) + n * (1 if pointer == _CHARACTERS else 13)] :]
                if len(own) == _PAGE:
                    found[start] = {}
                elif pointer == _CHARACTERS:
                    found[start] = _properties(own[1 : 1 + own[0]])
                else:
                    own = own[1 : 2 * own[0]] if own[0] else own[2 : 2 + 2 * own[1]]
                    found[start] = {_STYLE: own[:2], PACKED: own[2:]} | _properties(own[2:])
        return sorted(found), [found[start] for start in sorted(found)]

    @cached_property
    def _styles(self) -> dict[int, tuple[int, Properties]]:
        """Each paragraph style with the one that it is based on."""
        at, _ = self.part(_STYLES)
        header, count, base_size = struct.unpack_from("<3H", self.table, at)
        at, styles = at + 2 + header, {}
        for index in range(count):
            (size,) = struct.unpack_from("<H", self.table, at)
            style, at = memoryview(self.table)[at + 2 : at + 2 + size], at + 2 + size + size % 2
            if size and style[2] & 15 == 1:
                own = style[base_size + 4 + 2 * struct.unpack_from("<H", style, base_size)[0] :]
                based_on = struct.unpack_from("<H", style, 2)[0] >> 4
                styles[index] = (
                    based_on,
                    _properties(own[4 : 2 + int.from_bytes(own[:2], "little")]),
                )
        return styles


def number(properties: Properties, sprm: int) -> int:
    return int.from_bytes(properties.get(sprm, b""), "little")


def _properties(packed: memoryview) -> Properties:
    found, at = {}, 0
    while at + 3 <= len(packed):
        sprm = int.from_bytes(packed[at : at + 2], "little")
        # A table's definition is the one operand whose size takes two bytes.
        stated = int.from_bytes(packed[at + 2 : at + 3 + (sprm == 0xD608)], "little")
        size = _OPERAND_SIZES[sprm >> 13] or stated + 1
        found[sprm], at = packed[at + 2 : at + 2 + size], at + 2 + size
    return found


def counted_text(data: bytes, at: int) -> tuple[str, int]:
    """Text that begins with its length, and the offset after it."""
    end = at + 2 + 2 * struct.unpack_from("<H", data, at)[0]
    return data[at + 2 : end].decode("utf-16-le", "replace"), end
