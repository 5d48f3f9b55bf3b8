import hashlib
import io
import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, processors

from surefoot.cli import corpus as commands
from surefoot.corpus.index import Corpus
from surefoot.models.embedding import store
from surefoot.models.embedding.convert import convert, describe_embedder, describe_reranker
from surefoot.models.embedding.embedder import Embedder
from surefoot.models.embedding.pieces import Pieces
from surefoot.models.embedding.reranker import Reranker
from surefoot.settings import CorpusSettings, Settings
from tests.corpus.made_up_model import HEADS, LAYERS, write_model, write_reranker
from tests.standins.hub import FakeHub
from tests.standins.real import needs_real_model
from tests.standins.served import is_served
from tests.standins.server import LoopbackServer, Response

INSTALL_THE_RERANKER = """
from surefoot.models.embedding import store
from surefoot.settings import Settings
store.install(Settings(), store.RERANKER, yes=True)
"""


def converted(folder, **options):
    weights = write_model(folder / "source", **options)
    convert(folder / "source", folder, describe_embedder(folder / "source"))
    return weights, Tokenizer.from_file(str(folder / "source" / "tokenizer.json"))


def bert(weights, ids, first_place=0):
    """Each token's vector as the paper has it, in floats."""

    def dense(x, part):
        return x @ weights[f"{part}.weight"].T + weights[f"{part}.bias"]

    def norm(x, part):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{part}.LayerNorm.weight"] + weights[f"{part}.LayerNorm.bias"]

    word, place, kind = (
        weights[f"embeddings.{it}_embeddings.weight"] for it in ("word", "position", "token_type")
    )
    x = norm(word[ids] + place[first_place:][: len(ids)] + kind[0], "embeddings")
    for layer in (f"encoder.layer.{n}" for n in range(LAYERS)):
        q, k, v = (
            dense(x, f"{layer}.attention.self.{it}").reshape(len(ids), HEADS, -1).swapaxes(0, 1)
            for it in ("query", "key", "value")
        )
        heed = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1]))
        seen = (heed / heed.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
        x = norm(x + dense(seen, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = norm(x + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return x


@pytest.mark.parametrize("unigram", [True, False])
def test_the_converted_model_gives_the_vectors_of_the_original(unigram, tmp_path):
    weights, tokenizer = converted(tmp_path, layer_scale=0.15, unigram=unigram)
    texts = ["The doctor sold the car", "river", "", "goat lease", "car river", "rent " * 300]
    tokenizer.enable_truncation(128)
    expected = np.array([bert(weights, tokenizer.encode(text).ids).mean(0) for text in texts])
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    cosines = (Embedder(tmp_path).embed(texts) * expected).sum(axis=1)
    assert cosines.min() > 0.998


def test_the_converted_reranker_gives_the_scores_of_the_original(tmp_path):
    weights = write_reranker(source := tmp_path / "source")
    convert(source, tmp_path, describe_reranker(source))
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    marks = [("<s>", 0), ("</s>", 2)]
    pair = "<s> $A </s> </s> $B </s>"
    tokenizer.post_processor = processors.TemplateProcessing("$A", pair, marks)
    tokenizer.enable_truncation(126, strategy="only_second")
    texts = ["The doctor sold the car", "river", "", "goat lease", "rent " * 300]
    expected = []
    for text in texts:
        first = bert(weights, tokenizer.encode("car doctor", text).ids, first_place=2)[0]
        hidden = weights["classifier.dense.weight"] @ first + weights["classifier.dense.bias"]
        score = weights["classifier.out_proj.weight"] @ np.tanh(hidden)
        expected.append(float(score[0] + weights["classifier.out_proj.bias"][0]))
    reranker = Reranker(tmp_path)
    assert reranker.scores("car doctor", texts) == pytest.approx(expected, abs=0.05)
    assert np.ptp(expected) > 0.3 and len(reranker.scores("car " * 999, texts)) == len(texts)


def test_text_is_cut_as_the_whole_vocabulary_would_cut_it(tmp_path):
    _, tokenizer = converted(tmp_path)
    pieces = Pieces(tmp_path)
    parts = st.sampled_from(["the", "r", " ", "ing", "Doctor", "he", "語", "🦄", "\0", "Ä", "\n"])

    @given(st.lists(st.lists(parts).map("".join), max_size=3))
    def check(texts):
        assert pieces.ids(texts, 9999) == [tokenizer.encode(text).ids for text in texts]

    check()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Serves a made-up model under any name. `fetched` are the files that it has sent."""
    write_model(tmp_path / "published")

    def respond(call):
        server.was_called = True
        name = call.path.partition("/resolve/")[2].partition("/")[2]
        if server.is_down or not name:
            return Response(status=403)
        data = (tmp_path / "published" / name).read_bytes()
        server.fetched += [name] * (call.method == "GET")
        about = {"X-Repo-Commit": "0" * 40, "ETag": f'"{hashlib.sha1(data).hexdigest()}"'}
        return Response(data, content_type="application/octet-stream", headers=about)

    with LoopbackServer(respond) as server:
        server.fetched, server.is_down, server.was_called = [], False, False
        FakeHub.patch(server, monkeypatch, tmp_path / "hugging-face")
        yield server


@pytest.fixture
def settings(isolated, tmp_path):
    return Settings(cache=tmp_path / "cache", corpus=CorpusSettings(rerank=False))


def at_a_terminal(monkeypatch, answer):
    typed = io.StringIO(answer)
    typed.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", typed)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)


@pytest.mark.parametrize("answer", [None, "n\n"])
def test_without_consent_nothing_is_downloaded_and_words_are_searched(
    answer, hub, settings, write, index, monkeypatch
):
    write("a.txt", "The physician left.")
    if answer:
        at_a_terminal(monkeypatch, answer)
    report, warnings = index(), []
    assert (report["ok"], report["by_meaning"]) == (True, 0)
    assert "words only" in report["warnings"][0]
    assert Corpus(settings, warn=warnings.append).search("physician", 1)
    assert "words only, because the model" in warnings[0]
    assert not hub.was_called


@pytest.mark.parametrize("answer", [None, "y\n"])
def test_with_consent_the_model_is_downloaded_once_and_only_its_conversion_kept(
    answer, hub, settings, write, index, origins, monkeypatch
):
    write("a.txt", "The physician left.")
    if answer:
        at_a_terminal(monkeypatch, answer)
    assert index(yes=not answer)["by_meaning"] == 1
    assert index()["warnings"] == []
    assert origins("doctor") == ["docs/a.txt"]
    assert hub.fetched.count("model.safetensors") == 1
    assert not list(settings.cache.rglob("*.safetensors"))


def test_the_reranker_needs_its_own_consent_and_search_goes_on_without_it(
    hub, settings, write, folder, index, perception, tmp_path, capsys
):
    write("a.txt", "The physician left.")
    index(yes=True)
    both = Settings(cache=settings.cache, corpus=CorpusSettings())
    hub.was_called, warnings = False, []
    assert commands.index(both, None, [folder], perception, yes=False, as_json=False)
    assert f"--yes, which downloads {both.corpus.rerank_model}" in capsys.readouterr().err
    assert Corpus(both, warn=warnings.append).search("doctor", 1)
    assert (hub.was_called, warnings) == (False, [])
    shutil.rmtree(tmp_path / "published")
    write_reranker(tmp_path / "published")
    index(yes=True, settings=both)
    assert store.is_installed(both, store.RERANKER)


def test_a_download_that_fails_leaves_words_and_the_next_run_adds_meaning(
    hub, write, index, origins
):
    write("a.txt", "The physician left.")
    hub.is_down = True
    assert "Cannot download" in index(yes=True)["warnings"][0]
    assert (origins("physician"), origins("doctor")) == (["docs/a.txt"], [])
    hub.is_down = False
    assert index(yes=True)["unchanged"] == 1
    assert origins("doctor") == ["docs/a.txt"]


def test_a_model_of_another_kind_is_refused_before_its_weights_come(hub, tmp_path, write, index):
    other = Settings(cache=tmp_path / "cache", corpus=CorpusSettings(embedding_model="some/t5"))
    write("a.txt", "The physician left.")
    (tmp_path / "published" / "config.json").write_text('{"model_type": "t5", "hidden_act": "a"}')
    assert "not a plain BERT" in index(yes=True, settings=other)["warnings"][0]
    assert "model.safetensors" not in hub.fetched


def test_a_damaged_model_leaves_words_and_says_what_to_delete(hub, settings, write, index):
    write("a.txt", "The physician left.")
    index(yes=True)
    store._loaded.cache_clear()
    next(settings.cache.rglob("encoder.onnx")).write_bytes(b"rubbish")
    warnings = []
    assert Corpus(settings, warn=warnings.append).search("physician", 1)
    assert f"delete {settings.cache}" in warnings[0]


def test_onnx_runtime_is_told_not_to_report_home(tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    converted(tmp_path)
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    import_order = "import sys, surefoot.models.embedding.convert, surefoot.corpus.vectors;"
    import_order += "import surefoot.models.embedding.embedder; print('onnxruntime' in sys.modules)"
    Embedder(tmp_path)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    assert run("-c", import_order).strip() == "False"


def run(*arguments):
    root = Path(__file__).parents[2]
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=root, stdout=subprocess.PIPE, text=True, check=True).stdout


@needs_real_model
def test_the_default_model_finds_other_words_and_other_languages(write, folder, monkeypatch):
    if not is_served(CorpusSettings().embedding_model):
        pytest.skip("Hugging Face answers 403 or 404 for the embedding model")
    monkeypatch.setenv("SUREFOOT_CORPUS__BY_MEANING", "true")
    write("lease.txt", "The tenant pays 900 euros on the first of each month.")
    write("leave.txt", "Employees get 28 days of paid holiday a year.")
    write("fleet.txt", "Company cars are serviced every 15,000 km.")
    assert json.loads(run("runner.py", "index", folder, "--yes", "--json"))["by_meaning"] == 3
    for query, name in {"vacation allowance": "leave", "房租是多少？": "lease"}.items():
        assert json.loads(run("runner.py", "search", query, "--json"))[0]["title"] == f"{name}.txt"


@needs_real_model
def test_the_default_reranker_prefers_the_passage_that_answers():
    if not is_served(CorpusSettings().rerank_model):
        pytest.skip("Hugging Face answers 403 or 404 for the reranker")
    run("-c", INSTALL_THE_RERANKER)
    texts = ["Berlin is well known for its museums.", "Berlin has 3.5 million inhabitants."]
    for query in ("How many people live in Berlin?", "柏林有多少人口？"):
        museums, people = store.load_reranker(Settings()).scores(query, texts)
        assert museums < 0 < people
