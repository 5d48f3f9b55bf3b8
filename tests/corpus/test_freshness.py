import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from PIL import Image

from surefoot.cli import corpus as commands
from surefoot.corpus import files, freshness, reading
from surefoot.corpus.index import Corpus
from surefoot.tables import store


def texts(sources):
    return [source.blocks[0].text for source in sources]


def test_a_changed_file_is_read_again_before_it_is_used(write, index, corpus, warnings):
    write("deep/rent.txt", "The rent is 900 euros.")
    index()
    write("deep/rent.txt", "The rent is 950 euros now.")
    [source] = corpus.search("rent", 5)
    assert (source.origin, texts([source])) == (
        "docs/deep/rent.txt",
        ["The rent is 950 euros now."],
    )
    assert warnings == ["Changed since `index`, and read again: docs/deep/rent.txt."]
    assert corpus.search("900", 5) == []
    assert index()["unchanged"] == 1


def test_a_file_that_was_only_touched_is_used_without_a_word(
    write, index, origins, warnings, monkeypatch
):
    path = write("rent.txt", "The rent is 900 euros.")
    index()
    os.utime(path, (1, 1))
    monkeypatch.setattr(reading, "read", None)
    assert (origins("rent"), warnings) == (["docs/rent.txt"], [])


def test_files_that_are_gone_make_room_for_the_next_best(write, folder, index, corpus, warnings):
    for n in range(40):
        write(f"old/{n}.txt", "Rent, rent, rent.")
    write("a.txt", "Among very many other things to be paid, there is the rent.")
    index()
    shutil.rmtree(folder / "old")
    assert [source.origin for source in corpus.search("rent", 1)] == ["docs/a.txt"]
    [warning] = warnings
    assert warning.startswith("Gone") and "and 37 more" in warning


@pytest.mark.parametrize("why", ["too large", "emptied", "index is busy"])
def test_a_changed_file_that_cannot_be_read_again_is_left_out(
    why, write, index, corpus, warnings, monkeypatch
):
    write("rent.txt", "The rent is 900 euros.")
    index()
    write("rent.txt", "" if why == "emptied" else "The rent is 950 euros now.")
    monkeypatch.setattr(freshness, "LOCK_SECONDS", 0.01)
    if why == "too large":
        monkeypatch.setattr(freshness, "REREAD_BYTES", 10)
    with closing(sqlite3.connect(corpus.path)) as db:
        if why == "index is busy":
            db.execute("BEGIN IMMEDIATE")
        assert corpus.search("rent", 5) == []
    assert warnings[0].startswith("Changed since `index`, and left out: docs/rent.txt.")


def test_a_changed_picture_is_left_for_index_to_read(folder, index, corpus, warnings, monkeypatch):
    Image.new("RGB", (40, 40), "red").save(folder / "sign.png")
    with monkeypatch.context() as patch:
        seen = reading.Source(title="sign.png", blocks=[{"text": "The rent is 900."}])
        patch.setattr(reading, "read", lambda file, perception: [seen])
        index()
    Image.new("RGB", (50, 50), "blue").save(folder / "sign.png")
    assert corpus.search("rent", 5) == []
    assert "left out: docs/sign.png" in warnings[0]


@pytest.mark.skipif(os.name == "nt", reason="Needs links.")
@pytest.mark.parametrize("link", ["deep", "deep/rent.txt"])
def test_a_link_put_in_a_files_place_is_not_followed(link, write, folder, tmp_path, index, corpus):
    write("deep/rent.txt", "The rent is 900 euros.")
    index()
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "rent.txt").write_text("The rent is a secret.")
    (folder / link).rename(tmp_path / "moved")
    (folder / link).symlink_to(tmp_path / link)
    assert corpus.search("rent", 5) == []


def surveyed(corpus):
    return {it.name: (it.id is not None, it.is_fresh, it.problem) for it in corpus.survey().files}


def test_a_survey_has_every_file_that_is_on_disk_now(settings, write, folder, index, corpus):
    for name in ("same", "edited", "deleted", "tokens", "private/pay"):
        write(f"{name}.csv", "item,amount\npen,1")
    write("broken.xlsx", "not a workbook")
    index()
    commands.forget(settings, None, [folder / "private"], as_json=False)
    write("edited.csv", "item,amount\npen,22")
    write("later/new.csv", "item,amount\npen,3")
    (folder / "deleted.csv").unlink()
    assert surveyed(corpus) == {
        "docs/same.csv": (True, True, ""),
        "docs/edited.csv": (True, False, ""),
        "docs/broken.xlsx": (False, False, ""),
        "docs/later/new.csv": (False, False, ""),
    }
    assert [name for name, _ in corpus.survey().skipped] == ["docs/tokens.csv"]
    assert list(surveyed(Corpus(settings, under=["docs/same.csv"]))) == ["docs/same.csv"]


@pytest.mark.parametrize("leaves_a_mount_point", [True, False])
def test_a_survey_tells_an_unplugged_disk_from_deleted_files(
    leaves_a_mount_point, write, folder, tmp_path, index, corpus
):
    write("a.csv", "item,amount\npen,1")
    index()
    folder.rename(tmp_path / "unplugged")
    if leaves_a_mount_point:
        folder.mkdir()
    assert "cannot be reached" in surveyed(corpus)["docs/a.csv"][2]


def test_the_tables_kept_for_totals_follow_the_file(write, index, corpus, monkeypatch):
    def kept():
        [file] = corpus.survey().files
        assert file.is_fresh
        return [member.keys for member in store.stored(corpus.path, [file.id])[file.id]]

    write("a.csv", "item,amount\npen,1")
    index()
    before = kept()
    write("a.csv", "item,amount,tax\npen,1,2")
    corpus.search("pen", 1)
    assert (len(before[0]), len(kept()[0])) == (2, 3)
    monkeypatch.setattr(store, "FORMAT", store.FORMAT + 1)
    index()
    assert len(kept()) == 1
    table = {"kind": "table", "where": "page 1", "columns": ["amount"], "rows": [[1]]}
    twice = reading.Source(title="a.csv", blocks=[table, table])
    monkeypatch.setattr(reading, "read", lambda file, perception: [twice])
    write("a.csv", "the same table twice")
    index()
    assert len(kept()) == 2
    write("a.csv", "changed, and the run ends before its tables are typed")
    monkeypatch.setattr(files, "keep_columns", lambda db, file: None)
    index()
    assert store.stored(corpus.path, [corpus.survey().files[0].id]) == {}
