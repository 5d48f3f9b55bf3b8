"""Ollama's HTTP API on loopback, with a function in the model's place.

`brain(body)` gets each chat request as the model would (unknown fields dropped, an overlong prompt
cut) and returns a dict (sent as JSON), a str, or one of the classes below. The models in
`families.py` add their own habits to that reply.
"""

import hashlib
import json
import math
import re
from dataclasses import dataclass

from tests.standins.families import THOUGHT, family_of
from tests.standins.server import LoopbackServer, Response, as_json

_MESSAGE_FIELDS = {"role", "content", "images", "thinking", "tool_calls", "tool_name"}
_NEVER_REPEATING = "".join(hashlib.sha256(b"%d" % n).hexdigest() for n in range(1500))
_TOO_LONG = "the input length exceeds the context length"


@dataclass
class HttpStatus:
    status: int = 500
    message: str = "model runner has unexpectedly stopped"
    retry_after: str = ""

    def response(self):
        response = as_json({"error": self.message}, self.status)
        if self.retry_after:
            response.headers["Retry-After"] = self.retry_after
        return response


@dataclass
class ErrorLine:
    """An error inside a 200, after `text`."""

    message: str = "an error was encountered while running the model"
    text: str = '{"'


@dataclass
class NoDone:
    """A 200 that ends without `done: true`."""

    reply: dict | str = ""


@dataclass
class CutOff:
    """`done_reason: length`."""

    reply: dict | str = '{"reasoning": "and so'


@dataclass
class Thinking:
    """Every token goes on thinking, which comes in a field of its own."""


@dataclass
class HangUp:
    """The connection drops in the middle of the reply."""

    reply: dict | str = '{"'


@dataclass
class Stall:
    """Silence for `seconds`, then `reply`."""

    seconds: float = 3600
    reply: dict | str = ""


@dataclass
class Trickle:
    """`reply`, a character every `pause` seconds."""

    reply: dict | str = _NEVER_REPEATING
    pause: float = 0.02


@dataclass
class Tokens:
    """A reply made of (token, log-probability) pairs. Other replies carry no logprobs."""

    pairs: list[tuple[str, float]]
    rivals: dict[str, float] | None = None
    """The other likely tokens at each place, with their probabilities. By default, what a "Yes"
    leaves goes to "No", and the other way round."""

    def top(self, token, logprob):
        opposite = {"Yes": "No", "No": "Yes"}.get(token)
        rivals = self.rivals
        if rivals is None:
            rivals = {opposite: 1 - math.exp(logprob)} if opposite and logprob else {}
        ranked = [(token, logprob), *((text, math.log(p)) for text, p in rivals.items())]
        return [{"token": text, "logprob": p} for text, p in ranked]


@dataclass
class _AfterThinking:
    """`reply` comes only if the request's `limit` and `stops` let the thinking end."""

    place: str
    reply: Tokens
    limit: int
    stops: list[str]


def in_turn(*replies):
    """A brain that gives these replies in order, then repeats the last."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


def count_tokens(messages):
    media = sum(len(m.get(field) or ()) for m in messages for field in ("images", "audios"))
    return sum(len(m.get("content", "")) // 4 + 4 for m in messages) + 25 * media


class FakeOllama(LoopbackServer):
    """`models=None` has every model. The attributes may be changed while it runs."""

    def __init__(
        self, brain, *, capabilities=("completion",), context_length=16384, models=None, port=0
    ):
        super().__init__(self._route, port)
        self.brain = brain
        self.capabilities = capabilities
        self.context_length = context_length
        self.models = None if models is None else {_tagged(name) for name in models}
        self.requests = []
        """The chat bodies, as they were sent."""
        self.headers = {}
        """Those of the last request."""
        self.version = "0.40.0"
        self.vram = 1 << 30
        self.hears_audios = False
        self.remote = {}
        """Cloud models, and their hosts."""
        self.library = {}
        """What can be pulled: a name, and its layers' sizes or an error."""
        self.outage = []
        """The `HttpStatus` that each next request gets, whatever its path."""
        self.pulls = []
        self.blobs = {}
        self.created = []
        self.sizes = {}
        """The bytes of each model on disk. The default is 1 GiB."""
        self.loads = []
        """The name and the options of each load. A change of options loads a model again."""
        self.trials = []
        """The bodies that asked /api/generate for text."""
        self._loaded = {}

    def _route(self, call):
        self.headers = call.headers
        if self.outage:
            return self.outage.pop(0).response()
        if call.path.startswith("/api/blobs/"):
            return self._blob(call)
        body = call.json() if call.body else {}
        name = _tagged(body.get("model", ""))
        match call.path:
            case "/api/version":
                return as_json({"version": self.version})
            case "/api/tags":
                return as_json({"models": [self._listed(m) for m in self.models or ()]})
            case "/api/ps":
                held = {"size_vram": self.vram, "context_length": self.context_length}
                return as_json({"models": [self._listed(m) | held for m in self._loaded]})
            case "/api/pull":
                return Response(self._pull(name))
            case "/api/create":
                return self._create(name, body)
            case "/api/show" | "/api/generate" | "/api/chat" | "/v1/chat/completions" if (
                self.models is not None and name not in self.models
            ):
                return as_json({"error": f"model '{body.get('model')}' not found"}, 404)
            case "/api/show":
                kind = family_of(name).architecture
                info = {"general.architecture": kind, f"{kind}.context_length": self.context_length}
                shown = {"capabilities": self._capabilities(name), "model_info": info}
                remote = {"remote_host": self.remote[name]} if name in self.remote else {}
                return as_json(shown | remote)
            case "/api/generate":
                return self._load(name, body) or self._generate(name, body)
            case "/api/chat":
                return self._load(name, body) or self._chat(body)
            case "/v1/chat/completions":
                return self._openai_chat(body)
            case "/v1/models":
                return as_json({"data": [{"id": m} for m in self.models or ()]})
        return Response(b"404 page not found", 404, "text/plain")

    def _listed(self, name):
        return {"name": name, "model": name, "size": self.sizes.get(name, 1 << 30)}

    def _capabilities(self, name):
        return [*self.capabilities, *(["thinking"] if family_of(name).thinking else [])]

    def _load(self, name, body):
        """Returns a refusal, or None."""
        if tuple(map(int, re.findall(r"\d+", self.version))) < family_of(name).oldest_ollama:
            return as_json({"error": "unable to load model: /models/blobs/sha256-0"}, 500)
        options = {key: (body.get("options") or {}).get(key) for key in ("num_ctx", "use_mmap")}
        if self._loaded.get(name) != options:
            self._loaded[name] = options
            self.loads.append((name, options))
        return None

    def _generate(self, name, body):
        """Whatever it is asked, the model says "yes", after any thinking."""
        if not body.get("prompt"):
            return as_json({"model": name, "response": "", "done": True, "done_reason": "load"})
        self.trials.append(body)
        options = body.get("options") or {}
        reply = _with_habits("yes", body, body.get("think"), options, options.get("num_predict"))
        events, reason = _unfolded(reply) if reply != "yes" else ([("yes", None, None)], "stop")
        said = {"response": "".join(e[0] for e in events), "done": True, "done_reason": reason}
        return as_json(said | {"thinking": "".join(e[2] or "" for e in events)})

    def _pull(self, name):
        self.pulls.append(name)
        yield _line({"status": "pulling manifest"})
        layers = self.library.get(name, "pull model manifest: file does not exist")
        if isinstance(layers, str):
            yield _line({"error": layers})
            return
        for number, size in enumerate(layers):
            for completed in (0, size // 2, size):
                layer = {"digest": f"sha256:{number:064}", "total": size, "completed": completed}
                yield _line({"status": f"pulling {number:012}", **layer})
                self.closing.wait(0.02)
        self.models.add(name)
        yield _line({"status": "success"})

    def _blob(self, call):
        digest = call.path.rpartition("/")[2]
        if call.method == "HEAD":
            return Response(status=200 if digest in self.blobs else 404)
        if digest != f"sha256:{hashlib.sha256(call.body).hexdigest()}":
            return as_json({"error": "digest mismatch"}, 400)
        self.blobs[digest] = call.body
        return Response(status=201)

    def _create(self, name, body):
        if set(body["files"].values()) - set(self.blobs):
            return Response(_line({"error": "no such blob"}))
        if not all(self.blobs[digest].startswith(b"GGUF") for digest in body["files"].values()):
            return Response(_line({"error": "only GGUF files can be imported"}))
        self.created.append(body)
        self.models.add(name)
        return Response(_line({"status": "converting model"}) + _line({"status": "success"}))

    def _chat(self, body):
        self.requests.append(body)
        for field, needs in (("think", "thinking"), ("tools", "tools")):
            if body.get(field) and needs not in self._capabilities(body["model"]):
                return as_json({"error": f'"{body["model"]}" does not support {needs}'}, 400)
        if isinstance(body.get("think"), str) and not family_of(body["model"]).takes_levels:
            return as_json({"error": "this think value is not supported for this model"}, 400)
        known = _MESSAGE_FIELDS | ({"audios"} if self.hears_audios else set())
        messages = [{k: v for k, v in m.items() if k in known} for m in body["messages"]]
        window = min((body.get("options") or {}).get("num_ctx", 4096), self.context_length)
        if count_tokens(messages) > window:
            if body.get("truncate") is False:
                return as_json({"error": _TOO_LONG}, 400)
            messages = _truncated(messages, window)
        reply = self._think(body | {"messages": messages})
        options = body.get("options") or {}
        reply = _with_habits(reply, body, body.get("think"), options, options.get("num_predict"))

        def piece(text, logprob, thinking=None):
            event = {"model": body["model"], "message": {"role": "assistant", "content": text}}
            event["message"]["thinking"] = thinking
            if logprob is not None and body.get("logprobs"):
                event["logprobs"] = _logprobs(reply, body, thinking or text, logprob)
            return _line(event | {"done": False})

        def end(reason, tokens, text=""):
            message = {"role": "assistant", "content": text}
            counts = {"prompt_eval_count": count_tokens(messages), "eval_count": tokens}
            done = {"done": True, "done_reason": reason, **counts}
            return _line({"model": body["model"], "message": message, **done})

        if body.get("stream") is False and isinstance(reply, dict | str):
            return Response(end("stop", len(_text(reply)) // 4 + 1, _text(reply)))
        return self._stream(reply, piece, end, _line, "application/x-ndjson")

    def _think(self, body):
        """A dropped connection would look like a server that restarts, which is waited for."""
        try:
            return self.brain(body)
        except (AssertionError, AttributeError, LookupError, TypeError, StopIteration) as error:
            return HttpStatus(400, f"The script broke: {error!r}")

    def _openai_chat(self, body):
        """The brain finds the schema under `format` here too."""
        self.requests.append(body)
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        effort = body.get("reasoning_effort")
        think = False if effort == "none" else effort
        body = body | {"format": schema}
        reply = _with_habits(self._think(body), body, think, body, body.get("max_tokens"))

        def event(value):
            return b"data: " + _line(value) + b"\n"

        def piece(text, logprob, thinking=None):
            choice = {
                "delta": {"content": text, "reasoning_content": thinking},
                "finish_reason": None,
            }
            if logprob is not None and body.get("logprobs"):
                choice["logprobs"] = {"content": _logprobs(reply, body, thinking or text, logprob)}
            return event({"choices": [choice]})

        def end(reason, tokens):
            usage = {"prompt_tokens": count_tokens(body["messages"]), "completion_tokens": tokens}
            asked = body.get("stream_options", {}).get("include_usage")
            last = event({"choices": [{"delta": {}, "finish_reason": reason}]})
            counts = event({"choices": [], "usage": usage}) if asked else b""
            return last + counts + b"data: [DONE]\n\n"

        if not body.get("stream") and isinstance(reply, dict | str):
            message = {"role": "assistant", "content": _text(reply)}
            return as_json({"choices": [{"message": message, "finish_reason": "stop"}]})
        return self._stream(reply, piece, end, event, "text/event-stream")

    def _stream(self, reply, piece, end, event, content_type):
        if isinstance(reply, HttpStatus):
            return reply.response()
        if isinstance(reply, Stall):
            self.closing.wait(reply.seconds)
            reply = reply.reply

        def lines():
            has_no_text = isinstance(reply, Tokens | ErrorLine | Thinking | _AfterThinking)
            text = "" if has_no_text else _text(reply)
            tokens = len(text) // 4 + 1
            match reply:
                case Tokens(pairs):
                    yield from (piece(*pair) for pair in pairs)
                    yield end("stop", len(pairs))
                case _AfterThinking():
                    events, reason = _unfolded(reply)
                    yield from (piece(*each) for each in events)
                    yield end(reason, len(events))
                case ErrorLine(message, before):
                    yield piece(before, None) + event({"error": message})
                case Thinking():
                    yield piece("", None, "Let me see") + end("length", 3)
                case NoDone():
                    yield piece(text, None)
                case HangUp():
                    yield piece(text, None)
                    raise ConnectionAbortedError
                case Trickle(_, pause):
                    for character in text:
                        if self.closing.wait(pause):
                            return
                        yield piece(character, None)
                    yield end("stop", tokens)
                case _:
                    reason = "length" if isinstance(reply, CutOff) else "stop"
                    yield piece(text, None) + end(reason, tokens)

        slow = isinstance(reply, Trickle | HangUp)
        return Response(lines() if slow else b"".join(lines()), content_type=content_type)


def _with_habits(reply, body, think, options, limit):
    family = family_of(body["model"])
    if isinstance(reply, str) and options.get("presence_penalty", family.presence_penalty):
        shunned = body["messages"][-1]["content"].split() if "messages" in body else []
        reply = " ".join(word for word in reply.split() if word not in shunned)
    place = family.thinking and family.thinking(think, bool(body.get("format")))
    if not place or not isinstance(reply, dict | str | Tokens):
        return reply
    if not isinstance(reply, Tokens):
        reply = Tokens([(word, None) for word in re.findall(r"\s*\S+", _text(reply))])
    return _AfterThinking(place, reply, limit or 10**6, options.get("stop") or [])


def _unfolded(reply):
    """Each token as (content, log-probability, thinking), and why the reply ended."""
    if reply.place == "content":
        events = [(token, -0.1, None) for token in [*THOUGHT, "</think>", "\n\n"]]
    else:
        events = [("", -0.1, token) for token in THOUGHT]
    if reply.place != "instead":
        events += [(token, logprob, None) for token, logprob in reply.reply.pairs]
    for count, (text, _, thinking) in enumerate(events):
        if count == reply.limit:
            return events[:count], "length"
        if any(stop in (thinking or text) for stop in reply.stops):
            return events[:count], "stop"
    return events, "stop"


def _logprobs(reply, body, token, logprob):
    tokens = reply.reply if isinstance(reply, _AfterThinking) else reply
    top = tokens.top(token, logprob)[: body.get("top_logprobs") or 0]
    return [{"token": token, "logprob": logprob} | ({"top_logprobs": top} if top else {})]


def _truncated(messages, window):
    """The oldest messages go first, then the front of what is left, down to half the window."""
    kept = list(messages)
    for message in messages[:-1]:
        if count_tokens(kept) > window and message["role"] != "system":
            kept.remove(message)
    if count_tokens(kept) <= window:
        return kept
    return [kept[-1] | {"content": kept[-1]["content"][-2 * window :]}]


def _tagged(name):
    return name if ":" in name else f"{name}:latest"


def _text(reply):
    reply = getattr(reply, "reply", reply)
    return reply if isinstance(reply, str) else json.dumps(reply)


def _line(value):
    return json.dumps(value).encode() + b"\n"
