"""Outlook's MSG files, which keep each property of a mail in a stream of its own."""

import datetime
import struct
from email.utils import format_datetime
from io import BytesIO

import olefile
from compressed_rtf import decompress

from surefoot.errors import UnreadableFile
from surefoot.readers.mail.content import Mail
from surefoot.readers.package import check_unpacked, encrypted
from surefoot.readers.text.plain import decode
from surefoot.results import Attachment

MAX_PACKED_TEXT = 20_000_000
"""Compressed rich text can unpack to eight times this. Past it, the plain text is read instead."""

_RECIPIENTS = {1: "To", 2: "Cc", 3: "Bcc"}
_CODE_PAGES = {20127: "ascii", 20866: "koi8-r", 50220: "iso2022_jp", 51932: "euc-jp"}
_CODE_PAGES |= {65001: "utf-8"} | {28590 + part: f"iso8859-{part}" for part in range(1, 16)}
_LANGUAGES = {
    874: b"\x1e",
    932: b"\x11",
    949: b"\x12",
    1250: b"\x05\x0e\x15\x18\x1b\x1c\x24",
    1251: b"\x02\x19\x22\x23\x2f\x3f",
    1252: b"\x03\x06\x07\x09\x0a\x0b\x0c\x0f\x10\x13\x14\x16\x1d\x21",
    1253: b"\x08",
    1254: b"\x1f",
    1255: b"\x0d",
    1256: b"\x01\x20\x29",
    1257: b"\x25\x26\x27",
    1258: b"\x2a",
}
"""By code page, the languages for which Windows uses it, as the low byte of a locale's number."""
_WINDOWS_PAGES = {*_LANGUAGES, 936, 950}
_EVENT_TIMES = {"Start": 0x820D, "End": 0x820E, "Due": 0x8105}
_EVENT_TEXTS = {"Time zone": 0x8234, "Location": 0x8208}
_EPOCH = datetime.datetime(1601, 1, 1, tzinfo=datetime.UTC)


def open_outlook(file: Attachment) -> Mail:
    with olefile.OleFileIO(BytesIO(file.data)) as ole:
        streams = [e for e in ole.direntries if e and e.entry_type == olefile.STGTY_STREAM]
        # Streams that share their sectors could be far larger than the file.
        size = sum(entry.size for entry in streams)
        if size > len(file.data) or not ole.exists("__properties_version1.0"):
            raise UnreadableFile(f"{file.name} is corrupt, or is not an e-mail. Save it again.")
        check_unpacked(file.name, size, len(streams) // 10)
        return _mail(_Storage(ole, [], header=32), file.name, _named_properties(ole))


class _Storage:
    """Properties go by the numbers that [MS-OXPROPS] gives them."""

    def __init__(
        self, ole: olefile.OleFileIO, path: list[str], header: int, encoding: str | None = None
    ) -> None:
        self._ole, self._path = ole, path
        table = self._stream("__properties_version1.0")[header:]
        entries = struct.iter_unpack("<HH4xQ", table[: len(table) // 16 * 16])
        self.numbers: dict[int, int] = {
            key: value if kind == 0x40 else value & 0xFFFFFFFF for kind, key, value in entries
        }
        self.encoding = self.code_page(0x3FFD) or self._windows_page() or encoding
        self.notes: list[str] = []

    def code_page(self, key: int) -> str | None:
        return _CODE_PAGES.get(page, f"cp{page}") if (page := self.numbers.get(key)) else None

    def _windows_page(self) -> str | None:
        """Text is stored in a code page of Windows, whichever one the mail was sent in."""
        if self.numbers.get(0x3FDE) in _WINDOWS_PAGES:
            return self.code_page(0x3FDE)
        language = self.numbers.get(0x3FF1, 0) & 0xFF
        return next((f"cp{page}" for page, used in _LANGUAGES.items() if language in used), None)

    def data(self, key: int, kind: int = 0x102) -> bytes:
        return self._stream(f"__substg1.0_{key:04X}{kind:04X}")

    def text(self, *keys: int) -> str:
        """The first of these properties that the mail has."""
        for key in keys:
            if wide := self.data(key, 0x1F):
                return wide.decode("utf-16-le", "replace").rstrip("\0")
            if narrow := self.data(key, 0x1E).rstrip(b"\0"):
                text, notes = decode(Attachment("The mail", narrow), self.encoding)
                self.notes = self.notes or notes
                return text
        return ""

    def inner(self, prefix: str, header: int = 8) -> list["_Storage"]:
        entry = self._ole.root
        for name in self._path:
            entry = entry.kids_dict[name.lower()]
        names = sorted(kid.name for kid in entry.kids if kid.name.startswith(prefix))
        return [_Storage(self._ole, [*self._path, name], header, self.encoding) for name in names]

    def _stream(self, name: str) -> bytes:
        path = [*self._path, name]
        return bytes(self._ole.openstream(path).read()) if self._ole.exists(path) else b""


def _named_properties(ole: olefile.OleFileIO) -> dict[int, int]:
    """By its fixed id, the number that a property such as a meeting's start has in this file."""
    entries = _Storage(ole, ["__nameid_version1.0"], header=0).data(3)
    unpacked = struct.iter_unpack("<IHH", entries[: len(entries) // 8 * 8])
    return {fixed: 0x8000 + index for fixed, kind, index in unpacked if not kind & 1}


def _moment(ticks: int) -> str:
    return format_datetime(_EPOCH + datetime.timedelta(microseconds=ticks // 10))


def _mail(message: _Storage, name: str, named: dict[int, int]) -> Mail:
    if message.text(0x1A).lower() == "ipm.note.smime":
        raise encrypted(name)
    headers = {
        "Subject": message.text(0x37),
        "From": _person(message.text(0xC1A, 0x42), message.text(0x5D01, 0xC1F, 0x65)),
    }
    people = message.inner("__recip_version1.0_")
    for kind, header in _RECIPIENTS.items():
        headers[header] = ", ".join(
            _person(person.text(0x3001), person.text(0x39FE, 0x3003))
            for person in people
            if person.numbers.get(0xC15, 1) & 3 == kind
        )
    if sent := message.numbers.get(0x39) or message.numbers.get(0xE06):
        headers["Date"] = _moment(sent)
    for header, fixed in _EVENT_TIMES.items():
        if fixed in named and (ticks := message.numbers.get(named[fixed])):
            headers[header] = _moment(ticks)
    headers |= {key: message.text(named[it]) for key, it in _EVENT_TEXTS.items() if it in named}
    mail = Mail(name, headers)
    if html := message.data(0x1013):
        mail.texts.append(("html", html, message.code_page(0x3FDE)))
    elif text := message.text(0x1013):
        mail.texts.append(("html", text.encode(), "utf-8"))
    elif 0 < len(packed := message.data(0x1009)) < MAX_PACKED_TEXT:
        mail.texts.append(("rtf", decompress(packed), None))
    elif text := message.text(0x1000):
        mail.texts.append(("plain", text.encode(), "utf-8"))
    for part in message.inner("__attach_version1.0_"):
        path, data = mail.path(part.text(0x3707, 0x3704, 0x3001)), part.data(0x3701)
        if part.numbers.get(0x3705) == 5:
            inner = part.inner("__substg1.0_3701000D", 24)
            mail.attachments += [_mail(it, path, named) for it in inner]
        elif not data:
            mail.notes.append(f"Not read: {path} is a link or an embedded object.")
        elif part.numbers.get(0x3714, 0) & 4:
            mail.pictures.append(data)
        else:
            mail.attachments.append(Attachment(path, data))
    mail.notes += message.notes
    return mail


def _person(name: str, address: str) -> str:
    """An address without `@` is Exchange's inner name for the mailbox."""
    return f"{name} <{address}>".lstrip() if "@" in address and name != address else name or address
