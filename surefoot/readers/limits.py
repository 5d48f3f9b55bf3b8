"""How much one file may hold, with all of its sheets or all that is packed in it. At any of these
limits, reading takes up to 1.5 GB."""

from collections.abc import Iterable
from dataclasses import dataclass

from surefoot.errors import UnreadableFile
from surefoot.readers.spans import MAX_CELLS, MAX_ROWS
from surefoot.sources.source import Passage, Table

MAX_TEXT_BYTES = 50_000_000
MAX_LINES = 1_000_000
MAX_PACKED_DATA_BYTES = 100_000_000

_TEXT = (".txt", ".text", ".log", ".md", ".markdown", ".html", ".htm", ".rtf")
_DATA = (".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".xml")


@dataclass
class Tally:
    name: str
    text: int = 0
    lines: int = 0
    cells: int = 0
    stated_text: int = 0
    stated_data: int = 0
    stated_rows: int = 0
    stated_cells: int = 0

    def expect(self, member: str, size: int) -> None:
        """Counts a member of an archive by its stated size, before anything is unpacked."""
        self.stated_text += size * member.lower().endswith(_TEXT)
        self.stated_data += size * member.lower().endswith(_DATA)
        self._check(self.stated_text, MAX_TEXT_BYTES, "bytes of text")
        self._check(self.stated_data, MAX_PACKED_DATA_BYTES, "bytes of CSV, JSON and XML")

    def expect_rows(self, member: str, data: bytes) -> None:
        """Counts a member that is unpacked and not yet read, if it is CSV without quotes."""
        if member.lower().endswith((".csv", ".tsv")) and b'"' not in data:
            self.stated_rows += (rows := data.count(b"\n"))
            self.stated_cells += rows + (data.count(b"\t") or data.count(b";") or data.count(b","))
            self._check(self.stated_rows, MAX_ROWS, "rows")
            self._check(self.stated_cells, MAX_CELLS, "cells")

    def add(self, *, text: int = 0, lines: int = 0, cells: int = 0) -> None:
        self.text, self.lines, self.cells = self.text + text, self.lines + lines, self.cells + cells
        self._check(self.text, MAX_TEXT_BYTES, "bytes of text")
        self._check(self.lines, MAX_LINES, "lines")
        self._check(self.cells, MAX_CELLS, "cells")

    def add_blocks(self, blocks: Iterable[Passage | Table]) -> None:
        for block in blocks:
            if isinstance(block, Table):
                self.add(cells=len(block.rows) * len(block.columns))
            else:
                self.add(text=len(block.text), lines=1)

    def _check(self, amount: int, most: int, what: str) -> None:
        if amount > most:
            raise UnreadableFile(
                f"{self.name} is too large: it has over {most:,} {what}. Split it."
            )
