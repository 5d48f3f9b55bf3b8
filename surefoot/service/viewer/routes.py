"""The routes that show sources. They call no model, and do not wait for questions that do."""

from fastapi import APIRouter, Request, Response

from surefoot.service import openapi
from surefoot.service.answers import while_connected
from surefoot.service.bodies import read_json
from surefoot.service.gate import json_response
from surefoot.service.viewer.schemas import RowsRequest, SourceRequest
from surefoot.service.workers import Workers
from surefoot.settings import Settings
from surefoot.stop import Stop


def viewer_routes(settings: Settings, workers: Workers) -> APIRouter:
    """The work is imported on first use, since it loads the readers."""
    router = APIRouter(prefix="/v1")

    @router.post("/source", **openapi.SOURCE)
    async def source(request: Request) -> Response:
        """One page of a cited file, with the quotation's place on it."""
        body = await read_json(request, SourceRequest, settings.service)

        def work(stop: Stop) -> Response:
            from surefoot.service.viewer.views import view_of

            return json_response(view_of(body, settings, stop).model_dump())

        return await while_connected(request, workers.run(work, needs_model=False))

    @router.post("/rows", **openapi.ROWS)
    async def rows(request: Request) -> Response:
        """Any of the rows behind a computed answer, beyond the fifty in its result."""
        body = await read_json(request, RowsRequest, settings.service)

        def work(stop: Stop) -> Response:
            from surefoot.service.viewer.rows import rows_of

            return json_response(rows_of(body, settings, stop).model_dump())

        return await while_connected(request, workers.run(work, needs_model=False))

    return router
