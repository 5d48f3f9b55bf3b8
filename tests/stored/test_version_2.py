"""`version-2.zip` is a home that commit e737865 wrote, with the files that it was about.

It has results of each status with their prompts, two questions to the corpus, and a task whose
model went away just after it had opened a web page. The corpus has vectors from a made-up model,
two tables, and the forgotten folder `docs/drafts`.
"""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from surefoot.corpus.index import Corpus
from surefoot.settings import Settings
from tests.standins.agent import surefoot
from tests.standins.disk import stored_in
from tests.stored.written import read_today, unpack

WRITTEN_IN = "/tmp/surefoot-2"


@pytest.fixture(autouse=True)
def written(isolated, tmp_path, monkeypatch):
    tasks = unpack("version-2.zip", tmp_path)
    # The index names its files where they then were.
    with closing(sqlite3.connect(tmp_path / "home/corpus/index.sqlite")) as database, database:
        for table in ("files", "folders", "roots"):
            for [old] in database.execute(f"SELECT path FROM {table}").fetchall():
                new = os.fsencode(tmp_path.resolve() / old.decode().removeprefix(f"{WRITTEN_IN}/"))
                database.execute(f"UPDATE {table} SET path = ? WHERE path = ?", (new, old))
    monkeypatch.setenv("SUREFOOT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SUREFOOT_CORPUS__BY_MEANING", "true")
    monkeypatch.setenv("SUREFOOT_CORPUS__EMBEDDING_MODEL", f"{WRITTEN_IN}/model")
    return tasks


def test_results_and_prompts_open_whole(written):
    statuses = {task["result"]["status"] for task in written}
    assert statuses == {"answered", "abstained", "failed", "pending"}
    assert read_today(Settings().results(), written) == written
    assert "sales.csv, row 2: rope | 4" in surefoot("explain", "total").stdout


def test_the_corpus_keeps_its_vectors_its_tables_and_what_was_forgotten(tmp_path):
    warnings = []
    [found] = Corpus(Settings(), warn=warnings.append).search("doctor", 1)
    assert (found.origin, warnings) == ("docs/oz.txt", [])
    [table] = Corpus(Settings()).search("boots", 1)[0].tables
    assert (table.columns, table.rows) == (["item", "amount"], [["boots", "110"]])
    report = json.loads(surefoot("index", tmp_path / "docs", "--json").stdout)
    assert (report["added"], report["unchanged"], report["by_meaning"]) == (0, 4, 4)
    total = surefoot("sql", "SELECT sum(amount) FROM t1", "--file", tmp_path / "docs", "--json")
    assert float(json.loads(total.stdout)["rows"][0][0]) == 120


def test_a_run_goes_on_with_the_unfinished_tasks_and_the_page_that_was_opened(tmp_path, model):
    ran = surefoot("run", "--tasks", tmp_path / "tasks.jsonl", "--skip-abstained", "--json")
    answers = [task["answer"] for task in json.loads(ran.stdout)]
    assert answers == ["Lima", None, "10", "7741", None, "Tarn", "Santiago"]
    assert "3 to do" in ran.stderr


def test_forgetting_finds_the_quotations_of_tasks_that_have_no_record_of_their_files(
    written, tmp_path
):
    secret = b"vault is 7741"
    assert secret in (tmp_path / "home/results.sqlite").read_bytes()
    assert surefoot("index", "--forget", tmp_path / "docs" / "private").returncode == 0
    assert secret not in stored_in(tmp_path / "home")
    answers = [row.result.answer for row in Settings().results().rows()]
    assert list(filter(None, answers)) == ["Lima", "10", "Emerald City"]
    assert len(Settings().results().exchanges(written[0]["key"])) == len(written[0]["prompts"])
