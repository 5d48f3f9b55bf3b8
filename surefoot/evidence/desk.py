"""A notebook together with its library: numbers lines, shows them, and copies cited ones."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from surefoot.evidence.library import Library
from surefoot.evidence.lines import Line, locator
from surefoot.evidence.notebook import Kind, Notebook
from surefoot.evidence.ranking import LineRef, Ranking, rank
from surefoot.evidence.sources import Source, Table
from surefoot.evidence.tokens import estimate_tokens


class Desk:
    """Works on a copy of the notebook, so a step that fails leaves the state as it was."""

    def __init__(self, notebook: Notebook, library: Library) -> None:
        self.notebook = notebook.model_copy(deep=True)
        self.library = library
        self._numbers = {ref: n for n, ref in enumerate(notebook.shown, 1)}

    def add(self, sources: Sequence[Source], kind: Kind) -> None:
        self.library.add(sources)
        for source in sources:
            self.notebook.sources.setdefault(source.id, kind)

    def ids(self, *kinds: Kind) -> list[str]:
        return [key for key, kind in self.notebook.sources.items() if kind in kinds]

    def tables(self) -> dict[str, tuple[str, int, Table]]:
        """Each table by its name in SQL: its source's id, its block's index, and itself."""
        found = [
            (key, index, block)
            for key in self.ids("given", "page")
            for index, block in enumerate(self.library.source(key).blocks)
            if isinstance(block, Table)
        ]
        return {f"t{n}": table for n, table in enumerate(found, 1)}

    def rank(self, query: str, ids: Iterable[str]) -> Ranking:
        return rank([self.library.index(key) for key in ids], query)

    def in_order(self, ids: Iterable[str]) -> Iterable[LineRef]:
        return ((key, n) for key in ids for n in range(len(self.library.index(key).lines)))

    def fit(self, refs: Iterable[LineRef], tokens: int) -> list[LineRef]:
        """As many as fit, from the front, and never none. A row brings its table's header."""
        taken: dict[LineRef, None] = {}
        places: set[str] = set()
        for ref in refs:
            new = [r for r in (*self.header(ref), ref) if r not in taken]
            tokens -= sum(estimate_tokens(self.library.line(r).text) + 4 for r in new)
            if (place := self.place(ref)) not in places:
                tokens -= estimate_tokens(place) + 2
                places.add(place)
            if tokens < 0 and taken:
                break
            taken |= dict.fromkeys(new)
        return list(taken)

    def number(self, refs: Iterable[LineRef]) -> list[int]:
        """A line keeps its number for the whole task."""
        refs = list(refs)
        for ref in self.grouped([ref for ref in refs if ref not in self._numbers]):
            self.notebook.shown.append(ref)
            self._numbers[ref] = len(self.notebook.shown)
        return [self._numbers[ref] for ref in refs]

    def is_shown(self, ref: LineRef) -> bool:
        return ref in self._numbers

    def valid(self, numbers: Iterable[int]) -> list[int]:
        return [n for n in dict.fromkeys(numbers) if 1 <= n <= len(self.notebook.shown)]

    def ref(self, number: int) -> LineRef:
        return self.notebook.shown[number - 1]

    def line(self, number: int) -> Line:
        return self.library.line(self.ref(number))

    def header(self, ref: LineRef) -> list[LineRef]:
        index = self.library.index(ref[0])
        line = index.lines[ref[1]]
        return (
            [(ref[0], n) for n in index.headers.get(line.block, ())] if line.kind == "row" else []
        )

    def neighbours(self, ref: LineRef, reach: int = 1) -> list[LineRef]:
        """Nearest first. Text goes on across paragraphs; a row stays within its table."""
        lines = self.library.index(ref[0]).lines
        line = lines[ref[1]]
        return [
            (ref[0], n)
            for distance in range(1, reach + 1)
            for n in (ref[1] - distance, ref[1] + distance)
            if 0 <= n < len(lines)
            and lines[n].kind == line.kind != "link"
            and (line.kind == "text" or lines[n].block == line.block)
        ]

    def place(self, ref: LineRef) -> str:
        """What a model is told of where a line stands."""
        source, line = self.library.source(ref[0]), self.library.line(ref)
        parts = [source.title]
        if "://" in source.origin:
            parts += [source.origin, source.date]
        if line.kind != "link":
            block = source.blocks[line.block]
            parts += [line.heading, "" if block.where.startswith("line ") else block.where]
        if line.perceived:
            parts.append("as a model saw or heard it")
        return ", ".join(" ".join(part.split())[:300] for part in dict.fromkeys(parts) if part)

    def locator(self, ref: LineRef) -> str:
        return locator(self.library.source(ref[0]), self.library.line(ref).where)

    def show(
        self, refs: Iterable[LineRef], *, numbered: bool = True, best_last: bool = False
    ) -> str:
        """Lines under the name of their place, each source's in reading order."""
        ordered = self.grouped(list(refs))
        if best_last:
            sources = [list(group) for _, group in groupby(ordered, lambda ref: ref[0])]
            ordered = [ref for group in reversed(sources) for ref in group]
        if numbered:
            self.number(ordered)
        text: list[str] = []
        named: set[str] = set()
        for (key, place), group in groupby(ordered, lambda ref: (ref[0], self.place(ref))):
            # A page's address and date are said once, not above each of its sections.
            source = self.library.source(key)
            again = key in named and "://" in source.origin
            text.append(f"# {place.replace(self._whence(source), '', 1) if again else place}")
            named.add(key)
            last = None
            for ref in group:
                line = self.library.line(ref)
                # Without the dots, an "it" would seem to mean whatever is shown above it.
                skipped = last is not None and ref[1] > last + 1 and line.kind == "text"
                mark = f"[{self._numbers[ref]}] " if numbered else ""
                text.append(f"{mark}{'… ' if skipped else ''}{line.text}")
                last = ref[1]
        return "\n".join(text)

    @staticmethod
    def _whence(source: Source) -> str:
        return "".join(f", {part}" for part in (source.origin, source.date) if part)

    @staticmethod
    def grouped(refs: list[LineRef]) -> list[LineRef]:
        """Sources in the order met, and each one's lines in reading order."""
        first = {key: n for n, key in enumerate(dict.fromkeys(key for key, _ in refs))}
        return sorted(set(refs), key=lambda ref: (first[ref[0]], ref[1]))
