import json

import pytest

from surefoot.course.assignments import gaia_assignments, gaia_suite, gaia_task_ids
from surefoot.course.export import export
from surefoot.errors import SurefootError, UnreadableFile, UsageError
from surefoot.results import Result, Step
from tests.standins.hub import log_in


@pytest.fixture
def published(hub, problems, login_folder):
    hub.publish("test", problems)
    log_in(login_folder)


@pytest.mark.parametrize("level_type", ["VARCHAR", "BIGINT"])
def test_a_level_picks_its_tasks_and_fetches_only_their_files(
    settings, hub, problems, login_folder, level_type
):
    hub.publish("validation", problems, level_type)
    log_in(login_folder)
    assert gaia_task_ids(settings, "validation", 2) == ["gated"]
    assert len(gaia_assignments(settings, "validation", 2)) == 3
    assert hub.downloads() == ["metadata.parquet", "gated.pdf"]


def test_runs_of_two_levels_add_up_in_the_export(settings, published, store, tmp_path, capsys):
    step = Step(node="plan", operation="plan", summary="One fact.")
    signed = Result(answer="Inés\u2028", status="answered", trace=[step])
    guess = Result(status="abstained", reason="Not found.", best_guess="12")
    store(gaia_suite("test"), gaia_assignments(settings, "test", 2), gated=signed)
    store(gaia_suite("test"), gaia_assignments(settings, "test", 1), served=guess)

    export(settings, tmp_path / "out.jsonl", include_guesses=False)
    lines = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line) for line in lines] == [
        {"task_id": "plain", "model_answer": "", "reasoning_trace": ""},
        {"task_id": "served", "model_answer": "", "reasoning_trace": "Not found."},
        {"task_id": "gated", "model_answer": "Inés\u2028", "reasoning_trace": "plan: One fact."},
    ]
    export(settings, None, include_guesses=True)
    printed = capsys.readouterr().out.splitlines()
    assert [json.loads(line)["model_answer"] for line in printed] == ["", "12", "Inés\u2028"]


def test_an_export_of_another_suite_warns_and_of_nothing_fails(settings, published, store, capsys):
    with pytest.raises(SurefootError, match="run --gaia test"):
        export(settings, None, include_guesses=False)
    store(gaia_suite("validation"), gaia_assignments(settings, "test", None))
    export(settings, None, include_guesses=False)
    assert "accepts only the test split" in capsys.readouterr().err
    with pytest.raises(UsageError, match="Cannot write"):
        export(settings, settings.home / "absent" / "out.jsonl", include_guesses=False)


def test_a_split_that_was_fetched_needs_the_hub_no_more(settings, hub, published):
    before = gaia_assignments(settings, "test", None)
    hub.close()
    assert gaia_assignments(settings, "test", None) == before


def test_wrong_splits_levels_and_tables_are_explained(settings, published):
    with pytest.raises(UsageError, match="validation or test"):
        gaia_assignments(settings, "../train", None)
    with pytest.raises(UsageError, match="no task of level 7"):
        gaia_assignments(settings, "test", 7)
    (settings.home / "gaia" / "test.parquet").write_bytes(b"half a file")
    with pytest.raises(UnreadableFile, match="Delete it"):
        gaia_assignments(settings, "test", None)
