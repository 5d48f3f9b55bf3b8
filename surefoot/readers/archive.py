"""ZIP archives and mail: a source for each member or attachment. Nothing is written to disk."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import PurePosixPath

from surefoot.errors import UnreadableFile
from surefoot.readers.limits import Tally
from surefoot.readers.mail.message import Mail, is_mail, open_mail
from surefoot.readers.messages import corrupt, failures_named
from surefoot.readers.package import Package, check_unpacked
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.sources.source import Source, Unread
from surefoot.stop import Stop

MAX_NESTING = 4
MAX_NOTES = 20

_LITTER = ("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini")


def read_archive(
    attachment: Attachment,
    perception: Perception,
    read: Callable[[Attachment, Perception], list[Source]],
    *,
    is_zip: bool,
) -> list[Source]:
    """`read` reads one member."""
    unpacking = _Unpacking(attachment.name, Tally(attachment.name), perception.stop)
    # All is unpacked first, so that a bomb is refused before any member costs a model call.
    members = list(unpacking.members(attachment if is_zip else open_mail(attachment), depth=1))
    sources: list[Source] = []
    for member in perception.stop.watch(members):
        try:
            with failures_named(member.name):
                found = [member.source()] if isinstance(member, Mail) else read(member, perception)
        except UnreadableFile as error:
            unpacking.skip(member.name, error)
            continue
        sources += [_placed(source, member.name) for source in found]
        unpacking.tally.add_blocks(block for source in found for block in source.blocks)
    causes = [it.message for it in unpacking.unread]
    if not sources:
        nothing = f"Nothing in {attachment.name} can be read."
        raise UnreadableFile(" ".join([nothing, *(causes[:5] or ["It is empty."])]))
    by_ending: dict[str, list[Unread]] = {}
    for unread in unpacking.unread:
        by_ending.setdefault(PurePosixPath(unread.name).suffix.lower(), []).append(unread)
    sources[0].unread.extend(it for same in by_ending.values() for it in same[:MAX_NOTES])
    sources[0].notes.extend(f"Not read: {cause}" for cause in causes[:MAX_NOTES])
    if (more := len(causes) - MAX_NOTES) > 0:
        sources[0].notes.append(f"Not read: {more:,} more files in {attachment.name}.")
    return sources


def _placed(source: Source, path: str) -> Source:
    title = path.rpartition("/")[2] if source.title == path else source.title
    return source.model_copy(update={"title": title, "origin": path})


@dataclass
class _Unpacking:
    """The limits hold for an archive and all that is packed inside it, together."""

    name: str
    tally: Tally
    stop: Stop
    size: int = 0
    count: int = 0
    unread: list[Unread] = field(default_factory=list)

    def skip(self, name: str, error: UnreadableFile) -> None:
        self.unread.append(Unread(name=name, message=str(error)))

    def members(self, file: Attachment | Mail, depth: int) -> Iterator[Attachment | Mail]:
        if depth > MAX_NESTING:
            raise UnreadableFile(
                f"{self.name} nests archives or mail more than {MAX_NESTING} deep. Unpack it first."
            )
        if isinstance(file, Attachment) and is_mail(file.name):
            try:
                with failures_named(file.name):
                    file = open_mail(file)
            except UnreadableFile as error:
                self.skip(file.name, error)
                return
        if isinstance(file, Mail) and not file.is_mailbox:
            yield file
        for member in self._attached(file) if isinstance(file, Mail) else self._packed(file):
            if isinstance(member, Mail) or is_mail(member.name):
                yield from self.members(member, depth + 1)
                continue
            is_packed = member.data.startswith(b"PK") and _is_zip(member.data)
            if is_packed and member.name.lower().endswith(".zip"):
                yield from self.members(member, depth + 1)
            elif is_packed:
                self._opened(member)
                yield member
            elif member.name.lower().endswith(".zip"):
                self.skip(member.name, corrupt(member.name))
            else:
                self.tally.expect_rows(member.name, member.data)
                yield member

    def _attached(self, mail: Mail) -> list[Attachment | Mail]:
        self.size += 0 if mail.is_mailbox else mail.size
        self.count += len(mail.attachments)
        check_unpacked(self.name, self.size, self.count)
        return mail.attachments

    def _packed(self, archive: Attachment) -> Iterator[Attachment]:
        package = self._opened(archive)
        for entry in package.members:
            self.tally.expect(entry.filename, entry.file_size)
        for entry in package.members:
            self.stop.check()
            parts = [p for p in entry.filename.replace("\\", "/").split("/") if p.strip(".")]
            if any(part in _LITTER for part in parts):
                continue
            path = "/".join([archive.name, *parts])
            try:
                yield Attachment(path, package.unpack(entry))
            except UnreadableFile as error:
                self.skip(path, UnreadableFile(f"{path}: {error}"))
            except (zipfile.BadZipFile, zlib.error, EOFError):
                self.skip(path, corrupt(path))

    def _opened(self, archive: Attachment) -> Package:
        package = Package(archive)
        self.size += package.size
        self.count += len(package.members)
        check_unpacked(self.name, self.size, self.count)
        return package


def _is_zip(data: bytes) -> bool:
    try:
        zipfile.ZipFile(BytesIO(data))
    except zipfile.BadZipFile:
        return False
    return True
