import json
from contextlib import nullcontext

import pytest

from surefoot.cli.evaluation import evaluate
from surefoot.errors import UsageError
from surefoot.results import Result, Usage
from surefoot.results.table import ResultsTable
from surefoot.runs.batch import Batch, Options
from surefoot.runs.tasks import read_assignments
from surefoot.settings import ModelSpec
from tests.standins.hub import FakeHub, log_in
from tests.standins.scoring import Problem

TASKS = [
    {"task_id": "a", "question": "say Oslo", "answers": ["oslo", "label-one"]},
    {"task_id": "b", "question": "abstain", "answers": ["label-two"]},
    {
        "task_id": "c",
        "question": "say Bergen",
        "answers": [],
        "documents": [],
        "support_titles": ["label-three"],
    },
]


class Parrot:
    """Does as each question says, and keeps the tasks that it was given."""

    def __init__(self):
        self.tasks = []
        self.opened = 0
        self.broken = set()

    def open(self):
        self.opened += 1
        return nullcontext(self)

    def answer(self, task, **_):
        self.tasks.append(task)
        if task.question in self.broken:
            return Result(status="failed", cause="service", reason="Search is down.")
        if task.question == "abstain":
            return Result(status="abstained", cause="no_evidence")
        return Result(answer=task.question[4:], status="answered", usage=Usage(prompt_tokens=10))

    def sharing(self):
        return self

    def forget(self, thread):
        pass


@pytest.fixture
def agent():
    return Parrot()


@pytest.fixture
def file(tmp_path):
    return write(tmp_path / "tasks.jsonl", TASKS)


@pytest.fixture
def run(settings, agent, file, capsys):
    def evaluated(source=file, settings=settings, level=None, limit=None, html=None, **options):
        flags = {"level": level, "limit": limit, "html": html, "options": Options(**options)}
        done = evaluate(settings, agent.open, str(source), as_json=True, **flags)
        return json.loads(capsys.readouterr().out) | {"done": done}

    return evaluated


def write(path, tasks):
    path.write_text("\n".join(map(json.dumps, tasks)), encoding="utf-8")
    return path


def test_a_file_is_scored_and_no_label_reaches_the_agent(run, agent, tmp_path):
    report = run(html=tmp_path / "report.html")
    figures = ["tasks", "answerable", "answered", "right", "wrong", "failed", "prompt_tokens"]
    assert [report[name] for name in figures] == [3, 2, 2, 1, 1, 0, 20]
    assert [result["mark"] for result in report["results"]] == ["right", "abstained", "wrong"]
    assert len(agent.tasks) == 3 and "label-" not in repr(agent.tasks)
    assert "Expected: label-two" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_resumed_eval_redoes_only_what_failed(run, agent):
    agent.broken = {"say Oslo"}
    assert not run()["done"]
    agent.broken, agent.tasks = set(), []
    resumed = run()
    assert resumed["done"] and [task.question for task in agent.tasks] == ["say Oslo"]
    assert run() == resumed and agent.opened == 2


def test_a_forced_eval_keeps_no_old_answer(run, agent):
    assert run()["right"] == 1
    agent.broken = {"say Oslo"}
    forced = run(force=True)
    assert (forced["right"], forced["failed"], len(agent.tasks)) == (0, 1, 6)


def test_a_higher_limit_runs_the_new_tasks_and_a_new_label_runs_none(run, agent, file):
    assert [run(limit=limit)["tasks"] for limit in (2, 3, 1)] == [2, 3, 1]
    write(file, [*TASKS[:2], TASKS[2] | {"answers": ["Bergen"]}])
    assert run()["right"] == 2 and len(agent.tasks) == 3


@pytest.mark.parametrize(
    ("changed", "options"),
    [
        ({"model": ModelSpec(name="other")}, {}),
        ({"num_ctx": 4096}, {}),
        ({}, {"budget": 5}),
        ({}, {"web": False}),
        ({}, {"variant": "trial"}),
    ],
)
def test_runs_of_different_settings_are_kept_apart(run, agent, settings, changed, options):
    for _ in range(2):
        run(limit=1)
        run(limit=1, settings=settings.model_copy(update=changed), **options)
    assert len(agent.tasks) == 2


def test_an_eval_does_not_answer_for_run(run, settings, file):
    run()
    table = ResultsTable(settings.home, settings.profile)
    assert len(Batch(table, str(file), read_assignments(file), Options()).to_do) == 3


@pytest.mark.parametrize(
    ("task", "flags", "words"),
    [
        ({"answers": None}, {}, "has no `answers`"),
        ({"file_name": "./tasks.jsonl"}, {}, "would show the agent the labels"),
        ({}, {"level": 1}, "no levels"),
        ({}, {"limit": 0}, "at least 1"),
        ({}, {"only": ["z"]}, 'id "z"'),
    ],
)
def test_bad_input_is_refused_before_a_model_starts(run, agent, file, task, flags, words):
    write(file, [TASKS[0] | task])
    with pytest.raises(UsageError, match=words):
        run(**flags)
    assert not agent.opened


def test_gaia_is_scored_by_level_under_its_own_rule(run, agent, monkeypatch, tmp_path):
    problems = [
        Problem("one", "say 72.5", "72.50", "one.txt", b"notes"),
        Problem("two", "say the harbour", "harbour"),
        Problem("far", "say elm", "elm", "far.txt", b"notes", level=3),
    ]
    with FakeHub(validation=problems) as hub:
        hub.patch(monkeypatch, tmp_path / "login")
        log_in(tmp_path / "login")
        report = run("gaia", level=1)
    assert [result["mark"] for result in report["results"]] == ["right", "wrong"]
    assert (report["gaia_right"], report["course_right"]) == (1, 0)
    assert hub.downloads() == ["metadata.parquet", "one.txt"]
    assert all(task.benchmark and task.web for task in agent.tasks)
    assert "72.50" not in repr(agent.tasks)
