"""The user's corpus, for those who search it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from surefoot.corpus.database import connect
from surefoot.corpus.names import checked_name, database_path
from surefoot.corpus.scope import filter_of, scope_of
from surefoot.corpus.search import OneSearch
from surefoot.corpus.survey import Survey, survey
from surefoot.settings import Settings
from surefoot.sources.source import Source

Warn = Callable[[str], None]


class Corpus:
    """Each call has its own connection, so threads share nothing and see what `index` adds."""

    def __init__(
        self,
        settings: Settings,
        name: str | None = None,
        under: Sequence[str | Path] = (),
        warn: Warn = lambda warning: None,
    ) -> None:
        self.name, self.path = checked_name(settings, name), database_path(settings, name)
        self._settings, self._under, self._warn = settings, under, warn

    def is_empty(self) -> bool:
        if not self.path.exists():
            return True
        with connect(self.path) as db:
            return not db.execute("SELECT 1 FROM sources LIMIT 1").fetchall()

    def survey(self) -> Survey:
        if not self.path.exists():
            return Survey()
        with connect(self.path) as db:
            ours = [self._settings.home, self._settings.cache]
            return survey(db, ours, filter_of(db, self._under))

    def search(self, query: str, limit: int) -> list[Source]:
        """Best first, and only what the files say now. A match in a table gives the whole table."""
        if not self.path.exists() or limit < 1:
            return []
        with connect(self.path) as db:
            search = OneSearch(self._settings, self.name, db, scope_of(db, self._under))
            found = search.run(query, limit)
        for warning in search.warnings():
            self._warn(warning)
        return found
