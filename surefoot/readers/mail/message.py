"""E-mail: its headers, its text, and the files that come with it."""

import email.policy
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.parser import BytesParser
from mimetypes import guess_extension

from surefoot.errors import UnreadableFile
from surefoot.readers.office.body import MAX_PICTURES
from surefoot.readers.package import LEGACY_OFFICE, MAX_MEMBERS, encrypted
from surefoot.results import Attachment
from surefoot.sources.source import Passage, Picture, Source

HEADERS = ("Subject", "From", "To", "Cc", "Bcc", "Date")

_SIGNATURES = ("application/pgp-signature", "pkcs7-signature")


@dataclass
class Mail:
    name: str
    headers: dict[str, str]
    texts: list[tuple[str, bytes, str | None]] = field(default_factory=list)
    """Each with its kind (`plain`, `html` or `rtf`) before it and its stated encoding after."""
    attachments: list["Attachment | Mail"] = field(default_factory=list)
    pictures: list[bytes] = field(default_factory=list)
    """Those in the text, which are mostly logos, and not worth a model's reading unasked."""
    notes: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        """Without the mail that is attached to it, which has a size of its own."""
        files = [file.data for file in self.attachments if isinstance(file, Attachment)]
        return sum(map(len, [*files, *self.pictures, *(data for _, data, _ in self.texts)]))

    def path(self, name: str) -> str:
        """For the next attachment. Two may have the same name, and none may choose its folder."""
        name = " ".join(name.replace("\\", "/").rpartition("/")[2].split()) or "attachment"
        is_taken = any(file.name == f"{self.name}/{name}" for file in self.attachments[-100:])
        return f"{self.name}/{f'{len(self.attachments) + 1}-' * is_taken}{name}"

    def source(self) -> Source:
        names = ", ".join(file.name.rpartition("/")[2] for file in self.attachments)
        source = Source(title=self.name, blocks=[], notes=[*self.notes])
        source.blocks.extend(
            Passage(kind="verbatim", text=f"{name}: {' '.join(value.split())}", where="headers")
            for name, value in (self.headers | {"Attachments": names}).items()
            if value
        )
        for part in (self._read(*text) for text in self.texts):
            source.blocks.extend(
                block.model_copy(update={"where": f"body, {block.where}".rstrip(", ")})
                for block in part.blocks
            )
            source.links.extend(part.links)
            source.notes.extend(part.notes)
        if self.pictures:
            source.notes.append("Pictures in its text were not read.")
        plain = [data for data in self.pictures if data.startswith((b"\x89PNG", b"\xff\xd8"))]
        source.pictures.extend(Picture(where="body", data=data) for data in plain[:MAX_PICTURES])
        return source

    def _read(self, kind: str, data: bytes, charset: str | None) -> Source:
        from surefoot.readers.office import rtf
        from surefoot.readers.text import html
        from surefoot.readers.text import plain as text

        if kind == "html":
            return html.read_html(data, name=self.name, charset=charset)
        if kind == "rtf" and rb"\fromhtml" in data[:200]:
            return html.read_html(rtf.html_in(data).encode(), name=self.name, charset="utf-8")
        if kind == "rtf":
            return rtf.source_of(Attachment(self.name, data))
        words, notes = text.decode(Attachment(self.name, data), charset)
        return Source(title=self.name, blocks=list(text.passages_of(words)), notes=notes)


def is_mail(name: str) -> bool:
    return name.lower().endswith((".eml", ".msg"))


def open_mail(file: Attachment) -> Mail:
    if file.data.startswith(LEGACY_OFFICE):
        from surefoot.readers.mail.outlook import open_outlook

        return open_outlook(file)
    if file.data.lower().count(b"\ncontent-type:") > MAX_MEMBERS:
        raise UnreadableFile(f"{file.name} is too large: it has over {MAX_MEMBERS:,} parts.")
    data = file.data.removeprefix(b"\xef\xbb\xbf").lstrip()

    # The parser's time grows with the square of a header's length.
    def header(name: str, value: str) -> str:
        if len(value) > (4000 if name.lower().startswith("content-") else 100_000):
            raise UnreadableFile(f"{file.name} is corrupt: its {name} header is too long to read.")
        parsed: str = email.policy.default.header_factory(name, value.strip())
        return parsed

    message = BytesParser(policy=email.policy.default.clone(header_factory=header)).parsebytes(data)
    if not any(name in message for name in (*HEADERS, "Content-Type")):
        raise UnreadableFile(f"{file.name} is corrupt, or is not an e-mail. Save it again.")
    return _mail(message, file.name)


def _mail(message: EmailMessage, name: str) -> Mail:
    mail = Mail(name, {key: ", ".join(map(_whole, message.get_all(key, []))) for key in HEADERS})
    for part in _parts(message):
        kind, file_name = part.get_content_type(), _whole(part.get_filename(""))
        is_attached = part.is_attachment()
        if kind.endswith(("/encrypted", "pkcs7-mime")):
            raise encrypted(name)
        if part.is_multipart():
            for inner in part.iter_parts() if kind == "message/rfc822" else ():
                assert isinstance(inner, EmailMessage)
                mail.attachments.append(_mail(inner, mail.path(file_name or "message.eml")))
            continue
        data = part.get_payload(decode=True)
        if not isinstance(data, bytes) or not data.strip() or kind.endswith(_SIGNATURES):
            continue
        if kind in ("text/plain", "text/html") and not is_attached and not file_name:
            mail.texts.append((part.get_content_subtype(), data, part.get_content_charset()))
        elif kind.startswith("image/") and "Content-ID" in part and not is_attached:
            mail.pictures.append(data)
        else:
            file_name = file_name or f"attachment{guess_extension(kind) or ''}"
            mail.attachments.append(Attachment(mail.path(file_name), data))
    return mail


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    kind = part.get_content_type()
    if not kind.startswith("multipart/") or not part.is_multipart() or kind.endswith("encrypted"):
        yield part
        return
    inner = [each for each in part.iter_parts() if isinstance(each, EmailMessage)]
    # The HTML says the same as the plain text, and keeps its tables and what is struck out.
    if kind == "multipart/alternative" and part.get_body(("html",)) is not None:
        inner = [each for each in inner if each.get_content_type() != "text/plain"]
    for each in inner:
        yield from _parts(each)


def _whole(header: object) -> str:
    """The parser leaves bytes that it cannot decode as lone surrogates."""
    return str(header).encode(errors="surrogateescape").decode(errors="replace")
