"""HTTP, MCP, and workers on a shared database."""

from typing import Annotated

from typer import Exit, Option, Typer

from surefoot.cli import flags
from surefoot.cli.setup import agent_for, chosen_tasks, settings_for

app = Typer()


@app.command()
def serve(
    host: str = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 7860,
    public: Annotated[
        bool, Option("--public", help="Bind beyond loopback with no API keys.")
    ] = False,
    model: flags.Model = None,
    yes: flags.Yes = False,
) -> None:
    """Serve the HTTP API and its page."""
    from surefoot.service import server

    settings = settings_for(model)
    server.serve(settings, agent_for(settings, yes, "http"), host=host, port=port, public=public)


@app.command()
def mcp(model: flags.Model = None, yes: flags.Yes = False) -> None:
    """Serve asking and corpus search to an MCP client over stdio."""
    from surefoot.service.mcp import serve_mcp

    settings = settings_for(model)
    serve_mcp(settings, agent_for(settings, yes, "mcp"))


@app.command()
def enqueue(
    tasks: flags.Tasks = None,
    gaia: flags.Gaia = None,
    level: flags.Level = None,
    task_id: flags.TaskIds = None,
    force: flags.Force = False,
    web: flags.Web = None,
    effort: flags.Effort = "normal",
    locale: flags.Locale = None,
    budget: flags.Budget = None,
    model: flags.Model = None,
    as_json: flags.Json = False,
) -> None:
    """Store tasks in the shared database, for workers to take."""
    from surefoot.cli import workers as queued
    from surefoot.runs.batch import Options
    from surefoot.runs.shared import open_queue

    settings = settings_for(model, locale)
    queue = open_queue(settings)
    suite, assignments, only = chosen_tasks(settings, tasks, gaia, level, task_id or [])
    options = Options(only, force, True, 1, web, budget, effort=effort, locale=settings.locale)
    raise Exit(queued.enqueue(queue, suite, assignments, options, as_json=as_json))


@app.command()
def worker(
    workers: flags.Workers = 1,
    until_done: Annotated[bool, Option("--until-done", help="End when no task is left.")] = False,
    model: flags.Model = None,
    yes: flags.Yes = False,
) -> None:
    """Work on the shared database's tasks for this model."""
    from surefoot.cli import workers as queued

    settings = settings_for(model)
    queued.work(settings, agent_for(settings, yes, "worker"), workers, until_done=until_done)
