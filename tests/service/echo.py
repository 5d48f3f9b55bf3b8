"""An agent that does as its question says, so that the service can be tested without a graph."""

import threading
import time

from surefoot.errors import SurefootError
from surefoot.results import Decision, Evidence, Exchange, Result, Score, Step, Usage

_SCORE = Score(operation="answer", total=0.4, gain=0.3, cost=0.01, lookahead=0.11)
PLAN = Step(node="plan", operation="plan", summary="Looking for a city", cost=2)
READ = Step(
    node="research",
    operation="answer",
    summary="Found <img src=x>",
    decision=Decision(chosen=_SCORE, budget_left=26),
)


class Echo:
    """`wait` blocks until `go` is set or it is stopped; `stuck` ignores being stopped."""

    def __init__(self):
        self.tasks, self.threads, self.stopped, self.batches = [], [], [], 0
        self.go = threading.Event()

    def answer(self, task, *, thread=None, watch=None, stop=None):
        self.tasks.append(task)
        self.threads.append(thread)
        watch = watch or (lambda event: None)
        watch(Exchange(role="plan", model="m", messages=[], reply="prompt", usage=Usage()))
        watch(PLAN)
        try:
            while task.question == "wait" and not self.go.is_set():
                stop.sleep(0.01)
        except SurefootError as error:
            self.stopped.append(error.failure)
            return Result.failure(error)
        if task.question == "stuck":
            self.go.wait()
        watch(READ)
        return _result(task.question)

    def sharing(self):
        self.batches += 1
        return self


def _result(question):
    verb, _, cause = question.partition(" ")
    if question in {f"fail {name}" for name in ("model", "model_down", "service", "file", "bug")}:
        return Result(status="failed", cause=cause, reason=f"It broke: {cause} \ud800")
    if verb == "abstain":
        return Result(status="abstained", cause="unsure", reason="Not stated.", best_guess="Cusco")
    line = Evidence(
        text=f"🦙 It is {question}, <b>surely</b>.",
        locator="notes.txt, line 2",
        before="Above.",
        marks=[(8, 8 + len(question))],
    )
    return Result(
        status="answered",
        answer=question,
        basis="quoted",
        evidence=[line],
        cost=6,
        usage=Usage(calls=3, prompt_tokens=100, completion_tokens=9),
        trace=[PLAN, READ],
    )


def eventually(condition):
    """The limit only keeps a broken test from hanging."""
    give_up = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < give_up, "It never happened."
        time.sleep(0.01)
