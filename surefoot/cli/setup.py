"""What several verbs make of their flags: the settings, the agent and the tasks."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from surefoot.errors import UsageError

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from surefoot.cli.asking import OpenAgent
    from surefoot.graph_loader import Interface
    from surefoot.results import Agent
    from surefoot.runs.tasks import Assignment
    from surefoot.settings import Settings


def settings_for(model: str | None, locale: str | None = None) -> "Settings":
    from surefoot.settings import load_settings

    return load_settings(model=model, locale=locale)


def chosen_tasks(
    settings: "Settings",
    tasks: Path | None,
    gaia: Literal["validation", "test"] | None,
    level: int | None,
    only: list[str],
) -> tuple[str, "list[Assignment]", list[str]]:
    """The suite's name, its tasks, and the ids to keep to."""
    from surefoot.runs.tasks import read_assignments

    if (tasks and gaia) or (level and not gaia):
        raise UsageError("Give --tasks or --gaia, not both; and --level only with --gaia.")
    if tasks:
        return str(tasks.resolve()), read_assignments(tasks), only
    from surefoot.course import assignments as course

    if not gaia:
        return course.COURSE, course.course_assignments(settings, only), only
    only = only or course.gaia_task_ids(settings, gaia, level)
    return course.gaia_suite(gaia), course.gaia_assignments(settings, gaia, level, only), only


def agent_for(settings: "Settings", yes: bool, interface: "Interface" = "command") -> "OpenAgent":
    def opened() -> "AbstractContextManager[Agent]":
        from surefoot.graph_loader import open_agent

        return open_agent(settings, yes=yes, interface=interface)

    return opened


def page_path(settings: "Settings", name: str) -> Path:
    from surefoot.home import private_folder

    return private_folder(settings.home, "pages") / f"{name}.html"
