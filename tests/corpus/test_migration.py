import os
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from openpyxl import Workbook

from surefoot.corpus import schema
from surefoot.corpus.index import Corpus
from surefoot.corpus.tables import tables_in
from surefoot.readers.perception import Perception
from surefoot.settings import Settings
from surefoot.stop import Stop
from surefoot.tables.database import Database
from tests.corpus.made_up_model import write_model


@pytest.fixture
def old(corpus, tmp_path):
    """The index that format 1 really wrote, with its file's path as it is in this test."""
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored" / "version-1.zip") as archive:
        archive.extractall(tmp_path)
    with closing(sqlite3.connect(corpus.path, isolation_level=None)) as db:
        db.execute("UPDATE files SET path = ?", [os.fsencode(tmp_path.resolve() / "oz.txt")])
        assert schema.format_of(db) == 1
        yield db


def test_format_1_is_searched_at_once_and_gains_meaning(old, tmp_path, index, origins, warnings):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(origins, ["capital of Oz"] * 4)) == [["oz.txt"]] * 4
    assert (schema.format_of(old), warnings) == (schema.FORMAT, [])
    write_model(tmp_path / "model")
    corpus = {"by_meaning": True, "embedding_model": str(tmp_path / "model")}
    settings = Settings(cache=tmp_path / "cache", corpus=corpus)
    report = index(tmp_path / "oz.txt", settings=settings)
    assert (report["unchanged"], report["by_meaning"]) == (1, 1)
    assert "Emerald" in Corpus(settings).search("capital of Oz", 1)[0].nearest


def test_a_sheet_that_an_earlier_release_indexed_is_read_again(write, folder, index, corpus):
    book = Workbook()
    for row in [("item", "x"), ("Lamp", 8), ("Bulb", None), ("Rug", 15)]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(write("a.xlsx", ""))
    index(folder)
    with closing(sqlite3.connect(corpus.path, isolation_level=None)) as db:
        # Format 2 did not keep which cells only repeat a merged one.
        db.execute("UPDATE sources SET key = x'00', json = json_remove(json, '$.blocks[0].copies')")
        db.executescript(
            "UPDATE typed_files SET format = 1; UPDATE files SET has_columns = 1;"
            " PRAGMA user_version = 2"
        )

    def total():
        perception = Perception(Settings(), None, {}, Stop())
        with closing(Database()) as database:
            database.add("t1", tables_in(corpus, perception).members)
            return database.query("SELECT sum(x) FROM t1", Stop()).rows

    assert total() == [["23"]] and not corpus.survey().files[0].is_fresh
    assert index(folder)["unchanged"] == 1
    assert total() == [["23"]] and corpus.survey().files[0].is_fresh
    assert corpus.search("Bulb", 1)[0].tables[0].copies


def test_a_migration_that_breaks_off_leaves_format_1(old, origins, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(schema, "_recover_names", None)
        origins("Oz")
    assert schema.format_of(old) == 1
    assert origins("Oz") == ["oz.txt"]


def test_names_and_folders_are_recovered_from_citations(old, write, folder, corpus):
    path = write("docs/backup.zip", "")
    write("forgotten.csv", "item,amount\npen,1")
    old.execute("UPDATE files SET path = ?", [os.fsencode(path.resolve())])
    origin = "docs/docs/backup.zip/docs/notes.txt"
    old.execute("UPDATE sources SET json = json_set(json, '$.origin', ?)", [origin])
    archive, unknown = corpus.survey().files
    assert (archive.name, archive.problem) == ("docs/docs/backup.zip", "")
    # Format 1 kept no record of `--forget`, so a file that it lacks must not be read unasked.
    assert unknown.name == "docs/forgotten.csv" and "not indexed" in unknown.problem
