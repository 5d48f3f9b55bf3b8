"""The `extract` verb, as a process of its own."""

import json
import subprocess
import threading

import pytest

from tests.standins.agent import command, surefoot

OWNER = ("--field", "owner:text:Who is the owner?")
TOTAL = ("--field", "total:number:What is the total?")


def extract(*arguments):
    done = surefoot("extract", *arguments, "--json")
    assert "Traceback" not in done.stderr
    return {it["file"]: it["cells"] for it in map(json.loads, done.stdout.splitlines())}, done


def holds(home, text):
    return any(text.encode() in it.read_bytes() for it in home.rglob("*") if it.is_file())


def test_a_rerun_does_only_new_or_changed_files_and_fields(clerk, folder):
    path = folder(a="Owner: Holm\nTotal: 5", b="Owner: Roos")
    first, _ = extract(path, *OWNER)
    clerk.prompts.clear()
    assert extract(path, *OWNER)[0] == first
    assert not clerk.prompts
    folder(b="Owner: Abel")
    rows, _ = extract(path, *OWNER, *TOTAL)
    assert [it["owner"]["value"] for it in rows.values()] == ["Holm", "Abel"]
    assert ["Who is" in it for it in clerk.readings()] == [False, True]


def test_high_effort_redoes_only_what_was_not_found(clerk, folder):
    path = folder(a="Owner: Holm", b="Nothing")
    extract(path, *OWNER)
    clerk.prompts.clear()
    rows, _ = extract(path, *OWNER, "--effort", "high")
    assert rows["a.txt"]["owner"]["value"] == "Holm"
    assert clerk.prompts
    assert not any("Holm" in it for it in clerk.prompts)


def test_a_bad_file_costs_its_own_row_and_the_table_is_no_input(clerk, folder):
    path = folder(a="Owner: Holm")
    (path / "b.pdf").write_text("no PDF")
    (path / "table.csv").write_text("from before")
    rows, done = extract(path, *OWNER, "--out", path / "table.csv")
    assert {file: it["owner"]["status"] for file, it in rows.items()} == {
        "a.txt": "found",
        "b.pdf": "failed",
    }
    assert done.returncode == 1
    assert "2 files: 1 found, 0 not_found, 0 unsure, 1 failed." in done.stderr
    assert "a.txt,Holm," in (path / "table.csv").read_text("utf-8-sig")


def test_a_killed_run_repeats_only_the_request_in_flight(clerk, folder):
    path = folder(a="Owner: Holm\nTotal: 5", b="Owner: Roos\nTotal: 7")
    is_in_flight, is_killed = threading.Event(), threading.Event()

    def hold(body):
        if "Proposed answer: 7" in body["messages"][-1]["content"]:
            is_in_flight.set()
            is_killed.wait(120)

    clerk.on_request = hold
    with subprocess.Popen(command("extract", path, *OWNER, *TOTAL)) as process:
        assert is_in_flight.wait(120)
        process.kill()
    is_killed.set()
    in_flight = clerk.prompts[-1]
    clerk.prompts.clear()
    rows, _ = extract(path, *OWNER, *TOTAL)
    assert (rows["b.txt"]["total"]["value"], set(clerk.prompts)) == (7, {in_flight})


def test_a_cell_can_be_explained_and_erased(clerk, folder, settings):
    rows, _ = extract(folder(a="Owner: Zwolle"), *OWNER)
    cell = rows["a.txt"]["owner"]["id"]
    assert 'fill: proposes "Zwolle"' in surefoot("explain", cell).stdout
    assert holds(settings.home, "Zwolle")
    assert surefoot("erase", cell, "--yes").returncode == 0
    assert not holds(settings.home, "Zwolle")


def test_forgetting_a_file_erases_its_cells(clerk, folder, settings):
    path = folder(a="Owner: Zwolle", b="Owner: Holm")
    surefoot("index", path)
    extract(path, *OWNER)
    assert surefoot("index", "--forget", path / "a.txt").returncode == 0
    assert (holds(settings.home, "Zwolle"), holds(settings.home, "Holm")) == (False, True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "Give --fields"),
        (("--field", "owner"), "NAME:TYPE:QUESTION"),
        ((*OWNER, "--out", "table.pdf"), "must end in .xlsx"),
        ((*OWNER, "--locale", "nowhere"), "no locale"),
        ((*OWNER, "missing.pdf"), "does not exist"),
    ],
)
def test_wrong_usage_is_refused_before_any_work(clerk, folder, arguments, said):
    _, done = extract(folder(a="Owner: Holm"), *arguments)
    assert (done.returncode, clerk.prompts) == (2, [])
    assert said in done.stderr


def test_the_shared_databases_workers_fill_the_rows(clerk, folder, shared, monkeypatch):
    path = folder(a="Owner: Holm", b="Owner: Roos")
    with subprocess.Popen(command("worker"), stderr=subprocess.PIPE, text=True) as worker:
        try:
            assert any("Taking tasks" in line for line in worker.stderr)
            monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1:9")
            rows, done = extract(path, *OWNER)
        finally:
            worker.kill()
    assert [it["owner"]["value"] for it in rows.values()] == ["Holm", "Roos"], done.stderr
    with shared.results().store.transaction() as sql:
        assert sql.execute("SELECT count(*) FROM work").fetchone() == (0,)


def test_with_no_worker_the_rows_are_filled_here(clerk, folder, shared, monkeypatch):
    from surefoot import extract

    monkeypatch.setattr("surefoot.extraction.spreading.PATIENCE_SECONDS", 0)
    rows = extract(folder(a="Owner: Holm", b="Owner: Roos"), {"owner": "Who?"}, keep=True)
    assert [row["owner"] for row in rows] == ["Holm", "Roos"]
