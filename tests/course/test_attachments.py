import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import SecretStr

from surefoot.course import gaia
from surefoot.course import scoring as client
from surefoot.course.assignments import COURSE, course_assignments
from surefoot.course.attachments import local_name
from surefoot.course.scoring import Question
from surefoot.errors import UnreadableFile
from surefoot.results import Result
from tests.standins.hub import TOKEN, TOKEN_WITHOUT_ACCESS, log_in
from tests.standins.scoring import ASLEEP, HANG_UP, Problem
from tests.standins.server import Response


def tasks(settings, *only):
    return {a.task_id: a for a in course_assignments(settings, only)}


def content(assignment):
    return assignment.task(None, None).files[0].data


def test_attachments_come_by_both_routes_and_the_answers_stay_behind(settings, hub, login_folder):
    log_in(login_folder)
    found = tasks(settings)
    assert content(found["served"]) == b"n\n5\n7\n"
    assert content(found["gated"]) == b"%PDF-1.7 Ines"
    assert hub.downloads() == ["gated.pdf"]


def test_the_token_goes_to_the_hub_alone_and_is_kept_nowhere(
    settings, scoring, hub, capsys, caplog
):
    caplog.set_level(logging.DEBUG)
    assert not tasks(settings.model_copy(update={"hf_token": SecretStr(TOKEN)}))["gated"].missing
    assert TOKEN in repr(hub.calls)
    assert TOKEN not in repr(scoring.calls) + repr(capsys.readouterr()) + caplog.text
    kept = [path.read_bytes() for path in settings.home.rglob("*") if path.is_file()]
    assert kept and not any(TOKEN.encode() in data for data in kept)


@pytest.mark.parametrize(
    ("token", "words"),
    [
        (None, "needs a Hugging Face login"),
        (TOKEN_WITHOUT_ACCESS, "Accept its terms"),
        ("hf_expired", "refused your token"),
        ("hf_pasted\u200b", "malformed"),
    ],
)
def test_without_access_the_user_is_told_what_to_do_and_may_supply_the_file(
    settings, login_folder, token, words
):
    if token:
        log_in(login_folder, token)
    found = tasks(settings)
    with pytest.raises(UnreadableFile, match=words) as raised:
        content(found["gated"])
    place = settings.home / "attachments" / "gated.pdf"
    assert "hf auth login" in str(raised.value) and str(place) in str(raised.value)
    assert "hf_" not in str(raised.value).replace(str(place), "")
    assert not found["served"].missing

    place.write_bytes(b"%PDF mine")
    assert content(tasks(settings)["gated"]) == b"%PDF mine"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (400, "with 400"),
        (403, "with 403"),
        (429, "too many requests"),
        (500, "with 500"),
        (ASLEEP, "asleep"),
        (HANG_UP, "connection"),
        (Response(b""), "empty"),
        (Response(b'{"error": 1}'), "not a .pdf file"),
    ],
)
def test_a_bad_download_leaves_no_file_and_the_dataset_stands_in(
    settings, scoring, login_folder, fault, words
):
    scoring.faults["files"] = [fault] * 9
    assert words in tasks(settings, "gated")["gated"].missing
    assert not list((settings.home / "attachments").iterdir())
    log_in(login_folder)
    assert content(tasks(settings, "gated")["gated"]) == b"%PDF-1.7 Ines"


def test_a_file_over_the_limit_is_refused_by_both_routes(settings, hub, login_folder, monkeypatch):
    log_in(login_folder)
    monkeypatch.setattr(client, "MAX_FILE_BYTES", 3)
    monkeypatch.setattr(gaia, "MAX_FILE_BYTES", 3)
    assert tasks(settings)["served"].missing.count(" over ") == 2
    assert not hub.downloads()


def test_a_service_that_is_down_is_not_waited_for_once_a_file(settings, scoring, login_folder):
    log_in(login_folder)
    scoring.faults["files"] = [503] * 99
    assert not any(task.missing for task in tasks(settings).values())
    assert {call.path for call in scoring.hits("files")} == {"/files/served"}


@pytest.mark.parametrize("status", [429, 500, 503])
def test_the_hub_is_retried_and_then_named(settings, hub, login_folder, status):
    log_in(login_folder)
    hub.faults = [status] * 7
    assert f"Hub answered {status}" in tasks(settings)["gated"].missing
    assert not tasks(settings)["gated"].missing


def test_a_hub_that_lacks_the_file_or_is_unreachable_is_named(settings, hub, login_folder):
    log_in(login_folder)
    hub.files.clear()
    assert "has no 2023/validation/gated.pdf" in tasks(settings)["gated"].missing
    hub.close()
    assert "Check the network" in tasks(settings)["gated"].missing


def test_an_html_attachment_is_not_taken_for_a_sleeping_space(settings, scoring):
    scoring.problems = [Problem("p", "Title?", "T", "p.html", b"<html>T</html>", served=True)]
    assert content(tasks(settings)["p"]) == b"<html>T</html>"


def test_answers_stand_while_everything_is_down(settings, scoring, hub, login_folder, store):
    log_in(login_folder)
    answer = Result(answer="Ines", status="answered")
    store(COURSE, course_assignments(settings), gated=answer)
    scoring.close()
    hub.close()
    assert store(COURSE, course_assignments(settings))["gated"] == answer
    assert store(COURSE, course_assignments(settings, ["plain"]))["gated"] == answer


def test_one_task_fetches_only_its_own_file(settings, scoring):
    assert len(tasks(settings, "served")) == 3
    assert [call.path for call in scoring.hits("files")] == ["/files/served"]


@pytest.mark.parametrize("name", ["metadata.parquet", "../test/metadata.parquet"])
def test_the_table_of_answers_never_becomes_an_attachment(
    settings, scoring, hub, login_folder, name
):
    log_in(login_folder)
    scoring.problems = [Problem("t", "What?", "x", name)]
    assert tasks(settings)["t"].missing
    assert not hub.calls


def test_odd_names_and_ids_stay_in_the_attachments_folder_and_apart(settings, scoring):
    names = {"../a": "../../a.txt", "b": "/b.txt", "c?": "C:\\c.txt", "d": "x.txt", "e": "x.txt"}
    scoring.problems = [Problem(i, "What?", "x", n, i.encode(), True) for i, n in names.items()]
    for task_id, task in tasks(settings).items():
        assert task.files[0].resolve().parent == (settings.home / "attachments").resolve()
        assert (task.files[0].suffix, content(task)) == (".txt", task_id.encode())


@given(st.text(min_size=1) | st.sampled_from(["con", "..", "NUL"]), st.text(max_size=8))
def test_every_local_name_is_one_portable_file_name(task_id, ending):
    name = local_name(Question(task_id=task_id, question="?", file_name=f"{task_id}.{ending}"))
    assert name.isascii() and name.isprintable() and len(name) < 100
    assert not set(name) & set('/\\:*?"<>|') and not name.endswith((".", " "))
    assert name.partition(".")[0].lower() not in {"", "con", "nul"}
