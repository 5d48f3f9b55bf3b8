"""What a request's files come to once they are unpacked."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

from surefoot.errors import UnreadableFile
from surefoot.readers.archive import MAX_NESTING
from surefoot.readers.formats import failures_named
from surefoot.readers.mail.message import Mail, is_mail, open_mail
from surefoot.readers.package import Package
from surefoot.results import Attachment
from surefoot.settings import ServiceSettings


def check_expansion(files: Iterable[Attachment], limits: ServiceSettings) -> None:
    """An archive or a mail may bring no more than the body could have. Office files are archives
    too, but mostly of markup, and have a limit of their own. Sizes are taken as stated: a member
    that proves longer is refused when it is unpacked."""
    plain = markup = 0
    waiting: list[tuple[Attachment | Mail, int]] = [(file, 0) for file in files]
    while waiting:
        file, depth = waiting.pop()
        opened = _opened(file)
        stored = len(file.data) if isinstance(file, Attachment) else 0
        is_archive = isinstance(opened, Mail) or file.name.lower().endswith(".zip")
        plain += 0 if depth else stored
        if opened and is_archive:
            plain += opened.size - stored
        elif opened:
            markup += opened.size
        for size, limit in ((plain, limits.max_body_bytes), (markup, limits.max_unpacked_bytes)):
            if size > limit:
                raise UnreadableFile(
                    f"With {file.name}, the request unpacks to over {limit:,} bytes, which is the"
                    " limit here. Send less at a time."
                )
        if opened and is_archive and depth < MAX_NESTING:
            waiting += [(member, depth + 1) for member in _members(opened)]


def _opened(file: Attachment | Mail) -> Package | Mail | None:
    if isinstance(file, Mail):
        return file
    try:
        with failures_named(file.name):
            if is_mail(file.name):
                return open_mail(file)
            return Package(file) if b"PK\x05\x06" in file.data[-66_000:] else None
    except UnreadableFile:
        return None  # Its reader says what is wrong with it.


def _members(opened: Package | Mail) -> Iterator[Attachment | Mail]:
    if isinstance(opened, Mail):
        yield from opened.attachments
        return
    for member in opened.members:
        with suppress(UnreadableFile, zipfile.BadZipFile, zlib.error, EOFError):
            yield Attachment(member.filename, opened.unpack(member))
