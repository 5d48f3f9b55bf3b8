"""The HTTP application."""

from importlib.metadata import PackageNotFoundError, version

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from surefoot.corpus.choose import uses_sample
from surefoot.errors import SurefootError
from surefoot.results.agent import MAX_QUESTION_CHARACTERS
from surefoot.runs.shared import open_queue
from surefoot.service.access import Access
from surefoot.service.answers import STATUS_OF_FAILURE, answer_routes
from surefoot.service.extraction import extraction_routes
from surefoot.service.gate import DOCS_FILES, Gate, json_response
from surefoot.service.lazy import LazyAgent
from surefoot.service.openapi import NOT_LET_IN, describe
from surefoot.service.pages import page_routes
from surefoot.service.schemas import MAX_FILES, Info, Limits
from surefoot.service.viewer.routes import viewer_routes
from surefoot.service.workers import Workers
from surefoot.settings import Settings


def create_app(settings: Settings, agent: LazyAgent, workers: Workers, access: Access) -> FastAPI:
    app = FastAPIOffline(
        title="Surefoot",
        version=_version(),
        static_url=DOCS_FILES,
        # Left alone, Swagger UI sends the address of the description to a validator of its own.
        swagger_ui_parameters={"validatorUrl": None},
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        # An inherited OpenTelemetry setting is not the user's choice to send requests away.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.add_middleware(Gate, access=access, workers=workers)
    app.include_router(answer_routes(agent, workers, settings.service))
    app.include_router(viewer_routes(settings, workers))
    app.include_router(extraction_routes(agent, workers, settings))
    app.include_router(page_routes())
    if settings.database_url:
        queue = open_queue(settings)
        from surefoot.service.jobs import job_routes

        app.include_router(job_routes(queue))

    @app.exception_handler(SurefootError)
    async def refuse(request: Request, error: SurefootError) -> Response:
        return json_response({"detail": str(error)}, STATUS_OF_FAILURE[error.failure])

    @app.get("/v1/info", responses=NOT_LET_IN)
    def info() -> Info:
        """The model, the corpus in use and the limits."""
        return _info(settings, app.version)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Whether the process is serving. It does not call the model, and needs no key."""
        return {"status": "ok"}

    @app.get("/metrics", response_class=PlainTextResponse, responses=NOT_LET_IN)
    def metrics() -> Response:
        """Outcomes, latency, cost, tokens and the queue, for Prometheus."""
        text = generate_latest(workers.metrics.registry)
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    description = describe(app, settings)
    app.openapi = lambda: description  # type: ignore[method-assign]
    return app


def _info(settings: Settings, release: str) -> Info:
    service = settings.service
    return Info(
        version=release,
        # The label would add the server's address, which may hold a password.
        model=settings.model.name,
        corpus="sample" if uses_sample(settings) else "own",
        web=service.web,
        limits=Limits(
            body_bytes=service.max_body_bytes,
            question_characters=MAX_QUESTION_CHARACTERS,
            documents=service.max_documents,
            files=MAX_FILES,
            batch=service.max_batch,
            budget=service.max_budget,
            workers=service.workers,
            queue=service.queue,
            deadline_seconds=service.deadline,
        ),
    )


def _version() -> str:
    try:
        return version("surefoot")
    except PackageNotFoundError:
        return "unreleased"
