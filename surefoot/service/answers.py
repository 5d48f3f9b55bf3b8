"""The routes that answer questions."""

import asyncio
import dataclasses
import json
from collections.abc import AsyncIterator, Awaitable
from contextlib import aclosing
from typing import Any, TypeVar

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect

from surefoot.errors import UsageError
from surefoot.results import Result, Task
from surefoot.service import openapi
from surefoot.service.bodies import read_form, read_json
from surefoot.service.gate import json_response
from surefoot.service.lazy import LazyAgent
from surefoot.service.schemas import AnswerRequest, BatchRequest, FollowUpRequest, check_question
from surefoot.service.workers import Workers
from surefoot.settings import ServiceSettings

STATUS_OF_FAILURE = {
    "input": 422,
    "file": 422,
    "model": 502,
    "model_down": 502,
    "service": 502,
    "cancelled": 503,
    "deadline": 504,
}
_Value = TypeVar("_Value")


def answer_routes(agent: LazyAgent, workers: Workers, limits: ServiceSettings) -> APIRouter:
    router = APIRouter(prefix="/v1")

    async def respond(request: Request, task: Task, trace: bool) -> Response:
        result = await while_connected(request, workers.answer(agent.get, task))
        return json_response(_shown(result, trace), _status(result))

    @router.post("/answer", **openapi.ANSWER)
    async def answer(request: Request) -> Response:
        """Answer one question with checked evidence, or abstain: a 200 with `answer: null`."""
        body = await read_json(request, AnswerRequest, limits)
        return await respond(request, body.task(body.question, limits), body.trace)

    @router.post("/answer/stream", response_class=StreamingResponse, **openapi.STREAM)
    async def stream(request: Request) -> Response:
        """As `/v1/answer`, in Server-Sent Events: a `step` for each decision, then `result`."""
        body = await read_json(request, AnswerRequest, limits)
        events = _events(agent, workers, body.task(body.question, limits), body.trace)
        return StreamingResponse(events, 200, {"x-accel-buffering": "no"}, "text/event-stream")

    @router.post("/answer/files", **openapi.FILES)
    async def upload(request: Request) -> Response:
        """As `/v1/answer`, about the files of a multipart form."""
        body, files = await read_form(request, limits)
        return await respond(request, body.task(body.question, limits, *files), body.trace)

    @router.post("/batch", **openapi.BATCH)
    async def batch(request: Request) -> Response:
        """Answer several questions, in order. Their documents are indexed once."""
        body = await read_json(request, BatchRequest, limits)
        work = _batch(agent, workers, body.task("", limits), body.questions, limits.workers)
        results = await while_connected(request, work)
        status = 502 if all(result.cause == "model_down" for result in results) else 200
        return json_response({"results": [_shown(r, body.trace) for r in results]}, status)

    @router.post("/follow-up", **openapi.FOLLOW_UP)
    async def follow_up(request: Request) -> Response:
        """Rewrite a follow-up, such as "and in 2023?", as a whole question. It is not answered."""
        body = await read_json(request, FollowUpRequest, limits)
        earlier = [(one.question, one.answer or "") for one in body.earlier]
        work = workers.run(
            lambda stop: agent.get().whole_question(body.question, earlier, stop=stop)
        )
        return json_response({"question": await while_connected(request, work)})

    return router


async def _batch(
    agent: LazyAgent, workers: Workers, shared: Task, questions: list[str], at_once: int
) -> list[Result]:
    """Only a few questions wait at a time, so other requests get turns between them."""
    sharing, turn = agent.sharing(), asyncio.Semaphore(at_once)

    async def answer(question: str) -> Result:
        try:
            check_question(question)
        except UsageError as error:
            return Result.failure(error)
        async with turn:
            return await workers.answer(sharing.get, dataclasses.replace(shared, question=question))

    return await asyncio.gather(*map(answer, questions))


async def _events(
    agent: LazyAgent, workers: Workers, task: Task, trace: bool
) -> AsyncIterator[str]:
    async with aclosing(workers.follow(agent.get, task)) as events:
        async for event in events:
            if isinstance(event, Result):
                yield _event("result", _shown(event, trace))
            else:
                yield _event("step", event.model_dump()) if event else ": working\n\n"


def _event(name: str, value: object) -> str:
    return f"event: {name}\ndata: {json.dumps(value)}\n\n"


async def while_connected(request: Request, work: Awaitable[_Value]) -> _Value:
    # The body has been read, so the only message still to come is the hang-up.
    hang_up, working = asyncio.ensure_future(request.receive()), asyncio.ensure_future(work)
    either: list[asyncio.Future[Any]] = [hang_up, working]
    try:
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        hang_up.cancel()
        working.cancel()


def _shown(result: Result, trace: bool) -> dict[str, Any]:
    return (result if trace else result.model_copy(update={"trace": []})).model_dump()


def _status(result: Result) -> int:
    return STATUS_OF_FAILURE.get(result.cause or "", 500) if result.status == "failed" else 200
