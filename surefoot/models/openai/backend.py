"""A model on a server that speaks OpenAI's chat completions."""

import base64
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import httpx

from surefoot.errors import BadReply, ModelError, PromptTooLong
from surefoot.models.backend import Completion, Media, Request, Sense
from surefoot.models.openai.client import explain, message_in, server_name
from surefoot.models.server_errors import IN_STREAM, broken_connection, refusal
from surefoot.models.streaming import Collector, top_logprobs_for
from surefoot.stop import Stop

Dialect = Callable[[Request], dict[str, Any]]
"""The further fields that one kind of server takes for a request."""

_OPTIONAL = (
    "logprobs",
    "top_logprobs",
    "seed",
    "stop",
    "stream_options",
    "temperature",
    "presence_penalty",
    "reasoning_effort",
    "max_tokens",
)
"""Fields that some servers refuse. `max_tokens` is not dropped but takes its newer name."""
_OUT_OF_TOKENS = "Could not finish the message"
"""OpenAI may refuse with these words when hidden reasoning has used up the reply's tokens."""


class OpenAIBackend:
    def __init__(
        self,
        http: httpx.Client,
        name: str,
        *,
        window: int,
        senses: frozenset[Sense] = frozenset(),
        dialect: Dialect = lambda _: {},
    ) -> None:
        """`http` holds the address and the key."""
        self.name = name
        self.window = window
        self.senses = senses
        self._http = http
        self._dialect = dialect
        self._refused: set[str] = set()

    def complete(self, request: Request, stop: Stop) -> Completion:
        try:
            while True:
                body = self._body(request)
                content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
                with self._http.stream("POST", "chat/completions", content=content) as response:
                    if response.is_success:
                        return self._if_uncut(request, self._collect(request, response, stop))
                    response.read()
                if _OUT_OF_TOKENS in response.text:
                    return Completion("", 0, request.max_tokens, cut_off=True, thought=True)
                self._drop_refused_fields(body, response)
        except httpx.HTTPError as error:
            stop.check()
            raise broken_connection(server_name(self._http), error) from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            problem = f"{server_name(self._http)} sent something that is not a chat reply"
            raise BadReply(problem) from error

    def _drop_refused_fields(self, body: dict[str, Any], response: httpx.Response) -> None:
        """Raises the refusal, unless it names optional fields that can be left out from now on."""
        error = explain(self.name, self._http, response)
        named = set(_OPTIONAL).intersection(body, re.findall(r"\w+", response.text))
        bad_field = response.status_code in {400, 422} and type(error) is ModelError
        # Some servers refuse log-probabilities with the status that otherwise means a wrong key.
        bad_field |= response.status_code == 403 and bool(named & {"logprobs", "top_logprobs"})
        if not (bad_field and named):
            raise error
        self._refused |= named

    def _body(self, request: Request) -> dict[str, Any]:
        messages: list[dict[str, Any]] = [
            {"role": role, "content": text} for role, text in request.messages
        ]
        if request.media:
            text = {"type": "text", "text": messages[-1]["content"]}
            messages[-1]["content"] = [_media_part(request.media), text]
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        body = {
            "model": self.name,
            "messages": messages,
            "stream": True,
            "stream_options": {"include_usage": True},
            limit: request.max_tokens,
            "temperature": request.temperature,
            "seed": request.seed,
            **self._dialect(request),
        }
        if request.until:
            body["stop"] = [request.until]
        if request.logprobs and "logprobs" not in self._refused:
            body["logprobs"] = True
            if top := top_logprobs_for(request):
                body["top_logprobs"] = top
        if request.schema:
            schema = {"name": request.schema.get("title", "Reply"), "schema": request.schema}
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": schema | {"strict": True},
            }
        return {field: value for field, value in body.items() if field not in self._refused}

    def _collect(self, request: Request, response: httpx.Response, stop: Stop) -> Completion:
        reply = Collector(request)
        usage: dict[str, Any] = {}
        ending = None
        for line in _lines(response, stop):
            data = line.removeprefix(b"data:").strip()
            if not line.startswith(b"data:") or data == b"[DONE]":
                continue
            event = json.loads(data)
            if event.get("error"):
                message = message_in(data.decode(), self._http)
                raise refusal(self.name, server_name(self._http), IN_STREAM, message)
            usage = event.get("usage") or usage
            for choice in event.get("choices") or ():
                delta = choice.get("delta") or {}
                thinking = delta.get("reasoning_content") or delta.get("reasoning")
                tokens = (choice.get("logprobs") or {}).get("content") or ()
                reply.add(delta.get("content") or "", thinking, tokens)
                ending = choice.get("finish_reason") or ending
        # OpenAI's reasoning models show their thinking only as a count.
        details = usage.get("completion_tokens_details") or {}
        reply.thought |= bool(details.get("reasoning_tokens"))
        return reply.completion(ending, usage.get("prompt_tokens"), usage.get("completion_tokens"))

    def _if_uncut(self, request: Request, completion: Completion) -> Completion:
        """This protocol cannot forbid cutting a prompt, but a word is at least one token, so a
        server that read fewer tokens than there are words has cut it."""
        words = sum(len(text.split()) for _, text in request.messages)
        if 0 < completion.prompt_tokens < 0.9 * words:
            raise PromptTooLong(
                f"{server_name(self._http)} cut the prompt: it read {completion.prompt_tokens}"
                f" tokens of {words} words. Enlarge its context, or lower SUREFOOT_NUM_CTX to it."
            )
        return completion


def _lines(response: httpx.Response, stop: Stop) -> Iterator[bytes]:
    """`iter_lines` would also split at U+2028, which JSON may hold unescaped."""
    rest = b""
    for block in response.iter_bytes():
        stop.check()
        *lines, rest = (rest + block).split(b"\n")
        yield from lines
    yield rest


def _media_part(media: Media) -> dict[str, Any]:
    data = base64.b64encode(media.data).decode()
    if media.sense == "audio":
        return {"type": "input_audio", "input_audio": {"data": data, "format": "wav"}}
    kind = "png" if media.data.startswith(b"\x89PNG") else "jpeg"
    return {"type": "image_url", "image_url": {"url": f"data:image/{kind};base64,{data}"}}
