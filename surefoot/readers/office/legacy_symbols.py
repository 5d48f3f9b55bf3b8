"""Word 97-2003 stores an inserted symbol as `(`, and names the true sign in its formatting."""

import re
import struct
from collections.abc import Iterator
from io import BytesIO

import olefile

_PAGE = 512
_SYMBOL = re.compile(rb"\x09\x6a..(..)", re.DOTALL)
"""sprmCSymbol in [MS-DOC]: a font's number, then a character."""


def with_stand_ins(data: bytes, text: str) -> tuple[bytes, dict[int, int]]:
    """The file with a letter that `text` lacks in place of each symbol, and what each stands for.
    The symbol itself may not fit, since most text is stored at a byte a letter."""
    with olefile.OleFileIO(file := BytesIO(data), write_mode=True) as ole:
        main = bytearray(ole.openstream("WordDocument").read())
        table = ole.openstream("1Table" if main[11] & 2 else "0Table").read()
        spare = [code for code in range(0xC0, 0x100) if chr(code) not in text]
        stand_ins: dict[int, int] = {}
        for start, end, sign in _symbols(bytes(main), table):
            if sign not in stand_ins and spare:
                stand_ins[sign] = spare.pop()
            main[start:end] = main[start:end].replace(b"(", bytes([stand_ins.get(sign, 0x3F)]))
        if stand_ins:
            ole.write_stream("WordDocument", bytes(main))
        return file.getvalue(), {letter: sign for sign, letter in stand_ins.items()}


def _symbols(main: bytes, table: bytes) -> Iterator[tuple[int, int, int]]:
    """Character formatting lies in pages, each with the offsets of the text that it covers."""
    at, size = struct.unpack_from("<II", main, 0xFA)
    count = max(size - 4, 0) // 8
    for number in set(struct.unpack_from(f"<{count}I", table, at + 4 * (count + 1))):
        page = main[number * _PAGE : (number + 1) * _PAGE]
        if not _SYMBOL.search(page):
            continue
        runs = page[-1]
        offsets = struct.unpack_from(f"<{runs + 1}I", page)
        for index, half in enumerate(page[4 * (runs + 1) :][:runs]):
            found = half and _SYMBOL.search(page, 2 * half + 1, 2 * half + 1 + page[2 * half])
            start, end = offsets[index : index + 2]
            if found and end - start < _PAGE and not main[start:end].strip(b"(\0"):
                yield start, end, int.from_bytes(found[1], "little")
