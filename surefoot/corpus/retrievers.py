"""Any LangChain retriever as a source."""

import pkgutil
from collections.abc import Callable
from typing import TYPE_CHECKING

from surefoot.errors import ServiceUnavailable, UsageError
from surefoot.settings import Settings
from surefoot.sources.source import Passage, Source

if TYPE_CHECKING:
    from langchain_core.documents import Document

Search = Callable[[str, int], list[Source]]


def open_retriever(settings: Settings) -> Search | None:
    if settings.retriever is None:
        return None
    # These take a second to import, which `search` should not pay without a retriever.
    from langchain_core.runnables import Runnable
    from langsmith import tracing_context

    name = settings.retriever.factory
    try:
        factory = pkgutil.resolve_name(name)
        retriever = factory(**settings.retriever.arguments)
    except Exception as error:
        raise UsageError(
            f'Cannot make the retriever "{name}": {type(error).__name__}: {error}.'
            " Check `retriever.factory` (module:name) and `retriever.arguments`, and that its"
            " package is installed."
        ) from error
    if not isinstance(retriever, Runnable):
        raise UsageError(
            f'"{name}" gave a {type(retriever).__name__}, not a LangChain retriever.'
            " Name a retriever class, or a function that returns a retriever."
        )

    def search(query: str, limit: int) -> list[Source]:
        try:
            # An inherited LANGSMITH_TRACING must not send the query away.
            with tracing_context(enabled=settings.tracing):
                documents = retriever.invoke(query)
            return [_source(d, name) for d in documents if d.page_content.strip()][:limit]
        except Exception as error:
            raise ServiceUnavailable(
                f'The retriever "{name}" failed: {type(error).__name__}: {error}'
            ) from error

    return search


def _source(document: "Document", retriever: str) -> Source:
    about = document.metadata
    origin = str(about.get("source") or about.get("url") or "")
    title = str(about.get("title") or origin or retriever.rpartition(":")[2])
    # LangChain's loaders count `page` from 0; `page_label` is what the page itself shows.
    page = about.get("page_label")
    where = f"page {page}" if page else f"id {document.id}" if document.id else ""
    passage = Passage(text=document.page_content, where=where)
    return Source(title=title, origin=origin, blocks=[passage])
