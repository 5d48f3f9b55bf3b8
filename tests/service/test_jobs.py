import threading

import pytest

from surefoot.runs.shared import open_queue
from tests.standins.agent import scripted
from tests.standins.brains import Seen, faithful

PERU = {"question": "What is the capital of Peru?", "documents": ["Lima is the capital of Peru."]}
ANNA, BO = ({"authorization": f"Bearer {key}"} for key in ("anna", "bo"))


def work(shared, brain):
    from surefoot.runs.worker import Worker

    with scripted(brain) as (agent, _):
        Worker(open_queue(shared), agent, 1, until_done=True).run()


@pytest.fixture(autouse=True)
def impatient(shared, monkeypatch):
    monkeypatch.setattr("surefoot.runs.queue.SILENT_SECONDS", 3)


def kept_text(shared):
    with shared.results().store.transaction() as sql:
        tables = ("work WHERE task IS NOT NULL", "checkpoints", "store", "exchanges", "tasks")
        return sum(sql.execute(f"SELECT count(*) FROM {it}").fetchone()[0] for it in tables)


def test_a_job_outlives_its_server_and_only_its_key_sees_it(serve, shared):
    added = serve(keys=("anna", "bo")).post("/v1/jobs", json=PERU, headers=ANNA)
    assert (added.status_code, added.json()["state"]) == (202, "queued")
    work(shared, faithful)
    client, url = serve(keys=("anna", "bo")), added.headers["location"]
    assert [client.request(m, url, headers=BO).status_code for m in ("GET", "DELETE")] == [404, 404]
    assert client.get(url).status_code == 401
    assert client.delete(url, headers=ANNA).json()["result"]["answer"] == "Lima"
    assert kept_text(shared) == 0


def test_cancelling_a_running_job_deletes_its_inputs_and_no_answer_follows(serve, shared):
    client, cancelled = serve(), threading.Event()
    url = client.post("/v1/jobs", json=PERU).headers["location"]

    def brain(body):
        if Seen(body).job == "Check" and client.get(url).json()["state"] == "running":
            client.delete(url)
            cancelled.set()
        return faithful(body)

    work(shared, brain)
    assert cancelled.is_set() and client.get(url).json()["result"]["cause"] == "cancelled"
    assert kept_text(shared) == 0


@pytest.mark.parametrize("is_finished", [True, False])
def test_erasing_a_job_leaves_nothing_of_it_and_only_its_key_may(serve, shared, is_finished):
    client = serve(keys=("anna", "bo"))
    url = client.post("/v1/jobs", json=PERU, headers=ANNA).headers["location"]
    if is_finished:
        work(shared, faithful)
    erasures = [client.delete(f"{url}/data", headers=key).status_code for key in (BO, ANNA, ANNA)]
    assert erasures == [404, 204, 404] and client.get(url, headers=ANNA).status_code == 404
    with shared.results().store.transaction() as sql:
        for table in ("results", "work"):
            assert sql.execute(f"SELECT * FROM {table}").fetchall() == []


def test_jobs_keep_to_the_limits(serve):
    client = serve(max_jobs=1)
    assert "corpus" in client.post("/v1/jobs", json={"question": "Who?"}).json()["detail"]
    assert client.post("/v1/jobs", json=PERU | {"web": True}).status_code == 422
    assert [client.post("/v1/jobs", json=PERU).status_code for _ in "ab"] == [202, 429]
    assert client.get("/v1/jobs/%00").status_code == 404
    assert "/v1/jobs/{id}" in client.get("/openapi.json").json()["paths"]
