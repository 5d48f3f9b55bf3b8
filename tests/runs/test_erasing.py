"""Forgetting a path, and erasing tasks or a whole history."""

import json
import shutil
from types import SimpleNamespace

import pytest

from surefoot.cli import asking, erasing
from surefoot.cli import corpus as commands
from surefoot.cli.setup import agent_for
from surefoot.errors import ServiceUnavailable, UsageError
from surefoot.runs.batch import Options
from surefoot.runs.tasks import read_assignments
from surefoot.settings import load_settings
from tests.standins.agent import surefoot
from tests.standins.brains import Seen, faithful
from tests.standins.disk import stored_in
from tests.standins.media import perception_of
from tests.standins.ollama import HttpStatus

SECRET = "Quokkaville"
OZ, PERU, MALI = (f"What is the capital of {name}?" for name in ("Oz", "Peru", "Mali"))
COPIES = ["parsed/0a1b", f"transcripts/{'0a' * 32}.v1.txt", "pages/task-0a1b2c3d4e5f.html"]


@pytest.fixture
def rig(ollama, request, tmp_path):
    """An indexed folder, in which a private file and a public one have the same name."""
    if getattr(request, "param", "") == "postgres":
        request.getfixturevalue("shared")
    settings, folder = load_settings(), tmp_path / "n"
    texts = {"private": f"{SECRET} is the capital of Oz.", "public": "Lima is the capital of Peru."}
    for name, text in texts.items():
        write(folder / name / "notes.txt", text)
    commands.index(settings, None, [folder], perception_of(settings), yes=False, as_json=True)

    def ask(question, *files, name=None):
        options = Options(corpus_name=name)
        agent = agent_for(settings, False)
        asking.ask(
            settings, agent, question, files, corpus=not files, options=options, as_json=True
        )
        return settings.results().rows()[-1].key

    def run(path, *lines):
        write(path, "\n".join(map(json.dumps, lines)))
        tasks, agent = read_assignments(path), agent_for(settings, False)
        asking.run(settings, agent, str(path.resolve()), tasks, Options(), as_json=True)

    def forget():
        commands.forget(settings, None, [folder / "private"], as_json=True)

    table = settings.results()
    return SimpleNamespace(
        settings=settings, table=table, folder=folder, ask=ask, run=run, forget=forget
    )


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def everything_stored(rig):
    stored = stored_in(rig.settings.home)
    if rig.settings.database_url:
        with rig.table.store.transaction() as sql:
            for name in (*rig.table.store.keyed_tables, "store", "checkpoint_blobs"):
                stored += repr(sql.execute(f"SELECT * FROM {name}").fetchall()).encode()
    return stored


@pytest.mark.parametrize("rig", ["sqlite", "postgres"], indirect=True)
def test_forgetting_leaves_no_quotation_and_keeps_what_rests_on_other_files(rig, ollama):
    private, public = (rig.folder / name / "notes.txt" for name in ("private", "public"))
    erased = [rig.ask(OZ), rig.ask(MALI), rig.ask(OZ, private), rig.ask(OZ, rig.folder)]
    from_others, untouched = rig.ask(PERU), rig.ask(PERU, public)
    ollama.brain = lambda body: HttpStatus(400) if Seen(body).job == "Check" else faithful(body)
    erased.append(rig.ask(OZ.lower(), private))
    for name in COPIES:
        write(rig.settings.home / name, SECRET)
    assert SECRET in str(rig.table.exchanges(from_others))
    assert rig.table.result(erased[-1]).status == "failed"
    before = rig.table.result(untouched), rig.table.exchanges(untouched)
    rig.forget()
    assert SECRET.lower().encode() not in everything_stored(rig).lower()
    assert [row.key for row in rig.table.rows()] == [from_others, untouched]
    kept = rig.table.result(from_others)
    assert (kept.answer, kept.evidence[0].text) == ("Lima", "Lima is the capital of Peru.")
    assert (rig.table.result(untouched), rig.table.exchanges(untouched)) == before


def test_forgetting_reaches_the_quotations_of_an_earlier_edition_of_a_file(rig, tmp_path):
    task = {"task_id": "oz", "question": OZ, "file_name": "n/private/notes.txt"}
    rig.run(tmp_path / "tasks.jsonl", task)
    write(rig.folder / "private" / "notes.txt", "Emerald is the capital of Oz.")
    rig.run(tmp_path / "tasks.jsonl", task)
    rig.forget()
    assert SECRET.encode() not in everything_stored(rig)


@pytest.mark.parametrize("path", ["n/private", "."])
def test_forgetting_reaches_the_quotations_of_a_file_that_was_deleted_and_left_the_index(
    rig, tmp_path, path
):
    rig.ask(OZ)
    shutil.rmtree(rig.folder / "private")
    (rig.folder / "public" / "notes.txt").rename(rig.folder / "other.txt")
    perception = perception_of(rig.settings)
    commands.index(rig.settings, None, [rig.folder], perception, yes=False, as_json=True)
    commands.forget(rig.settings, None, [tmp_path / path], as_json=True)
    assert SECRET.encode() not in everything_stored(rig)


def test_forgetting_leaves_the_questions_to_another_corpus_alone(rig):
    perception, public = perception_of(rig.settings), [rig.folder / "public"]
    commands.index(rig.settings, "other", public, perception, yes=False, as_json=True)
    key = rig.ask(MALI, name="other")
    rig.forget()
    assert rig.table.result(key).status == "abstained" and rig.table.exchanges(key)


def test_nothing_is_half_erased_while_a_question_is_being_worked_on(rig):
    with rig.table.claim(rig.ask(OZ)):
        with pytest.raises(ServiceUnavailable, match="being worked on"):
            rig.forget()
        with pytest.raises(ServiceUnavailable, match="being worked on"):
            erasing.erase_home(rig.settings, yes=True, as_json=True)
    assert SECRET.encode() in stored_in(rig.settings.home / "corpus")
    rig.forget()
    assert SECRET.encode() not in everything_stored(rig)


def test_erase_asks_first_and_then_leaves_only_the_corpus_and_the_users_own_files(rig):
    home = rig.settings.home
    rig.ask(OZ)
    ours = [f"web/{'0a' * 32}.v1", f"checkpoints/{'0a' * 16}.sqlite", "attachments/a.mp3"]
    theirs = ["surefoot.yaml", "pages/about.html", "checkpoints/model.pt", "web/index.html"]
    for name in (*COPIES, *ours, "submissions/20260101-101010-000001.json", *theirs):
        write(home / name, "{}" if name in theirs else SECRET)
    assert surefoot("erase").returncode == 2 and rig.table.rows()
    assert surefoot("erase", "--yes").returncode == 0
    holders = [it for it in home.rglob("*") if it.is_file() and SECRET.encode() in it.read_bytes()]
    assert {path.parent.name for path in holders} == {"corpus"}
    assert all((home / name).exists() for name in theirs)
    assert rig.table.result(rig.ask(OZ)).answer == SECRET


@pytest.mark.parametrize("rig", ["sqlite", "postgres"], indirect=True)
def test_erasing_a_task_takes_that_one_and_never_guesses_which(rig, tmp_path):
    def erase(*ids, tasks=None):
        erasing.erase_tasks(rig.settings, ids, tasks, yes=True, as_json=True)
        return [row.question for row in rig.table.rows()]

    first, second = tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    oz = {"task_id": "10", "question": OZ, "documents": ["Wombatton is the capital of Oz."]}
    rig.run(first, oz, oz | {"task_id": "20", "question": MALI, "documents": []})
    rig.run(second, oz | {"question": PERU, "documents": []})
    for task_id, message in {"2": "no task", "10": "Several lists"}.items():
        with pytest.raises(UsageError, match=message):
            erase(task_id)
    assert erase("10", tasks=first) == [MALI, PERU]
    assert b"Wombatton" not in everything_stored(rig)
    assert (erase("20"), erase(tasks=second)) == ([PERU], [])


def test_erasing_a_task_takes_its_earlier_editions_too(rig, tmp_path):
    tasks, kept = tmp_path / "tasks.jsonl", rig.ask(PERU)
    for capital in ("Wombatville", "Numbatville"):
        line = {"task_id": "oz", "question": OZ, "documents": [f"{capital} is the capital of Oz."]}
        rig.run(tasks, line)
    assert b"Wombatville" in everything_stored(rig)
    erasing.erase_tasks(rig.settings, ["oz"], None, yes=True, as_json=True)
    assert b"batville" not in everything_stored(rig)
    assert rig.table.result(kept).answer == "Lima"
