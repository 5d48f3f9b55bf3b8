"""The real verbs and the real graph. Only the model is a stand-in."""

import asyncio
import json
import os
import subprocess
import sys

import httpx
from mcp import Client, StdioServerParameters

from tests.service.process import RUNNER, serving
from tests.standins.brains import faithful
from tests.standins.ollama import FakeOllama

EXAMPLE = """{"question": "What is the capital of Peru?", "documents": ["Lima is the capital of \
Peru.", {"title": "Chile", "text": "Santiago is the capital of Chile."}], "trace": false}"""
VAULT = "What is the code of the vault?"
SECRET = "The code of the vault is 73914628."


def test_serve_answers_from_every_kind_of_source_and_keeps_none_of_a_requests(settings, tmp_path):
    with (
        FakeOllama(faithful) as model,
        serving(settings.home, model.url) as served,
        httpx.Client(base_url=served.url, timeout=120, trust_env=False) as client,
    ):

        def ask(question, **fields):
            return client.post("/v1/answer", json={"question": question, **fields})

        reply = client.post(
            "/v1/answer", content=EXAMPLE, headers={"content-type": "application/json"}
        ).json()
        assert (reply["answer"], reply["trace"]) == ("Lima", [])
        assert reply["evidence"][0]["text"] == "Lima is the capital of Peru."

        assert ask("What is the capital of Australia?").json()["answer"] == "Canberra"
        second = ask(VAULT, documents=["Dogs may enter."], web_documents=[SECRET])
        assert second.json()["answer"] == "73914628"
        form = {"data": {"question": VAULT}, "files": {"files": ("memo.txt", SECRET)}}
        uploaded = client.post("/v1/answer/files", **form).json()
        assert uploaded["evidence"][0]["locator"] == "memo.txt, line 1"
        corrupt = client.post("/v1/answer/files", **form | {"files": {"files": ("a.pdf", b"x")}})
        assert corrupt.status_code == 422
        for documents in (None, []):
            forgotten = ask(VAULT, documents=documents)
            assert (forgotten.status_code, forgotten.json()["status"]) == (200, "abstained")

        both = json.loads(EXAMPLE)
        both["questions"] = ["What is the capital of Chile?", both.pop("question")]
        results = client.post("/v1/batch", json=both).json()["results"]
        assert [result["answer"] for result in results] == ["Santiago", "Lima"]

        (tmp_path / "oz.txt").write_text("Emerald City is the capital of Oz.")
        subprocess.run([sys.executable, RUNNER, "index", tmp_path / "oz.txt"], check=True)
        question = {"question": "What is the capital of Oz?"}
        events = client.post("/v1/answer/stream", json=question).text.strip().split("\n\n")
        last = json.loads(events[-1].removeprefix("event: result\ndata: "))
        assert (last["answer"], len(last["trace"])) == ("Emerald City", len(events) - 1)

        follow_up = {"question": "And of Peru?", "earlier": [question | {"answer": "Emerald City"}]}
        model.models = set()
        assert client.post("/v1/follow-up", json=follow_up).status_code == 502
        assert ask(VAULT, documents=[SECRET]).status_code == 502

    output = "".join(served.output)
    kept = b"".join(path.read_bytes() for path in settings.home.rglob("*") if path.is_file())
    assert "sample corpus" in output
    assert "Traceback" not in output
    assert b"73914628" not in kept + output.encode()


def test_mcp_answers_through_the_graph():
    async def ask(model):
        server = StdioServerParameters(
            command=sys.executable,
            args=[str(RUNNER), "mcp"],
            env=os.environ | {"OLLAMA_HOST": model.url},
        )
        async with Client(server, read_timeout_seconds=120) as client:
            return await client.call_tool("ask", json.loads(EXAMPLE))

    with FakeOllama(faithful) as model:
        assert asyncio.run(ask(model)).structured_content["answer"] == "Lima"
