"""Lines ranked by meaning, for a question that shares few words with long material."""

from collections.abc import Sequence
from typing import Any

from surefoot.models.embedding import store
from surefoot.settings import Settings
from surefoot.sources.library import Library
from surefoot.sources.ranking import LineRef
from surefoot.stop import Stop

FEWEST_LINES, MOST_LINES = 20, 3000
"""Fewer are shown whole. A core embeds some 200 a second."""
KEPT = 20


class Meaning:
    """For one question. It uses the corpus's model if that is installed, and downloads nothing."""

    def __init__(self, settings: Settings, library: Library, stop: Stop) -> None:
        self._settings, self._library, self._stop = settings, library, stop
        self._vectors: dict[LineRef, Any] = {}

    def nearest(self, query: str, ids: Sequence[str]) -> list[LineRef]:
        library, settings = self._library, self._settings
        if not (settings.corpus.by_meaning and store.is_installed(settings)):
            return []
        refs = [ref for ref in library.in_order(ids) if library.line(ref).kind == "text"]
        if not FEWEST_LINES <= len(refs) <= MOST_LINES:
            return []
        embed = store.load(settings).embed
        new = [ref for ref in refs if ref not in self._vectors]
        for start in range(0, len(new), 256):
            self._stop.check()
            some = new[start : start + 256]
            self._vectors |= zip(some, embed([library.line(it).text for it in some]), strict=True)
        [wanted] = embed([query])
        return sorted(refs, key=lambda ref: -float(self._vectors[ref] @ wanted))[:KEPT]
