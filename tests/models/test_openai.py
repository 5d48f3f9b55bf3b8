import json

import pytest

from surefoot.errors import ModelUnavailable, PromptTooLong, UsageError
from surefoot.models.backend import Media, Request
from surefoot.models.huggingface import with_defaults
from surefoot.models.openai.client import api_key, base_url
from surefoot.settings import Settings
from surefoot.stop import Stop
from tests.standins.server import LoopbackServer, Response, as_json

HELLO = Request([("user", "Hello")], 10, {"title": "Greeting", "type": "object"}, logprobs=True)


class Server(LoopbackServer):
    """Not an Ollama: it has /v1 alone."""

    def __init__(self):
        super().__init__(self._route)
        self.listed = []
        self.chats = []
        self.refuse = lambda body: None
        self.text = "hello"

    def _route(self, call):
        if call.path == "/v1/models":
            return as_json({"data": self.listed})
        if call.path != "/v1/chat/completions":
            return Response(status=404)
        self.chats.append(call)
        event = {
            "choices": [{"delta": {"content": self.text}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 1},
        }
        stream = f": ping\r\n\r\ndata:{json.dumps(event, ensure_ascii=False)}\r\n\r\n"
        return self.refuse(call.json()) or Response(stream.encode())


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def backend(server, backends):
    spec = {"name": "org/m", "provider": "openai", "base_url": f"{server.url}/v1/"}
    return lambda **fields: backends(model=spec | fields)["plan"]


def test_the_schema_is_sent_under_its_name(backend, server):
    backend().complete(HELLO, Stop())
    [call] = server.chats
    named = {"name": "Greeting", "schema": HELLO.schema, "strict": True}
    assert call.json()["response_format"] == {"type": "json_schema", "json_schema": named}


def test_a_line_separator_in_the_reply_survives(backend, server):
    server.text = "one\u2028two"
    assert backend().complete(HELLO, Stop()).text == server.text


def test_media_travels_as_content_parts(backend, server):
    model = backend(capabilities=["vision", "audio"])
    for media in (Media("vision", b"\xff\xd8\xff"), Media("audio", b"RIF")):
        model.complete(Request([("user", "What?")], 10, media=media), Stop())
    picture, sound = (call.json()["messages"][0]["content"][0] for call in server.chats)
    assert model.senses == {"vision", "audio"}
    assert picture["image_url"] == {"url": "data:image/jpeg;base64,/9j/"}
    assert sound["input_audio"] == {"data": "UklG", "format": "wav"}


def test_vllm_gives_its_window_and_is_told_not_to_think(backend, server):
    server.listed = [{"id": "org/m", "max_model_len": 4096, "owned_by": "vllm"}]
    model = backend()
    model.complete(HELLO, Stop())
    assert model.window == 4096
    assert server.chats[0].json()["chat_template_kwargs"] == {"enable_thinking": False}


def test_a_prompt_that_the_server_cut_is_noticed(backend):
    with pytest.raises(PromptTooLong, match="cut the prompt"):
        backend().complete(Request([("user", "word " * 200)], 10), Stop())


def test_a_field_that_the_server_refuses_is_not_sent_again(backend, server):
    def refuse(body):
        for field in {"logprobs", "max_tokens"} & set(body):
            return as_json({"error": {"message": f"Unsupported parameter: {field}"}}, 400)
        return None

    server.refuse = refuse
    model = backend()
    assert [model.complete(HELLO, Stop()).text for _ in range(2)] == ["hello", "hello"]
    assert len(server.chats) == 4
    assert server.chats[-1].json()["max_completion_tokens"] == 10


def test_a_server_that_is_down_is_reported_at_once(backend, dead_url):
    with pytest.raises(ModelUnavailable, match="does not answer"):
        backend(base_url=dead_url)


def test_the_key_comes_from_the_environment_then_dotenv(backend, server, tmp_path, monkeypatch):
    with pytest.raises(UsageError, match="needs MY_KEY"):
        backend(api_key_env="MY_KEY")
    (tmp_path / ".env").write_text("MY_KEY=from-file\n")
    backend(api_key_env="MY_KEY").complete(HELLO, Stop())
    monkeypatch.setenv("MY_KEY", "from-environment")
    backend(api_key_env="MY_KEY").complete(HELLO, Stop())
    keys = [call.headers["authorization"] for call in server.chats]
    assert keys == ["Bearer from-file", "Bearer from-environment"]


def test_a_key_that_the_server_quotes_is_not_shown(backend, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-secret")
    server.refuse = lambda _: as_json({"error": {"message": "Wrong key: sk-secret"}}, 401)
    with pytest.raises(ModelUnavailable, match=r"Wrong key: \[key\]"):
        backend(api_key_env="MY_KEY").complete(HELLO, Stop())


@pytest.mark.parametrize(
    "fields",
    [
        {"api_key_env": "sk-secret"},
        {"api_key_env": "BROKEN_KEY"},
        {"base_url": "http://me:secret@127.0.0.1:1/v1"},
        {"base_url": "secret"},
        {"base_url": None},
    ],
)
def test_a_wrong_setting_is_refused_without_showing_a_secret(backend, monkeypatch, fields):
    monkeypatch.setenv("BROKEN_KEY", "secret\nmore")
    with pytest.raises(UsageError) as raised:
        backend(**fields)
    assert "secret" not in str(raised.value)


def test_hf_token_goes_to_hugging_faces_router():
    settings = Settings(hf_token="hf_x", model={"name": "org/m", "provider": "huggingface"})
    assert base_url(with_defaults(settings.model)) == "https://router.huggingface.co/v1"
    assert api_key(with_defaults(settings.model), settings) == "hf_x"


@pytest.mark.parametrize(
    "spec",
    [
        {"provider": "huggingface", "base_url": "https://nothuggingface.co/v1"},
        {"provider": "huggingface", "base_url": "https://huggingface.co.example/v1"},
        {"provider": "huggingface", "base_url": "http://router.huggingface.co/v1"},
        {"provider": "openai", "base_url": "https://a.example/v1", "api_key_env": "HF_TOKEN"},
        {"provider": "openai", "base_url": "https://a.example/v1", "api_key_env": "SAME_TOKEN"},
    ],
)
def test_hf_token_goes_nowhere_else(spec, monkeypatch):
    monkeypatch.setenv("SAME_TOKEN", "hf_x")
    settings = Settings(hf_token="hf_x", model={"name": "org/m", **spec})
    with pytest.raises(UsageError, match="only goes to Hugging Face"):
        api_key(with_defaults(settings.model), settings)


def test_no_key_is_sent_unless_one_is_named(backend, server, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_x")
    backend().complete(HELLO, Stop())
    assert "authorization" not in server.chats[0].headers


def test_the_router_is_pinned_to_a_provider_that_keeps_to_schemas(
    backend, server, monkeypatch, capsys
):
    monkeypatch.setenv("MY_KEY", "key")
    router = {"provider": "huggingface", "api_key_env": "MY_KEY"}
    strict = {"supports_structured_output": True, "context_length": 8192}
    offers = [
        {"provider": "loose", "status": "live"},
        {"provider": "down", "status": "error", **strict},
        {"provider": "strict", "status": "live", **strict},
    ]
    server.listed = [{"id": "org/m", "providers": offers}]
    pinned = backend(**router)
    assert (pinned.name, pinned.window) == ("org/m:strict", 8192)
    assert backend(name="org/m:loose", **router).name == "org/m:loose"
    assert "ignores reply schemas" in capsys.readouterr().err
    offers.pop()
    with pytest.raises(ModelUnavailable, match="org/m:loose"):
        backend(**router)
