import json
import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock
from PIL import Image

from surefoot.cli import corpus as commands
from surefoot.corpus import reading
from surefoot.corpus.names import database_path
from surefoot.errors import SurefootError, UsageError
from surefoot.settings import Settings
from tests.standins.agent import surefoot
from tests.standins.ollama import FakeOllama, HttpStatus


def counts(report):
    return [report[name] for name in ("added", "changed", "deleted", "unchanged")]


def names(remarks):
    return sorted(Path(remark["path"]).name for remark in remarks)


def test_added_changed_and_deleted_files_are_followed(write, index, origins):
    write("a.txt", "Ibexes climb.")
    write("deep/b.txt", "Otters swim.")
    gone = write("c.txt", "Moles dig.")
    assert counts(index()) == [3, 0, 0, 0]
    write("deep/b.txt", "Herons wade in rivers.")
    gone.unlink()
    write("d.txt", "Bats fly.")
    assert counts(index()) == [1, 1, 1, 1]
    assert origins("otters moles") == []
    assert origins("herons") == ["docs/deep/b.txt"]
    assert origins("ibex") == ["docs/a.txt"]


def test_a_file_whose_bytes_are_unchanged_is_not_read_again(write, index, monkeypatch):
    path = write("a.txt", "Ibexes climb.")
    index()
    monkeypatch.setattr(reading, "read", None)
    assert counts(index()) == [0, 0, 0, 1]
    os.utime(path, (1, 1))
    assert counts(index()) == [0, 0, 0, 1]


def test_indexing_one_folder_leaves_a_similarly_named_one_alone(write, folder, index, origins):
    write("a/one.txt", "Ibexes climb.")
    write("ab/two.txt", "Otters swim.")
    index(folder / "ab")
    assert counts(index(folder / "a", folder / "a" / "one.txt")) == [1, 0, 0, 0]
    assert origins("otters") == ["ab/two.txt"]


def test_hidden_files_secrets_and_installed_packages_are_skipped_and_listed(write, index, origins):
    private = [".env", ".git/a.txt", "prod.env", "secrets.yaml", "node_modules/a.txt", "id_rsa"]
    for name in private:
        write(name, "swordfish")
    write("The Secret Garden.txt", "A robin showed the way.")
    report = index()
    assert origins("swordfish") == []
    assert origins("robin") == ["docs/The Secret Garden.txt"]
    assert names(report["skipped"]) == sorted(name.split("/")[0] for name in private)


def test_secrets_inside_an_archive_stay_out(folder, index, origins):
    with zipfile.ZipFile(folder / "backup.zip", "w") as archive:
        archive.writestr("app/secrets.yaml", "key: swordfish")
        archive.writestr("app/notes.txt", "Ibexes climb.")
    assert "secrets.yaml" in index()["partial"][0]["reason"]
    assert origins("swordfish") == []
    assert origins("ibex") == ["docs/backup.zip/app/notes.txt"]


def test_a_file_named_on_its_own_is_indexed_and_stays(write, index, origins):
    index(write("passwords.txt", "Choose a long passphrase."))
    assert counts(index()) == [0, 0, 0, 1]
    assert origins("passphrase") == ["passwords.txt"]


def test_the_home_is_never_indexed(write, folder, perception, capsys):
    write("a.txt", "Ibexes climb.")
    write("state/log.txt", "An earlier answer.")
    settings = Settings(home=folder / "state", corpus={"by_meaning": False})
    commands.index(settings, None, [folder], perception, yes=False, as_json=False)
    printed = capsys.readouterr().out
    assert "Surefoot's own folder" in printed
    assert "1 added" in printed


@pytest.mark.skipif(os.name == "nt", reason="Needs links and named pipes.")
def test_links_and_pipes_are_not_followed(write, folder, tmp_path, index, origins):
    (tmp_path / "outside.txt").write_text("swordfish")
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    write("a.txt", "Ibexes climb.")
    assert names(index()["skipped"]) == ["link.txt", "loop", "pipe.txt"]
    assert origins("swordfish") == []


def test_a_missing_path_wipes_nothing(write, folder, tmp_path, index, origins):
    write("a.txt", "Ibexes climb.")
    index()
    folder.rename(tmp_path / "elsewhere")
    with pytest.raises(UsageError, match="index is as it was"):
        index()
    (tmp_path / "elsewhere").rename(folder)
    assert origins("ibex") == ["docs/a.txt"]


@pytest.mark.parametrize("mount", [".", "disk"])
@pytest.mark.parametrize("clutter", [None, ".DS_Store", "desktop.ini", ".Trash/old.txt"])
def test_an_unmounted_disk_wipes_nothing(
    mount, clutter, write, folder, tmp_path, index, corpus, origins
):
    write("disk/a.txt", "Ibexes climb.")
    index()
    (folder / mount).rename(tmp_path / "unplugged")
    (folder / mount).mkdir()
    if clutter:
        write(f"{mount}/{clutter}", "Icon=1")
    for _ in range(2):
        report = index()
        assert not report["ok"]
        assert "Mount it" in report["failed"][0]["reason"]
    assert origins("ibex") == []
    assert any("cannot be reached" in file.problem for file in corpus.survey().files)
    shutil.rmtree(folder / mount)
    (tmp_path / "unplugged").rename(folder / mount)
    assert origins("ibex") == ["docs/disk/a.txt"]


@pytest.mark.parametrize("was_another_disk", [True, False])
@pytest.mark.parametrize("is_replaced", [True, False])
def test_a_folder_that_is_gone_or_holds_other_files_is_kept_only_if_it_was_another_disk(
    was_another_disk, is_replaced, write, folder, tmp_path, index, corpus
):
    write("disk/a.txt", "Ibexes climb.")
    index()
    if was_another_disk:
        with closing(sqlite3.connect(corpus.path)) as db, db:
            where = os.fsencode(folder.resolve() / "disk")
            db.execute("UPDATE folders SET identity = '-1:2' WHERE path = ?", [where])
    (folder / "disk").rename(tmp_path / "unplugged")
    if is_replaced:
        write("disk/README.txt", "Mount the archive here.")
    report = index()
    assert (report["ok"], report["deleted"]) == ((False, 0) if was_another_disk else (True, 1))


def test_deleting_the_last_file_empties_the_corpus(write, index, corpus):
    path = write("a.txt", "Ibexes climb.")
    index()
    path.unlink()
    assert counts(index()) == [0, 0, 1, 0]
    assert corpus.is_empty()


def test_forget_takes_out_one_path_and_refuses_an_unknown_one(
    settings, write, folder, index, origins
):
    write("a/one.txt", "Ibexes climb.")
    write("b/two.txt", "Ibexes leap.")
    index()
    with pytest.raises(UsageError, match="Nothing under"):
        commands.forget(settings, None, [folder / "b", folder / "typo"], as_json=False)
    commands.forget(settings, None, [folder / "a"], as_json=False)
    assert origins("ibex") == ["docs/b/two.txt"]


@pytest.mark.parametrize("first", [".", "private"])
def test_what_was_forgotten_stays_out_until_it_is_named_again(
    first, settings, write, folder, index, corpus, origins
):
    write("a.txt", "Otters swim.")
    write("private/b.txt", "Ibexes climb.")
    index(folder / first)
    commands.forget(settings, None, [folder / "private"], as_json=False)
    write("private/later.txt", "Ibexes leap.")
    for _ in range(2):
        [skipped] = index()["skipped"]
        assert skipped["path"].endswith("private") and "--forget" in skipped["reason"]
        assert (origins("ibex"), origins("otter")) == ([], ["docs/a.txt"])
    assert [file.name for file in corpus.survey().files] == ["docs/a.txt"]
    index(folder / "private")
    assert counts(index()) == [0, 0, 0, 3]


def test_the_nearest_path_that_was_named_decides(settings, write, folder, index, origins):
    for name in ("a", "private/b", "private/shared/c", "private/shared/own"):
        write(f"{name}.txt", "Ibexes climb.")
    index()
    for path in ("private/shared/own.txt", "private"):
        commands.forget(settings, None, [folder / path], as_json=False)
    index(folder / "private" / "shared")
    write("private/shared/d.txt", "Ibexes leap.")
    index()
    assert sorted(Path(it).name for it in origins("ibex")) == ["a.txt", "c.txt", "d.txt"]


def test_a_model_that_has_gone_is_not_tried_again_for_each_picture(write, folder, monkeypatch):
    for colour in ("red", "green", "blue"):
        Image.new("RGB", (40, 40), colour).save(folder / f"{colour}.png")
    write("ibex.txt", "Ibexes climb.")
    with FakeOllama(lambda _: HttpStatus(404), capabilities=("completion", "vision")) as model:
        monkeypatch.setenv("OLLAMA_HOST", model.url)
        report = json.loads(surefoot("index", folder, "--json").stdout)
    assert (len(model.requests), len(report["failed"]), report["added"]) == (1, 3, 1)


def test_bad_files_are_listed_and_the_rest_is_indexed(write, index, origins):
    write("a.txt", "Ibexes climb.")
    write("broken.pdf", "not a PDF")
    write("empty.txt", "")
    write("program.exe", "MZ")
    report = index()
    assert report["ok"]
    assert names(report["skipped"]) == ["broken.pdf", "empty.txt", "program.exe"]
    assert origins("ibex") == ["docs/a.txt"]


def test_a_file_that_became_unreadable_is_no_longer_cited(write, index, origins):
    write("a.txt", "Ibexes climb.")
    index()
    write("a.txt", "")
    assert counts(index()) == [0, 0, 1, 0]
    assert origins("ibex") == []


def test_a_file_whose_model_breaks_fails_alone(write, folder, index, origins):
    Image.new("RGB", (40, 40), "red").save(folder / "a.png")
    write("b.txt", "Ibexes climb.")
    report = index()
    assert (report["ok"], names(report["failed"])) == (False, ["a.png"])
    assert origins("ibex") == ["docs/b.txt"]


def test_bad_jsonl_lines_are_named_on_every_run(write, index, corpus):
    write("kb.jsonl", '{"text": "Ibexes climb.", "title": "Goats", "id": 7}\n{oops\n\n{"id": 1}')
    for _ in range(2):
        assert "line 2, 4" in index()["partial"][0]["reason"]
    [source] = corpus.search("goat", 5)
    assert (source.title, source.blocks[0].where) == ("Goats", "line 1, id 7")


def test_editing_a_jsonl_file_keeps_its_other_lines(write, index, origins):
    write("kb.jsonl", [{"text": "Ibexes climb."}, {"text": "Otters swim."}])
    index()
    write("kb.jsonl", [{"text": "Ibexes climb."}, {"text": "Herons wade."}, {"text": "Bats fly."}])
    assert index()["passages"] == 3
    assert [len(origins(word)) for word in ("ibex", "otter", "heron", "bat")] == [1, 0, 1, 1]


KILLED_HALFWAY = """
import os, sys
from pathlib import Path
from surefoot.corpus import files, update
from surefoot.corpus.names import database_path
from surefoot.corpus.reading import read_chunks
from surefoot.settings import Settings
from tests.standins.media import perception_of

update.COMMIT_SECONDS = -1
with files.writing(database_path(Settings())) as db:
    update.update(
        db,
        Settings(),
        [Path(sys.argv[1]).resolve()],
        read=lambda file, origin: read_chunks(file, origin, perception_of(Settings())),
        can_read=lambda name: True,
        progress=lambda done, total, doing: "passage 2,000" in doing and os._exit(9),
    )
"""


def test_a_killed_run_keeps_finished_files_and_no_half_of_one(write, folder, index, corpus):
    write("b.jsonl", [{"text": "Otters swim."}])
    index()
    write("a.txt", "Ibexes climb.")
    write("b.jsonl", [{"text": f"Heron number {n}."} for n in range(2500)])
    root = Path(__file__).parents[2]
    assert subprocess.run([sys.executable, "-c", KILLED_HALFWAY, folder], cwd=root).returncode == 9
    with closing(sqlite3.connect(corpus.path)) as db:
        stored = " ".join(text for [text] in db.execute("SELECT json FROM sources"))
    assert [stored.count(word) for word in ("Ibex", "Otter", "Heron")] == [1, 1, 0]
    report = index()
    assert (counts(report), report["passages"]) == ([0, 1, 0, 1], 2501)


def test_two_runs_do_not_write_at_once(settings, write, index):
    write("a.txt", "Ibexes climb.")
    index()
    with (
        FileLock(settings.home / "corpus" / "index.lock"),
        pytest.raises(SurefootError, match="Another `index`"),
    ):
        index()


def test_an_index_of_another_format_or_a_damaged_one_is_a_clear_error(
    settings, write, index, corpus
):
    write("a.txt", "Ibexes climb.")
    index()
    with closing(sqlite3.connect(database_path(settings))) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(UsageError, match="Another version"):
        corpus.search("ibex", 1)
    database_path(settings).write_bytes(b"rubbish" * 1000)
    with pytest.raises(SurefootError, match="delete that folder"):
        index()
