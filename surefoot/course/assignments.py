"""The course's and GAIA's tasks, ready for a batch.

Each list is a whole suite, so that runs of parts of it add up. Attachments are fetched only for
the part that is about to run.
"""

import random
from collections.abc import Collection, Sequence

from surefoot.console import say
from surefoot.course.attachments import Attachments, dataset_route, service_route
from surefoot.course.gaia import gaia_tasks
from surefoot.course.questions import current_questions, saved_questions
from surefoot.course.scoring import ScoringService
from surefoot.course.suites import COURSE, gaia_suite
from surefoot.errors import ServiceUnavailable, UsageError
from surefoot.runs.tasks import Assignment
from surefoot.settings import Settings

__all__ = [
    "COURSE",
    "course_assignments",
    "gaia_assignments",
    "gaia_suite",
    "gaia_task_ids",
    "random_task_id",
]


def course_assignments(settings: Settings, only: Sequence[str] = ()) -> list[Assignment]:
    questions = current_questions(settings)
    routes = {
        "the scoring service": service_route(settings),
        "the GAIA dataset": dataset_route(settings, "validation"),
    }
    attachments = Attachments(settings.home, "validation", routes)
    return [attachments.assignment(q, fetch=not only or q.task_id in only) for q in questions]


def random_task_id(settings: Settings) -> str:
    saved = saved_questions(settings)
    service = ScoringService(settings.scoring_url, settings.web.pace, tries=2)
    try:
        return service.random_question().task_id
    except ServiceUnavailable as error:
        say(f"{error} Picking from the list of questions instead.")
        return random.choice(saved or current_questions(settings)).task_id


def gaia_task_ids(settings: Settings, split: str, level: int | None) -> list[str]:
    """The ids of one level, or of all: `Options.only` for a batch of `gaia_assignments`."""
    ids = [t.question.task_id for t in gaia_tasks(settings, split) if level in (None, t.level)]
    if not ids:
        raise UsageError(f"GAIA's {split} split has no task of level {level}. Choose 1, 2 or 3.")
    return ids


def gaia_assignments(
    settings: Settings, split: str, level: int | None, only: Collection[str] = ()
) -> list[Assignment]:
    """The whole split. `only`, or else `level`, picks the attachments to fetch."""
    chosen = set(only or gaia_task_ids(settings, split, level))
    routes = {"the GAIA dataset": dataset_route(settings, split)}
    attachments = Attachments(settings.home, split, routes)
    return [
        attachments.assignment(task.question, fetch=task.question.task_id in chosen)
        for task in gaia_tasks(settings, split)
    ]
