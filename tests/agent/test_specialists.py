"""The cheap operations, with stand-ins for the three models, and once with the real ones."""

import json
import re
from importlib.util import find_spec

import pytest

from graph import assembly
from graph.agent import open_agent
from surefoot.errors import UsageError
from surefoot.models import specialists
from surefoot.models.specialists import Extract
from surefoot.models.unknown_characters import BLANK, spelt_out
from surefoot.results import Attachment, Document, Task
from surefoot.settings import Settings
from tests.standins.agent import ROOT, operations, scripted, surefoot, task
from tests.standins.brains import Seen, faithful, script, yes
from tests.standins.real import needs_real_model
from tests.standins.served import is_served

PERU = "What is the capital of Peru?"
LIMA = "Lima is the capital of Peru."


class Small:
    second_opinion = None

    def relevance(self, question, texts):
        return [float("governed" in text) for text in texts]

    def extract(self, question, text, lines):
        found = re.search(r"(\w+) is the capital of Peru", text)
        return (
            Extract(*found.span(1), 0.9, 0.99)
            if found
            else Extract(min(lines), min(lines) + 1, 0.9, 0.01)
        )

    def answer(self, question, text):
        return self.second_opinion or re.search(r"(\w+) is the capital of Peru", text)[1], 0.9


@pytest.fixture
def small(monkeypatch):
    stand_in = Small()
    monkeypatch.setattr(specialists, "find_spec", bool)
    monkeypatch.setattr(assembly, "Specialists", lambda yes: stand_in)
    return stand_in


def read(asked):
    with open_agent(Settings(model="reader")) as agent:
        return agent.answer(asked)


def test_the_reader_answers_through_the_same_graph_with_no_chat_model(small):
    result = read(task(PERU, "Herons nest here.", LIMA))
    assert (result.answer, result.evidence[0].text, result.usage.calls) == ("Lima", LIMA, 0)
    assert operations(result) == ["prepare", "plan", "rerank", "extract", "check", "validate"]


def test_the_reader_abstains_when_the_second_reader_differs(small):
    small.second_opinion = "Cusco"
    result = read(task(PERU, LIMA))
    assert (result.answer, result.cause, result.best_guess) == (None, "rejected", "Lima")


def test_the_reader_falls_back_to_the_second_source(small):
    result = read(task(PERU, "Peru has a capital.", web_documents=(Document(text=LIMA),)))
    assert result.answer == "Lima" and "open_second" in operations(result)


@pytest.mark.parametrize(
    ("asked", "why"),
    [
        (
            Task("How many teams won?", files=(Attachment("a.csv", b"team,won\nPeru,2\nMali,1"),)),
            "table",
        ),
        (Task(PERU), "no documents"),
    ],
)
def test_the_reader_says_what_it_cannot_do(small, asked, why):
    result = read(asked)
    assert (result.status, result.cause, result.best_guess) == ("abstained", "beyond_model", None)
    assert why in result.reason


def test_the_reader_gives_no_span_where_the_second_reader_answers_yes(small):
    small.second_opinion = "yes"
    result = read(task("Is Lima the capital of Peru?", LIMA))
    assert (result.answer, result.cause) == (None, "beyond_model")


@pytest.mark.parametrize(
    "name", ["Gdańsk", "Łódź", "Antonín Dvořák", "São Paulo", "₹450", "東京", "Νέα Σμύρνη", "Lima"]
)
def test_characters_that_the_second_reader_lacks_are_given_back(name):
    lacking = re.compile(r"[^ -~áó]+")
    prompt = f"Not 京都, Σπάρτη or Poznań, but {name}."

    def copy(text):
        return lacking.sub(BLANK, text.partition("but ")[2][:-1]), 0.9

    assert spelt_out(copy, prompt, set(lacking.findall(prompt))) == (name, 0.9)


def test_a_blank_that_copies_nothing_stays():
    assert spelt_out(lambda _: (f"Lima{BLANK}", 0.9), LIMA, set()) == (f"Lima{BLANK}", 0.9)


@pytest.mark.parametrize("reply", [f"Lima{BLANK}", "", "Líma"])
def test_a_reply_that_is_unspelt_empty_or_another_word_confirms_nothing(small, reply):
    small.answer = lambda question, text: (reply, 0.9)
    assert read(task(PERU, LIMA)).status == "abstained"


def test_a_span_that_starts_within_a_word_takes_the_whole_word(small):
    small.extract = lambda question, text, lines: Extract(min(lines) + 1, min(lines) + 3, 0.9, 0.99)
    assert read(task(PERU, LIMA)).answer == "Lima"


def test_with_a_chat_model_the_cheap_operations_go_first_and_it_still_validates(small):
    with scripted(faithful, specialists=True) as (agent, server):
        result = agent.answer(task(PERU, LIMA))
        assert operations(result)[2:] == ["rerank", "extract", "check", "validate"]
        assert (result.answer, result.usage.calls) == ("Lima", 2)
        server.brain = script(Check=yes(0))
        assert agent.answer(task(PERU, LIMA)).answer is None


def test_the_chat_model_reads_the_reranked_lines_first(small):
    decoys = [
        f"Capital gains in Peru were taxed under rule {n}. " + "So it went on " * 25
        for n in range(5)
    ]
    texts = [*(decoy.replace(". So", ", so") for decoy in decoys), "Peru is governed from Lima."]

    def first_reading(enabled):
        with scripted(faithful, specialists=enabled) as (agent, server):
            agent.answer(task(PERU, *texts))
        return next(Seen(body).text for body in server.requests if Seen(body).job == "Skim")

    assert "governed" in first_reading(True) and "governed" not in first_reading(False)


def test_the_small_models_are_not_downloaded_without_asking(monkeypatch):
    monkeypatch.setattr(specialists, "_is_cached", lambda _: False)
    with pytest.raises(UsageError, match=r"1\.4 GB.*--yes"):
        specialists.Specialists(yes=False)


@needs_real_model
@pytest.mark.skipif(not find_spec("transformers"), reason="needs the reader extra")
def test_the_real_small_models_answer_and_abstain(tmp_path):
    for name in (specialists.RERANKER, specialists.EXTRACTOR, specialists.CHECKER):
        if not is_served(name):
            pytest.skip(f"Hugging Face answers 403 or 404 for {name}")
    ran = surefoot(
        "eval", ROOT / "examples" / "tasks.jsonl", "--model=reader", "--json", "--yes", timeout=600
    )
    report = json.loads(ran.stdout)
    assert (report["right"], report["wrong"], report["abstained"]) == (2, 0, 1)
    text = tmp_path / "life.txt"
    text.write_text("Daniel Fahrenheit was born in Gdańsk. He died in The Hague.", encoding="utf-8")
    ran = surefoot("ask", "Where was Fahrenheit born?", "--file", text, "--model=reader", "--json")
    assert json.loads(ran.stdout)["answer"] == "Gdańsk"
