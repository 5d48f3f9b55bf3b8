import asyncio
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import surefoot
from surefoot.errors import UsageError
from tests.standins.brains import Seen, script, yes
from tests.standins.ollama import FakeOllama
from tests.standins.scholar import reading
from tests.standins.web import FakeWeb

MILL = "The mill was built by Anna Roos."
QUESTION = "Who built the mill?"
MILLER = script(Skim=reading(r"built by (\w+ \w+)"), Check=yes(1))


@pytest.fixture
def web(monkeypatch):
    with FakeWeb() as web:
        web.page("/mill", "The mill", f"<p>{MILL}</p>")
        for name, value in web.environment().items():
            monkeypatch.setenv(name, value)
        yield web


@pytest.fixture
def model(monkeypatch, web):
    with FakeOllama(MILLER) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        yield server


@pytest.fixture
def client(model):
    with surefoot.Client() as client:
        yield client


def test_material_may_come_in_any_natural_shape(client, tmp_path, capsys):
    (path := tmp_path / "mill.txt").write_text(MILL)
    for options in (
        {"files": path},
        {"files": [str(path)]},
        {"files": tmp_path.glob("*.txt")},
        {"files": surefoot.Attachment("mill.txt", MILL.encode())},
        {"documents": MILL},
        {"documents": surefoot.Document(text=MILL)},
        {"documents": [{"title": "Mill", "text": MILL}]},
    ):
        assert client.ask(QUESTION, **options).answer == "Anna Roos"
    assert capsys.readouterr().out == ""
    assert not [it for it in (tmp_path / "home").rglob("*") if it.is_file()]


def test_the_web_is_on_only_when_no_material_is_named(client, web):
    assert client.ask(QUESTION, files=[]).status == "abstained"
    assert client.ask(QUESTION, documents=[]).status == "abstained"
    assert not web.requests
    assert client.ask(QUESTION).answer == "Anna Roos"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"file": "a.txt"}, "The options are files"),
        ({"effort": "max"}, "'low', 'normal' or 'high'"),
        ({"web": "no"}, "boolean"),
        ({"documents": None}, "`documents` is None.*web=True or web=False"),
        ({"files": "absent.txt"}, "absent.txt"),
    ],
)
def test_a_slip_is_named_before_any_model_starts(options, message):
    with pytest.raises(surefoot.SurefootError, match=message):
        surefoot.ask(QUESTION, **options)


def test_an_unknown_setting_is_refused():
    with pytest.raises(UsageError, match="numctx"):
        surefoot.Client(numctx=4096)


def test_steps_stream_before_the_result_also_in_a_running_loop(client):
    async def notebook():
        events = [it async for it in client.astream(QUESTION, documents=MILL)]
        together = await asyncio.gather(*(client.aask(QUESTION, documents=MILL) for _ in range(3)))
        return events, list(client.stream(QUESTION, documents=MILL)), together

    *streams, together = asyncio.run(notebook())
    for *steps, result in streams:
        assert result.answer == "Anna Roos" and steps == result.trace
    assert [it.answer for it in together] == ["Anna Roos"] * 3


@pytest.mark.parametrize("way", ["aask", "astream"])
def test_a_question_in_flight_leaves_the_loops_default_executor_free(way, client, model):
    asked, released = threading.Event(), threading.Event()
    model.brain = lambda body: asked.set() or (released.wait(60) and MILLER(body))

    async def streamed(*arguments, **options):
        return [it async for it in client.astream(*arguments, **options)][-1]

    async def application():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        ask = client.aask if way == "aask" else streamed
        question = asyncio.create_task(ask(QUESTION, documents=MILL))
        while not (asked.is_set() or question.done()):
            await asyncio.sleep(0.01)
        await asyncio.wait_for(asyncio.to_thread(released.set), 30)
        return await question

    assert asyncio.run(application()).answer == "Anna Roos"


def test_closing_a_stream_stops_the_work(monkeypatch, web):
    jobs = []

    def slow(body):
        jobs.append(Seen(body).job)
        time.sleep(0.3)
        return MILLER(body)

    with FakeOllama(slow) as server, surefoot.Client(ollama_host=server.url) as client:
        stream = client.stream(QUESTION, documents=MILL)
        next(stream)
        stream.close()
    assert "Check" not in jobs


def test_the_tool_takes_the_question_alone_and_carries_the_result(client):
    tool = client.as_tool(documents=iter([MILL]))
    assert list(tool.args) == ["question"]
    call = {"type": "tool_call", "id": "1", "name": tool.name, "args": {"question": QUESTION}}
    for message in (tool.invoke(call), asyncio.run(tool.ainvoke(call))):
        assert message.content.startswith("Anna Roos\nEvidence: The mill")
        assert message.artifact.basis == "quoted"


def test_a_users_own_state_and_graph_are_neither_used_nor_replaced(model, tmp_path, monkeypatch):
    (tmp_path / "graph").mkdir()
    for name in ("state.py", "nodes.py", "graph/__init__.py"):
        (tmp_path / name).write_text("MINE = True")
    (tmp_path / "script.py").write_text(
        "import sys, state, surefoot\n"
        "assert not {'pydantic', 'langgraph'} & set(sys.modules)\n"
        f"print(surefoot.ask({QUESTION!r}, documents={MILL!r}).answer)\n"
        "import graph, nodes\n"
        "assert state.MINE and graph.MINE and nodes.MINE\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(Path(surefoot.__file__).parents[1]))
    ran = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert ran.stdout.strip() == "Anna Roos", ran.stderr
