"""A client for the course's scoring service. It is never handed a credential."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

import requests
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from surefoot.console import one_line
from surefoot.course.backoff import TRIES, PassingFault, with_backoff
from surefoot.errors import ServiceUnavailable, UsageError
from surefoot.network import is_loopback, share_with_libraries
from surefoot.readers.files import MAX_FILE_BYTES

QUESTION_SECONDS = 15
FILE_SECONDS = 30
SUBMIT_SECONDS = 60
_MAX_JSON_BYTES = 10_000_000
_BAD_ADDRESS = (
    requests.exceptions.InvalidURL,
    requests.exceptions.InvalidSchema,
    requests.exceptions.MissingSchema,
)

T = TypeVar("T")


class Question(BaseModel):
    """Only the fields that the documented and the observed shapes share are read."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    task_id: str = Field(min_length=1)
    question: str = Field(min_length=1)
    file_name: str | None = None
    """Null or empty when there is no attachment."""


class Answer(BaseModel):
    task_id: str
    submitted_answer: str


class Submission(BaseModel):
    username: str
    agent_code: str
    answers: list[Answer]


class Receipt(BaseModel):
    model_config = ConfigDict(extra="allow")

    score: float
    correct_count: int | None = None
    total_attempted: int | None = None
    message: str | None = None


class Refused(ServiceUnavailable):
    """The service understood the request and said no. Asking again would change nothing."""


_QUESTIONS: TypeAdapter[list[Question]] = TypeAdapter(
    Annotated[list[Question], Field(min_length=1)]
)


@dataclass(frozen=True)
class ScoringService:
    url: str
    pace: float = 1.0
    tries: int = TRIES

    def questions(self) -> list[Question]:
        return _parse(_QUESTIONS, "/questions", self._get("/questions"))

    def random_question(self) -> Question:
        return _parse(TypeAdapter(Question), "/random-question", self._get("/random-question"))

    def file(self, task_id: str, *, is_page: bool = False) -> bytes:
        """`is_page` says that HTML is the attachment itself, not the notice of a sleeping Space."""
        path = f"/files/{quote(task_id, safe='')}"
        return self._get(path, FILE_SECONDS, MAX_FILE_BYTES, is_page)

    def submit(self, submission: Submission) -> Receipt:
        """Sends the submission once. It is never repeated, since it may have been scored."""
        body = self._request("/submit", SUBMIT_SECONDS, _MAX_JSON_BYTES, False, submission)
        return _parse(TypeAdapter(Receipt), "/submit", body)

    def _get(
        self,
        path: str,
        seconds: float | None = None,
        limit: int = _MAX_JSON_BYTES,
        is_page: bool = False,
    ) -> bytes:
        def read() -> bytes:
            return self._request(path, seconds or QUESTION_SECONDS, limit, is_page)

        return with_backoff(read, self.pace, self.tries)

    def _request(
        self, path: str, seconds: float, limit: int, is_page: bool, post: Submission | None = None
    ) -> bytes:
        share_with_libraries()
        try:
            with requests.request(
                "POST" if post else "GET",
                self.url.rstrip("/") + path,
                json=post.model_dump() if post else None,
                timeout=seconds,
                stream=True,
                proxies={"no_proxy": "localhost,127.0.0.0/8,::1"}
                if is_loopback(self.url)
                else None,
                # Following a redirect would send the submission a second time, somewhere else.
                allow_redirects=post is None,
            ) as response:
                body = _read(response, path, limit)
        except _BAD_ADDRESS as error:
            raise UsageError(
                f'SUREFOOT_SCORING_URL is "{self.url}", which is not an http or https address.'
            ) from error
        except requests.Timeout as error:
            raise PassingFault(
                f"The scoring service did not answer {path} in {seconds:g} s."
            ) from error
        except requests.RequestException as error:
            raise PassingFault(
                f"The connection to the scoring service at {self.url} failed"
                f" ({type(error).__name__})."
            ) from error
        _raise_for_fault(response, path, body, is_page)
        return body


def _read(response: requests.Response, path: str, limit: int) -> bytes:
    body = bytearray()
    for chunk in response.iter_content(1 << 16):
        body += chunk
        if len(body) > limit:
            raise Refused(f"The scoring service sent over {limit / 10**6:g} MB for {path}.")
    return bytes(body)


def _raise_for_fault(response: requests.Response, path: str, body: bytes, is_page: bool) -> None:
    status = response.status_code
    said = f"The scoring service answered {path} with {status}"
    pause = response.headers.get("Retry-After", "")
    if status == 429:
        raise PassingFault(f"{said}: too many requests.", pause)
    if status >= 500 or status == 408:
        raise PassingFault(f"{said}{_detail(body)}.", pause)
    if status != 200:
        raise Refused(f"{said}{_detail(body)}.")
    if not is_page and body[:1000].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise PassingFault(f"{said} and a web page, so its Space is asleep or starting.")


def _detail(body: bytes) -> str:
    """FastAPI's `detail` is a sentence from a handler, or a list from its validation."""
    try:
        detail: Any = json.loads(body)["detail"]
        if isinstance(detail, list):
            detail = "; ".join(f"{'.'.join(map(str, d['loc']))}: {d['msg']}" for d in detail)
    except (ValueError, KeyError, TypeError):
        return ""
    return f": {one_line(str(detail), 300).rstrip('.')}"


def _parse(shape: TypeAdapter[T], path: str, body: bytes) -> T:
    try:
        return shape.validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
        raise ServiceUnavailable(
            f"The scoring service's reply to {path} is not what the course describes ({problem})."
        ) from error
