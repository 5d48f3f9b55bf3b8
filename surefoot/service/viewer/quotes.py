"""What is to be found in a file, whether an evidence or a row cites it."""

import re
from dataclasses import dataclass, field

from surefoot.service.viewer.schemas import MAX_QUOTE_CHARACTERS, SourceRequest
from surefoot.sources.lines import row_text

_PAGES = re.compile(r"(?:^|, )pages? (\d{1,9})(?:-(\d{1,9}))?\b")
MAX_SEARCHED_PAGES = 50
"""For a table that runs over many, or for words whose page is not known."""


@dataclass(frozen=True)
class Quote:
    text: str = ""
    where: str = ""
    """Its locator without the file's name."""
    marks: list[tuple[int, int]] = field(default_factory=list)
    before: str = ""
    after: str = ""
    page: int | None = None

    @property
    def pages(self) -> range:
        found = _PAGES.search(self.where)
        first = int(found[1]) if found else self.page or 1
        last = int(found[2] or first) if found else self.page or MAX_SEARCHED_PAGES
        return range(first, min(last + 1, first + MAX_SEARCHED_PAGES))


def quote_of(request: SourceRequest) -> Quote:
    if cited := request.evidence:
        where = cited.locator.removeprefix(request.name).removeprefix(", ")
        page = cited.place.page if cited.place else None
        return Quote(cited.text, where, cited.marks, cited.before, cited.after, page)
    if row := request.row:
        cells = list(row.cells.values())
        marks = [
            span_of(cells, n) for n, header in enumerate(row.cells) if header == request.column
        ]
        return Quote(row_text(cells)[:MAX_QUOTE_CHARACTERS], row.sheet, marks)
    return Quote()


def span_of(cells: list[str], column: int) -> tuple[int, int]:
    """Where a cell stands in its row's text."""
    end = len(row_text(cells[: column + 1]))
    return end - len(row_text(cells[column : column + 1])), end
