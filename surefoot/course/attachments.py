"""Getting a task's attachment into the home: by the service, by the dataset or by the user."""

import hashlib
import re
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath

from surefoot.console import one_line, say
from surefoot.course.gaia import PAGE, gaia_file
from surefoot.course.scoring import Question, Refused, ScoringService
from surefoot.errors import ServiceUnavailable, UnreadableFile
from surefoot.home import private_folder, write_atomically
from surefoot.runs.tasks import Assignment
from surefoot.settings import Settings

Route = Callable[[Question], bytes]

_PORTABLE = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)\.)\w[\w-]{0,80}\.\w{1,10}", re.I | re.A)
_ZIP = rb"PK"
_JPEG = rb"\xff\xd8\xff"
_SIGNATURES = {
    ".docx": _ZIP,
    ".jpeg": _JPEG,
    ".jpg": _JPEG,
    ".mp3": rb"ID3|\x00*\xff[\xe0-\xff]",
    ".pdf": rb".{0,1024}%PDF",
    ".png": rb"\x89PNG",
    ".pptx": _ZIP,
    ".wav": rb"RIFF",
    ".xlsx": _ZIP,
    ".zip": _ZIP,
}


def local_name(question: Question) -> str:
    """The usual `<task id>.<ending>` is kept. Any other name is made portable and unique."""
    name = question.file_name or ""
    if _PORTABLE.fullmatch(name) and PurePosixPath(name).stem == question.task_id:
        return name
    digest = hashlib.sha256(question.task_id.encode()).hexdigest()[:12]
    return f"{digest}-{re.sub(r'[^A-Za-z0-9.]+', '-', name)[-60:].strip('.-')}"


def service_route(settings: Settings) -> Route:
    service = ScoringService(settings.scoring_url, settings.web.pace, tries=3)
    return lambda question: service.file(
        question.task_id, is_page=_ending(question) in (".html", ".htm")
    )


def dataset_route(settings: Settings, split: str) -> Route:
    return lambda question: gaia_file(settings, split, question.file_name or "")


class Attachments:
    """A file that is there is never fetched again, so its task keeps its key and its answer."""

    def __init__(self, home: Path, split: str, routes: Mapping[str, Route]) -> None:
        self._folder = private_folder(home, "attachments")
        self._split = split
        self._routes = routes
        self._closed: dict[str, str] = {}
        """The sources that are down, each with its error. They are not asked for further files."""

    def assignment(self, question: Question, *, fetch: bool) -> Assignment:
        if not question.file_name:
            return Assignment(question.task_id, question.question, benchmark=True)
        path = self._folder / local_name(question)
        missing = self._fetch(question, path) if fetch and not path.is_file() else None
        return Assignment(
            question.task_id, question.question, files=(path,), missing=missing, benchmark=True
        )

    def _fetch(self, question: Question, path: Path) -> str | None:
        """Returns what to tell the user if no route had the file."""
        name = one_line(question.file_name or "", 120)
        problems = []
        for source, route in self._routes.items():
            if source in self._closed:
                problems.append(self._closed[source])
                continue
            try:
                data = route(question)
                _check_type(data, _ending(question), source)
            except (Refused, UnreadableFile) as error:
                problems.append(str(error))
            except ServiceUnavailable as error:
                problems.append(self._closed.setdefault(source, str(error)))
            else:
                _keep(path, data)
                say(f"Fetched {name} from {source}.")
                return None
        return (
            f"The attachment {name} is missing. {' '.join(problems)} You can also download it from"
            f" {PAGE}/tree/main/2023/{self._split} and save it as {path}. Then run again."
        )


def _ending(question: Question) -> str:
    return PurePosixPath(question.file_name or "").suffix.lower()


def _check_type(data: bytes, ending: str, source: str) -> None:
    if not data:
        raise UnreadableFile(f"The file from {source} is empty.")
    if not re.match(_SIGNATURES.get(ending, b""), data, re.DOTALL):
        raise UnreadableFile(f"What {source} sent is not a {ending} file.")


def _keep(path: Path, data: bytes) -> None:
    try:
        write_atomically(path, data)
    except OSError as error:
        raise UnreadableFile(f"Cannot write {path}: {error.strerror}. Check the disk.") from error
