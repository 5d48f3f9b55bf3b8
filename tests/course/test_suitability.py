"""`check`'s sample tasks, put to agents that behave in known ways and to the real one."""

import csv
import subprocess
import sys
from collections import Counter
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from surefoot import graph_loader
from surefoot.course.checks.sample_tasks import BY_KIND
from surefoot.course.checks.suitability import matches, suitability_findings
from surefoot.errors import BadReply, ModelUnavailable
from surefoot.results import Result
from tests.standins.brains import faithful
from tests.standins.ollama import FakeOllama

LABELS = {it.task: (kind, it.answer) for kind, samples in BY_KIND.items() for it in samples}


@pytest.fixture
def judge(settings, monkeypatch):
    """`reply(kind, label)` gives the agent's answer, None to abstain, or an error to fail with."""

    def findings(reply):
        def answer(task):
            if isinstance(given := reply(*LABELS[task]), Exception):
                return Result.failure(given)
            return Result(status="answered" if given else "abstained", answer=given)

        agent = SimpleNamespace(answer=answer)
        monkeypatch.setattr(graph_loader, "open_agent", lambda *_, **__: nullcontext(agent))
        return {it.name: it for it in suitability_findings(settings, yes=False)}

    return findings


def test_a_model_that_gets_everything_right_suits(judge):
    found = judge(lambda _, label: label)
    assert {it.status for it in found.values()} == {"ok"} and len(found) == 9
    assert "suits Surefoot: 12 of 12 right" in found["suitability"].detail


def test_the_kinds_that_went_wrong_are_named_with_what_happened(judge):
    found = judge(lambda kind, label: {"chain": "Ulvby", "script": None}.get(kind, label))
    assert [name for name, it in found.items() if it.status != "ok"] == ["chain", "script"]
    assert "got Ulvby, not Haldvik" in found["chain"].detail
    assert "got no answer" in found["script"].detail
    assert "1 wrong and 1 unanswered. Weak on: chain, script." in found["suitability"].detail


@pytest.mark.parametrize(
    "reply", [lambda *_: None, lambda _, label: label or "42"], ids=["abstains", "never abstains"]
)
def test_a_model_that_always_or_never_abstains_does_not_suit(judge, reply):
    summary = judge(reply)["suitability"]
    assert summary.status == "warning" and "does not suit" in summary.detail


def test_a_task_that_breaks_is_no_abstention(judge):
    found = judge(lambda _, label: label or BadReply("It was cut off."))
    assert (found["unanswerable"].status, found["suitability"].status) == ("failed", "skipped")
    assert "It was cut off." in found["unanswerable"].detail


def test_the_tasks_stop_when_the_model_is_gone(judge):
    found = judge(lambda kind, label: ModelUnavailable("Gone.") if kind == "chain" else label)
    assert [(name, it.status) for name, it in found.items()] == [
        ("stated fact", "ok"),
        ("suitability", "failed"),
    ]


@pytest.mark.parametrize(
    ("label", "right", "wrong"),
    [
        ("15", ["15%", "15.0", "15 percent"], ["0.15", "150", "-15", "15 or 12", "none"]),
        ("2610000", ["$2,610,000", "2,610 thousand dollars", "$2.61 million"], ["2,610", "$2610"]),
        (
            "Selje viaduct",
            ["The Selje Viaduct."],
            ["Korvel footbridge or Selje viaduct", "viaduct"],
        ),
    ],
)
def test_an_answer_is_judged_by_its_value(label, right, wrong):
    assert [answer for answer in right + wrong if matches(answer, label)] == right


def test_the_labels_of_the_sheet_and_the_script_are_what_code_works_out():
    [script], (total, top) = BY_KIND["script"], BY_KIND["sheet"]
    printed = subprocess.check_output([sys.executable, "-c", script.task.files[0].data.decode()])
    assert printed.decode().strip() == script.answer
    crates = Counter()
    for row in csv.DictReader(total.task.files[0].data.decode().splitlines()):
        crates.update({row["shop"]: int(row["crates"]), row["item"]: int(row["crates"])})
    assert str(crates["pears"]) == total.answer
    assert max(("Alder", "Birch", "Cedar"), key=crates.get) == top.answer


def test_the_real_agent_with_a_model_that_can_only_quote_is_found_wanting(settings):
    with FakeOllama(faithful) as ollama:
        settings.ollama_host = ollama.url
        found = {it.name: it.status for it in suitability_findings(settings, yes=False)}
    assert (found["stated fact"], found["unanswerable"]) == ("ok", "ok")
    assert found["sheet"] == found["word problem"] == found["suitability"] == "warning"
    assert not [path for path in settings.home.rglob("*") if path.is_file()]
