"""One task's use of the models: fitted prompts, deadlines, bounded retries, counted tokens."""

import math
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_incrementing

from surefoot.blocking import within
from surefoot.errors import BadReply, DeadlineExceeded, PromptTooLong, RunOn
from surefoot.models.backend import Backend, Completion, Media, Request, Sense
from surefoot.models.outages import wait_out
from surefoot.models.schema import flat_schema
from surefoot.models.streaming import runs_on
from surefoot.models.thinking import without_thinking
from surefoot.models.verdict import probability_of_yes, says_yes, tokens_within
from surefoot.results import Exchange, Usage
from surefoot.settings import Role
from surefoot.sources.tokens import estimate_tokens
from surefoot.stop import Stop

ATTEMPTS = 3
WARM = 0.7
"""The temperature of every sample but the first."""
VOTES = 3
"""Samples of a verdict, from a server that gives no log-probabilities."""
ASKED_THINKING_TOKENS = 1200
"""For a model that was asked to think. On a CPU they take a minute or two."""
UNASKED_THINKING_TOKENS = 4096
"""For a model that thinks whatever it is told. It has no other way to reply, so it gets more."""
_MOST_FOR_A_NO = 0.49
"""When the likeliest reply is no, the chance of yes stays under even, whatever else adds up."""
_VERDICT_TOKENS = 3
"""A line break or an asterisk may come before the yes or no."""
_TEMPLATE_TOKENS = 8
"""What a chat template adds to each message."""
_CONTROL_TOKEN = re.compile(r"<(?=\||\w+\|>|｜|/?(?:s|bos|eos|\w+_of_\w+)>)|\[(?=/?INST\])")
_FENCED = re.compile(r"\A\s*```(?:json)?(.*)```\s*\Z", re.DOTALL)

T = TypeVar("T", bound=BaseModel)
V = TypeVar("V")


@dataclass(frozen=True)
class Prompt:
    """The instructions and examples go first, so that a server can reuse its work on them."""

    system: str
    user: str
    examples: tuple[tuple[str, str], ...] = ()
    """Pairs of a user's message and the reply to it."""

    def messages(self) -> list[tuple[str, str]]:
        shots = [m for ask, reply in self.examples for m in (("user", ask), ("assistant", reply))]
        # A server would take a page's "<|im_end|>" for the end of the turn.
        user = _CONTROL_TOKEN.sub(r"\g<0> ", self.user)
        return [("system", self.system), *shots, ("user", user)]

    def tokens(self) -> int:
        return sum(estimate_tokens(text) + _TEMPLATE_TOKENS for _, text in self.messages())


@dataclass(frozen=True)
class Reply(Generic[T]):
    value: T
    completion: Completion

    def confidence(self, field: str) -> float | None:
        """The model's probability for the value that it gave `field`, or None if it is not known.

        For a list, it is only the probability of the list being empty or not.
        """
        logprobs = self.completion.logprobs
        text = "".join(token for token, _ in logprobs)
        value = re.search(rf'"{field}"\s*:\s*(?:"((?:[^"\\]|\\.)*)"|(\w+|\[))', text)
        if not value:
            return None
        start, end = value.span(value.lastindex or 0)
        # The closing quote counts too, since the choice to end there is part of the value.
        places = tokens_within(self.completion, start, end + 1)
        return math.exp(sum(logprobs[place][1] for place in places))


class Session:
    def __init__(
        self,
        backends: Mapping[Role, Backend],
        call_deadline: float,
        stop: Stop,
        watch: Callable[[Exchange], None] | None = None,
    ) -> None:
        self._backends = backends
        self._call_deadline = call_deadline
        self._stop = stop
        self._watch = watch
        self._usage = Usage()
        self._thinkers: set[Role] = set()

    def name(self, role: Role) -> str:
        return self._backends[role].name

    def window(self, role: Role) -> int:
        return self._backends[role].window

    def has(self, sense: Sense) -> bool:
        return sense in self._backends and sense in self._backends[sense].senses

    def take_usage(self) -> Usage:
        """The calls and tokens used since this was last called."""
        usage, self._usage = self._usage, Usage()
        return usage

    def ask(
        self,
        role: Role,
        prompt: Prompt,
        schema: type[T],
        max_tokens: int,
        sample: int = 0,
        *,
        think: bool = False,
    ) -> Reply[T]:
        """Sample 0 is the likeliest reply. Any other is drawn at random, with a fixed seed."""

        def parse(completion: Completion) -> Reply[T]:
            try:
                text = _FENCED.sub(r"\1", completion.text)
                return Reply(schema.model_validate_json(text), completion)
            except ValidationError as error:
                # Asking a looping model again takes minutes on a CPU, and it mostly loops again.
                if completion.cut_off and runs_on(completion.text):
                    raise RunOn(f"{self.name(role)} keeps repeating itself in a reply.") from error
                first = error.errors()[0]
                problem = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
                raise BadReply("it was cut off" if completion.cut_off else problem) from error

        request = self._request(role, prompt, max_tokens, sample)
        request = replace(request, schema=flat_schema(schema), logprobs=True, think=think)
        longest = min(self.window(role) - prompt.tokens(), 2 * max_tokens)
        return self._attempts(role, request, parse, longest)

    def write(
        self,
        role: Role,
        prompt: Prompt,
        max_tokens: int,
        sample: int = 0,
        until: str = "",
        *,
        think: bool = False,
    ) -> str:
        """Free text. It may be empty or cut off."""
        request = replace(self._request(role, prompt, max_tokens, sample), until=until, think=think)
        return self._attempts(role, request, lambda reply: reply.text, max_tokens)

    def chance_of_yes(self, role: Role, prompt: Prompt) -> float | None:
        """The probability that the reply is yes, or None if the model says neither yes nor no.

        If the server gives no log-probabilities, it is the share of a few samples that say yes.
        """
        votes: list[bool] = []
        chance = None
        for sample in range(VOTES):
            request = replace(self._request(role, prompt, _VERDICT_TOKENS, sample), logprobs=True)
            try:
                reply = self._attempts(role, request, lambda reply: reply, _VERDICT_TOKENS)
            except RunOn:
                return None
            if (vote := says_yes(reply.text)) is None:
                return None
            votes.append(vote)
            chance = None if sample else probability_of_yes(reply)
            if chance is not None or votes in ([True, True], [False, False]):
                break
        if chance is None:
            chance = sum(votes) / len(votes)
        return chance if votes[0] else min(chance, _MOST_FOR_A_NO)

    def perceive(self, instruction: str, media: Media, max_tokens: int) -> Completion:
        """Free text about an image or a clip. It may be empty or cut off.

        A reply that went round in circles until it was stopped is both, since none of it can be
        trusted.
        """
        request = Request([("user", instruction)], max_tokens, media=media)
        try:
            reply = self._attempts(media.sense, request, lambda reply: reply, longest=max_tokens)
        except RunOn:
            return Completion("", 0, 0, cut_off=True)
        return replace(reply, text="") if reply.cut_off and runs_on(reply.text) else reply

    def _request(self, role: Role, prompt: Prompt, max_tokens: int, sample: int) -> Request:
        if (needed := prompt.tokens() + max_tokens) > self.window(role):
            raise PromptTooLong(
                f"The {role} prompt needs about {needed} tokens, and the window of"
                f" {self.name(role)} is {self.window(role)}. Raise SUREFOOT_NUM_CTX,"
                " or put the question's data in a file."
            )
        return Request(prompt.messages(), max_tokens, temperature=WARM * bool(sample), seed=sample)

    def _attempts(
        self, role: Role, request: Request, parse: Callable[[Completion], V], longest: int
    ) -> V:
        """Tries again after a bad reply, with `longest` tokens if the model itself was at fault."""
        retrying = Retrying(
            sleep=self._stop.sleep,
            stop=stop_after_attempt(ATTEMPTS),
            wait=wait_incrementing(0.2, 0.2),
            retry=retry_if_exception_type(BadReply),
            reraise=True,
        )

        def attempt() -> V:
            nonlocal request
            number, completion = retrying.statistics["attempt_number"], None
            try:
                completion = self._after_thinking(role, request)
                return parse(completion)
            except BadReply:
                # On Ollama a reply that skips its thinking is not held to the schema.
                request = replace(request, think=False)
                # At temperature 0 the same request would be answered in the same way.
                if completion or number > 1:
                    warmth, seed = max(request.temperature, 0.3 * number), request.seed + 100
                    request = replace(request, temperature=warmth, seed=seed, max_tokens=longest)
                raise

        try:
            return retrying(attempt)
        except BadReply as problem:
            raise BadReply(
                f"{self.name(role)} gave no usable reply in {ATTEMPTS} tries. The last: {problem}."
            ) from problem

    def _after_thinking(self, role: Role, request: Request) -> Completion:
        """One reply without its thinking. A model that spends the reply's tokens on thinking,
        although told not to, is asked again with more, and gets more from then on."""
        if request.think:
            # If the thinking loops or does not end in time, the model is asked again without it.
            with suppress(RunOn):
                completion = self._with_room(role, request, ASKED_THINKING_TOKENS)
                if completion.text:
                    return completion
            request = replace(request, think=False)
        if role not in self._thinkers:
            completion = without_thinking(self._complete(role, request))
            if not (completion.thought and (completion.cut_off or not completion.text)):
                return completion
            self._thinkers.add(role)
        return self._with_room(role, request, UNASKED_THINKING_TOKENS)

    def _with_room(self, role: Role, request: Request, tokens: int) -> Completion:
        """Asks with up to `tokens` more for thinking, as far as the window allows."""
        spare = self.window(role) - sum(estimate_tokens(text) for _, text in request.messages)
        longest = max(request.max_tokens, min(request.max_tokens + tokens, spare * 3 // 4))
        # The server would also stop at `until` within the thinking, so the text is cut here.
        roomy = replace(request, max_tokens=longest, until="")
        reply = without_thinking(self._complete(role, roomy))
        if request.until:
            return replace(reply, text=reply.text.lstrip().partition(request.until)[0])
        return reply

    def _complete(self, role: Role, request: Request) -> Completion:
        self._stop.check()
        started = time.perf_counter()
        completion = Completion("", 0, 0)
        try:
            completion = wait_out(lambda: self._within_deadline(role, request), self._stop)
            return completion
        finally:
            usage = Usage(
                calls=1,
                prompt_tokens=completion.prompt_tokens,
                completion_tokens=completion.completion_tokens,
                model_seconds=time.perf_counter() - started,
            )
            self._usage += usage
            if self._watch:
                self._watch(
                    Exchange(
                        role=role,
                        model=self.name(role),
                        messages=request.messages,
                        reply=completion.text,
                        usage=usage,
                    )
                )

    def _within_deadline(self, role: Role, request: Request) -> Completion:
        backend = self._backends[role]
        call = Stop(self._call_deadline, parent=self._stop)
        try:
            return within(math.inf, call, lambda: backend.complete(request, call))
        except DeadlineExceeded as error:
            self._stop.check()
            raise DeadlineExceeded(
                f"{backend.name} did not finish a reply in {self._call_deadline:g} s."
                " Raise SUREFOOT_CALL_DEADLINE, or use a smaller model."
            ) from error
        finally:
            call.cancel()
