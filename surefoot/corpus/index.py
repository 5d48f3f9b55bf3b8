"""The user's corpus, for those who search it."""

from pathlib import Path

from surefoot.corpus.database import connect, database_path, format_of
from surefoot.corpus.ranking import best_sources
from surefoot.evidence.sources import Source


class Corpus:
    """Each call has its own connection, so threads share nothing and see what `index` adds."""

    def __init__(self, home: Path) -> None:
        self._path = database_path(home)

    def is_empty(self) -> bool:
        if not self._path.exists():
            return True
        with connect(self._path) as db:
            return not (format_of(db) and db.execute("SELECT 1 FROM sources LIMIT 1").fetchall())

    def search(self, query: str, limit: int) -> list[Source]:
        """Best first. A match in a table gives the whole table."""
        if not self._path.exists():
            return []
        with connect(self._path) as db:
            return best_sources(db, query, limit) if format_of(db) else []
