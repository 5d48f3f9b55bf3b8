"""Real workers, as processes, on a real Postgres."""

import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest

from surefoot.errors import DatabaseDown, UsageError
from surefoot.results import Result
from surefoot.runs.shared import open_queue
from surefoot.runs.tasks import Assignment
from surefoot.settings import Settings
from tests.standins.agent import ROOT, surefoot, task
from tests.standins.brains import Seen, faithful
from tests.standins.ollama import FakeOllama
from tests.standins.postgres import PASSWORD

ATLAS = "Lima is the capital of Peru. Santiago is the capital of Chile."
PERU = task("What is the capital of Peru?", ATLAS)
IMPATIENT = (
    "from surefoot.runs import queue; queue.SILENT_SECONDS = 3; import runner; runner.main()"
)


@pytest.fixture
def model(shared, monkeypatch):
    """While `gate` is closed, it hangs on validation."""
    gate, waiting = threading.Event(), threading.Semaphore(0)
    gate.set()

    def brain(body):
        if Seen(body).job == "Check" and not gate.is_set():
            waiting.release()
            gate.wait(120)
        return faithful(body)

    with FakeOllama(brain) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        server.gate, server.waiting = gate, waiting
        server.jobs = lambda: [Seen(body).job for body in server.requests]
        yield server
        gate.set()


@pytest.fixture
def start(model):
    with ExitStack() as stack:

        def start(*flags):
            command = [sys.executable, "-c", IMPATIENT, "worker", *flags]
            worker = subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True)
            stack.enter_context(worker)
            stack.callback(worker.kill)
            return worker

        yield start


def answer_to(queue, key):
    for _ in range(1200):
        if (result := queue.table.result(key)).status != "pending":
            return result
        time.sleep(0.1)
    raise AssertionError("No worker finished it")


def stored(queue):
    with queue.database.transaction() as sql:
        tables = ("work WHERE task IS NOT NULL", "checkpoints", "checkpoint_blobs", "store")
        return sum(sql.execute(f"SELECT count(*) FROM {it}").fetchone()[0] for it in tables)


def test_a_list_goes_from_enqueue_to_status_with_no_shared_disk(shared, model, start, tmp_path):
    (atlas := tmp_path / "atlas.txt").write_text(ATLAS)
    lines = [
        {"task_id": name, "question": f"What is the capital of {name}?", "file_name": "atlas.txt"}
        for name in ("Peru", "Chile", "Mali")
    ]
    (tasks := tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, lines)))

    def enqueue(*flags):
        return json.loads(surefoot("enqueue", "--tasks", tasks, "--json", *flags).stdout)[
            "enqueued"
        ]

    assert [enqueue(), enqueue(), enqueue("--model", "other")] == [3, 0, 3]
    atlas.unlink()
    worker = start("--until-done", "--workers", "2")
    assert worker.wait(120) == 0, worker.stderr.read()
    atlas.write_text(ATLAS)
    assert enqueue() == 0 and model.jobs().count("Outline") == 3
    status = json.loads(surefoot("status", "--json").stdout)
    assert [it["answer"] for it in status] == ["Lima", "Santiago", None]
    assert "Lima is the capital" in surefoot("explain", "Peru").stdout
    assert stored(open_queue(shared)) == 3, "only the other model's tasks are left"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot freeze a process")
def test_a_cut_off_workers_task_goes_on_from_its_checkpoint_and_is_saved_once(shared, model, start):
    (queue := open_queue(shared)).add("k", PERU)
    model.gate.clear()
    first = start()
    assert model.waiting.acquire(timeout=120)
    first.send_signal(signal.SIGSTOP)
    model.gate.set()
    second = start("--until-done")
    assert answer_to(queue, "k").answer == "Lima" and second.wait(60) == 0
    assert (model.jobs().count("Outline"), model.jobs().count("Check")) == (1, 2)
    first.send_signal(signal.SIGCONT)
    queue.add("next", PERU)
    assert answer_to(queue, "next").answer == "Lima"
    first.terminate()
    assert "k answered" not in first.stderr.read() and stored(queue) == 0


def test_an_unreadable_file_in_a_folder_does_not_fail_a_queued_task(shared, model, start, tmp_path):
    (folder := tmp_path / "atlas").mkdir()
    for name in ("peru.txt", "broken.pdf", "program.exe"):
        (folder / name).write_text(ATLAS)
    assignment = Assignment("k", PERU.question, files=(folder,))
    (queue := open_queue(shared)).add("k", assignment.task(None, None))
    start("--until-done")
    result = answer_to(queue, "k")
    assert result.answer == "Lima" and "program.exe" in str(result.warnings)


def test_whoever_loses_a_claim_can_write_nothing(shared):
    table = shared.results()
    with table.claim("k") as first:
        with table.claim("k") as second:
            assert second is None
        with table.store.claim("k", take_over=True), pytest.raises(DatabaseDown):
            first.save("k", Result(status="answered", answer="late"))
    assert table.result("k").status == "pending"


def test_a_task_that_kills_three_workers_fails(shared, model, start):
    (queue := open_queue(shared)).add("k", PERU)
    model.gate.clear()
    for _ in range(3):
        worker = start()
        assert model.waiting.acquire(timeout=120)
        worker.kill()
    start()
    assert "died 3 times" in answer_to(queue, "k").reason


def test_a_worker_outlasts_a_restart_of_postgres(shared, postgres, model, start):
    (queue := open_queue(shared)).add("k", PERU)
    model.gate.clear()
    worker = start()
    assert model.waiting.acquire(timeout=120)
    postgres.stop()
    model.gate.set()
    assert any("does not answer" in line for line in worker.stderr)
    postgres.start()
    assert answer_to(queue, "k").answer == "Lima" and model.jobs().count("Outline") == 1
    with queue.database.transaction() as sql:
        assert sql.execute("SELECT crashes FROM work").fetchall() == [(0,)]


def test_a_worker_whose_model_is_gone_stops_and_costs_no_task_and_no_job(shared, model, start):
    queue, worker = open_queue(shared), start()
    assert any("Taking tasks" in line for line in worker.stderr)
    model.models = set()
    queue.add("job", PERU, owner="someone")
    for key in "abc":
        queue.add(key, PERU)
    assert worker.wait(120) == 1 and queue.unfinished() == 4
    model.models = None
    assert start("--until-done").wait(120) == 0
    assert [queue.table.result(key).answer for key in (*"abc", "job")] == ["Lima"] * 4
    with queue.database.transaction() as sql:
        assert sql.execute("SELECT max(crashes) FROM work").fetchall() == [(0,)]


def test_a_worker_that_starts_before_postgres_waits_for_it(shared, postgres, model, start):
    (queue := open_queue(shared)).add("k", PERU)
    postgres.stop()
    try:
        worker = start("--until-done")
        assert any("Waiting for it" in line for line in worker.stderr)
    finally:
        postgres.start()
    assert worker.wait(120) == 0 and queue.table.result("k").answer == "Lima"


def test_a_worker_does_not_wait_for_a_wrong_password_to_come_right(postgres, monkeypatch):
    monkeypatch.setenv("SUREFOOT_DATABASE_URL", postgres.url().replace(PASSWORD, "wrong"))
    refused = surefoot("worker", "--model", "unused")
    assert refused.returncode == 1 and "password authentication failed" in refused.stderr


def test_a_task_is_kept_as_long_as_whoever_added_it_promised(shared):
    patient, hasty = (
        open_queue(shared.model_copy(update={"keep_days": it})) for it in (1e12, 1e-9)
    )
    for key in ("waiting", "finished"):
        patient.add(key, PERU, owner="someone")
    hasty.add("brief", PERU, owner="someone")
    hasty.finish("finished", Result(status="answered", answer="Lima"))
    patient.finish("brief", Result(status="answered", answer="Lima"))
    hasty.expire(is_service=True)
    states = [patient.state(key, "someone") for key in ("waiting", "finished", "brief")]
    assert states == ["queued", "done", None]


def test_what_is_kept_too_long_is_deleted(shared):
    queue = open_queue(shared.model_copy(update={"keep_days": 1e-9}))
    queue.add("job", PERU, owner="someone")
    queue.expire()
    assert "No worker finished it" in queue.table.result("job").reason and stored(queue) == 0
    queue.expire()
    assert (queue.state("job", "someone"), queue.table.result("job").status) == (None, "pending")


@pytest.mark.parametrize("password", ["wrong-4471", "a/4471", "a@4471", "4471%zz", "a?4471"])
def test_no_error_shows_the_password(postgres, password):
    settings = Settings(database_url=postgres.url().replace(PASSWORD, password))
    with pytest.raises((DatabaseDown, UsageError)) as raised:
        settings.results()
    assert "4471" not in f"{raised.value} {settings!r}".replace(str(postgres.port), "")


def test_a_newer_format_is_refused(shared):
    with shared.results().store.transaction() as sql:
        sql.execute("UPDATE format SET version = 99")
    assert "newer Surefoot" in surefoot("status").stderr
