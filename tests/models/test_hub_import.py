import hashlib
import json

import pytest
from huggingface_hub import constants

from surefoot.errors import ModelUnavailable, UsageError
from surefoot.models import downloads
from surefoot.models.hub_import import ollama_tag
from surefoot.models.ollama_store import leftovers_removed
from tests.models.test_chat_template import TURNS
from tests.standins.server import LoopbackServer, Response, as_json

COMMIT = "a" * 40
MODEL = "hf:Org/Name"


class FakeHub(LoopbackServer):
    def __init__(self):
        super().__init__(self._route)
        config = {"chat_template": TURNS, "eos_token": {"content": "<e>"}}
        self.files = {
            "config.json": b"{}",
            "tokenizer_config.json": json.dumps(config).encode(),
            "model.safetensors": b"weights",
            "modeling.py": b"never fetched",
        }
        self.refusal = None
        self.fetched = []

    def _route(self, call):
        if self.refusal:
            return self.refusal
        if "/tree/" in call.path:
            entries = [
                {"type": "file", "path": name, "size": len(data), "oid": _oid(data)}
                for name, data in self.files.items()
            ]
            return as_json(entries)
        if call.path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in self.files]
            return as_json({"id": "Org/Name", "sha": COMMIT, "siblings": siblings})
        name = call.path.rpartition("/")[2]
        if name not in self.files:
            return Response(status=404, headers={"X-Error-Code": "EntryNotFound"})
        if call.method == "GET":
            self.fetched.append(name)
        headers = {"X-Repo-Commit": COMMIT, "ETag": _oid(self.files[name])}
        return Response(self.files[name], headers=headers)


def _oid(data):
    return hashlib.sha1(data).hexdigest()


@pytest.fixture
def hub(monkeypatch, tmp_path, ollama):
    ollama.models = set()
    with FakeHub() as server:
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        yield server


def test_a_model_is_imported_once_with_its_template_and_stop_token(hub, backends, ollama):
    assert backends(model=MODEL)["plan"].name == MODEL
    backends(model=MODEL)
    [recipe] = ollama.created
    assert set(recipe["files"]) == {"config.json", "tokenizer_config.json", "model.safetensors"}
    assert ollama.blobs[recipe["files"]["model.safetensors"]] == b"weights"
    assert "<s>system:" in recipe["template"]
    assert recipe["parameters"] == {"stop": ["<e>"]}


def test_only_the_shards_that_the_index_names_are_fetched(hub, backends):
    index = {"weight_map": {"a": "1.safetensors", "b": "2.safetensors", "c": "2.safetensors"}}
    hub.files |= {"1.safetensors": b"1", "2.safetensors": b"2"}
    hub.files["model.safetensors.index.json"] = json.dumps(index).encode()
    backends(model=MODEL)
    assert [it for it in hub.fetched if it.endswith("tensors")] == [
        "1.safetensors",
        "2.safetensors",
    ]


def test_large_weights_wait_for_consent(hub, backends, monkeypatch):
    monkeypatch.setattr(downloads, "ASK_ABOVE", 3)
    with pytest.raises(UsageError, match="--yes"):
        backends(model=MODEL)
    assert "model.safetensors" not in hub.fetched
    backends(model=MODEL, yes=True)
    assert "model.safetensors" in hub.fetched


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tokenizer_config.json", b"{ }", "not a chat model"),
        ("tokenizer_config.json", b"<html>", "malformed"),
        ("chat_template.jinja", b"{{ messages[0].content }}", "drops, repeats or reorders"),
        ("model.safetensors.index.json", b'{"weight_map": {"a": "../x.safetensors"}}', "malformed"),
    ],
)
def test_an_unusable_model_is_refused_before_its_weights_are_fetched(
    hub, backends, name, content, message
):
    hub.files[name] = content
    with pytest.raises(ModelUnavailable, match=f"{message}.*GGUF"):
        backends(model=MODEL)
    assert "model.safetensors" not in hub.fetched


def test_a_model_without_safetensors_is_refused(hub, backends):
    del hub.files["model.safetensors"]
    with pytest.raises(ModelUnavailable, match="no safetensors"):
        backends(model=MODEL)


@pytest.mark.parametrize(
    ("status", "code", "way_on"),
    [(401, "GatedRepo", "Accept its terms"), (404, "RepoNotFound", "no such"), (403, "", "403")],
)
def test_the_hubs_refusal_is_explained(hub, backends, status, code, way_on):
    hub.refusal = Response(status=status, headers={"X-Error-Code": code})
    with pytest.raises(ModelUnavailable, match=way_on):
        backends(model=MODEL)


def test_an_unreachable_hub_is_explained(hub, backends):
    hub.close()
    with pytest.raises(ModelUnavailable, match="Check the connection"):
        backends(model=MODEL)


@pytest.mark.parametrize("name", ["hf:", "hf:name", "hf:a/b/c", "hf:../b", "hf:a/b c"])
def test_a_malformed_name_is_a_usage_error(name):
    with pytest.raises(UsageError, match="hf:ORG/NAME"):
        ollama_tag(name)


def test_long_names_keep_tags_of_their_own_within_ollamas_limit():
    tags = {ollama_tag(f"hf:org/{'x' * 90}{end}") for end in "ab"}
    assert [len(tag.split("/")[1].split(":")[0]) for tag in tags] == [80, 80]


def test_an_import_removes_only_its_own_unused_files(tmp_path):
    blobs = tmp_path / "ollama-models/blobs"
    manifests = tmp_path / "ollama-models/manifests/host/space/model"
    blobs.mkdir(parents=True)
    manifests.mkdir(parents=True)
    (blobs / "sha256-aa-partial").touch()
    with leftovers_removed(tmp_path):
        (blobs / "sha256-bb").touch()
        (blobs / "sha256-cc").touch()
        (manifests / "v2").write_text('{"layers": [{"digest": "sha256:cc"}]}')
    assert {blob.name for blob in blobs.iterdir()} == {"sha256-aa-partial", "sha256-cc"}
