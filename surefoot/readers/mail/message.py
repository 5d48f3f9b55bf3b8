"""Opens a mail or a mailbox. Mail in the Internet's format (EML) is parsed here."""

import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage
from email.parser import BytesParser
from mimetypes import guess_extension

from surefoot.errors import UnreadableFile
from surefoot.readers.mail.content import Mail as Mail
from surefoot.readers.package import LEGACY_OFFICE, MAX_MEMBERS, encrypted
from surefoot.results import Attachment

HEADERS = ("Subject", "From", "To", "Cc", "Bcc", "Date")

_SIGNATURES = ("application/pgp-signature", "pkcs7-signature")
_NEXT_MAIL = re.compile(rb"(?m)^From \S[^\n]{0,200}\d:\d\d[^\n]{0,80}\n(?=[\w-]{1,80}:)")


def is_mail(name: str) -> bool:
    return name.lower().endswith((".eml", ".msg", ".mbox"))


def open_mail(file: Attachment) -> Mail:
    if file.name.lower().endswith(".mbox"):
        return _mailbox(file)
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


def _mailbox(file: Attachment) -> Mail:
    mails = filter(bytes.strip, _NEXT_MAIL.split(file.data))
    box = Mail(file.name, {}, is_mailbox=True)
    for number, data in enumerate(mails, 1):
        # A mailbox puts `>` before each line of a mail's text that could begin another mail.
        unescaped = re.sub(rb"(?m)^>(>*From )", rb"\1", data)
        box.attachments.append(Attachment(f"{file.name}/{number}.eml", unescaped))
    return box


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
