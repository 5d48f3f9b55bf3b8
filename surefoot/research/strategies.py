"""Who does the work. A new route is one file and one line here."""

from collections.abc import Mapping

from surefoot.models.backend import Backend
from surefoot.models.specialists import Specialists
from surefoot.policy.operations import MODEL_CALL, SPECIALIST
from surefoot.research import tiny
from surefoot.research.case import Strategy
from surefoot.research.planning import make_plan
from surefoot.research.routes import (
    agent_turn,
    figures,
    guess,
    hop,
    open_second,
    program,
    query,
    query_form,
    quote,
    read,
    reword,
    search,
    skim,
    small_readers,
)
from surefoot.research.validation import validate
from surefoot.settings import Role

ROUTES = (
    skim.ROUTE,
    quote.ROUTE,
    figures.ROUTE,
    query.ROUTE,
    query_form.ROUTE,
    program.ROUTE,
    read.ROUTE,
    reword.ROUTE,
    open_second.ROUTE,
    search.ROUTE,
    hop.ROUTE,
    agent_turn.ROUTE,
    guess.ROUTE,
)


def chat_strategy(backends: Mapping[Role, Backend], specialists: Specialists | None) -> Strategy:
    cheap = small_readers.routes(specialists, alone=False) if specialists else []
    quotes_only = tiny.is_tiny(backends["research"].name)
    return Strategy(
        planner=tiny.no_plan if tiny.is_tiny(backends["plan"].name) else make_plan,
        routes=[*cheap, *([tiny.SKIM, open_second.ROUTE, search.ROUTE] if quotes_only else ROUTES)],
        validator=tiny.read_again if tiny.is_tiny(backends["validate"].name) else validate,
        window=min(backends["research"].window, backends["validate"].window),
        call_cost=MODEL_CALL,
    )


def reader_strategy(specialists: Specialists) -> Strategy:
    """No chat model: there is no plan, and validation is the second reader."""
    return Strategy(
        planner=tiny.no_plan,
        routes=[*small_readers.routes(specialists, alone=True), open_second.ROUTE],
        validator=lambda it, case: small_readers.second_reading(specialists, it.best, case),
        window=6 * small_readers.CONTEXT_TOKENS,
        call_cost=SPECIALIST,
    )
