"""`version-1.zip` is a home that commit 3cc2adf wrote: a corpus, an answer, an abstention, and a
task whose model failed just after it had opened a web page."""

import json
import os
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.standins.agent import surefoot


@pytest.fixture(autouse=True)
def old_home(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("version-1.zip")) as archive:
        archive.extractall(tmp_path)
    # The index names its file where that then was.
    index = tmp_path / "home/corpus/index.sqlite"
    with closing(sqlite3.connect(index, isolation_level=None)) as database:
        database.execute("UPDATE files SET path = ?", [os.fsencode(tmp_path.resolve() / "oz.txt")])


def test_results_and_traces_open_whole():
    peru, mali, norvale = json.loads(surefoot("status", "--json").stdout)
    assert (peru["answer"], mali["status"], norvale["status"]) == ("Lima", "abstained", "failed")
    assert peru["evidence"][0]["text"] == "Lima is the capital of Peru."
    explained = surefoot("explain", "peru").stdout
    assert 'read_shallow: proposes "Lima"' in explained and "lookahead" in explained


def test_the_corpus_is_searched_as_it_was():
    assert "Emerald City" in surefoot("search", "capital of Oz").stdout


def test_an_unfinished_task_restarts_with_the_page_that_it_had_opened(tmp_path, model):
    downloads = set((tmp_path / "home" / "web").iterdir())
    ran = surefoot("run", "--tasks", tmp_path / "tasks.jsonl", "--skip-abstained", "--json")
    assert [task["answer"] for task in json.loads(ran.stdout)] == ["Lima", None, "Tarn"]
    assert "1 to do" in ran.stderr
    assert downloads and downloads <= set((tmp_path / "home" / "web").iterdir())
