import base64
import json
import math
from types import SimpleNamespace

import pytest
from pydantic import SecretStr

from surefoot.cli.check import show_findings
from surefoot.course.checks import all_checks, installation, model, speed
from surefoot.course.checks import web as web_probes
from surefoot.errors import UnreadableFile
from surefoot.readers.media import whisper
from surefoot.readers.media.probes import SHOWN, SPOKEN
from surefoot.sandbox import libraries
from surefoot.sandbox import python as sandbox
from surefoot.settings import DEFAULT_MODEL, ModelSpec
from surefoot.web import chromium, video
from tests.standins.engines import KEY, FakeEngines
from tests.standins.hub import log_in
from tests.standins.ollama import FakeOllama, count_tokens
from tests.standins.web import ENGINES_DOWN, SEARCH, FakeWeb

ALL_SENSES = ("completion", "vision", "audio")
GB = 10**9


def sound_model(body):
    if media := body["messages"][-1].get("images"):
        return SPOKEN if base64.b64decode(media[0]).startswith(b"RIFF") else SHOWN
    if not body.get("format"):
        return "Once upon a time. " * 14
    return {name: field["enum"][1] for name, field in body["format"]["properties"].items()}


@pytest.fixture
def ollama():
    with FakeOllama(sound_model, capabilities=ALL_SENSES) as server:
        yield server


@pytest.fixture
def web():
    with FakeWeb() as server:
        server.page("/weather", "Weather", "<p>The weather is fine.</p>")
        yield server


@pytest.fixture
def engines():
    with FakeEngines() as server:
        server.pages.append(("Weather", "https://a.test/", "Fine."))
        server.work("Weather", page="https://a.test/")
        yield server


@pytest.fixture
def run(settings, ollama, web, engines, hub, login_folder, monkeypatch, capsys):
    """The command-line test runs the real sandbox and browser, and loads every package."""
    log_in(login_folder)
    hub.files["2023/validation/metadata.parquet"] = b"PAR1"
    monkeypatch.setattr(installation, "PACKAGES", ("json",))
    monkeypatch.setattr(model, "free_memory", lambda: 16 * GB)
    monkeypatch.setattr(speed, "TOO_MANY_MINUTES", math.inf)
    monkeypatch.setattr(whisper, "installed", lambda: True)
    monkeypatch.setattr(whisper, "transcribe", lambda *_: SPOKEN)
    monkeypatch.setattr(libraries, "installed", lambda: {"sympy": "1", "chess": "1"})
    monkeypatch.setattr(chromium, "installed", lambda: True)
    monkeypatch.setattr(chromium, "run", lambda *_: "It ran.")
    probe_video = web_probes._video
    monkeypatch.setattr(web_probes, "_video", lambda: "It loads.")
    monkeypatch.setattr(sandbox, "run_python", lambda *_: sandbox.Execution("5050", None, []))

    def problems(contact="ada@example.org", quick=True, **changes):
        addresses = web.settings(contact=contact, **engines.addresses())
        changes = {"ollama_host": ollama.url, "web": addresses} | changes
        found = all_checks.findings(settings.model_copy(update=changes), yes=False, quick=quick)
        ready = show_findings(found, as_json=True)
        report = json.loads(capsys.readouterr().out)
        assert len(report["checks"]) == 20
        problems.lines = {it["name"]: it["detail"] for it in report["checks"]}
        assert ready == report["ok"] == all(it["status"] != "failed" for it in report["checks"])
        lines = [it for it in report["checks"] if it["status"] not in ("ok", "skipped")]
        return {it["name"]: f"{it['status']}: {it['detail']}" for it in lines}

    def without_extras():
        monkeypatch.setattr(web_probes, "_video", probe_video)
        monkeypatch.setattr(video, "can_watch", lambda: False)
        monkeypatch.setattr(libraries, "installed", lambda: {"sympy": "1"})
        for extra in (whisper, chromium):
            monkeypatch.setattr(extra, "installed", lambda: False)

    problems.without_extras = without_extras
    return problems


def assert_found(problems, status, **fixes):
    assert problems.keys() == fixes.keys()
    for name, fix in fixes.items():
        assert problems[name].startswith(status) and fix in problems[name]


def test_a_sound_set_up_passes_by_real_requests(run, ollama):
    assert run() == {}
    assert [bool(body["messages"][-1].get("images")) for body in ollama.requests] == [0, 0, 0, 1, 1]


def test_a_server_that_ignores_schemas_and_media_fails_each_probe(run, ollama, monkeypatch):
    monkeypatch.setattr(whisper, "installed", lambda: False)
    ollama.brain = lambda body: "Grass is green, and a goat has four legs."
    assert_found(run(), "failed", json="schema", vision="ROLES__VISION", audio="AUDIO_TRANSPORT")


def test_a_small_text_model_and_no_login_are_only_warnings(run, ollama, login_folder, monkeypatch):
    monkeypatch.setattr(whisper, "installed", lambda: False)
    ollama.capabilities, ollama.context_length = ("completion",), 4096
    (login_folder / "token").unlink()
    assert_found(
        run(hf_username=None),
        "warning",
        context="longer context",
        vision="ROLES__VISION",
        audio="`whisper` extra",
        dataset="hf auth login",
        identity="HF_USERNAME",
    )


def test_whisper_must_hear_the_clip_when_the_model_cannot(run, ollama, monkeypatch):
    ollama.capabilities = ("completion", "vision")
    monkeypatch.setattr(whisper, "installed", lambda: True)
    monkeypatch.setattr(whisper, "transcribe", lambda *_: "the yellow widow is open in the morning")
    assert run() == {}
    monkeypatch.setattr(whisper, "transcribe", lambda *_: "Thanks for watching!")
    assert_found(run(), "failed", audio="SUREFOOT_WHISPER_MODEL")


def test_all_that_the_tasks_need_is_named_with_one_command_to_install_it(run):
    run.without_extras()
    extras = dict.fromkeys(["audio", "sandbox", "browser", "video"], "uv sync --extra course")
    assert_found(run(contact=None), "warning", wikipedia="SUREFOOT_WEB__CONTACT", **extras)


def test_a_model_and_whisper_stand_in_for_each_other(run, ollama, monkeypatch):
    ollama.brain = lambda body: sound_model(body) if "Transcribe" not in str(body) else "I can't."
    assert_found(run(), "warning", audio="Whisper hears in its place")

    def not_downloaded(*_):
        raise UnreadableFile("Pass --yes to agree.")

    monkeypatch.setattr(whisper, "transcribe", not_downloaded)
    assert_found(run(), "failed", audio="--yes")
    ollama.brain = sound_model
    assert_found(run(), "warning", audio="--yes")


def test_a_wrong_key_is_found_although_another_engine_answers(run, engines):
    good, wrong = SecretStr(KEY), SecretStr("wrong")
    assert run(brave_api_key=good, tavily_api_key=good, openalex_api_key=good) == {}
    assert engines.asked() == ["brave", "tavily", "openalex"]
    problems = run(tavily_api_key=wrong, openalex_api_key=wrong)
    assert_found(problems, "warning", search="TAVILY_API_KEY", papers="OPENALEX_API_KEY")


def test_wikipedia_alone_is_a_warning(run, web):
    web.article("Weather", "<p>The weather.</p>", listed=False)
    web.fail(SEARCH, ENGINES_DOWN)
    assert_found(run(), "warning", search="Only Wikipedia")


def test_a_missing_model_and_an_old_or_absent_ollama_are_told_apart(run, ollama):
    ollama.models = set()
    assert_found(run(), "failed", model="cannot pull")
    ollama.version = "0.20.0"
    assert_found(run(), "failed", ollama="install a current Ollama")
    ollama.close()
    assert_found(run(), "failed", ollama="OLLAMA_HOST")


def test_an_ollama_too_old_for_the_model_fails_it_before_any_download(run, ollama):
    ollama.models, ollama.version = set(), "0.24.0"
    assert_found(run(quick=False), "failed", model="--model gemma4:e4b")
    assert not ollama.pulls and "needs a model" in run.lines["suitability"]


@pytest.mark.parametrize(
    ("free", "instead"),
    [(6, "--model gemma4:e2b-it-qat"), (4, "--model qwen3:4b-instruct"), (2, "another server")],
)
def test_a_model_too_large_for_the_memory_is_told_before_its_download(
    run, ollama, monkeypatch, free, instead
):
    ollama.models, ollama.library = set(), {DEFAULT_MODEL: [6 * GB]}
    monkeypatch.setattr(model, "free_memory", lambda: free * GB)
    problems = run()
    assert list(problems) == ["memory", "model"] and "--yes" in problems["model"]
    assert f"needs about 7.1 GB, but only {free}.0 GB" in problems["memory"]
    assert instead in problems["memory"]


def test_the_smaller_model_is_one_that_this_ollama_loads(run, ollama, monkeypatch):
    ollama.version, ollama.sizes = "0.24.0", {"new:1": 9 * GB}
    ollama.models, ollama.library = set(), {"new:1": [500]}
    monkeypatch.setattr(model, "free_memory", lambda: 8 * GB)
    assert_found(run(model=ModelSpec(name="new:1")), "warning", memory="--model qwen3:4b-instruct")


def test_a_model_that_is_loaded_needs_no_further_memory(run, monkeypatch):
    assert run() == {}
    monkeypatch.setattr(model, "free_memory", lambda: GB)
    assert run() == {}


@pytest.mark.parametrize(
    ("slowness", "rates", "time", "status"),
    [
        (1, "50 tokens a second and writes 10.0", "44 minutes", None),
        (10, "5 tok", "7.3 hours", "warning"),
    ],
)
def test_the_measured_speed_gives_the_time_of_twenty_tasks(
    run, ollama, monkeypatch, slowness, rates, time, status
):
    clock = SimpleNamespace(now=0, perf_counter=lambda: clock.now)

    def brain(body):
        is_reading = body["options"]["num_predict"] == 1
        clock.now += slowness * (count_tokens(body["messages"]) / 50 if is_reading else 6.4)
        return sound_model(body)

    ollama.brain = brain
    monkeypatch.setattr(speed, "time", clock)
    monkeypatch.setattr(speed, "TOO_MANY_MINUTES", 180)
    assert_found(run(), status, **({"speed": "GPU"} if status else {}))
    assert f"reads {rates}" in run.lines["speed"] and f"about {time}" in run.lines["speed"]


def test_a_model_that_always_thinks_is_said_to_be_slower(run):
    assert_found(run(model=ModelSpec(name="gpt-oss:20b")), "warning", speed="thinks before")


def test_one_failure_hides_no_other(run, scoring, web, monkeypatch, tmp_path):
    monkeypatch.setattr(installation, "PACKAGES", ("json", "absent_package"))
    monkeypatch.setattr(sandbox, "run_python", lambda *_: sandbox.Execution("", "trap", []))
    web.fail(SEARCH, ENGINES_DOWN, times=99)
    scoring.faults["questions"] = [503] * 9
    (tmp_path / "file").touch()
    assert_found(
        run(home=tmp_path / "file"),
        "failed",
        dependencies="absent_package",
        home="SUREFOOT_HOME",
        sandbox="trap",
        search="SEARXNG_URL",
        scoring="wake it",
    )


def test_saved_questions_turn_an_outage_into_a_warning(run, scoring):
    run()
    scoring.close()
    assert_found(run(), "warning", scoring="saved questions")
