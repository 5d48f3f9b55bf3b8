import pytest

from surefoot.corpus.index import Corpus
from surefoot.models.embedding import store
from surefoot.models.embedding.reranker import Reranker
from surefoot.settings import Settings
from tests.corpus.made_up_model import write_model, write_reranker


@pytest.fixture
def settings(isolated, tmp_path):
    write_model(tmp_path / "embedder")
    write_reranker(tmp_path / "reranker")
    models = {"embedding_model": tmp_path / "embedder", "rerank_model": tmp_path / "reranker"}
    corpus = {"by_meaning": True, **{name: str(path) for name, path in models.items()}}
    return Settings(cache=tmp_path / "cache", corpus=corpus)


@pytest.fixture
def read(monkeypatch):
    """The texts that the reranker is given. It prefers those that mention the night."""
    texts = []

    def scores(reranker, query, new):
        texts.extend(new)
        return [10.0 * ("night" in text) for text in new]

    monkeypatch.setattr(Reranker, "scores", scores)
    return texts


@pytest.fixture
def doctors(write, index):
    write("a.txt", "The physician left.")
    write("b.txt", "The physician came by automobile at night.")
    index()


def test_the_reranker_lifts_a_passage_from_beyond_the_limit(settings, doctors, corpus, read):
    without = settings.corpus.model_copy(update={"rerank": False})
    plain = Corpus(settings.model_copy(update={"corpus": without}))
    assert [it.origin for it in plain.search("doctor", 1)] == ["docs/a.txt"] and not read
    assert [it.origin for it in corpus.search("doctor", 1)] == ["docs/b.txt"]


def test_a_query_whose_words_are_all_in_one_passage_is_not_reranked(doctors, origins, read):
    assert origins("physician left")[0] == "docs/a.txt" and not read


def test_a_table_keeps_its_place(write, index, doctors, origins, read):
    write("c.csv", "id,note\n1,The physician and a physician and another physician\n2,x")
    write("a.txt", "The physician left by the stream.")
    index()
    assert origins("doctor") == ["docs/c.csv", "docs/b.txt", "docs/a.txt"]


def test_the_part_of_a_long_passage_that_matches_is_the_part_that_is_read(
    write, index, origins, read
):
    write("a.txt", "汽车又坏了，我们只好走路回家。" * 80 + "\n\n" + "x" * 190 + ". A physician")
    index()
    origins("doctor")
    [text] = [it for it in read if "physician" in it]
    assert "汽车" in text and len(text.encode()) < 1400


def test_a_damaged_reranker_leaves_the_first_order_and_says_what_to_delete(
    settings, doctors, origins, warnings
):
    store._loaded.cache_clear()
    next(settings.cache.rglob("head.npz")).write_bytes(b"rubbish")
    assert origins("doctor") == ["docs/a.txt", "docs/b.txt"]
    assert "not reranked" in warnings[0] and f"delete {settings.cache}" in warnings[0]
