"""The comments in a PowerPoint 97-2003 file. Record types are those of [MS-PPT]."""

import struct
from collections.abc import Iterator
from io import BytesIO

import olefile

_SLIDE_LIST, _SLIDE, _COMMENT, _TEXT, _TAG_DATA = 4080, 1011, 12000, 4026, 5003


def comments_in(data: bytes) -> Iterator[tuple[int, str, str]]:
    """Yields each comment as its slide's number, its author and its text."""
    with olefile.OleFileIO(BytesIO(data)) as ole:
        stream = memoryview(ole.openstream("PowerPoint Document").read())
        if struct.pack("<HH", 15, _COMMENT) not in stream.tobytes():
            return
        (edit,) = struct.unpack_from("<I", ole.openstream("Current User").read(), 16)
    (document,) = struct.unpack_from("<I", stream, edit + 24)
    objects = _current_objects(stream, edit)
    lists = (body for kind, body in _found(objects[document], _SLIDE_LIST) if not kind)
    slides = (struct.unpack_from("<I", atom)[0] for it in lists for _, atom in _found(it, _SLIDE))
    for number, slide in enumerate(dict.fromkeys(slides), 1):
        for _, comment in _found(objects[slide], _COMMENT):
            texts = {kind: str(it, "utf-16-le", "replace") for kind, it in _found(comment, _TEXT)}
            yield number, texts.get(0, ""), texts.get(1, "")


def _current_objects(stream: memoryview, edit: int) -> dict[int, memoryview]:
    """Each saving appends what has changed, so the file may still hold what was deleted."""
    objects: dict[int, memoryview] = {}
    while True:
        earlier, directory = struct.unpack_from("<II", stream, edit + 16)
        entries = (entry for (entry,) in struct.iter_unpack("<I", _body(stream, directory)))
        for entry in entries:
            for key, at in zip(range(entry >> 20), entries, strict=False):
                objects.setdefault(entry % 2**20 + key, _body(stream, at))
        if not 0 < earlier < edit:
            return objects
        edit = earlier


def _found(records: memoryview, wanted: int) -> Iterator[tuple[int, memoryview]]:
    """The instance number and the body of each such record, at any depth."""
    at = 0
    while at + 8 <= len(records):
        (flags, kind), body = struct.unpack_from("<HH", records, at), _body(records, at)
        if kind == wanted:
            yield flags >> 4, body
        elif flags & 15 == 15 or kind == _TAG_DATA:
            yield from _found(body, wanted)
        at += 8 + len(body)


def _body(records: memoryview, at: int) -> memoryview:
    return records[at + 8 : at + 8 + struct.unpack_from("<I", records, at + 4)[0]]
