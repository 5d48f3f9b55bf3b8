import json
from pathlib import Path

import pytest

from surefoot.cli import corpus as commands
from surefoot.corpus.choose import corpus_search, uses_sample
from surefoot.corpus.index import Corpus
from surefoot.errors import UsageError
from surefoot.settings import Settings


def found(settings, **options):
    search = corpus_search(settings, sample=True, **options)
    return sorted(source.origin for source in search("ibex", 10))


def test_named_corpora_are_kept_apart(settings, write, index):
    index(write("a.txt", "Ibexes climb."))
    path = write("b.txt", "Ibexes leap.")
    index(path, name="Büro-2")
    assert (found(settings), found(settings, name="BÜRO-2")) == (["a.txt"], ["b.txt"])
    assert found(Settings(corpus={"name": "büro-2", "by_meaning": False})) == ["b.txt"]
    with pytest.raises(UsageError, match="Nothing under"):
        commands.forget(settings, None, [path], as_json=False)
    commands.forget(settings, "büro-2", [path], as_json=False)
    assert Corpus(settings, "büro-2").is_empty()


def test_the_sample_never_stands_in_for_a_corpus_or_a_folder_that_was_named(settings):
    assert uses_sample(settings)
    assert not uses_sample(settings, name="typo") and not uses_sample(settings, under=["docs"])
    with pytest.raises(UsageError, match="surefoot index --name typo FOLDER"):
        found(settings, name="typo")
    assert not settings.home.exists()


@pytest.mark.parametrize(
    "name", ["", "..", "../x", "a/../../x", "a\\b", "/x", "C:x", "a.", "a\n", "a\0", "x" * 51]
)
def test_a_name_that_could_be_a_path_is_refused(name, settings, write, index):
    with pytest.raises(UsageError, match="cannot name a corpus"):
        index(write("a.txt", "Ibexes climb."), name=name)
    with pytest.raises(UsageError, match="cannot name a corpus"):
        found(settings, name=name)
    assert not settings.home.exists()


def test_a_folder_is_named_as_on_disk_or_as_cited(settings, write, folder, index, monkeypatch):
    for name in ("2023/a.txt", "2023/deep/b.txt", "2023-old/c.txt", "2024/d.txt"):
        write(name, "Ibexes climb.")
    index()
    monkeypatch.chdir(folder)
    for spelling in (folder / "2023", "2023", "./2023/", "docs/2023/"):
        assert found(settings, under=[spelling]) == ["docs/2023/a.txt", "docs/2023/deep/b.txt"]
    assert len(found(settings, under=["2023/deep", "2024"])) == 2
    for wrong in ("202", "", "\0"):
        with pytest.raises(UsageError, match="Nothing under"):
            found(settings, under=["2024", wrong])


def test_the_folder_is_chosen_before_the_best_are(settings, write, index):
    write("many.jsonl", [{"text": f"Ibex ibex {n}"} for n in range(400)])
    write("one/a.txt", "Of all the beasts that live up on these hills, the ibex climbs best.")
    index()
    assert found(settings, under=["docs/one"]) == ["docs/one/a.txt"]


def test_the_list_says_what_is_in_and_what_was_skipped_and_why(
    settings, write, folder, index, capsys
):
    def listed(*paths):
        commands.listing(settings, None, paths, as_json=True)
        held = json.loads(capsys.readouterr().out)
        states = {file["name"]: file["state"] for file in held["files"]}
        return states, {Path(it["path"]).name: it["reason"] for it in held["skipped"]}, held

    assert listed()[:2] == ({}, {})
    write("a.txt", "Ibexes climb.")
    write("kb.jsonl", '{"text": "Bats fly."}\n{oops')
    gone, program = write("deep/b.txt", "Otters swim."), write("program.exe", "MZ")
    index()
    index(gone, name="other")
    write("a.txt", "Ibexes leap about.")
    gone.unlink()
    states, skipped, held = listed()
    assert states == {"docs/a.txt": "changed", "docs/deep/b.txt": "gone", "docs/kb.jsonl": "same"}
    assert skipped == {"program.exe": "No reader takes this type of file."}
    assert "line 2" in held["partial"][0]["reason"] and held["other_corpora"] == ["other"]
    assert listed(folder / "deep")[:2] == ({"docs/deep/b.txt": "gone"}, {})
    commands.listing(settings, None, [], as_json=False)
    printed = capsys.readouterr().out
    assert "a.txt (1 passage, changed since)" in printed and "Skipped: No reader" in printed
    program.unlink()
    index()
    assert listed()[:2] == ({"docs/a.txt": "same", "docs/kb.jsonl": "same"}, {})
