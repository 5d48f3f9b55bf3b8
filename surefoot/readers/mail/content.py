"""A mail, whichever format it was stored in, and the source that it makes."""

import re
from dataclasses import dataclass, field

from surefoot.readers.office.body import MAX_PICTURES
from surefoot.readers.runs import quoted
from surefoot.readers.text.plain import decode, passages_of
from surefoot.results import Attachment
from surefoot.sources.source import Passage, Picture, Source

_QUOTE_MARKS = re.compile(r"(?:> ?)+")


@dataclass
class Mail:
    name: str
    headers: dict[str, str]
    texts: list[tuple[str, bytes, str | None]] = field(default_factory=list)
    """The mail's bodies, each as its kind (`plain`, `html` or `rtf`), bytes and stated encoding."""
    attachments: list["Attachment | Mail"] = field(default_factory=list)
    pictures: list[bytes] = field(default_factory=list)
    """Pictures within the text. They are mostly logos, so no model reads them unless asked."""
    notes: list[str] = field(default_factory=list)
    is_mailbox: bool = False
    """A mailbox has no text of its own. Its mails are its attachments."""

    @property
    def size(self) -> int:
        """The mail's size, without any mail that is attached to it."""
        files = [file.data for file in self.attachments if isinstance(file, Attachment)]
        return sum(map(len, [*files, *self.pictures, *(data for _, data, _ in self.texts)]))

    def path(self, name: str) -> str:
        """A name for the next attachment that no other has, and that holds no folder."""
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
        # Imported here: they are slow to load, and only reading a mail's text needs them.
        from surefoot.readers.office import rtf
        from surefoot.readers.text.html import read_html

        if kind == "rtf" and rb"\fromhtml" in data[:200]:
            kind, data, charset = "html", rtf.html_in(data).encode(), "utf-8"
        if kind == "html":
            return read_html(data, name=self.name, charset=charset, is_mail=True)
        if kind == "rtf":
            return rtf.source_of(Attachment(self.name, data))
        text, notes = decode(Attachment(self.name, data), charset)
        return Source(title=self.name, blocks=[*_with_quotes_marked(text)], notes=notes)


def _with_quotes_marked(text: str) -> list[Passage]:
    """Own and quoted lines are read apart, so that no sentence is joined from both."""
    lines = [(line, _QUOTE_MARKS.match(line)) for line in text.split("\n")]
    own = "\n".join("" if marks else line for line, marks in lines)
    earlier = "\n".join(line[marks.end() :] if marks else "" for line, marks in lines)
    quotes = [it.model_copy(update={"text": quoted(it.text)}) for it in passages_of(earlier)]
    return sorted([*passages_of(own), *quotes], key=lambda it: int(it.where.split()[-1]))
