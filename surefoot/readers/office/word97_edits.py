"""Edits to a Word 97-2003 file, in memory, after which office-oxide reads all that Word shows."""

import struct

from surefoot.readers.office.word97 import PACKED, Word97, counted_text, number
from surefoot.readers.runs import TICKS

_SYMBOL, _DATA_AT, _IS_DATA = 0x6A09, 0x6A03, 0x0806
_TABLE_DEPTH = 0x6649
_IN_OUTER_CELL = struct.pack("<HBHI", 0x2416, 1, _TABLE_DEPTH, 1)
_UNCHANGED = 25
"""In place of a form field's choice: it shows its default."""


def put_stand_ins(file: Word97) -> dict[int, str]:
    """Word stores an inserted symbol as `(`, and a form's tick or choice outside the text. Each
    gets a letter that the text lacks, since most text is stored at a byte a letter and nothing
    longer fits. Returns what each letter stands for."""
    stretches = list(file.stretches())
    used = set("".join(it.text for it in stretches))
    spare = [code for code in range(0xC0, 0x100) if chr(code) not in used]
    letters: dict[str, int] = {}

    def put(at: int, width: int, shown: str, then: str = "") -> None:
        if shown not in letters and spare:
            letters[shown] = spare.pop()
        text = chr(letters.get(shown, 0x3F)) + then
        file.main[at : at + len(text) * width] = text.encode(
            "latin-1" if width == 1 else "utf-16-le"
        )

    field = None
    for start, width, text, properties in stretches:
        if _SYMBOL in properties and not text.strip("("):
            for n in range(len(text)):
                put(start + n * width, width, chr(number(properties, _SYMBOL) >> 16))
        if "\x13" in text:
            field = start + text.rindex("\x13") * width, width
        if field and "\x01" in text and number(properties, _IS_DATA):
            # The field's opening mark moves on by one, over the space that follows it.
            if shown := _form_value(file.data, number(properties, _DATA_AT)):
                put(*field, shown, "\x13")
            field = None
    return {letter: shown for shown, letter in letters.items()}


def flatten_inner_tables(file: Word97) -> None:
    """office-oxide takes the end of an inner table's row for the end of the outer row."""
    for properties in file.paragraphs[1]:
        if number(properties, _TABLE_DEPTH) > 1:
            size = len(properties[PACKED])
            properties[PACKED][:] = _IN_OUTER_CELL.ljust(size, b"\0")[:size]


def _form_value(data: bytes, at: int) -> str:
    """What a check box or a drop-down list shows. A text field has its value in the text."""
    if data[at + 68 : at + 72] != b"\xff" * 4:
        return ""
    (bits,) = struct.unpack_from("<H", data, at + 72)
    kind, chosen = bits & 3, bits >> 2 & 31
    if kind not in (1, 2):
        return ""
    at = counted_text(data, at + 78)[1] + 2
    chosen = struct.unpack_from("<H", data, at)[0] if chosen == _UNCHANGED else chosen
    if kind == 1:
        return TICKS[bool(chosen)]
    # Its format, two help texts and two macros come before its entries.
    for _ in range(5):
        at = counted_text(data, at + 2)[1]
    (count,), at, entry = struct.unpack_from("<H", data, at + 4), at + 8, ""
    for _ in range(chosen + 1 if chosen < count else 0):
        entry, at = counted_text(data, at)
    return entry
