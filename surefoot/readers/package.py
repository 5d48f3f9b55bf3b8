"""ZIP files, opened within limits. Office files and EPUB books are ZIP files too."""

import copy
import posixpath
import zipfile
from collections.abc import Iterator
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

from surefoot.errors import UnreadableFile
from surefoot.readers.messages import corrupt
from surefoot.results import Attachment
from surefoot.stop import Stop

Element = Any
"""An lxml element. lxml ships no types."""

MAX_UNPACKED_BYTES = 250_000_000
MAX_MEMBERS = 10_000
MAX_XML_BYTES = 100_000_000
"""The size limit of XML that is held as a tree, which takes about ten times as much memory."""
LEGACY_OFFICE = b"\xd0\xcf\x11\xe0"


class Relation(NamedTuple):
    kind: str
    """Such as `hyperlink`, `image` or `comments`."""
    target: str
    """A part's path, or an outside address."""


class Package:
    def __init__(self, attachment: Attachment) -> None:
        self.name, data = attachment.name, attachment.data
        if data.startswith(LEGACY_OFFICE):
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise encrypted(self.name)
            raise UnreadableFile(
                f"{self.name} is in the Office 97-2003 format. Save it again in the current one."
            )
        self._zip = zipfile.ZipFile(BytesIO(data))
        self.members = [member for member in self._zip.infolist() if not member.is_dir()]
        self.size = sum(member.file_size for member in self.members)
        check_unpacked(self.name, self.size, len(self.members))
        self._parts = {m.filename.replace("\\", "/").lower(): m for m in self.members}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._parts

    def read(self, part: str) -> bytes:
        if part not in self:
            raise corrupt(self.name)
        return self.unpack(self._parts[part.lower()])

    def unpack(self, member: zipfile.ZipInfo) -> bytes:
        return b"".join(self._chunks(member))

    def verify(self, stop: Stop) -> None:
        """Checks the stated sizes, before a library that trusts them is given the file."""
        for member in self.members:
            for _ in self._chunks(member):
                stop.check()

    def start_of(self, member: zipfile.ZipInfo) -> bytes:
        return next(self._chunks(member), b"")

    def xml(self, part: str) -> Element:
        return parse_xml(self.read(part), self.name)

    def relations(self, part: str = "") -> dict[str, Relation]:
        """What an Office part refers to, by id. With no part, what the package does."""
        folder, file = posixpath.split(part)
        index = posixpath.join(folder, "_rels", f"{file}.rels")
        return {
            entry.get("Id"): Relation(
                entry.get("Type", "").rpartition("/")[2],
                entry.get("Target")
                if entry.get("TargetMode") == "External"
                else beside(part, entry.get("Target")),
            )
            for entry in (self.xml(index).iter("{*}Relationship") if index in self else [])
        }

    def related(self, part: str, kind: str) -> list[str]:
        relations = self.relations(part).values()
        return [target for found, target in relations if found == kind and target in self]

    def main_part(self, usual: str) -> str:
        return next(iter(self.related("", "officeDocument")), usual)

    def _chunks(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        if member.flag_bits & 1:
            raise encrypted(self.name)
        # zipfile cannot bound what the other methods unpack to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableFile(
                f"{self.name} uses an unusual compression. Pack it again as an ordinary ZIP."
            )
        # Asking for one byte more makes an understated size fail the checksum.
        longer = copy.copy(member)
        longer.file_size += 1
        with self._zip.open(longer) as stream:
            while chunk := stream.read(2**20):
                yield chunk


def check_unpacked(name: str, size: int, members: int) -> None:
    if size > MAX_UNPACKED_BYTES or members > MAX_MEMBERS:
        raise UnreadableFile(
            f"{name} is too large: it unpacks to {size // 10**6:,} MB in {members:,} files, and the"
            f" limits are {MAX_UNPACKED_BYTES // 10**6} MB and {MAX_MEMBERS:,} files. Split it."
        )


def encrypted(name: str) -> UnreadableFile:
    return UnreadableFile(f"{name} is encrypted. Save a copy without the password.")


def beside(part: str, reference: str) -> str:
    """The path that a reference inside `part` leads to."""
    path = posixpath.join("/", posixpath.dirname(part), unquote(reference))
    return posixpath.normpath(path).lstrip("/")


def parse_xml(data: bytes, name: str) -> Element:
    """Outside entities are never loaded, and libxml2 bounds depth and entity expansion."""
    if len(data) > MAX_XML_BYTES:
        raise UnreadableFile(
            f"{name} is too large: its XML is over {MAX_XML_BYTES // 10**6} MB. Split it."
        )
    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableFile(
            f"{name} has XML that is corrupt or beyond safe limits: {error.msg}. Correct it there."
        ) from error


def tag_of(element: Element) -> str:
    """An element's name without its namespace, which differs between Office's two dialects."""
    return str(element.tag).rpartition("}")[2]


def value_of(element: Element | None, name: str = "val") -> str:
    """An attribute in any namespace; a qualified one comes first."""
    if element is None:
        return ""
    qualified = (value for key, value in element.items() if key.endswith(f"}}{name}"))
    return str(next(qualified, element.get(name, "")))
