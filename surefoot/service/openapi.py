"""The API's description. Routes read their own bodies, so FastAPI cannot infer it."""

from typing import Any, get_args

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from surefoot.results import Effort, Result
from surefoot.service.extraction_requests import ExportRequest, ExtractRequest
from surefoot.service.schemas import (
    MAX_FILES,
    AnswerRequest,
    BatchRequest,
    BatchResults,
    FollowUpRequest,
    Problem,
    WholeQuestion,
)
from surefoot.service.viewer.schemas import Rows, RowsRequest, SourceRequest, View
from surefoot.settings import Settings

_REFERENCE = "#/components/schemas/{model}"
_DOCUMENTS = [
    "Lima is the capital of Peru.",
    {"title": "Chile", "text": "Santiago is the capital of Chile."},
]
_ONE = {"question": "What is the capital of Peru?", "documents": _DOCUMENTS, "trace": False}
_MANY = {
    "questions": ["What is the capital of Peru?", "What is the capital of Chile?"],
    "documents": _DOCUMENTS,
    "trace": False,
}
_FOLLOW_UP = {
    "question": "And of Chile?",
    "earlier": [{"question": "What is the capital of Peru?", "answer": "Lima"}],
}
_PORTS = {"name": "ports.csv", "data": "cG9ydCxzaGlwcwpMaW1hLDMK"}
_SOURCE = {"name": "ports.csv", "file": _PORTS}
_BEHIND = {
    "files": [_PORTS],
    "row_query": {
        "sql": "SELECT sum(ships) FROM t1",
        "tables": [{"name": "t1", "file": "ports.csv", "where": "", "keys": ["port", "ships"]}],
    },
}
_FIELDS = {"total": {"type": "number", "question": "What is the total?"}}
_TO_EXTRACT = {"files": [{"name": "bill.txt", "data": "VG90YWw6ICQxMi41MA=="}], "fields": _FIELDS}
_TO_EXPORT = {
    "fields": _FIELDS,
    "rows": [{"file": "bill.txt", "cells": {"total": {"status": "found", "value": 12.5}}}],
    "format": "csv",
}
_FORM = {
    "type": "object",
    "required": ["question", "files"],
    "properties": {
        "question": {"type": "string", "minLength": 1},
        "files": {
            "type": "array",
            "items": {"type": "string", "format": "binary"},
            "maxItems": MAX_FILES,
        },
        "budget": {"type": "integer", "minimum": 1, "example": 30},
        "effort": {"type": "string", "enum": list(get_args(Effort)), "default": "normal"},
        "locale": {"type": "string", "default": ""},
        "web": {"type": "boolean", "default": False},
        "trace": {"type": "boolean", "default": True},
    },
}
_Responses = dict[int | str, dict[str, Any]]


def _responses(model: object, descriptions: dict[int, str]) -> _Responses:
    return {code: {"model": model, "description": text} for code, text in descriptions.items()}


NOT_LET_IN = _responses(
    Problem,
    {401: "The key is missing or wrong.", 403: "Another origin, or a name that is not ours."},
)
_REFUSED = NOT_LET_IN | _responses(
    Problem,
    {
        408: "The body took too long to arrive.",
        413: "The body is too large.",
        415: "The Content-Type is wrong.",
        422: "The request is wrong, or past a limit.",
        429: "The queue is full. See Retry-After.",
    },
)
_FAILED = {
    502: "The model, or a service that research needs, failed.",
    503: "The service is shutting down.",
    504: "The deadline passed.",
}
_RESULT = _responses(Result, {200: "An answer or an abstention."} | _FAILED) | _responses(
    Problem | Result, {422: "The request is wrong, or a file cannot be read."}
)
_WHOLE = _responses(WholeQuestion, {200: "The whole question."}) | _responses(Problem, _FAILED)
_RESULTS = _responses(
    BatchResults, {200: "A result for each question.", 502: "The model was down for all of them."}
)
_EVENTS: _Responses = {
    200: {
        "description": "Each `step` holds a Step. `result` holds a Result, failed or not.",
        "content": {"text/event-stream": {}},
    }
}
_ROWS: _Responses = {
    200: {
        "description": "Each `row` holds a file's name and cells. `done` holds counts by status.",
        "content": {"text/event-stream": {}},
    }
}
TABLE_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
    "jsonl": "application/jsonl",
}
_TABLE: _Responses = {
    200: {"description": "The file.", "content": {kind: {} for kind in TABLE_TYPES.values()}}
}


def _route(responses: _Responses, content: dict[str, Any]) -> dict[str, Any]:
    body = {"requestBody": {"required": True, "content": content}}
    return {"responses": _REFUSED | responses, "openapi_extra": body}


def _json(shape: type[BaseModel], example: object) -> dict[str, Any]:
    schema = {"$ref": _REFERENCE.format(model=shape.__name__)}
    return {"application/json": {"schema": schema, "example": example}}


ANSWER = _route(_RESULT, _json(AnswerRequest, _ONE))
STREAM = _route(_EVENTS, _json(AnswerRequest, _ONE))
FILES = _route(_RESULT, {"multipart/form-data": {"schema": _FORM}})
BATCH = _route(_RESULTS, _json(BatchRequest, _MANY))
FOLLOW_UP = _route(_WHOLE, _json(FollowUpRequest, _FOLLOW_UP))
_UNSHOWN = _responses(Problem, _FAILED | {502: "The corpus cannot be opened."})
SOURCE = _route(
    _responses(View, {200: "A page of the file."}) | _UNSHOWN, _json(SourceRequest, _SOURCE)
)
ROWS = _route(_responses(Rows, {200: "Some of the rows."}) | _UNSHOWN, _json(RowsRequest, _BEHIND))
EXTRACT = _route(_ROWS, _json(ExtractRequest, _TO_EXTRACT))
EXPORT = _route(_TABLE, _json(ExportRequest, _TO_EXPORT))


def job(shape: type[BaseModel], errors: _Responses) -> dict[str, Any]:
    added = _responses(shape, {202: "The job waits for a worker."})
    return _route(added | errors, _json(AnswerRequest, _ONE))


def describe(app: FastAPI, settings: Settings) -> dict[str, Any]:
    """With this service's own limits."""
    whole = get_openapi(title=app.title, version=app.version, routes=app.routes)
    shapes: list[type[BaseModel]] = [AnswerRequest, BatchRequest, FollowUpRequest]
    shapes += [ExtractRequest, ExportRequest, SourceRequest, RowsRequest]
    _, requests = models_json_schema(
        [(shape, "validation") for shape in shapes], ref_template=_REFERENCE
    )
    schemas, limits = requests["$defs"], settings.service
    for name in ("AnswerRequest", "BatchRequest"):
        fields = schemas[name]["properties"]
        fields["documents"]["anyOf"][0]["maxItems"] = limits.max_documents
        fields["web_documents"]["anyOf"][0]["maxItems"] = limits.max_documents
        fields["budget"]["anyOf"][0]["maximum"] = limits.max_budget
    schemas["BatchRequest"]["properties"]["questions"]["maxItems"] = limits.max_batch
    whole["components"]["schemas"] = schemas | whole["components"]["schemas"]
    if settings.api_keys:
        whole["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        whole["security"] = [{"key": []}]
        whole["paths"]["/health"]["get"]["security"] = []
    return whole
