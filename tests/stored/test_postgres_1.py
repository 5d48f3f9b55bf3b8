"""`postgres-1.zip` is a dump of a database that commit e737865 set up and worked on.

It has an answer, an abstention, a waiting task, a task whose model went away just after it had
opened a web page, and two jobs of the service: `finished-job` and `waiting-job`.
"""

from concurrent.futures import ThreadPoolExecutor

import pytest

from surefoot.runs.shared import open_queue
from tests.standins.agent import surefoot
from tests.stored.written import read_today, unpack


@pytest.fixture
def written(shared, tmp_path):
    import psycopg

    tasks = unpack("postgres-1.zip", tmp_path)
    with psycopg.connect(shared.database_url.get_secret_value()) as connection:
        connection.execute((tmp_path / "database.sql").read_bytes())
        connection.execute("UPDATE surefoot.work SET since = now() - interval '3 days'")
    return tasks


def test_results_and_prompts_open_whole_however_many_migrate_at_once(shared, written):
    with ThreadPoolExecutor(4) as pool:
        opened = pool.map(lambda _: read_today(shared.results(), written), range(4))
        assert list(opened) == [written] * 4


def test_a_worker_finishes_what_was_waiting(shared, written, model):
    assert surefoot("worker", "--until-done").returncode == 0
    table = shared.results()
    assert [row.result.answer for row in table.rows()] == ["Lima", None, "Tarn", "Santiago"]
    assert [table.result(key).answer for key in ("finished-job", "waiting-job")] == ["Lima"] * 2


def test_only_the_service_decides_how_long_its_earlier_jobs_are_kept(shared, written):
    queue = open_queue(shared.model_copy(update={"keep_days": 1}))
    queue.expire()
    assert [queue.state(key, "") for key in ("finished-job", "waiting-job")] == ["done", "queued"]
    queue.expire(is_service=True)
    assert queue.state("finished-job", "") is None
