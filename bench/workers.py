"""Real workers on a real Postgres, with a stand-in model that takes 200 ms a request.

python -m bench.workers [--tasks 1000] [--kills 50]
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from collections import Counter, deque
from pathlib import Path

from surefoot.runs.shared import open_queue
from surefoot.settings import Settings
from tests.standins.agent import command, task
from tests.standins.brains import faithful
from tests.standins.ollama import FakeOllama
from tests.standins.postgres import LocalPostgres

SAVES = """
CREATE TABLE saves (key text, at timestamptz DEFAULT clock_timestamp());
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN INSERT INTO saves VALUES (NEW.key); RETURN NEW; END';
CREATE TRIGGER note AFTER INSERT OR UPDATE ON results FOR EACH ROW EXECUTE FUNCTION note()"""


def slow(body: dict) -> object:
    time.sleep(0.2)
    return faithful(body)


class Trial:
    def __init__(self, postgres: LocalPostgres, processes: int, each: int) -> None:
        os.environ["SUREFOOT_DATABASE_URL"] = postgres.new_database()
        self.queue, self._each = open_queue(Settings()), each
        with self.queue.database.connection() as connection:
            connection.execute(SAVES)
        self.workers = [self.start() for _ in range(processes)]
        while self.ask("SELECT count(*) FROM procrastinate_workers")[0][0] < processes:
            time.sleep(0.2)

    def start(self) -> subprocess.Popen:
        return subprocess.Popen(
            command("worker", "--workers", self._each), stderr=subprocess.DEVNULL
        )

    def ask(self, query: str) -> list[tuple]:
        with self.queue.database.transaction() as sql:
            return sql.execute(query).fetchall()

    def add(self, count: int) -> None:
        for code in range(10**6, 10**6 + count):
            asked = task("What is the code of the vault?", f"The code of the vault is {code}.")
            self.queue.add(str(code), asked)

    def finish(self) -> Counter:
        while self.queue.unfinished():
            time.sleep(0.5)
        for worker in self.workers:
            worker.kill()
            worker.wait()
        saves = Counter(key for (key,) in self.ask("SELECT key FROM saves"))
        results = {key: self.queue.table.result(key) for key in saves}
        outcomes = Counter("right" if it.answer == k else it.reason for k, it in results.items())
        return outcomes + Counter({"saved twice": sum(n > 1 for n in saves.values())})


def scaling(postgres: LocalPostgres, processes: int) -> float:
    """Tasks a second, between each worker's second task and its last."""
    trial = Trial(postgres, processes, 1)
    trial.add(14 * processes)
    assert trial.finish() == {"right": 14 * processes}
    times = [at for (at,) in trial.ask("SELECT at FROM saves ORDER BY at")]
    return 10 * processes / (times[12 * processes] - times[2 * processes]).total_seconds()


def kills(postgres: LocalPostgres, tasks: int, count: int) -> None:
    trial, dice, started = Trial(postgres, 3, 4), random.Random(0), time.monotonic()
    trial.add(tasks)
    left = trial.queue.unfinished()
    for kill in range(count):
        while trial.queue.unfinished() > left * (1 - (kill + 1) / (count + 10)):
            time.sleep(0.2)
        victim = trial.workers.pop(dice.randrange(2))
        victim.kill()
        victim.wait()
        trial.workers.append(trial.start())
    outcomes = trial.finish()
    [(hit,)] = trial.ask("SELECT count(*) FROM work WHERE crashes > 0")
    seconds = time.monotonic() - started
    print(f"{tasks} tasks, {count} kills, {hit} tasks hit, {seconds:.0f} s: {dict(outcomes)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=50)
    chosen = parser.parse_args()
    with (
        LocalPostgres(durable=True) as postgres,
        FakeOllama(slow) as model,
        tempfile.TemporaryDirectory() as home,
    ):
        model.requests = deque(maxlen=0)
        folders = dict.fromkeys(("SUREFOOT_HOME", "SUREFOOT_SETTINGS_FOLDER"), str(Path(home)))
        os.environ.update(folders, OLLAMA_HOST=model.url, SUREFOOT_SPECIALISTS="false")
        rates = {count: scaling(postgres, count) for count in (1, 4, 16)}
        for count, rate in rates.items():
            print(f"{count} workers: {rate:.2f} tasks/s, {rate / count / rates[1]:.0%} of linear")
        kills(postgres, chosen.tasks, chosen.kills)


if __name__ == "__main__":
    main()
