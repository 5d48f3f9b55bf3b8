"""The routes that make a table from many files, and write it."""

import asyncio
import io
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from surefoot.extraction.files import listed
from surefoot.extraction.live import Rows
from surefoot.extraction.writers import WRITERS
from surefoot.results.fields import FileRow
from surefoot.service import openapi
from surefoot.service.bodies import read_json
from surefoot.service.expansion import check_expansion
from surefoot.service.extraction_requests import Counts, ExportRequest, ExtractRequest, rows_of
from surefoot.service.lazy import LazyAgent
from surefoot.service.workers import Workers
from surefoot.settings import Settings


def extraction_routes(agent: LazyAgent, workers: Workers, settings: Settings) -> APIRouter:
    router, limits = APIRouter(prefix="/v1/extract"), settings.service

    @router.post("", response_class=StreamingResponse, **openapi.EXTRACT)
    async def extract(request: Request) -> Response:
        """Put each field to each file. Server-Sent Events: a `row` for each file, then `done`."""
        body = await read_json(request, ExtractRequest, limits)
        files = [file.attachment() for file in body.files]
        await asyncio.to_thread(check_expansion, files, limits)
        table = Rows(body.fields, body.locale or settings.locale)
        rows = rows_of(agent, workers, listed(files), body.fields, body.effort, table)
        headers = {"x-accel-buffering": "no"}
        return StreamingResponse(_events(rows), 200, headers, "text/event-stream")

    @router.post("/export", response_class=Response, **openapi.EXPORT)
    async def export(request: Request) -> Response:
        """Write the rows of `/v1/extract`, with any corrections, as a file."""
        body, file = await read_json(request, ExportRequest, limits), io.BytesIO()
        await asyncio.to_thread(WRITERS[f".{body.format}"], body.fields, body.file_rows(), file)
        headers = {"content-disposition": f'attachment; filename="table.{body.format}"'}
        return Response(file.getvalue(), 200, headers, openapi.TABLE_TYPES[body.format])

    return router


async def _events(rows: AsyncGenerator[FileRow | Counts | None, None]) -> AsyncIterator[str]:
    async with aclosing(rows):
        async for event in rows:
            name = "done" if isinstance(event, Counts) else "row"
            data = json.dumps(event.model_dump()) if event else ""
            yield f"event: {name}\ndata: {data}\n\n" if event else ": working\n\n"
