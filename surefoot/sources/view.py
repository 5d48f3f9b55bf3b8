"""Lines as one prompt shows them. The model cites their numbers, and code copies the text."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Annotated

from pydantic import Field

from surefoot.sources.library import Library
from surefoot.sources.ranking import LineRef

LineNumber = Annotated[int, Field(json_schema_extra={"minimum": 1, "maximum": 9999})]
"""As a model writes one. Without a bound, a small model may go on writing digits."""


class View:
    def __init__(
        self, library: Library, refs: Iterable[LineRef], whole: Sequence[str] = ()
    ) -> None:
        """Sources stand in the order met, and each one's lines in reading order. `whole` names the
        sources, in their own order, if `refs` are all of the material."""
        self._library = library
        self.best_first = list(dict.fromkeys(refs))
        keys = whole or dict.fromkeys(key for key, _ in self.best_first)
        met = {key: n for n, key in enumerate(keys)}
        self.refs = sorted(self.best_first, key=lambda ref: (met[ref[0]], ref[1]))
        self.whole = bool(whole)

    def cited(self, numbers: Iterable[int]) -> list[LineRef]:
        return [self.refs[n - 1] for n in dict.fromkeys(numbers) if 1 <= n <= len(self.refs)]

    def text(self, *, numbered: bool = True, addresses: bool = False) -> str:
        """An address takes as many tokens as a sentence, so only the agent turn gets them."""
        library, text = self._library, []
        named: set[str] = set()
        numbers = enumerate(self.refs, 1)
        for _, group in groupby(numbers, lambda item: (item[1][0], library.place(item[1]))):
            last = None
            for number, ref in group:
                if last is None:
                    # A source is named once, not above each of its sections.
                    is_new = ref[0] not in named
                    place = library.place(ref, named=is_new, address=addresses and is_new)
                    text.append(f"{'#' if is_new else '##'} {place}".rstrip())
                    named.add(ref[0])
                line = library.line(ref)
                # Without the dots, an "it" would seem to mean whatever is shown above it.
                skipped = last is not None and ref[1] > last + 1
                mark = f"[{number}] " if numbered else ""
                text.append(f"{mark}{'… ' if skipped else ''}{line.text}")
                last = ref[1]
        return "\n".join(text)
