"""The course's questions, and the copy that serves while the service is down."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from surefoot.console import say
from surefoot.course.backoff import TRIES
from surefoot.course.scoring import Question, ScoringService
from surefoot.errors import ServiceUnavailable, UsageError
from surefoot.home import private_folder, write_atomically
from surefoot.settings import Settings

_SAVED = "questions.json"


class _Saved(BaseModel):
    format_version: Literal[1] = 1
    questions: list[Question]


def saved_questions(settings: Settings) -> list[Question]:
    """Empty if there is no usable copy. The next fetch makes one."""
    try:
        return _Saved.model_validate_json((settings.home / _SAVED).read_bytes()).questions
    except (OSError, ValidationError):
        return []


def fetch_questions(settings: Settings, tries: int) -> list[Question]:
    """Asks the service for the questions, and renews the saved copy."""
    fetched = ScoringService(settings.scoring_url, settings.web.pace, tries).questions()
    questions = list({question.task_id: question for question in fetched}.values())
    path = private_folder(settings.home) / _SAVED
    try:
        write_atomically(path, _Saved(questions=questions).model_dump_json(indent=2).encode())
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Check the disk.") from error
    return questions


def current_questions(settings: Settings) -> list[Question]:
    saved = saved_questions(settings)
    try:
        # With a saved copy to fall back on, the service gets only two tries.
        return fetch_questions(settings, 2 if saved else TRIES)
    except ServiceUnavailable as error:
        if not saved:
            raise ServiceUnavailable(
                f"{error} No copy of the questions is saved yet. Open {settings.scoring_url} in a"
                " browser to wake the service, and try again in a minute."
            ) from error
        say(f"{error} Using the saved copy of the questions.")
        return saved
