"""Puts models, tools and stores together, for the command line and for Studio alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from copy import copy
from functools import cached_property

from graph.replies import Replaying, ReplyStore
from surefoot.corpus.choose import corpus_search
from surefoot.corpus.index import Corpus
from surefoot.corpus.retrievers import open_retriever
from surefoot.corpus.tables import tables_in
from surefoot.graph_loader import Interface
from surefoot.home import private_folder
from surefoot.models.backend import Backend
from surefoot.models.connect import connect
from surefoot.models.session import Session
from surefoot.models.specialists import Specialists, in_use
from surefoot.readers.media.cache import FolderMemo
from surefoot.readers.parsed import InFolder, InMemory, Parsed
from surefoot.readers.perception import Downloads, Memo, Perception
from surefoot.research.case import Case, Finder, Strategy
from surefoot.research.meaning import Meaning
from surefoot.research.strategies import chat_strategy, reader_strategy
from surefoot.results import Exchange, Task
from surefoot.settings import READER, Role, Settings
from surefoot.sources.library import Library
from surefoot.stop import Stop
from surefoot.tables.database import Database
from surefoot.tables.gathering import Collection
from surefoot.web.browser import Browser


class Assembly:
    """What all tasks of one process share."""

    def __init__(
        self,
        settings: Settings,
        backends: Mapping[Role, Backend],
        strategy: Strategy,
        interface: Interface,
        yes: bool = False,
    ) -> None:
        self.settings, self.strategy = settings, strategy
        self._backends, self._interface = backends, interface
        self._downloads: Downloads = (
            "agreed" if yes else "ask" if interface == "command" else "refuse"
        )

    @cached_property
    def _browser(self) -> Browser:
        return Browser(self.settings, keep=self._interface == "command")

    @cached_property
    def _retriever(self) -> Finder | None:
        return open_retriever(self.settings)

    @cached_property
    def _parsed(self) -> Parsed | None:
        """A service's uploads reach no other request, so nothing of them is kept."""
        if self._interface == "command":
            return InFolder(private_folder(self.settings.home, "parsed"))
        return InMemory() if self._interface in ("python", "mcp") else None

    def _finders(self, task: Task, warn: Callable[[str], None]) -> list[Finder]:
        corpus = corpus_search(
            self.settings,
            sample=self._interface == "http",
            name=task.corpus_name,
            under=task.under,
            warn=warn,
        )
        # A retriever knows nothing of folders.
        return [corpus, self._retriever] if self._retriever and not task.under else [corpus]

    def keeping_replies(self, store: ReplyStore) -> "Assembly":
        """The same, with models that are not asked again for a reply that `store` has."""
        backends = {role: Replaying(it, store) for role, it in self._backends.items()}
        assembly = copy(self)
        assembly._backends, assembly._parsed = backends, self._parsed
        return assembly

    def session(self, stop: Stop, watch: Callable[[Exchange], None] | None = None) -> Session:
        return Session(self._backends, self.settings.call_deadline, stop, watch)

    @contextmanager
    def case(
        self,
        task: Task,
        library: Library,
        stop: Stop,
        watch: Callable[[Exchange], None] | None = None,
        kept: Sequence[str] = (),
    ) -> Iterator[Case]:
        settings = self.settings
        models = self.session(stop, watch)
        memo: Memo = {}
        if self._interface == "command" and (task.files or task.web):
            memo = FolderMemo(private_folder(settings.home, "transcripts"))
        perception = Perception(
            settings, lambda: models, memo, stop, self._downloads, question=task.question
        )

        def corpus() -> Collection:
            if not task.corpus:
                return Collection()
            return tables_in(Corpus(settings, task.corpus_name, task.under), perception)

        with closing(Database(locale=task.locale or settings.locale, corpus=corpus)) as database:
            notices: list[str] = []
            finders = self._finders(task, notices.append) if task.corpus else []
            yield Case(
                task,
                self.strategy,
                models,
                library,
                lambda: self._browser,
                database,
                perception,
                finders,
                kept,
                notices,
                Meaning(settings, library, stop).nearest,
                self._parsed if task.files else None,
            )


@contextmanager
def assemble(
    settings: Settings, *, yes: bool = False, interface: Interface = "command"
) -> Iterator[Assembly]:
    if settings.model.name == READER and in_use(settings):
        yield Assembly(settings, {}, reader_strategy(Specialists(yes=yes)), interface, yes)
        return
    with connect(settings, yes=yes) as backends:
        strategy = chat_strategy(backends, Specialists(yes=yes) if in_use(settings) else None)
        yield Assembly(settings, backends, strategy, interface, yes)
