"""RTF has no tables: only rows, whose cells each say where their right edge lies."""

from bisect import bisect
from dataclasses import dataclass, replace

from surefoot.readers.office.body import Body
from surefoot.readers.spans import Box

EDGE_TOLERANCE = 30
"""In twentieths of a point."""


@dataclass
class _Cell:
    edge: int = 0
    fill: str = ""
    joins: str = ""
    """`clvmrg` if it is part of the cell above, `clmrg` if of the one before."""


class Rows:
    def __init__(self, body: Body) -> None:
        self._body = body
        self.colours: list[str] = []
        self.lines: list[str] = []
        """Of the cell that is being read."""
        self._texts: list[str] = []
        self._cells = [_Cell()]
        self._is_header = False
        self._rows: list[tuple[list[tuple[str, _Cell]], bool]] = []

    def word(self, word: str, number: int) -> None:
        if word == "trowd":
            self._cells, self._is_header = [_Cell()], False
        elif word == "trhdr":
            self._is_header = True
        elif word in ("clvmrg", "clmrg"):
            self._cells[-1].joins = word
        elif word == "clcbpat" and 0 <= number < len(self.colours):
            self._cells[-1].fill = self.colours[number]
        elif word == "cellx":
            self._cells[-1].edge = number
            self._cells.append(_Cell())
        elif word == "row" and self._texts:
            cells = self._cells[: min(len(self._texts), len(self._cells) - 1)]
            while len(cells) < len(self._texts):
                cells.append(_Cell((cells[-1].edge if cells else 0) + 1000))
            self._rows.append((list(zip(self._texts, cells, strict=True)), self._is_header))
            self._texts = []

    def end_cell(self) -> None:
        self._texts.append("\n".join(filter(None, self.lines)))
        self.lines = []

    def end_table(self) -> None:
        if any(self.lines):
            self.end_cell()
        self.word("row", 1)
        if self._rows:
            self._body.table(self._boxes())
            self._rows = []

    def _boxes(self) -> list[list[Box]]:
        edges: list[int] = []
        for edge in sorted({cell.edge for row, _ in self._rows for _, cell in row}):
            if not edges or edge - edges[-1] > EDGE_TOLERANCE:
                edges.append(edge)
        # Rows with as many cells each are alike, however ragged their edges.
        is_even = len({len(row) for row, _ in self._rows}) == 1
        boxes: list[list[Box]] = []
        above: dict[int, tuple[int, int]] = {}
        for row, is_header in self._rows:
            boxes.append([])
            column = 0
            for text, cell in row:
                width = 1 if is_even else max(bisect(edges, cell.edge) - column, 1)
                if cell.joins == "clvmrg" and column in above and not text:
                    r, c = above[column]
                    boxes[r][c] = replace(boxes[r][c], rows=len(boxes) - r)
                elif cell.joins == "clmrg" and boxes[-1] and not text:
                    boxes[-1][-1] = replace(boxes[-1][-1], columns=boxes[-1][-1].columns + width)
                else:
                    above[column] = len(boxes) - 1, len(boxes[-1])
                    boxes[-1].append(Box(text, 1, width, is_header, cell.fill))
                column += width
        return boxes
