import json
import os
import socket
import subprocess
import sys
import time
from base64 import b64encode
from pathlib import Path

import httpx
import psutil

from tests.standins.agent import ROOT
from tests.standins.brains import faithful
from tests.standins.ollama import FakeOllama


def test_langgraph_dev_completes_a_run_from_a_question_and_documents(tmp_path):
    # A copy of the configuration, so that the server's state lands outside the checkout.
    config = json.loads((ROOT / "langgraph.json").read_text())
    config["dependencies"] = [str(ROOT)]
    config["graphs"] = {name: str(ROOT / path) for name, path in config["graphs"].items()}
    (tmp_path / "langgraph.json").write_text(json.dumps(config))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (
        FakeOllama(faithful) as ollama,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client,
        (tmp_path / "log").open("w") as log,
    ):
        quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
        server = psutil.Popen(
            [
                Path(sys.executable).with_name("langgraph"),
                "dev",
                "--no-browser",
                "--no-reload",
                "--port",
                str(port),
            ],
            cwd=tmp_path,
            env=os.environ | quiet | {"OLLAMA_HOST": ollama.url},
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        try:
            thread = _new_thread(client, server, tmp_path / "log")
            documents = [
                "Lima is the capital of Peru.",
                {"title": "C", "text": "Santiago is the capital of Chile."},
            ]
            for country, city in [("Peru", "Lima"), ("Chile", "Santiago")]:
                question = {
                    "question": f"What is the capital of {country}?",
                    "documents": documents,
                }
                run = {"assistant_id": "surefoot", "input": question}
                state = client.post(f"/threads/{thread}/runs/wait", json=run).json()
                assert state.get("result", {}).get("answer") == city, state
                assert state["result"]["cost"] == 6
            file = {
                "name": "a.txt",
                "base64": b64encode(b"Quito is the capital of Ecuador.").decode(),
            }
            run["input"] = {"question": "What is the capital of Ecuador?", "files": [file]}
            state = client.post(f"/threads/{thread}/runs/wait", json=run).json()
            assert state["result"]["evidence"][0]["locator"].startswith("a.txt"), state
        finally:
            for process in [*server.children(recursive=True), server]:
                process.kill()
            server.wait()


def _new_thread(client, server, log):
    for _ in range(600):
        assert server.poll() is None, log.read_text()
        try:
            return client.post("/threads", json={}).json()["thread_id"]
        except httpx.ConnectError:
            time.sleep(0.2)
    raise AssertionError(log.read_text())
