import pytest

from surefoot.results.table import ResultsTable
from surefoot.runs.batch import Batch, Options
from surefoot.settings import Settings
from tests.standins.hub import FakeHub
from tests.standins.scoring import FakeScoring, Problem


@pytest.fixture
def problems():
    return [
        Problem("plain", "Which tree is it?", "Oak"),
        Problem("served", "What is the total?", "12", "served.csv", b"n\n5\n7\n", served=True),
        Problem("gated", "Who signed?", "Ines", "gated.pdf", b"%PDF-1.7 Ines", level=2),
    ]


@pytest.fixture
def scoring(problems):
    with FakeScoring(problems) as server:
        yield server


@pytest.fixture
def login_folder(tmp_path):
    return tmp_path / "huggingface"


@pytest.fixture(autouse=True)
def hub(problems, monkeypatch, login_folder):
    with FakeHub() as server:
        server.files = {f"2023/validation/{p.file_name}": p.data for p in problems if p.file_name}
        server.patch(monkeypatch, login_folder)
        yield server


@pytest.fixture
def settings(isolated, scoring):
    return Settings(
        scoring_url=scoring.url, web={"pace": 0}, hf_username="student", space_id="student/agent"
    )


@pytest.fixture
def store(settings):
    """Enrols a suite as `run` does, and saves the results given by task id."""

    def save(suite, assignments, **results):
        table = ResultsTable(settings.home, settings.profile)
        batch = Batch(table, suite, assignments, Options())
        for row in batch.rows():
            if row.task_id in results:
                table.save(row.key, results[row.task_id])
        return {row.task_id: row.result for row in batch.rows()}

    return save
