"""Asking the engines in turn, without ever taking a throttled search for an empty one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from surefoot.errors import ServiceUnavailable, ToolError
from surefoot.stop import Stop
from surefoot.web.addresses import web_url
from surefoot.web.cache import Cache
from surefoot.web.client import Client
from surefoot.web.engines import brave, ddgs, openalex, searxng, tavily, wikipedia
from surefoot.web.engines.hit import MAX_HITS, Answer, Hit
from surefoot.web.pacing import BACK_OFF_SECONDS

CONTROL_QUERY = "weather"
"""Any working engine has results for this."""


@dataclass(frozen=True)
class Engine:
    name: str
    search: Callable[[str, Client, Stop], Answer]
    address: Callable[[Client], str | None]
    """The engine's endpoint, or None if the settings leave the engine out."""
    whole_web: bool = True
    """Only an engine that covers the whole web can show that there is nothing to find."""
    may_be_stored: bool = True
    """Whether the engine's terms allow its results to be kept on disk."""


ENGINES = (
    Engine("SearXNG", searxng.search, lambda c: c.settings.searxng_url),
    Engine(
        "Brave",
        brave.search,
        lambda c: c.settings.brave_url if c.keys.brave else None,
        may_be_stored=False,
    ),
    Engine("Tavily", tavily.search, lambda c: c.settings.tavily_url if c.keys.tavily else None),
    Engine("ddgs", ddgs.search, lambda c: None if c.settings.searxng_url else "ddgs"),
    Engine("Wikipedia", wikipedia.search, lambda c: c.settings.wikipedia_api, whole_web=False),
)
PAPERS = Engine("OpenAlex", openalex.search, lambda c: c.settings.openalex_url, whole_web=False)


def search(
    query: str, client: Client, cache: Cache, stop: Stop, engines: Sequence[Engine] = ENGINES
) -> list[Hit]:
    query = " ".join(query.split())
    if not any(map(str.isalnum, query)):
        raise ToolError("The query is empty. Give a few key words.")
    problems = []
    nothing_to_find = False
    for engine in engines:
        if not (address := engine.address(client)):
            continue
        key = f"search {engine.name} {address} {query}"
        if engine.may_be_stored and (kept := cache.get(key)):
            return [Hit(title, url, text, tuple(copies)) for title, url, text, copies in kept[0]]
        try:
            hits = _tidied(ask(engine, query, client, stop))
        except (ServiceUnavailable, ToolError) as error:
            problems.append(str(error))
            continue
        if hits and not engine.may_be_stored:
            return [replace(hit, may_be_stored=False) for hit in hits]
        if hits:
            cache.put(key, [(it.title, it.url, it.snippet, it.copies) for it in hits])
            return hits
        nothing_to_find |= engine.whole_web
        problems.append(f"{engine.name} alone found nothing.")
    if nothing_to_find:
        return []
    raise ServiceUnavailable(
        f"No search engine answered. {' '.join(problems)} Run it again later, name your proxy in"
        " HTTPS_PROXY if this network needs one,"
        " or set BRAVE_API_KEY, TAVILY_API_KEY or SUREFOOT_WEB__SEARXNG_URL."
    )


def ask(engine: Engine, query: str, client: Client, stop: Stop) -> list[Hit]:
    """An empty reply may mean throttling, so it is believed only if the engine answers a control
    query just before and after it."""
    if (hits := engine.search(query, client, stop)) is not None:
        return hits
    for seconds in BACK_OFF_SECONDS:
        stop.sleep(seconds * client.settings.pace)
        if engine.search(CONTROL_QUERY, client, stop):
            hits = engine.search(query, client, stop)
            # The control query may have used up the last request that it allows.
            if hits is not None or engine.search(CONTROL_QUERY, client, stop):
                return hits or []
    raise ServiceUnavailable(f"{engine.name} is throttled: it finds nothing for any query.")


def _tidied(hits: list[Hit]) -> list[Hit]:
    by_url: dict[str, Hit] = {}
    for hit in hits:
        if addresses := _usable([hit.url, *hit.copies]):
            url, *copies = addresses
            title, snippet = " ".join(hit.title.split()), " ".join(hit.snippet.split())
            by_url.setdefault(url, Hit(title or url, url, snippet, tuple(copies)))
    return list(by_url.values())[:MAX_HITS]


def _usable(addresses: list[str]) -> list[str]:
    usable = []
    for address in addresses:
        with suppress(ToolError):
            usable.append(web_url(address))
    return usable
