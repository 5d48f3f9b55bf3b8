"""Which corpus a question is put to."""

from collections.abc import Sequence
from pathlib import Path

from surefoot.corpus.index import Corpus, Warn
from surefoot.corpus.names import DEFAULT, checked_name, index_command
from surefoot.corpus.retrievers import Search
from surefoot.corpus.sample import search_sample
from surefoot.errors import UsageError
from surefoot.settings import Settings
from surefoot.sources.source import Source


def corpus_search(
    settings: Settings,
    *,
    sample: bool,
    name: str | None = None,
    under: Sequence[str | Path] = (),
    warn: Warn = lambda warning: None,
) -> Search:
    """With `sample`, the shipped corpus stands in for as long as the user has none.

    `warn` hears of stale files, and of a search that could not go by meaning.
    """
    corpus = Corpus(settings, name, under, warn)

    def search(query: str, limit: int) -> list[Source]:
        if not corpus.is_empty():
            return corpus.search(query, limit)
        if _is_whole_default(settings, name, under):
            if settings.retriever:
                return []
            if sample:
                return search_sample(query, limit)
        which = "The corpus" if corpus.name == DEFAULT else f'The corpus "{corpus.name}"'
        command = index_command(corpus.name, "FOLDER")
        raise UsageError(f"{which} is empty. Add your documents with: {command}")

    return search


def uses_sample(
    settings: Settings, *, name: str | None = None, under: Sequence[str | Path] = ()
) -> bool:
    """Whether `corpus_search` with `sample` gives the shipped corpus just now."""
    may = settings.retriever is None and _is_whole_default(settings, name, under)
    return may and Corpus(settings, name).is_empty()


def _is_whole_default(settings: Settings, name: str | None, under: Sequence[str | Path]) -> bool:
    """Nothing stands in for a corpus or a folder that was asked for by name."""
    return not under and checked_name(settings, name) == DEFAULT
