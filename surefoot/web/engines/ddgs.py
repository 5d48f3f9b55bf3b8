"""The default: DuckDuckGo and other public engines, scraped by ddgs."""

from typing import Any

from surefoot.blocking import within
from surefoot.network import ca_bundle, proxy_for
from surefoot.stop import Stop
from surefoot.web.client import Client
from surefoot.web.engines.hit import MAX_HITS, Answer, Hit
from surefoot.web.pacing import Busy, Service

_SERVICE = Service("ddgs", 1, 2)
_MAX_SECONDS = 60
# These answer while the web engines are throttled, which would hide that they are.
_ENCYCLOPEDIAS = ("wikipedia", "grokipedia")


def search(query: str, client: Client, stop: Stop) -> Answer:
    import ddgs
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException

    backend = ",".join(name for name in ENGINES["text"] if name not in _ENCYCLOPEDIAS)

    route: Any = {"proxy": proxy_for("https://duckduckgo.com"), "verify": ca_bundle() or True}

    def attempt() -> Answer:
        try:
            found = within(
                _MAX_SECONDS,
                stop,
                lambda: ddgs.DDGS(timeout=10, **route).text(
                    query, max_results=MAX_HITS, backend=backend
                ),
            )
        except (DDGSException, TimeoutError) as error:
            # ddgs takes any refusal, 429 included, for an empty page of results.
            if "No results found" in str(error):
                return None
            raise Busy("no connection") from error
        return [Hit(hit["title"], hit["href"], hit["body"]) for hit in found]

    return client.pacer.persist(_SERVICE, attempt, stop)
