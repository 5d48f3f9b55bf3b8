"""The Hugging Face Hub on loopback, with a gated dataset laid out as GAIA is."""

import hashlib
import tempfile
from pathlib import Path
from urllib.parse import unquote

import duckdb

from tests.standins.server import LoopbackServer, Response

TOKEN = "hf_" + "Accepted" * 4
TOKEN_WITHOUT_ACCESS = "hf_" + "Outsider" * 4
_RESOLVE = "/datasets/gaia-benchmark/GAIA/resolve/"
_COMMIT = {"X-Repo-Commit": "0123456789" * 4}


class FakeHub(LoopbackServer):
    """Each split is a list of `tests.standins.scoring.Problem`."""

    def __init__(self, validation=(), test=()):
        super().__init__(self._route)
        self.files = {}
        self.faults = []
        """The statuses that the next requests for a file get."""
        self.calls = []
        self.publish("validation", validation)
        self.publish("test", test)

    def publish(self, split, problems, level_type="VARCHAR"):
        if problems:
            self.files[f"2023/{split}/metadata.parquet"] = _metadata(split, problems, level_type)
        self.files |= {f"2023/{split}/{p.file_name}": p.data for p in problems if p.file_name}

    def downloads(self):
        return [call.path.rpartition("/")[2] for call in self.calls if call.method == "GET"]

    def environment(self, folder):
        """Points a new process here, with its login and its cache in `folder`."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(folder),
            "HF_TOKEN_PATH": str(folder / "token"),
            "HF_HUB_CACHE": str(folder / "hub"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }

    def patch(self, monkeypatch, folder):
        """The same for this process, where the library has already read the environment."""
        from huggingface_hub import constants

        for name, value in {
            "ENDPOINT": self.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": self.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_TOKEN_PATH": str(folder / "token"),
            "HF_STORED_TOKENS_PATH": str(folder / "stored_tokens"),
            "HF_HUB_CACHE": str(folder / "hub"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.delenv("HUGGING_FACE_HUB_TOKEN", raising=False)

    def _route(self, call):
        if not call.path.startswith(_RESOLVE):
            return _refusal(404, "RepoNotFound")
        self.calls.append(call)
        if self.faults:
            return Response(status=self.faults.pop(0))
        token = call.headers.get("authorization", "").removeprefix("Bearer ")
        if token in ("", TOKEN_WITHOUT_ACCESS):
            return _refusal(403 if token else 401, "GatedRepo")
        if token != TOKEN:
            message = {"X-Error-Message": "Invalid credentials in Authorization header"}
            return Response(status=401, headers=message)
        data = self.files.get(unquote(call.path.removeprefix(_RESOLVE).partition("/")[2]))
        if data is None:
            return _refusal(404, "EntryNotFound")
        etag = {"ETag": f'"{hashlib.sha256(data).hexdigest()}"'}
        return Response(data, content_type="application/octet-stream", headers=_COMMIT | etag)


def log_in(folder, token=TOKEN):
    """Leaves the token where `hf auth login` does."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "token").write_text(token, encoding="utf-8")


def _refusal(status, code):
    return Response(status=status, headers=_COMMIT | {"X-Error-Code": code})


def _metadata(split, problems, level_type):
    rows = [
        [
            p.task_id,
            p.question,
            p.level,
            p.answer if split == "validation" else "?",
            p.file_name,
            p.file_name and f"2023/{split}/{p.file_name}",
            {"Steps": f"It comes to {p.answer}." if split == "validation" else ""},
        ]
        for p in problems
    ]
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as database:
        database.execute(
            f'CREATE TABLE tasks (task_id VARCHAR, "Question" VARCHAR, "Level" {level_type},'
            ' "Final answer" VARCHAR, file_name VARCHAR, file_path VARCHAR,'
            ' "Annotator Metadata" STRUCT("Steps" VARCHAR))'
        )
        database.executemany("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        path = Path(folder, "metadata.parquet")
        database.table("tasks").write_parquet(str(path))
        return path.read_bytes()
