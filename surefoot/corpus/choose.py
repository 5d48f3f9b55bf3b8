"""Which corpus a question is put to."""

from surefoot.corpus.index import Corpus
from surefoot.corpus.retrievers import Search
from surefoot.corpus.sample import search_sample
from surefoot.errors import UsageError
from surefoot.evidence.sources import Source
from surefoot.settings import Settings


def corpus_search(settings: Settings, *, sample: bool) -> Search:
    """With `sample`, the shipped corpus stands in for as long as the user has none."""
    corpus = Corpus(settings.home)

    def search(query: str, limit: int) -> list[Source]:
        if settings.retriever or not corpus.is_empty():
            return corpus.search(query, limit)
        if sample:
            return search_sample(query, limit)
        raise UsageError("The corpus is empty. Add your documents with: surefoot index FOLDER")

    return search


def uses_sample(settings: Settings) -> bool:
    """Whether `corpus_search` with `sample` gives the shipped corpus just now."""
    return settings.retriever is None and Corpus(settings.home).is_empty()
