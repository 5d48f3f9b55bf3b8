"""A model on Ollama, through langchain-ollama."""

import base64
import io
import json
import wave
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any, cast

import httpx
import ollama
from langchain_core.messages import AIMessageChunk, BaseMessage, ChatMessage
from langchain_ollama import ChatOllama
from langsmith import tracing_context

from surefoot.errors import BadReply, ModelError, ModelUnavailable
from surefoot.models.address import CONNECT_SECONDS, shown, transport_to
from surefoot.models.backend import Completion, Media, Request, Sense
from surefoot.models.ollama.api import KEEP_ALIVE, load_options
from surefoot.models.ollama.think_switch import CANNOT_THINK, ThinkSwitch
from surefoot.models.server_errors import broken_connection, refusal
from surefoot.models.streaming import Collector, top_logprobs_for
from surefoot.stop import Stop

_WAV_IN_BASE64 = "UklGR"


class _ChatFields(httpx.BaseTransport):
    """Adds to each chat request what ChatOllama has no way to send."""

    def __init__(self, inner: httpx.BaseTransport) -> None:
        self._inner = inner
        self.use_audios = False

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        body = json.loads(request.content)
        # By default Ollama drops the front of a long prompt, and still answers 200.
        body["truncate"] = False
        last = body["messages"][-1]
        if self.use_audios and any(it.startswith(_WAV_IN_BASE64) for it in last.get("images", ())):
            last["audios"] = last.pop("images")
        headers = request.headers.copy()
        del headers["content-length"]
        return self._inner.handle_request(
            httpx.Request(
                "POST", request.url, headers=headers, json=body, extensions=request.extensions
            )
        )

    def close(self) -> None:
        self._inner.close()


class OllamaBackend:
    def __init__(
        self,
        url: str,
        tag: str,
        *,
        window: int,
        name: str | None = None,
        senses: frozenset[Sense] = frozenset(),
        switch: ThinkSwitch = CANNOT_THINK,
        read_seconds: float = 600,
        tracing: bool = False,
        log: Path | None = None,
    ) -> None:
        """`log` is given for an Ollama that Surefoot started, which nothing would restart."""
        self.name = name or tag
        self.window = window
        self.senses = senses
        self._server = f"Ollama at {shown(url)}"
        self._tracing, self._switch, self._log = tracing, switch, log
        self._transport = _ChatFields(transport_to(url))
        self._chat = ChatOllama(
            model=tag,
            base_url=url,
            keep_alive=KEEP_ALIVE,
            sync_client_kwargs={
                "transport": self._transport,
                "timeout": httpx.Timeout(read_seconds, connect=CONNECT_SECONDS),
                "follow_redirects": False,
            },
            # ChatOllama builds an async client that we never use, and a real transport is slow.
            async_client_kwargs={"transport": httpx.AsyncBaseTransport()},
        )

    def close(self) -> None:
        self._transport.close()

    def complete(self, request: Request, stop: Stop) -> Completion:
        if request.media and request.media.sense not in self.senses:
            # Ollama would drop the picture or clip, and the model would reply without it.
            sense = request.media.sense
            raise ModelError(f"{self.name} has no {sense}. Name a model under `roles.{sense}`.")
        try:
            # An inherited LANGSMITH_TRACING would send every prompt away.
            with tracing_context(enabled=self._tracing), closing(self._stream(request)) as chunks:
                return _collect(request, chunks, stop)
        except ollama.ResponseError as error:
            raise refusal(self.name, self._server, error.status_code, str(error.error)) from error
        except httpx.HTTPError as error:
            stop.check()
            if self._log and isinstance(error, httpx.ConnectError):
                raise ModelUnavailable(
                    f"The Ollama that Surefoot started has ended. Look at {self._log}, then run"
                    " again."
                ) from error
            raise broken_connection(self._server, error) from error
        except (ValueError, TypeError, AttributeError) as error:
            # The `ollama` client does not check the shape of a line before it uses it.
            raise BadReply(f"{self._server} sent something that is not a chat reply") from error

    def switch_to_audios(self, stop: Stop) -> bool:
        """Sends sound in `audios` from now on, if a clip sent there makes the prompt longer.

        Ollama drops a field that it does not know, and the model would then invent a transcript.
        """
        question = [("user", "What do you hear?")]
        heard = False
        self._transport.use_audios = True
        try:
            without = self.complete(Request(question, 1), stop)
            with_clip = self.complete(Request(question, 1, media=_silence()), stop)
            heard = with_clip.prompt_tokens > without.prompt_tokens
        finally:
            self._transport.use_audios = heard
        return heard

    def _stream(self, request: Request) -> Generator[AIMessageChunk, None, None]:
        chunks = self._chat.stream(
            _messages(request),
            format=request.schema,
            reasoning=self._switch.value_for(request),
            logprobs=request.logprobs or None,
            top_logprobs=top_logprobs_for(request),
            options={
                **load_options(self.window),
                "num_predict": request.max_tokens,
                "temperature": request.temperature,
                "seed": request.seed,
                # Some models come with penalties that punish quoting the prompt, which is the job.
                "repeat_penalty": 1.0,
                "presence_penalty": 0.0,
                "frequency_penalty": 0.0,
                **({"stop": [request.until]} if request.until else {}),
            },
        )
        return cast("Generator[AIMessageChunk, None, None]", chunks)


def _messages(request: Request) -> list[BaseMessage]:
    messages: list[BaseMessage] = [
        # Half a surrogate pair, which JSON input can hold, has no UTF-8 form.
        ChatMessage(content=text.encode(errors="replace").decode(), role=role)
        for role, text in request.messages
    ]
    if request.media:
        # Ollama tells sound from a picture by its header.
        media = {"type": "image_url", "image_url": base64.b64encode(request.media.data).decode()}
        messages[-1].content = [str(messages[-1].content), media]
    return messages


def _collect(
    request: Request, chunks: Generator[AIMessageChunk, None, None], stop: Stop
) -> Completion:
    reply = Collector(request)
    last: dict[str, Any] = {}
    for chunk in chunks:
        stop.check()
        metadata = chunk.response_metadata
        thinking = chunk.additional_kwargs.get("reasoning_content")
        reply.add(str(chunk.content), thinking, metadata.get("logprobs") or ())
        if metadata.get("done"):
            last = metadata
    ending = last.get("done_reason") or ("stop" if last else None)
    return reply.completion(ending, last.get("prompt_eval_count"), last.get("eval_count"))


def _silence() -> Media:
    data = io.BytesIO()
    with wave.open(data, "wb") as clip:
        clip.setparams((1, 2, 16_000, 0, "NONE", ""))
        clip.writeframes(bytes(64_000))
    return Media("audio", data.getvalue())
