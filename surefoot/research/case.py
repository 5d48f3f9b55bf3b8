"""All that belongs to one question, and the strategy that works on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest

from surefoot.audit.computations import Computation
from surefoot.models.session import Session
from surefoot.policy.effort import LEVELS, Level
from surefoot.policy.operations import Goal
from surefoot.readers.parsed import Parsed
from surefoot.readers.perception import Perception
from surefoot.research import judge
from surefoot.research import log as logs
from surefoot.research.format_orders import is_quoted
from surefoot.research.log import AnyAttempt, Log, Plan, Planned, Prepared, Searched, Verdict
from surefoot.results import Task
from surefoot.sources.excerpts import excerpt
from surefoot.sources.library import Library, is_past, is_sheet
from surefoot.sources.lines import sentences
from surefoot.sources.ranking import LineRef, Ranking
from surefoot.sources.source import Source
from surefoot.sources.statements import is_statement, years_in
from surefoot.sources.view import View
from surefoot.tables.database import Database
from surefoot.tools.catalogue import Offer, likeliest_table
from surefoot.tools.tool import Kind
from surefoot.values.form import AnswerKind, Form
from surefoot.web.browser import Browser

Finder = Callable[[str, int], list[Source]]
"""A corpus or a retriever: a query and a limit in, the best sources out."""
SOURCES_PER_FINDER = 20
FEW_WORDS_MATCH = 0.5
LONG_LINES = 120
WHOLE_TABLE = 1500
"""Tokens."""
MAX_READ_ROWS = 2000
"""Sheets with more rows between them are only queried, so their words are never indexed."""


@dataclass(frozen=True)
class Route:
    """One way from the material to a candidate, or to more material."""

    name: str
    goal: Goal
    prior: float
    """The chance that its first try reaches its goal."""
    patience: int
    applies: Callable[["Case"], object]
    cost: Callable[["Case"], int]
    run: Callable[["Case", int], AnyAttempt]
    """It is told how often it has been tried on the same material."""
    gives: judge.Opinion | None = None
    """While the judge wants this kind of opinion, a second try is worth as much as the first."""


@dataclass(frozen=True)
class Strategy:
    """Who plans, researches and validates. The graph is the same whoever they are."""

    planner: Callable[["Case"], Planned]
    routes: Sequence[Route]
    validator: Callable[[judge.Candidate, "Case"], Verdict]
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
    parsed: Parsed | None = None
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

    @property
    def kind(self) -> AnswerKind:
        return self.plan.kind

    @property
    def is_sure_of_kind(self) -> bool:
        return self.plan.is_sure_of_kind

    @cached_property
    def topic(self) -> str:
        """The question without its sentences on how to round or scale the answer."""
        return without_orders(self.task.question, self.plan.form)

    @cached_property
    def wanted(self) -> judge.Opinion:
        return judge.wanted(self.log)

    @cached_property
    def sources(self) -> dict[str, Kind]:
        return logs.sources_of(self.log)

    @cached_property
    def computations(self) -> dict[str, Computation]:
        return logs.computations_of(self.log)

    @cached_property
    def formulas(self) -> list[Computation]:
        ran = (it.proposal.computation for it in logs.records(self.log, logs.Proposed))
        return [it for it in ran if it and it.language == "formula"]

    @cached_property
    def searches(self) -> list[Searched]:
        return logs.records(self.log, Searched)

    @cached_property
    def facts(self) -> list[LineRef]:
        return logs.facts_of(self.log)

    @cached_property
    def need(self) -> str:
        """The question, and the latest words that were sought for it."""
        sought = [self.plan.wording, *(it.need for it in self.searches if it.need)]
        return f"{self.topic} {sought[-1]}".strip()

    @cached_property
    def material(self) -> list[str]:
        """What the routes read. The second source, once open, takes the place of the first."""
        own = {key: self.library.source(key) for key in self.ids("second") or self.ids("given")}
        sheets = {key: it.tables for key, it in own.items() if is_sheet(it)}
        if sum(len(it.rows) for tables in sheets.values() for it in tables) > MAX_READ_ROWS:
            own = {key: it for key, it in own.items() if key not in sheets}
        seen = [key for key in self.ids("output") if key not in self.computations]
        web = {key: self.library.source(key) for key in self.ids("page", "snippet")}
        # A page takes the place of its extract, in which a table's cells run together.
        read = {web[key].origin for key in self.ids("page")}
        web = {k: it for k, it in web.items() if self.sources[k] == "page" or it.origin not in read}
        # A page as it once stood takes the place of today's.
        dated = {it.title for it in web.values() if is_past(it)}
        current = [key for key, it in web.items() if is_past(it) or it.title not in dated]
        return [*own, *current, *seen]

    @cached_property
    def prose(self) -> list[str]:
        """The material but for its sheets."""
        return [key for key in self.material if not is_sheet(self.library.source(key))]

    @property
    def is_long(self) -> bool:
        return sum(self.library.index(key).readable for key in self.material) > LONG_LINES

    @cached_property
    def ranking(self) -> Ranking:
        """The material's lines for the question, in turn with those for the latest need."""
        first = self.library.rank(self.topic, self.material)
        latest = self.need.removeprefix(self.topic.strip())
        then = self.library.rank(latest, self.material).refs if latest else []
        reranked = [ref for it in logs.tries(self.log, "rerank") for ref in it.shown]
        meant = [ref for it in logs.records(self.log, Prepared) for ref in it.meant]
        meant = [ref for ref in meant if ref[0] in self.material]
        if not meant and first.coverage < FEW_WORDS_MATCH:
            meant = self.nearest(self.topic, self.material)
        mixed = filter(None, chain.from_iterable(zip_longest(then, first.refs, meant)))
        refs = [it for it in (*reranked, *mixed) if self.library.line(it).kind != "link"]
        return Ranking(list(dict.fromkeys(refs)), first.coverage)

    @cached_property
    def table(self) -> Offer | None:
        """The table that the question is most likely about."""
        return likeliest_table(self)

    @cached_property
    def table_lines(self) -> list[LineRef]:
        """All the lines of that table, or none if a prompt has no room for them."""
        table = self.table
        if not table or len(table.members) > 1 or table.places[0][0] not in self.material:
            return []
        lines = self.library.block(*table.places[0])
        fitted = self.library.fit(lines, min(WHOLE_TABLE, 2 * self.room))
        return lines if len(fitted) == len(lines) else []

    @cached_property
    def is_about_a_table(self) -> bool:
        """Whether one of the best lines is in a table, or there is nothing else to read."""
        if not self.table:
            return False
        best = self.ranking.refs[:3] if self.prose else []
        return not best or any(self.library.line(ref).kind != "text" for ref in best)

    @cached_property
    def is_about_a_statement(self) -> bool:
        """Whether a number is asked for, and a document's statement has a column for a year that
        the question names, or one of the best lines."""
        tables = [it for key in self.material for it in self.library.source(key).tables]
        if self.kind != "number" or not (statements := list(filter(is_statement, tables))):
            return False
        headers = " ".join(name for it in statements for name in it.columns[1:])
        best = [
            self.library.source(key).blocks[self.library.line((key, n)).block]
            for key, n in self.ranking.refs[:3]
        ]
        is_best = any(block is it for block in best for it in statements)
        return is_best or bool(years_in(self.topic) & years_in(headers))

    @property
    def needs_the_web(self) -> bool:
        """A question that seems to stand alone is first tried without it."""
        has_failed = any(isinstance(it, logs.Missed | logs.Retried) for it in self.log)
        return self.task.web and (has_failed or not self.plan.stands_alone)

    @property
    def stands_alone(self) -> bool:
        """Whether the question is all that there is to work from."""
        return not (self.sources or self.task.corpus or self.needs_the_web)

    def view(self, tokens: int, first: Sequence[LineRef] = ()) -> View:
        noted = self.library.fit(self.facts[::-1], self.room) if self.facts else []
        return excerpt(
            self.library,
            self.material,
            self.ranking.refs,
            min(tokens, 2 * self.room),
            page=self.plan.page,
            first=[*first, *noted],
        )

    def ids(self, *kinds: Kind) -> list[str]:
        return [key for key, kind in self.sources.items() if kind in kinds]

    def find(self, query: str) -> list[Source]:
        return [source for finder in self.finders for source in finder(query, SOURCES_PER_FINDER)]


def without_orders(question: str, form: Form) -> str:
    """A small model that is told to round writes the rounding into its formula, and badly."""
    orders = form.words.split("; ") if form.step or form.figures or form.scale > 1 else []
    return without_sentences(question, orders)


def without_sentences(question: str, orders: Sequence[str]) -> str:
    """Without those that give any of the orders and ask nothing."""
    every = list(sentences(question))
    kept = [it for it in every if "?" in it or not any(is_quoted(order, it) for order in orders)]
    return " ".join(kept) if len(kept) < len(every) and "?" in question else question
