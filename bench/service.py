"""Load on the real `serve` and the real graph, with an instant stand-in for the model.

    python -m bench.service [--requests 3000] [--clients 64] [--seconds 180]

The service, the stand-in and the clients are three processes on loopback.
"""

import argparse
import http.client
import itertools
import json
import multiprocessing
import statistics
import sys
import tempfile
import time
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

import psutil

from tests.service.process import serving
from tests.standins.brains import faithful
from tests.standins.ollama import FakeOllama

ROUNDS = 10
FLAT_MB = 10
"""The most that memory may grow once the first two rounds have warmed it."""


@dataclass
class Reply:
    status: int
    seconds: float
    right: bool
    retry_after: str | None


def _stand_in(parent: Connection) -> None:
    with FakeOllama(faithful) as model:
        model.requests = deque(maxlen=0)
        parent.send(model.url)
        parent.poll(None)


@contextmanager
def instant_model() -> Iterator[str]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_stand_in, args=(theirs,), daemon=True)
    process.start()
    try:
        yield ours.recv()
    finally:
        process.terminate()


def ask(connection: http.client.HTTPConnection, number: int) -> Reply:
    """All requests ask the same of different documents, so any mix-up gives a wrong answer."""
    code = str(1_000_000 + number)
    documents = [f"The code of the vault is {code}.", "The lobby opens at nine.", "Dogs may enter."]
    body = json.dumps({"question": "What is the code of the vault?", "documents": documents})
    started = time.perf_counter()
    connection.request("POST", "/v1/answer", body.encode(), {"content-type": "application/json"})
    response = connection.getresponse()
    data = response.read()
    right = response.status == 200 and json.loads(data)["answer"] == code
    seconds = time.perf_counter() - started
    return Reply(response.status, seconds, right, response.getheader("retry-after"))


def load(url: str, numbers: range, clients: int, until: float) -> list[Reply]:
    waiting = iter(numbers)

    def client(_: int) -> list[Reply]:
        address = url.removeprefix("http://")
        with closing(http.client.HTTPConnection(address, timeout=120)) as connection:
            in_time = itertools.takewhile(lambda _: time.monotonic() < until, waiting)
            return [ask(connection, number) for number in in_time]

    with ThreadPoolExecutor(clients) as pool:
        return [reply for replies in pool.map(client, range(clients)) for reply in replies]


def steady(home: str, model: str, requests: int, clients: int, seconds: float) -> dict[str, Any]:
    with serving(home, model) as served:
        process = psutil.Process(served.process.pid)
        load(served.url, range(8), 4, time.monotonic() + 60)
        replies: list[Reply] = []
        memory = []
        started, cpu = time.monotonic(), sum(process.cpu_times()[:2])
        for first in range(ROUNDS):
            replies += load(served.url, range(first, requests, ROUNDS), clients, started + seconds)
            memory.append(round(process.memory_info().rss / 1e6, 1))
        elapsed, cpu = time.monotonic() - started, sum(process.cpu_times()[:2]) - cpu
    latencies = [reply.seconds for reply in replies]
    return {
        "requests": len(replies),
        "clients": clients,
        "answers_a_second": round(sum(reply.right for reply in replies) / elapsed, 1),
        "service_cpu_ms_an_answer": round(cpu / len(replies) * 1000, 1),
        "median_seconds": round(statistics.median(latencies), 2),
        "p95_seconds": round(statistics.quantiles(latencies, n=20)[-1], 2),
        "statuses": Counter(reply.status for reply in replies),
        "wrong_answers": sum(reply.status == 200 and not reply.right for reply in replies),
        "memory_mb_by_round": memory,
    }


def overloaded(home: str, model: str, clients: int) -> dict[str, Any]:
    """More clients than there are places."""
    with serving(home, model, workers=2, queue=4) as served:
        until = time.monotonic() + 60
        replies = load(served.url, range(clients * 4), max(clients, 16), until)
        [after] = load(served.url, range(1), 1, until + 60)
    return {
        "statuses": Counter(reply.status for reply in replies),
        "clean": all(r.right or (r.status == 429 and bool(r.retry_after)) for r in replies),
        "recovers": after.right,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=3000)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=180, help="when to stop sending")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, instant_model() as model:
        figures = steady(home, model, options.requests, options.clients, options.seconds)
        beyond = overloaded(home, model, options.clients)
    memory = figures["memory_mb_by_round"]
    targets = {
        "25_answers_a_second": figures["answers_a_second"] >= 25,
        "only_200s": set(figures["statuses"]) == {200},
        "no_mix_ups": figures["wrong_answers"] == 0,
        "flat_memory": memory[-1] - memory[1] <= FLAT_MB,
        "clean_429s": beyond["statuses"][429] > 0 and beyond["clean"] and beyond["recovers"],
    }
    print(json.dumps(figures | {"beyond_the_queue": beyond, "targets": targets}, indent=2))
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
