"""A document's paragraphs and tables, counted as they come, and what stands beside them."""

from collections import Counter
from collections.abc import Sequence

from surefoot.readers.messages import listed
from surefoot.readers.spans import Box, table_of
from surefoot.sources.source import Link, Passage, Picture, Source, Table

MAX_PICTURES = 20
TRACKED = "It has tracked changes. Inserted text is read, and deleted text is marked or left out."


class Body:
    def __init__(self, name: str) -> None:
        self.name = name
        self.heading = ""
        self.place = ""
        """The current locator, such as `slide 2`. Without one, paragraphs and tables are
        numbered."""
        self.notes: list[str] = []
        self._blocks: list[Passage | Table] = []
        self._asides: list[Passage] = []
        self._links: list[Link] = []
        self._pictures: list[Picture] = []
        self._unread: dict[str, dict[str, None]] = {}
        self._counts: Counter[str] = Counter()

    @property
    def where(self) -> str:
        """Of the paragraph that is being read."""
        return self.place or f"paragraph {self._counts['paragraph'] + 1}"

    def paragraph(self, text: str, *, is_heading: bool = False) -> None:
        if text:
            self.heading = " ".join(text.split()) if is_heading else self.heading
            self._blocks.append(Passage(text=text, where=self.where, heading=self.heading))
            self._counts["paragraph"] += 1

    def table(self, boxes: Sequence[Sequence[Box]]) -> None:
        self._counts["table"] += 1
        where = self.place or f"table {self._counts['table']}"
        if sum(map(len, boxes)) == 1:  # A frame around some text.
            if text := "".join(box.text for row in boxes for box in row):
                self._blocks.append(Passage(text=text, where=where, heading=self.heading))
        elif table := table_of(boxes, name=self.name, title=self.heading, where=where):
            self._blocks.append(table)

    def aside(self, text: str, where: str) -> None:
        """A header, a footer or a text box, which would cut a sentence if it were read in place."""
        if text:
            self._asides.append(Passage(text=text, where=where))

    def footnote(self, text: str, kind: str = "footnote") -> str:
        """Returns the mark to put in the text."""
        self._counts[kind] += 1
        label = f"{kind} {self._counts[kind]}"
        self.aside(f"{label.capitalize()}: {text}", label)
        return f"[{self._counts[kind]}]"

    def comment(self, text: str, author: str) -> None:
        self.aside(f"Comment by {author}: {text}" if author else f"Comment: {text}", self.where)

    def link(self, text: str, url: str) -> None:
        if url.startswith(("http://", "https://")):
            self._links.append(Link(text=text or url, url=url, context=self.where))

    def picture(self, data: bytes = b"") -> None:
        self.unread("pictures")
        if data.startswith((b"\x89PNG", b"\xff\xd8")) and len(self._pictures) < MAX_PICTURES:
            self._pictures.append(Picture(where=self.where, data=data))

    def unread(self, kind: str = "objects") -> None:
        self._unread.setdefault(kind, {})[self.where] = None

    def source(self) -> Source:
        blocks = [*self._blocks, *dict.fromkeys(self._asides)]
        unread = [
            f"Embedded {kind} were not read: {listed(list(places))}."
            for kind, places in self._unread.items()
        ]
        return Source(
            title=self.name,
            blocks=blocks,
            links=self._links,
            pictures=self._pictures if blocks else [],
            notes=[*dict.fromkeys(self.notes), *unread],
        )
