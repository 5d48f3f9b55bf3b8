import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest

from graph.storage import open_thread
from surefoot.errors import ModelUnavailable, UsageError
from surefoot.results import Document, Exchange, Usage
from surefoot.results.table import ResultsTable
from surefoot.runs.batch import Batch, Options
from surefoot.runs.tasks import Assignment, read_assignments, read_entries
from surefoot.stop import Stop
from tests.standins.agent import operations, scripted, task
from tests.standins.brains import Seen, faithful, lying
from tests.standins.ollama import HttpStatus

QUIET = SimpleNamespace(begin=lambda *_: None, step=lambda *_: None, finish=lambda *_: None)
ATLAS = (Document(text="Lima is the capital of Peru. Santiago is the capital of Chile."),)
PERU, MALI, CHILE = (
    Assignment(n, f"What is the capital of {n}?", ATLAS) for n in ("Peru", "Mali", "Chile")
)


ON_SQLITE = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request, settings):
    return request.getfixturevalue("shared") if request.param == "postgres" else settings


@pytest.fixture
def rig(settings):
    with scripted(faithful) as (agent, server):

        def run(*assignments, profile="m", **options):
            server.requests.clear()
            batch = Batch(settings.results(profile), "s", assignments, Options(**options))
            batch.run(agent, QUIET)
            return [row.result.answer or row.result.status for row in batch.rows()]

        def planned():
            return [Seen(b).text[23:-1] for b in server.requests if Seen(b).job == "Outline"]

        yield SimpleNamespace(run=run, planned=planned, server=server, agent=agent)


def test_answers_are_skipped_and_abstentions_are_tried_again_last(rig):
    assert rig.run(MALI, PERU) == ["abstained", "Lima"]
    assert rig.run(MALI, PERU, CHILE) == ["abstained", "Lima", "Santiago"]
    assert rig.planned() == ["Chile", "Mali"]
    rig.run(MALI, PERU, CHILE, skip_abstained=True)
    assert rig.planned() == []


def test_force_keeps_the_old_answer_until_a_new_one_passes(rig):
    rig.run(PERU)
    for brain, kept in [
        (lying(), "Lima"),
        (lambda _: HttpStatus(400), "Lima"),
        (lying("Santiago"), "Santiago"),
    ]:
        rig.server.brain = brain
        assert rig.run(PERU, force=True) == [kept]
        assert rig.planned()


def test_results_are_kept_per_model(rig, settings):
    rig.run(PERU, profile="tiny")
    other = Batch(settings.results("real"), "s", [PERU], Options())
    assert [row.result.status for row in other.rows()] == ["pending"]


def test_a_changed_question_or_file_is_a_new_task(rig, tmp_path):
    rig.run(PERU)
    assert rig.run(Assignment("Peru", CHILE.question, ATLAS)) == ["Santiago"]
    file = tmp_path / "atlas.txt"
    for city in ("Cusco", "Lima"):
        file.write_text(f"{city} is the capital of Peru.")
        assert rig.run(Assignment("Peru", PERU.question, files=(file,))) == [city]


def test_one_failure_does_not_stop_the_rest_and_resumes_mid_task(rig, tmp_path):
    def flaky(body):
        broken = Seen(body).job == "Check" and "Peru?" in Seen(body).question
        return HttpStatus(400) if broken else faithful(body)

    lost = Assignment("lost", "What?", files=(tmp_path / "none.txt",))
    rig.server.brain = flaky
    assert rig.run(lost, PERU, CHILE) == ["failed", "failed", "Santiago"]
    rig.server.brain = faithful
    assert rig.run(lost, PERU, CHILE) == ["failed", "Lima", "Santiago"]
    assert [Seen(body).job for body in rig.server.requests] == ["Check"]


def test_a_run_stops_early_when_the_model_is_gone(rig, settings):
    rig.server.models = set()
    with pytest.raises(ModelUnavailable, match="Stopped early"):
        rig.run(PERU, CHILE)
    assert [r.result.status for r in settings.results("m").rows()] == [
        "failed",
        "pending",
    ]


def test_runs_that_share_a_home_do_each_task_once(rig, settings):
    many = [Assignment(str(n), PERU.question, ATLAS) for n in range(12)]
    batches = [Batch(settings.results("m"), "s", many, Options(workers=2)) for _ in "ab"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda batch: batch.run(rig.agent, QUIET), batches))
    assert len(rig.planned()) == 12
    assert {row.result.answer for row in batches[0].rows()} == {"Lima"}
    assert not list(settings.home.glob("checkpoints/*"))


def test_a_task_stopped_after_any_step_resumes_to_the_same_result(rig, caplog):
    rig.server.brain = lambda body: (lying("Santiago") if Seen(body).job == "Skim" else faithful)(
        body
    )
    asked = task(PERU.question, ATLAS[0].text)
    whole = rig.agent.answer(asked)
    assert whole.answer == "Lima" and "retry" in operations(whole)
    for _ in whole.trace:
        stop = Stop()
        result = rig.agent.answer(
            asked, thread="t", stop=stop, watch=lambda e, s=stop: hasattr(e, "node") and s.cancel()
        )
        if result.answer:
            break
    assert (result.evidence, operations(result)) == (whole.evidence, operations(whole))
    assert "deserializ" not in caplog.text.lower()


@ON_SQLITE
def test_checkpoints_hold_no_source_text(rig, settings):
    rig.agent.answer(task(PERU.question, ATLAS[0].text, "Herons nest. " * 20_000), thread="t")
    with closing(sqlite3.connect(settings.home / "checkpoints" / "t.sqlite")) as database:
        assert (
            database.execute("SELECT sum(length(checkpoint)) FROM checkpoints").fetchone()[0]
            < 60_000
        )


@pytest.mark.parametrize(
    "damage",
    [
        None,
        "UPDATE checkpoints SET checkpoint = x'c1c1'",
        "UPDATE checkpoints SET checkpoint = substr(checkpoint, 1, 300)",
        "UPDATE store SET value = replace(CAST(value AS TEXT), 'Lima', 'Lama')",
        "DELETE FROM store",
    ],
)
@ON_SQLITE
def test_a_damaged_checkpoint_costs_its_task_a_fresh_start(rig, settings, capsys, damage):
    rig.server.brain = lambda body: HttpStatus(400) if Seen(body).job == "Skim" else faithful(body)
    assert rig.run(PERU) == ["failed"]
    [path] = (settings.home / "checkpoints").glob("*.sqlite")
    if damage:
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(damage)
    else:
        path.write_bytes(b"not a database" * 500)
    rig.server.brain = faithful
    assert rig.run(PERU) == ["Lima"]
    assert "damaged" in capsys.readouterr().err


@pytest.mark.parametrize(
    "junk", ["'{\"answer'", '\'{"status": "answered"}\'', "CAST(x'ff' AS TEXT)"]
)
@ON_SQLITE
def test_a_damaged_result_costs_that_task_alone(rig, settings, capsys, junk):
    rig.run(MALI, CHILE)
    with closing(sqlite3.connect(settings.home / "results.sqlite")) as database, database:
        database.execute(f"UPDATE results SET result = {junk} WHERE result LIKE '%abstained%'")
    assert rig.run(MALI, CHILE, skip_abstained=True) == ["abstained", "Santiago"]
    assert (
        rig.planned() == ["Mali"]
        and "Mali: Its stored result is damaged" in capsys.readouterr().err
    )


def assignment_with(tmp_path, **fields):
    (tmp_path / "t").write_text(json.dumps({"task_id": "a", "question": "q", **fields}))
    [assignment] = read_assignments(tmp_path / "t")
    return assignment


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, "x") for name in ("document", "source", "sources", "pdf", "Level", "web")),
        *((name, None) for name in ("documents", "file_name")),
        ("file_name", " "),
    ],
)
def test_a_task_with_no_material_and_an_unclear_field_needs_a_flag(tmp_path, name, value):
    assignment = assignment_with(tmp_path, **{name: value})
    with pytest.raises(UsageError, match=f'"a".*"{name}".*--web or --no-web'):
        assignment.task(None, None)
    assert [assignment.task(flag, None).web for flag in (True, False)] == [True, False]


@pytest.mark.parametrize("material", [{"documents": []}, {"documents": ["x"]}, {"file_name": "t"}])
def test_a_task_with_material_ignores_other_fields_and_keeps_off_the_web(tmp_path, material):
    others = dict.fromkeys(["document_id", "text", "context", "web"], "x")
    nulls = dict.fromkeys(["documents", "file_name", "answers"])
    assert not assignment_with(tmp_path, **nulls | others | material).task(None, None).web


def test_a_bare_question_uses_the_web(tmp_path):
    assert assignment_with(tmp_path, answers=[]).task(None, None).web


@ON_SQLITE
def test_results_of_a_newer_format_are_refused_not_misread(settings):
    ResultsTable(settings.home, "m")
    with closing(sqlite3.connect(settings.home / "results.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(UsageError, match="newer"):
        ResultsTable(settings.home, "m")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n\r\n", "\r"])
def test_a_tasks_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    lines = [
        {"task_id": 1, "question": "Où\u2028ça?"},
        {"task_id": "b", "question": "Q", "documents": ["x"]},
    ]
    path = tmp_path / "tasks.jsonl"
    path.write_bytes(
        newline.join(json.dumps(x, ensure_ascii=False) for x in lines).encode(encoding)
    )
    assert read_assignments(path) == [
        Assignment("1", "Où\u2028ça?"),
        Assignment("b", "Q", (Document(text="x"),)),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no task"),
        ('{"task_id": "a"}', "line 1: question"),
        ('{"task_id": "a", "question": "q"}\n{oops', "line 2: Invalid JSON"),
        ('{"task_id": "a", "question": "q"}\n' * 2, "repeated"),
    ],
)
def test_a_bad_tasks_file_names_the_line(tmp_path, text, message):
    (tmp_path / "t").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_entries(tmp_path / "t")


def test_prompts_are_logged_while_langgraph_writes_from_another_thread(settings):
    exchange = Exchange(role="plan", model="m", messages=[], reply="", usage=Usage())
    config = {"configurable": {"thread_id": "k", "checkpoint_ns": "", "checkpoint_id": "1"}}
    with settings.results("m").claim("k") as table, open_thread(settings, "k") as (saver, _):
        with ThreadPoolExecutor(1) as pool:
            writes = [pool.submit(saver.put_writes, config, [("a", 1)], str(n)) for n in range(100)]
            for _ in writes:
                table.log("k", exchange)
        assert [it.exception() for it in writes] == [None] * 100
        assert len(table.exchanges("k")) == 100
