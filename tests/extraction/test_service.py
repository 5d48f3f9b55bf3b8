import asyncio
import base64
import csv
import io
import json
from contextlib import closing

import mcp
import pytest
from fastapi.testclient import TestClient

from surefoot.graph_loader import open_agent
from surefoot.service.access import Access
from surefoot.service.app import create_app
from surefoot.service.lazy import LazyAgent
from surefoot.service.mcp import create_server
from surefoot.service.workers import Workers
from surefoot.settings import Settings
from tests.standins.agent import surefoot

FIELDS = {
    "total": {"type": "number", "question": "What is the total?"},
    "date": {"type": "date", "question": "What is the date?"},
}


@pytest.fixture
def http(clerk):
    settings = Settings()
    agent = LazyAgent(lambda: open_agent(settings, interface="http"))
    with closing(agent), closing(Workers(settings.service)) as workers:
        app = create_app(settings, agent, workers, Access(settings, "127.0.0.1"))
        with TestClient(app, base_url="http://127.0.0.1") as client:
            yield client


def upload(name, text):
    return {"name": name, "data": base64.b64encode(text.encode()).decode()}


def events(http, *files, **more):
    response = http.post("/v1/extract", json={"files": files, "fields": FIELDS, **more})
    assert response.status_code == 200, response.text
    blocks = [it.split("\n") for it in response.text.split("\n\n") if it.startswith("event")]
    return [(name[7:], json.loads(data[6:])) for name, data in blocks]


def test_each_file_has_one_row_and_the_counts_come_last(http, settings):
    *rows, done = events(
        http,
        upload("a.txt", "Total: $12.50\nDate: 03/04/2024"),
        upload("b.txt", "Date: 25/04/2024"),
        upload("c.pdf", "no PDF"),
    )
    cells = {row["file"]: row["cells"] for _, row in rows}
    assert [name for name, _ in rows] == ["row"] * 3
    assert (cells["a.txt"]["total"]["value"], cells["a.txt"]["total"]["unit"]) == (12.5, "$")
    assert cells["a.txt"]["total"]["evidence"][0]["place"]["file"] == "a.txt"
    assert cells["a.txt"]["date"]["value"] == "2024-04-03"
    counts = {"found": 3, "not_found": 1, "unsure": 0, "failed": 2}
    assert done == ("done", {"files": 3, "counts": counts})
    assert not [it for it in settings.home.rglob("*") if it.is_file()]


def test_each_cell_counts_in_the_metrics(http):
    events(http, upload("a.txt", "Total: $12.50"))
    assert "surefoot_latency_seconds_count 2.0" in http.get("/metrics").text


def test_the_rows_can_be_corrected_and_exported(http):
    (_, row), _ = events(http, upload("a.txt", "Total: $12.50"))
    row["cells"]["date"] |= {"value": "2024-05-06", "by_user": True}
    body = {"fields": FIELDS, "rows": [row], "format": "csv"}
    text = http.post("/v1/extract/export", json=body).content.decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text)))[1] == ["a.txt", "12.5", "$", "2024-05-06", ""]
    lines = http.post("/v1/extract/export", json=body | {"format": "jsonl"}).json()
    assert "by the user" in lines["cells"]["date"]["reason"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"fields": {"x": {"type": "money", "question": "?"}}}, "`type` must be one of"),
        ({"fields": "fields.yaml"}, "at least one field"),
        ({"files": []}, "`files` is empty"),
        ({"locale": "xx_YY"}, "no locale"),
    ],
)
def test_a_wrong_request_is_refused_before_any_work(http, clerk, change, said):
    body = {"files": [upload("a.txt", "Total: 1")], "fields": FIELDS} | change
    response = http.post("/v1/extract", json=body)
    assert (response.status_code, clerk.prompts) == (422, [])
    assert said in response.json()["detail"]


def call(**arguments):
    settings = Settings()

    async def main():
        agent = LazyAgent(lambda: open_agent(settings, interface="mcp"))
        with closing(agent), closing(Workers(settings.service)) as workers:
            async with mcp.Client(create_server(settings, agent, workers)) as client:
                return await client.call_tool("extract", {"fields": FIELDS, **arguments})

    return asyncio.run(main())


def totals(result):
    return {it["file"]: it["cells"]["total"]["value"] for it in result.structured_content["rows"]}


def test_the_mcp_tool_makes_a_row_of_each_document(clerk):
    result = call(documents=["Total: 5", {"title": "May", "text": "Total: 7"}])
    assert totals(result) == {"Document 1.txt": 5, "May.txt": 7}


def test_the_mcp_tool_reads_only_files_that_are_indexed(clerk, folder):
    path = folder(a="Total: 5")
    surefoot("index", path)
    folder(b="Total: 7")
    assert totals(call(under=["bills"])) == {"bills/a.txt": 5}
    refused = call(under=[str(path / "b.txt")])
    assert refused.is_error
    assert "Nothing under" in refused.content[0].text
