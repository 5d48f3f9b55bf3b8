import base64
import io

import pytest
from langchain_core.tracers import langchain as tracers
from langsmith.utils import get_env_var

from surefoot.errors import BadReply, ModelError, ModelUnavailable, PromptTooLong, UsageError
from surefoot.models.backend import Media, Request
from surefoot.models.ollama.backend import OllamaBackend
from surefoot.models.ollama.describe import describe_ollama
from surefoot.settings import Settings
from surefoot.stop import Stop
from tests.standins.ollama import CutOff, in_turn
from tests.standins.server import LoopbackServer, Response

HELLO = Request([("user", "Hello")], 10)
CLIP = Media("audio", b"RIFF....WAVE")
GB = 10**9


@pytest.fixture
def answer(monkeypatch):
    def type_in(text):
        terminal = io.StringIO(text)
        terminal.isatty = lambda: True
        monkeypatch.setattr("sys.stdin", terminal)

    return type_in


@pytest.mark.parametrize(("model_limit", "window"), [(8192, 8192), (131072, 16384)])
def test_a_request_fixes_the_window_and_forbids_thinking_and_cutting(
    backends, ollama, model_limit, window
):
    ollama.context_length = model_limit
    backend = backends()["plan"]
    backend.complete(HELLO, Stop())
    [body] = ollama.requests
    assert body["options"]["num_ctx"] == backend.window == window
    assert body["think"] is False
    assert body["truncate"] is False


def test_a_prompt_beyond_the_window_is_refused_rather_than_cut(backends):
    with pytest.raises(PromptTooLong):
        backends(num_ctx=2048)["plan"].complete(Request([("user", "word " * 3000)], 10), Stop())


def test_a_reply_that_reached_its_limit_says_so(backends, ollama):
    ollama.brain = in_turn(CutOff("and so"), "whole")
    backend = backends()["plan"]
    assert [backend.complete(HELLO, Stop()).cut_off for _ in range(2)] == [True, False]


@pytest.mark.parametrize("body", [b"<html>", b"[1]\n", b"{}\n", b""])
def test_a_reply_that_is_not_ollamas_is_a_bad_reply(body):
    with LoopbackServer(lambda _: Response(body)) as server, pytest.raises(BadReply):
        OllamaBackend(server.url, "m", window=2048).complete(HELLO, Stop())


def test_roles_share_one_backend_unless_another_model_is_named(backends):
    models = backends(model="a", roles={"validate": "b", "vision": "b"})
    assert models["plan"] is models["research"] is models["audio"]
    assert models["validate"] is models["vision"]
    assert (models["plan"].name, models["validate"].name) == ("a", "b")


def test_an_inherited_proxy_sees_nothing_meant_for_loopback(backends, monkeypatch):
    seen = []
    with LoopbackServer(lambda call: seen.append(call) or Response(status=502)) as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert backends()["plan"].complete(HELLO, Stop()).text == "hello"
    assert not seen


@pytest.mark.parametrize("chosen", [False, True])
def test_prompts_are_traced_only_by_surefoots_own_setting(backends, monkeypatch, request, chosen):
    tracers_made = []

    def note(*_, **__):
        tracers_made.append(True)
        raise RuntimeError("This tracer goes no further.")

    monkeypatch.setattr(tracers.LangChainTracer, "__init__", note)
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    get_env_var.cache_clear()
    request.addfinalizer(get_env_var.cache_clear)
    backends(tracing=chosen)["plan"].complete(HELLO, Stop())
    assert bool(tracers_made) == chosen


def test_media_never_goes_to_a_model_that_cannot_perceive_it(backends, ollama):
    with pytest.raises(ModelError, match="has no audio"):
        backends()["audio"].complete(Request([("user", "Say?")], 10, media=CLIP), Stop())
    assert not ollama.requests


@pytest.mark.parametrize(
    ("wanted", "heard", "field", "notice"),
    [
        ("images", True, "images", False),
        ("audios", True, "audios", False),
        ("audios", False, "images", True),
    ],
)
def test_sound_goes_in_a_field_that_the_server_hears(
    backends, ollama, capsys, wanted, heard, field, notice
):
    ollama.capabilities = ("completion", "audio", "vision")
    ollama.hears_audios = heard
    backend = backends(audio_transport=wanted)["audio"]
    for media in (CLIP, Media("vision", b"\x89PNG")):
        backend.complete(Request([("user", "Say?")], 10, media=media), Stop())
    sound, picture = (body["messages"][0] for body in ollama.requests[-2:])
    assert sound == {
        "role": "user",
        "content": "Say?",
        field: [base64.b64encode(CLIP.data).decode()],
    }
    assert "images" in picture
    assert ("Sound goes in `images`" in capsys.readouterr().err) == notice


@pytest.mark.parametrize("vram", [0, GB])
def test_the_user_is_told_when_the_model_runs_on_the_cpu_alone(backends, ollama, capsys, vram):
    ollama.vram = vram
    backends(model="untagged")
    assert ("CPU alone" in capsys.readouterr().err) == (vram == 0)


def test_a_small_model_is_pulled_without_a_question(backends, ollama, capsys):
    ollama.models, ollama.library = set(), {"a:1": [GB // 2, 500]}
    backends(model="a:1")
    assert ollama.models == {"a:1"}
    assert "250 MB of 500 MB" in capsys.readouterr().err


@pytest.mark.parametrize("layers", [[6 * GB], [GB * 6 // 10] * 3])
def test_a_large_model_is_not_pulled_unless_the_user_agrees(backends, ollama, answer, layers):
    ollama.models, ollama.library = set(), {"a:1": layers}
    with pytest.raises(UsageError, match=r"\d\.\d GB.*--yes"):
        backends(model="a:1")
    answer("n\n")
    with pytest.raises(UsageError, match="not downloaded"):
        backends(model="a:1")
    assert not ollama.models


@pytest.mark.parametrize("yes", [False, True])
def test_a_large_model_is_pulled_once_agreed(backends, ollama, answer, capsys, yes):
    ollama.models, ollama.library = set(), {"a:1": [6 * GB]}
    answer("" if yes else "y\n")
    assert backends(model="a:1", yes=yes)["plan"].complete(HELLO, Stop()).text == "hello"
    assert "about 6.0 GB" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("cause", "advice"),
    [
        ("pull model manifest: file does not exist", "Check the name"),
        ("412: this model requires a newer version of Ollama", "needs a newer Ollama"),
        ("write blobs: no space left on device", "Free some disk space"),
        ("dial tcp: no such host", "--model tiny"),
    ],
)
def test_a_failed_pull_names_the_cause_and_what_to_do(backends, ollama, cause, advice):
    ollama.models, ollama.library = set(), {"a:1": cause}
    with pytest.raises(ModelUnavailable, match=f"{cause}.*{advice}"):
        backends(model="a:1")


def test_a_cloud_model_is_announced_and_a_disguised_one_refused(backends, ollama, capsys):
    ollama.remote = dict.fromkeys(["big:120b-cloud", "mine:latest"], "https://cloud.example")
    backends(model="big:120b-cloud")
    assert "leave this machine" in capsys.readouterr().err
    with pytest.raises(UsageError, match=r"cloud\.example"):
        backends(model="mine")


def test_a_model_that_cannot_chat_is_refused(backends, ollama):
    ollama.capabilities = ("embedding",)
    with pytest.raises(UsageError, match="not a chat model"):
        backends()


def test_an_address_without_a_provider_is_not_ignored(backends, dead_url):
    with pytest.raises(UsageError, match="provider: openai"):
        backends(model={"name": "a", "base_url": dead_url})


def test_describing_pulls_nothing(ollama):
    ollama.models, ollama.sizes = {"a:latest"}, {"a:latest": 3 * GB}
    facts = describe_ollama(Settings(ollama_host=ollama.url, model="a", roles={"plan": "b"}))
    assert (facts.address, facts.version, facts.will_start) == (ollama.url, "0.40.0", False)
    assert facts.sizes == {"a": 3 * GB, "b": None}
    assert not ollama.pulls


def test_with_no_ollama_running_the_cache_tells_a_models_size():
    settings = Settings(model="a:1", roles={"plan": "b"})
    manifest = settings.cache / "ollama-models/manifests/registry.ollama.ai/library/a/1"
    manifest.parent.mkdir(parents=True)
    manifest.write_text('{"layers": [{"size": 700}, {"size": 20}]}')
    facts = describe_ollama(settings)
    assert (facts.version, facts.will_start) == (None, True)
    assert facts.sizes == {"a:1": 720, "b": None}
