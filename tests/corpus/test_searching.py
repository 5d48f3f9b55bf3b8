import json
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from hypothesis import given
from hypothesis import settings as trials
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from surefoot.cli import corpus as commands
from surefoot.corpus import ranking
from surefoot.corpus.choose import corpus_search
from surefoot.corpus.chunks import CHUNK_CHARACTERS, chunks_of
from surefoot.corpus.hits import find_hits
from surefoot.corpus.retrievers import open_retriever
from surefoot.corpus.sample import search_sample
from surefoot.errors import ServiceUnavailable, UsageError
from surefoot.settings import Settings
from surefoot.sources.source import Passage, Source
from tests.standins.server import LoopbackServer, Response, as_json


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ('What\'s "AT&T" (NOT a-b) OR NEAR* col:on?', "phones"),
        ("cafe malmo", "coffee"),
        ("CAFÉS", "coffee"),
        ("東京の人口は？", "japan"),
        ("猫", "cats"),
        ("Где МОСКВА?", "russia"),
        ("1234 staff", "phones"),
    ],
)
def test_punctuation_accents_and_cjk_are_searched_as_text(query, title, write, index, corpus):
    texts = {
        "phones": "AT&T had 1,234 people.",
        "coffee": "The café is in Malmö.",
        "japan": "東京の人口は約1400万人です。",
        "cats": "我的猫很可爱。",
        "russia": "Москва стоит на реке.",
    }
    write("kb.jsonl", [{"title": name, "text": text} for name, text in texts.items()])
    index()
    assert corpus.search(query, 3)[0].title == title


@given(st.text(st.characters(exclude_categories=())) | st.text("\"*():^-+{} '\0NOT"))
def test_no_text_around_a_word_breaks_its_search(noise):
    assert "Tungsten" in [source.title for source in search_sample(f"{noise} tungsten {noise}", 20)]


@trials(max_examples=40)
@given(
    st.lists(st.tuples(st.text("ab .\n語", max_size=20), st.integers(1, 400)), max_size=5),
    st.sampled_from(["prose", "verbatim"]),
)
def test_chunks_are_short_and_lose_no_character(runs, kind):
    blocks = [Passage(kind=kind, text=text * times) for text, times in runs]
    chunks = chunks_of(Source(title="", blocks=blocks))
    texts = ["".join(b.text for b in Source.model_validate_json(c.source).blocks) for c in chunks]
    assert all(len(text) <= CHUNK_CHARACTERS for text in texts)
    assert "".join("".join(texts).split()) == "".join("".join(b.text for b in blocks).split())


def test_a_hit_deep_in_a_long_listing_names_its_line():
    text = "\n".join(f"setting_{n} = {n}" for n in range(10, 600))
    source = Source(title="", blocks=[Passage(kind="verbatim", text=text, where="line 10")])
    [last] = Source.model_validate_json(list(chunks_of(source))[-1].source).blocks
    assert last.text.startswith(f"setting_{last.where.removeprefix('line ')} ")


def test_a_hit_in_a_pdf_names_its_page(folder, index, corpus):
    pdf = Canvas(str(folder / "report.pdf"))
    for text in ("Otters swim.", "Ibexes climb."):
        pdf.drawString(72, 700, text)
        pdf.showPage()
    pdf.save()
    index()
    assert find_hits([corpus.search], "ibex", 1)[0].locator == "docs/report.pdf, page 2"


def test_a_match_in_a_table_gives_all_of_it_once_and_names_the_cells(folder, write, index, corpus):
    book = openpyxl.Workbook()
    for row in [["animal", "count"], *([f"goat {n}", n] for n in range(3000)), ["ibex", 7]]:
        book.active.append(row)
    book.save(folder / "herd.xlsx")
    write("note.txt", "Among the many things that live on these hills there is a goat.")
    index()
    [source] = corpus.search("ibex", 5)
    assert len(source.tables[0].rows) == 3001
    assert [s.origin for s in corpus.search("goat", 2)] == ["docs/herd.xlsx", "docs/note.txt"]
    assert corpus.search("goat", 1) == [source]
    [hit] = find_hits([corpus.search], "ibex", 5)
    assert hit.locator.endswith("A3002:B3002")
    assert "ibex | 7" in hit.text


def test_common_words_still_rank_and_still_find(write, index, corpus, monkeypatch):
    monkeypatch.setattr(ranking, "COMMON", 5)
    texts = ["ibex sand", "ibex river", *["river sand"] * 6, *["moss fern"] * 30]
    write("kb.jsonl", [{"text": text, "title": "x"} for text in texts])
    index()
    found = [source.blocks[0].text for source in corpus.search("ibex river", 3)]
    assert found == ["ibex river", "ibex sand", "river sand"]
    assert corpus.search("ibex river", 1)[0].blocks[0].text == "ibex river"


def test_threads_get_the_same_hits(write, index, corpus):
    write("kb.jsonl", [{"text": f"Crate {n} holds apples."} for n in range(50)])
    index()
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda n: corpus.search(f"crate {n % 25} apples", 1), range(50)))
    assert found[:25] == found[25:]
    assert found[7][0].blocks[0].text == "Crate 7 holds apples."


def test_the_sample_stands_in_only_until_something_is_indexed(settings, write, index):
    search = corpus_search(settings, sample=True)
    assert search("capital of Peru", 1)[0].origin == "kb.jsonl"
    assert not settings.home.exists()
    write("a.txt", "Ibexes climb.")
    index()
    assert search("capital of Peru", 1) == []


def test_an_empty_corpus_is_a_clear_error(settings):
    with pytest.raises(UsageError, match="surefoot index"):
        commands.search(settings, None, "ibex", limit=5, as_json=False)


def test_search_prints_a_files_control_characters_as_text(settings, write, index, capsys):
    write("kb.jsonl", [{"text": "Ibexes \x1b[2Jclimb.", "title": "Goats"}])
    index()
    commands.search(settings, None, "ibex", limit=5, as_json=False)
    assert (
        capsys.readouterr().out == "1. docs/kb.jsonl, line 1 · Goats\n   Ibexes \ufffd[2Jclimb.\n\n"
    )


def remote_retriever(url):
    factory = "langchain_community.retrievers:RemoteLangChainRetriever"
    return Settings(retriever={"factory": factory, "arguments": {"url": url}})


@pytest.mark.filterwarnings("ignore:.*langchain.community")
def test_a_langchain_community_retriever_is_a_source(capsys):
    def respond(call):
        about = {"source": "atlas.pdf", "page_label": "4"}
        found = {"page_content": f"All about {call.json()['message']}.", "metadata": about}
        return as_json({"response": [found] * 3})

    with LoopbackServer(respond) as server:
        commands.search(remote_retriever(server.url), None, "Lima", limit=2, as_json=True)
    hit = {"title": "atlas.pdf", "locator": "atlas.pdf, page 4", "text": "All about Lima."}
    assert json.loads(capsys.readouterr().out) == [hit, hit]


@pytest.mark.filterwarnings("ignore:.*langchain.community")
def test_a_retriever_that_breaks_is_a_failure_not_an_empty_result():
    with (
        LoopbackServer(lambda call: Response(b"down", 500)) as server,
        pytest.raises(ServiceUnavailable, match="RemoteLangChainRetriever"),
    ):
        open_retriever(remote_retriever(server.url))("Lima", 3)


@pytest.mark.parametrize("factory", ["no_such_module:Thing", "json:no_such_name", "builtins:dict"])
def test_a_wrong_retriever_setting_is_a_clear_error(factory):
    with pytest.raises(UsageError, match=factory):
        open_retriever(Settings(retriever={"factory": factory}))
