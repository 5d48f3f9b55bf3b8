import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from surefoot.cli import corpus as commands
from surefoot.corpus import vectors
from surefoot.corpus.hits import find_hits
from surefoot.corpus.index import Corpus
from surefoot.corpus.windows import windows_of
from surefoot.models.embedding.embedder import Embedder
from surefoot.settings import Settings
from surefoot.sources.source import Source, Table
from tests.corpus.made_up_model import write_model


def with_model(tmp_path, seed):
    write_model(tmp_path / f"model-{seed}", seed=seed)
    corpus = {"by_meaning": True, "embedding_model": str(tmp_path / f"model-{seed}")}
    return Settings(cache=tmp_path / "cache", corpus=corpus)


@pytest.fixture
def settings(isolated, tmp_path):
    return with_model(tmp_path, 0)


@pytest.fixture
def embedded(monkeypatch):
    texts, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda it, new: texts.extend(new) or embed(it, new))
    return texts


def test_a_passage_is_found_by_other_words_and_an_unrelated_one_is_not(
    write, index, origins, warnings
):
    write("a.txt", "The physician left.")
    write("b.txt", "The automobile broke down.")
    index()
    assert (origins("Ärztin"), origins("coche")) == (["docs/a.txt"], ["docs/b.txt"])
    assert origins("river") == warnings == []


def test_the_end_of_a_long_passage_is_found_and_named(write, index, corpus):
    write("a.txt", "The automobile broke down again and again. " * 30 + "x" * 190 + ". A physician")
    index()
    [found] = corpus.search("doctor", 5)
    assert found.nearest == "A physician"
    assert found.id == Source.model_validate_json(found.model_dump_json()).id


def test_a_passage_with_every_word_leads_whatever_the_model_thinks(write, index, origins):
    write("a.txt", "car")
    write("b.txt", "The physician and the doctor sent the car invoice ZX4410 to a doctor.")
    write("c.txt", "automobile")
    index()
    assert origins("car ZX4410") == ["docs/b.txt", "docs/a.txt", "docs/c.txt"]


def test_a_row_that_is_found_by_meaning_is_the_one_shown(write, index, corpus):
    rows = [f"{n},The automobile number {n} broke down on the road" for n in range(20)]
    write("log.csv", "\n".join(["id,note", *rows, "20,We had to call for the physician at night"]))
    index()
    [hit] = find_hits([corpus.search], "doctor", 5)
    assert "physician" in hit.text and "automobile" not in hit.text


def test_a_table_of_figures_costs_two_vectors_however_long():
    rows = [[f"2024-01-{n % 28}", f"SKU{n}", n] for n in range(5000)]
    table = Table(columns=["day", "item", "amount"], rows=rows)
    assert len(windows_of(Source(title="sales.csv", blocks=[table]))) == 2


def test_an_edit_embeds_only_the_text_that_is_new(write, index, corpus, embedded):
    lines = [{"text": "The physician left."}, {"text": "The automobile broke down."}]
    write("kb.jsonl", lines)
    index()
    embedded.clear()
    write("kb.jsonl", [{"text": "A stream runs by."}, *lines])
    assert index()["by_meaning"] == 3
    assert [text.rpartition("\n")[2] for text in embedded] == ["A stream runs by."]
    found = [corpus.search(word, 1)[0].blocks[0].where for word in ("river", "doctor", "car")]
    assert found == ["line 1", "line 2", "line 3"]


def test_an_interrupted_run_leaves_words_says_so_and_is_resumed(
    write, index, origins, warnings, embedded, monkeypatch
):
    for name, text in {"a": "physician", "b": "automobile", "c": "stream"}.items():
        write(f"{name}.txt", text)
    monkeypatch.setattr(vectors, "WINDOWS_AT_ONCE", 1)
    embed = Embedder.embed

    def once(embedder, texts):
        if embedded:
            raise KeyboardInterrupt
        return embed(embedder, texts)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Embedder, "embed", once)
        index()
    assert [len(origins(word)) for word in ("doctor", "stream", "river")] == [1, 1, 0]
    assert "2 of 3 passages by words only" in warnings[0]
    embedded.clear()
    assert (index()["by_meaning"], len(embedded)) == (3, 2)
    assert origins("river") == ["docs/c.txt"]


def test_vectors_of_another_model_are_never_compared(write, index, tmp_path, warnings):
    write("a.txt", "The physician left.")
    index()
    other = with_model(tmp_path, 1)
    index(settings=other, name="spare")
    corpus = Corpus(other, warn=warnings.append)
    assert corpus.search("doctor", 5) == []
    assert "another model" in warnings[0]
    index(settings=other)
    assert len(corpus.search("doctor", 5)) == 1


def test_meaning_keeps_to_the_folder_and_to_files_as_they_are(settings, write, index, origins):
    write("x/a.txt", "The physician left.")
    write("y/b.txt", "A physician came.")
    gone = write("y/c.txt", "The physician stayed.")
    index()
    gone.unlink()
    within = Corpus(settings, under=["docs/y"])
    assert [source.origin for source in within.search("doctor", 5)] == ["docs/y/b.txt"]
    write("y/b.txt", "An automobile came.")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(origins, ["doctor"] * 4)) == [["docs/x/a.txt"]] * 4
    assert origins("car") == ["docs/y/b.txt"]


def test_the_nearest_is_found_among_more_than_are_read(write, index, corpus, monkeypatch):
    monkeypatch.setattr(vectors, "SHORTLIST", 2)
    texts = [f"{word} {n}" for n in range(30) for word in ("goat", "stream lease")]
    write("kb.jsonl", [{"text": text} for text in [*texts, "physician", *texts]])
    index()
    assert corpus.search("doctor", 1)[0].blocks[0].text == "physician"


def test_forget_leaves_no_text_name_vector_or_table_in_the_files(
    settings, write, folder, index, corpus, origins
):
    write("kept.txt", "The automobile broke down.")
    write("clinic/quokka.txt", "The physician saw Zebulon.")
    write("clinic/fees.csv", "patient,fee\nMarmaduke,120\nPerpetua,80")
    write("clinic/wombat.exe", "MZ")
    index()
    assert origins("doctor") == ["docs/clinic/quokka.txt"]
    # While a reader has the index open, its log outlasts the command.
    with closing(sqlite3.connect(corpus.path)) as db:
        of_clinic = "FROM signs JOIN files ON files.id = file WHERE name LIKE '%quokka%'"
        [[source, bits]] = db.execute(f"SELECT source, bits {of_clinic}").fetchall()
        [[vector]] = db.execute("SELECT vector FROM vectors WHERE id >> 24 = ?", [source])
        secrets = [vector, bits, b"Zebulon", b"zebulon", b"Marmaduke", b"quokka", b"wombat"]

        def traces():
            stored = b"".join(path.read_bytes() for path in corpus.path.parent.iterdir())
            return [secret for secret in secrets if secret in stored]

        assert traces() == secrets
        assert db.execute("SELECT count(*) FROM typed_vectors").fetchall() != [(0,)]
        commands.forget(settings, None, [folder / "clinic"], as_json=False)
        assert traces() == []
    assert (origins("doctor"), origins("car")) == ([], ["docs/kept.txt"])
