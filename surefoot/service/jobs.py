"""Jobs: questions that wait in the shared database, and so outlive a connection or a restart."""

import asyncio
import hashlib
import threading
import time
from contextlib import suppress
from dataclasses import replace
from typing import Annotated
from uuid import uuid4

from fastapi import APIRouter, HTTPException, Path, Request, Response

from surefoot.errors import DatabaseDown, UsageError
from surefoot.results import Result, Task
from surefoot.results.records import Record
from surefoot.runs.queue import Queue, State
from surefoot.service import openapi
from surefoot.service.bodies import read_json
from surefoot.service.expansion import check_expansion
from surefoot.service.gate import json_response
from surefoot.service.schemas import AnswerRequest, Problem

EXPIRY_SECONDS = 600
JobId = Annotated[str, Path(alias="id")]
_ERRORS = openapi.NOT_LET_IN | {
    404: {"model": Problem, "description": "This key has no such job."},
    502: {"model": Problem, "description": "The database does not answer."},
}


class Job(Record):
    id: str
    state: State
    result: Result | None = None
    """Once it is done. A cancelled job is `failed`, with the cause `cancelled`."""


def job_routes(queue: Queue) -> APIRouter:
    router, limits = APIRouter(prefix="/v1/jobs"), queue.settings.service
    threading.Thread(target=_expire, args=(queue,), daemon=True).start()

    def owner_of(request: Request) -> str:
        key = request.headers.get("authorization", "").partition(" ")[2].strip()
        return hashlib.sha256(key.encode()).hexdigest() if queue.settings.api_keys else ""

    def job(job_id: str, request: Request) -> Job:
        if not (state := queue.state(job_id, owner_of(request))):
            days = queue.settings.keep_days
            raise HTTPException(404, f"There is no such job. Results are kept {days:g} days.")
        result = queue.table.result(job_id) if state == "done" else None
        return Job(id=job_id, state=state, result=result)

    def add(task: Task, owner: str) -> str:
        if task.corpus and not task.web:
            raise UsageError("Workers do not have the corpus. Send `documents` or `files`.")
        check_expansion(task.files, limits)
        if queue.unfinished(owner) >= limits.max_jobs:
            raise HTTPException(
                429, f"The limit is {limits.max_jobs} unfinished jobs.", {"retry-after": "60"}
            )
        queue.add(job_id := uuid4().hex, replace(task, corpus=False), owner=owner)
        return job_id

    @router.post("", status_code=202, **openapi.job(Job, _ERRORS))
    async def add_job(request: Request) -> Response:
        """As `/v1/answer`, but a worker answers it later."""
        body = await read_json(request, AnswerRequest, limits)
        job_id = await asyncio.to_thread(add, body.task(body.question, limits), owner_of(request))
        shown = Job(id=job_id, state="queued").model_dump()
        return json_response(shown, 202, {"location": f"/v1/jobs/{job_id}"})

    @router.get("/{id}", responses=_ERRORS)
    def get_job(job_id: JobId, request: Request) -> Job:
        """A job's state, and its result once it is done."""
        return job(job_id, request)

    @router.delete("/{id}", responses=_ERRORS)
    def cancel_job(job_id: JobId, request: Request) -> Job:
        """Cancel a job, and delete its inputs. One that is done stays as it is."""
        if job(job_id, request).state != "done":
            queue.cancel(job_id)
        return job(job_id, request)

    @router.delete("/{id}/data", status_code=204, responses=_ERRORS)
    def erase_job(job_id: JobId, request: Request) -> None:
        """Erase a job with its result, at once. One that is not done is cancelled first."""
        job(job_id, request)
        queue.erase(job_id)

    return router


def _expire(queue: Queue) -> None:
    """Workers expire jobs too, but there may be no worker."""
    while True:
        with suppress(DatabaseDown):
            queue.expire(is_service=True)
        time.sleep(EXPIRY_SECONDS)
