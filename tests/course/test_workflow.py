"""From `check` to a score, through the real command line, graph and sandbox."""

import json
import os
import subprocess
import sys

import pytest

from surefoot.home import CHECKOUT
from surefoot.readers.media.probes import SPOKEN
from tests.standins.brains import Seen, faithful
from tests.standins.hub import TOKEN, log_in
from tests.standins.ollama import FakeOllama
from tests.standins.scoring import Problem
from tests.standins.web import FakeWeb

ON_THE_WEB = "What is the capital of Norvale?"


@pytest.fixture
def problems():
    mill, well = b"The mill was built by Ines Berg.", b"The well was dug in 1871."
    return [
        Problem("web", ON_THE_WEB, "Tarn"),
        Problem("served", "Who built the mill?", "Ines Berg", "served.txt", mill, served=True),
        Problem("gated", "When was the well dug?", "1871", "gated.txt", well),
        Problem("unknown", "Who painted the lighthouse?", "Ola"),
    ]


@pytest.fixture
def surefoot(scoring, hub, problems, login_folder):
    hub.publish("validation", problems)
    with FakeWeb() as web:
        web.page("/weather", "Weather", "<p>The weather is fine.</p>")
        web.page("/norvale", "Norvale", "<p>Tarn is the capital of Norvale.</p>")

        def brain(body):
            seen = Seen(body)
            if body["messages"][-1].get("images"):
                return SPOKEN
            if len(body["messages"]) == 1:
                return "Once upon a time."
            if seen.job == "Sample":
                return {"hue": "green", "limbs": "four"}
            if seen.job == "WebHop":
                return {"known": [], "query": seen.question}
            return faithful(body)

        with FakeOllama(brain, capabilities=("completion", "audio")) as ollama:
            environment = os.environ | hub.environment(login_folder) | web.environment()
            environment |= {
                "OLLAMA_HOST": ollama.url,
                "SUREFOOT_SCORING_URL": scoring.url,
                "HF_USERNAME": "student",
                "SPACE_ID": "student/agent",
            }

            def run(*arguments, code=0):
                done = subprocess.run(
                    [sys.executable, str(CHECKOUT / "runner.py"), *arguments],
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    encoding="utf-8",
                )
                printed = done.stdout + done.stderr
                assert done.returncode == code, printed
                assert "Traceback" not in printed and TOKEN not in printed
                return done

            yield run


def test_a_student_gets_from_check_to_a_score(surefoot, scoring, hub, login_folder):
    checked = surefoot("check", "--quick").stdout
    assert "Ready." in checked and "hf auth login" in checked

    first = {
        task["task_id"]: task for task in json.loads(surefoot("--all", "--json", code=1).stdout)
    }
    assert [task["status"] for task in first.values()] == [
        "answered",
        "answered",
        "failed",
        "abstained",
    ]
    assert "hf auth login" in first["gated"]["reason"]

    log_in(login_folder)
    scoring.faults["questions"] = [503] * 9
    assert "2 to do, 2 done before" in surefoot("--all").stderr
    assert hub.downloads() == ["gated.txt"]
    status = json.loads(surefoot("status", "--json").stdout)
    assert [task["answer"] for task in status] == ["Tarn", "Ines Berg", "1871", None]

    surefoot("submit", code=2)
    assert not scoring.hits("submit")
    assert "Score: 75% (3 right of 3 sent)" in surefoot("submit", "--yes").stdout
    assert TOKEN not in repr(scoring.calls)
