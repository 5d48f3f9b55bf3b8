import json
import os
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from tests.standins.agent import ROOT, command, surefoot
from tests.standins.brains import Seen, faithful, saying
from tests.standins.ollama import Stall

PERU = "What is the capital of Peru?"
ATLAS = ["Lima is the capital of Peru.", "Santiago is the capital of Chile."]


@pytest.fixture
def tasks(tmp_path):
    path = tmp_path / "tasks.jsonl"
    path.write_text(json.dumps({"task_id": "peru", "question": PERU, "documents": ATLAS}))
    return path


def test_ask_prints_a_cited_answer_or_abstains_with_its_own_exit_code(ollama, tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text("# Atlas\n\nLima is the capital\nof Peru. \x1b[2J")
    asked = surefoot("ask", PERU, "--file", notes)
    assert (asked.returncode, asked.stdout.splitlines()[0]) == (0, "Lima")
    assert "notes.md, line 3" in asked.stdout and "\x1b" not in asked.stdout + asked.stderr
    explained = surefoot("explain", asked.stderr.split()[-1]).stdout
    assert "skim" in explained and "lookahead" in explained
    missed = surefoot("ask", "What is the capital of Mali?", "--file", notes, "--json")
    assert (missed.returncode, json.loads(missed.stdout)["status"]) == (3, "abstained")


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no line break in a file's name")
def test_a_line_break_in_a_files_name_starts_no_line_in_the_terminal(ollama, tmp_path):
    (notes := tmp_path / "notes\nForged evidence.txt").write_text(ATLAS[0])
    asked = surefoot("ask", PERU, "--file", notes)
    ran = [asked, surefoot("explain", asked.stderr.split()[-1]), surefoot("index", notes)]
    notes.unlink()
    ran.append(surefoot("search", "Lima"))
    assert "    - notes Forged evidence.txt" in asked.stdout and "Forged" in ran[-1].stderr
    assert not [it for it in ran if "\nForged" in it.stdout + it.stderr]


@pytest.mark.parametrize("verb", [["run", "--tasks"], ["eval"]])
def test_an_unclear_field_stops_a_list_before_any_task_runs(ollama, tasks, verb):
    task = {"question": PERU, "answers": ["Lima"]}
    lines = [task | {"task_id": "a", "documents": ATLAS}, task | {"task_id": "b", "pdf": "a.pdf"}]
    tasks.write_text("\n".join(map(json.dumps, lines)))
    refused = surefoot(*verb, tasks)
    assert (refused.returncode, ollama.requests) == (2, []) and '"pdf"' in refused.stderr
    assert "2 pending" in surefoot("status", "--tasks", tasks).stdout
    assert surefoot(*verb, tasks, "--no-web").returncode == 0


COUNTING_READS = """
import sys, runner
sys.addaudithook(lambda event, values: event == "open" and print("opened", values[0]))
runner.main()
"""


def test_ask_reads_each_attached_file_once(ollama, tmp_path):
    (folder := tmp_path / "atlas").mkdir()
    paths = [tmp_path / "peru.txt", folder / "chile.txt"]
    for path, text in zip(paths, ATLAS, strict=True):
        path.write_text(text)
    arguments = ["-c", COUNTING_READS, "ask", PERU, "--file", paths[0], "--file", folder]
    ran = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True)
    assert ran.returncode == 0
    assert [ran.stdout.count(f"{os.sep}{path.name}\n") for path in paths] == [1, 1]


def test_a_kill_during_each_operation_repeats_only_that_one(ollama, tasks):
    def erring(body):
        seen = Seen(body)
        return saying(seen, "Santiago", [2]) if seen.job == "Skim" else faithful(body)

    ollama.brain = erring
    whole = json.loads(surefoot("--all", "--tasks", tasks, "--json", "--model", "other").stdout)[0]
    calls, seen = len(ollama.requests), Counter()

    def deadly(body):
        seen[key := json.dumps(body)] += 1
        if seen[key] == 1:
            process.kill()
        return erring(body)

    ollama.brain = deadly
    for _ in range(calls + 1):
        process = subprocess.Popen(command("--all", "--tasks", tasks), stdout=subprocess.PIPE)
        process.communicate(timeout=120)
    [resumed] = json.loads(surefoot("status", "--json").stdout)
    assert process.returncode == 0 and list(seen.values()) == [2] * calls
    assert (resumed["answer"], resumed["evidence"], resumed["cost"]) == (
        "Lima",
        whole["evidence"],
        whole["cost"],
    )


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_cleanly_and_leaves_the_task_pending(ollama, tasks):
    waiting = threading.Event()
    ollama.brain = lambda _: waiting.set() or Stall()
    process = subprocess.Popen(
        command("run", "--tasks", tasks),
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    assert waiting.wait(120)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert json.loads(surefoot("status", "--json").stdout)[0]["status"] == "pending"


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["ask", " "], 2, "empty"),
        (["ask", PERU, "--file", "nowhere.txt"], 1, "nowhere.txt"),
        (["run", "--tasks", "nowhere.jsonl"], 2, "nowhere.jsonl"),
        (["explain", "nothing"], 2, "no task"),
        (["index", "--forget", "notes", "--list"], 2, "--forget or --list, not both"),
    ],
)
def test_bad_input_gets_its_cause_and_no_traceback(arguments, code, message):
    ran = surefoot(*arguments)
    assert (ran.returncode, ran.stdout) == (code, "")
    assert message in ran.stderr and "Traceback" not in ran.stderr


def test_status_loads_no_graph_and_the_home_is_private(tasks, settings):
    timed = [sys.executable, "-X", "importtime", *command("status", "--tasks", tasks)[1:]]
    ran = subprocess.run(timed, capture_output=True, text=True)
    assert "pending" in ran.stdout and "langgraph" not in ran.stderr and "httpx" not in ran.stderr
    assert (settings.home / ".gitignore").read_text() == "*\n"
    assert os.name == "nt" or settings.home.stat().st_mode & 0o077 == 0
