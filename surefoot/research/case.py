"""All that belongs to one question, and the strategy that works on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

from surefoot.audit.computations import Computation
from surefoot.models.session import Session
from surefoot.policy.effort import LEVELS, Level
from surefoot.policy.operations import Goal
from surefoot.readers.perception import Perception
from surefoot.research import log as logs
from surefoot.research.log import Attempt, Log, Plan, Planned, Prepared, Verdict
from surefoot.results import Task
from surefoot.sources.library import Library, is_past
from surefoot.sources.ranking import LineRef, Ranking
from surefoot.sources.source import Source
from surefoot.tables.database import Database
from surefoot.tools.catalogue import likeliest_table
from surefoot.tools.tool import Kind
from surefoot.web.browser import Browser

if TYPE_CHECKING:
    from surefoot.research.tally import Candidate

Finder = Callable[[str, int], list[Source]]
"""A corpus or a retriever: a query and a limit in, the best sources out."""
SOURCES_PER_FINDER = 20
FEW_WORDS_MATCH = 0.5


@dataclass(frozen=True)
class Route:
    """One way from the material to a candidate, or to more material."""

    name: str
    family: str
    goal: Goal
    patience: int
    cost: Callable[["Case"], int]
    prior: Callable[["Case"], float]
    """Zero where it cannot be used."""
    run: Callable[["Case"], Attempt]


@dataclass(frozen=True)
class Strategy:
    """Who plans, researches and validates. The graph is the same whoever they are."""

    planner: Callable[["Case"], Planned]
    routes: Sequence[Route]
    validator: Callable[["Candidate", "Case"], Verdict]
    window: int
    """Tokens that a prompt and its reply may take."""
    call_cost: int
    """Of the plan, and of validation."""


@dataclass(frozen=True)
class Case:
    """Each step works on a copy with the log as it then stands."""

    task: Task
    strategy: Strategy
    models: Session
    library: Library
    browser: Callable[[], Browser]
    database: Database
    perception: Perception
    finders: Sequence[Finder] = ()
    kept: Sequence[str] = ()
    """Pages that an earlier release opened for this question."""
    notices: Sequence[str] = ()
    """What the finders have to tell the user."""
    nearest: Callable[[str, Sequence[str]], list[LineRef]] = lambda *_: []
    """Some sources' lines, by how near they are to a query in meaning."""
    log: Log = ()
    share: float = 1.0
    """Of the usual room. It shrinks when a prompt proves too long."""

    @property
    def level(self) -> Level:
        return LEVELS[self.task.effort]

    @property
    def budget(self) -> int:
        return self.task.budget or (self.level.web_budget if self.task.web else self.level.budget)

    @property
    def room(self) -> int:
        return int(self.strategy.window * self.share) // 6

    @cached_property
    def plan(self) -> Plan:
        return logs.plan_of(self.log)

    @cached_property
    def sources(self) -> dict[str, Kind]:
        return logs.sources_of(self.log)

    @cached_property
    def computations(self) -> dict[str, Computation]:
        return logs.computations_of(self.log)

    @cached_property
    def facts(self) -> list[LineRef]:
        return logs.facts_of(self.log)

    @property
    def visited(self) -> list[str]:
        return [address for attempt in logs.attempts(self.log) for address in attempt.visited]

    @cached_property
    def need(self) -> str:
        latest = [attempt.need for attempt in logs.attempts(self.log) if attempt.need][-1:]
        return " ".join([self.task.question, *latest])

    @cached_property
    def material(self) -> list[str]:
        """What the routes read. The second source, once open, takes the place of the first."""
        own = self.ids("second") or self.ids("given")
        seen = [key for key in self.ids("output") if key not in self.computations]
        web = {key: self.library.source(key) for key in self.ids("page", "snippet")}
        # A page takes the place of its extract, in which a table's cells run together.
        read = {web[key].origin for key in self.ids("page")}
        web = {k: it for k, it in web.items() if self.sources[k] == "page" or it.origin not in read}
        # A page as it once stood takes the place of today's.
        dated = {it.title for it in web.values() if is_past(it)}
        return [
            *own,
            *(key for key, it in web.items() if is_past(it) or it.title not in dated),
            *seen,
        ]

    @cached_property
    def ranking(self) -> Ranking:
        """The material's lines for the question, in turn with those for the latest need."""
        first = self.library.rank(self.task.question, self.material)
        latest = self.need.removeprefix(self.task.question)
        then = self.library.rank(latest, self.material).refs if latest else []
        reranked = [ref for it in logs.tries(self.log, "rerank") for ref in it.shown]
        meant = [ref for it in self.log if isinstance(it, Prepared) for ref in it.meant]
        meant = [ref for ref in meant if ref[0] in self.material]
        if not meant and first.coverage < FEW_WORDS_MATCH:
            meant = self.nearest(self.task.question, self.material)
        mixed = filter(None, chain.from_iterable(zip_longest(then, first.refs, meant)))
        return Ranking(list(dict.fromkeys([*reranked, *mixed])), first.coverage)

    @cached_property
    def table(self) -> list[LineRef]:
        """The lines of the likeliest table, unless that is made of several."""
        offer = likeliest_table(self)
        if not offer or len(offer.members) > 1 or offer.places[0][0] not in self.material:
            return []
        return self.library.block(*offer.places[0])

    @property
    def needs_the_web(self) -> bool:
        """A question that stands alone does not, unless the model finds that it lacks a fact."""
        is_lacking = any(attempt.declined for attempt in logs.attempts(self.log))
        return self.task.web and (is_lacking or not self.plan.stands_alone)

    def ids(self, *kinds: Kind) -> list[str]:
        return [key for key, kind in self.sources.items() if kind in kinds]

    def find(self, query: str) -> list[Source]:
        return [source for finder in self.finders for source in finder(query, SOURCES_PER_FINDER)]
