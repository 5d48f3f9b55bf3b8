"""A stand-in model that reads "Label: value" lines, and the ways to run Surefoot against it."""

import re

import pytest

from surefoot import Client
from tests.standins.ollama import FakeOllama


class Clerk:
    """For a field `total` it copies what follows "Total:" in the passage. As a validator it says
    yes if the evidence holds the answer. `lies` maps a field to what it says whatever it sees."""

    def __init__(self):
        self.lies, self.prompts, self.on_request = {}, [], lambda body: None

    def __call__(self, body):
        prompt = body["messages"][-1]["content"]
        self.prompts.append(prompt)
        if (reply := self.on_request(body)) is not None:
            return reply
        if schema := body.get("format"):
            return {name: self.value(name, prompt, it) for name, it in schema["properties"].items()}
        if "Proposed answer:" in prompt:
            evidence, _, asked = prompt.partition("\n\nQuestion:")
            answer = re.search("Proposed answer: (.*)", asked)[1]
            return "Yes" if all(it in evidence for it in answer.split("; ")) else "No"
        return "Yes" if prompt.startswith("1. ") else "unknown"

    def readings(self):
        return [it for it in self.prompts if "JSON" in it]

    def value(self, name, prompt, shape):
        if name in self.lies:
            return self.lies[name]
        material = prompt.rpartition("\n\n")[0]
        if not (found := re.search(rf"(?im)^(?:… )?{name}: (.*?)\.?$", material)):
            return None
        return found[1].split(", ") if "array" in str(shape) else found[1]


@pytest.fixture
def clerk(isolated, monkeypatch):
    clerk = Clerk()
    with FakeOllama(clerk) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        yield clerk


@pytest.fixture
def client(clerk):
    with Client() as client:
        yield client


@pytest.fixture
def folder(tmp_path):
    """Writes each keyword as a text file."""
    path = tmp_path / "bills"
    path.mkdir()

    def write(**texts):
        for name, text in texts.items():
            (path / f"{name}.txt").write_text(text, encoding="utf-8")
        return path

    return write
