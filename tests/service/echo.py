"""An agent that does as its question says, so that the service can be tested without a graph."""

import threading
import time

from surefoot.errors import ModelUnavailable, SurefootError
from surefoot.readers.messages import corrupt
from surefoot.results import (
    Decision,
    Evidence,
    Exchange,
    Place,
    Reading,
    Result,
    Score,
    SourceRow,
    Step,
    Usage,
)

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
        self.follow_ups, self.fills = [], []
        self.go = threading.Event()

    def answer(self, task, *, thread=None, watch=None, stop=None):
        self.tasks.append(task)
        self.threads.append(thread)
        watch = watch or (lambda event: None)
        watch(Exchange(role="plan", model="m", messages=[], reply="prompt", usage=Usage()))
        watch(PLAN)
        try:
            if task.question == "wait":
                self._wait(stop)
        except SurefootError as error:
            return Result.failure(error)
        if task.question == "stuck":
            self.go.wait()
        watch(READ)
        return _result(task)

    def fill(self, task, *, thread=None, watch=None, stop=None):
        """A file has lines such as `total: 5` or `total: maybe 5`, and may start with `wait`."""
        self.fills.append(task)
        text = task.file.data.decode()
        if text.startswith("wait"):
            self._wait(stop)
        return {name: _cell(name, task.file.name, text.splitlines()) for name in task.fields}

    def whole_question(self, follow_up, earlier, *, stop=None):
        """ "and X" is the last question with X for its last word."""
        self.follow_ups.append((follow_up, list(earlier)))
        if follow_up == "and wait":
            self._wait(stop)
        if follow_up == "and fail":
            raise ModelUnavailable("Start Ollama.")
        if not (earlier and follow_up.startswith("and ")):
            return follow_up
        return " ".join([*earlier[-1][0].split()[:-1], follow_up.removeprefix("and ")])

    def _wait(self, stop):
        try:
            while not self.go.is_set():
                stop.sleep(0.01)
        except SurefootError as error:
            self.stopped.append(error.failure)
            raise

    def sharing(self):
        self.batches += 1
        return self


def _result(task):
    question = task.question
    verb, _, cause = question.partition(" ")
    if question in {f"fail {name}" for name in ("model", "model_down", "service", "file", "bug")}:
        return Result(status="failed", cause=cause, reason=f"It broke: {cause} \ud800")
    if bad := [file.name for file in task.files if file.name.startswith("bad")]:
        return Result.failure(corrupt(bad[0]))
    if verb == "abstain":
        return Result(
            status="abstained",
            cause="unsure",
            reason="Not stated.",
            best_guess="Cusco",
            looked_at=["peru.pdf", "<i>chile</i>.txt"],
        )
    if verb == "total":
        return _total(task.locale)
    line = Evidence(
        text=f"🦙 It is {question}, <b>surely</b>.",
        locator="notes.txt, line 2",
        before="Above.",
        after="Below.",
        marks=[(8, 8 + len(question))],
    )
    if verb == "online":
        place = "https://peru.example/a,b (2020), line 2"
        line = line.model_copy(update={"locator": place, "passage": f"Far. {line.text} Farther."})
    return Result(
        status="answered",
        answer=question,
        basis="quoted",
        evidence=[line],
        cost=6,
        usage=Usage(calls=3, prompt_tokens=100, completion_tokens=9),
        trace=[PLAN, READ],
    )


def _cell(name, file, lines):
    line = next((it for it in lines if it.startswith(f"{name}: ")), "")
    value = line.removeprefix(f"{name}: ")
    if not line:
        return Result(status="abstained", cause="no_evidence", reason="Not stated.")
    if value.startswith("maybe "):
        return Result(status="abstained", cause="unsure", reason="Odd.", best_guess=value[6:])
    marks = [(len(line) - len(value), len(line))]
    cited = Evidence(text=line, locator=file, marks=marks, place=Place(file=file))
    return Result(status="answered", answer=value, basis="quoted", evidence=[cited])


def _total(locale):
    if not locale:
        return Result(
            status="abstained",
            cause="ambiguous",
            reason="'1.200' can be 1.2 or 1200."
            " Give --locale en_US for 1.2, or --locale de_DE for 1200.",
            readings=[Reading(label="1.2", locale="en_US"), Reading(label="1200", locale="de_DE")],
        )
    cells = {"Region": "<b>North</b>", "Amount": "1.200"}
    rows = [SourceRow(file="may.xlsx", sheet="Sales", row=n, cells=cells) for n in range(2, 51)]
    return Result(
        status="answered",
        answer="432000",
        basis="computed",
        evidence=[
            Evidence(text="432000", locator="the code's output", marks=[(0, 6)]),
            Evidence(text="SELECT sum(Amount)\nFROM sales", locator="SQL code"),
        ],
        rows=[*rows, SourceRow(file="june.csv", row=7, cells={"Amount": "1.200", "Note": "late"})],
        more_rows=310,
        warnings=["A <b>totals</b> row in may.xlsx was left out."],
    )


def eventually(condition):
    """The limit only keeps a broken test from hanging."""
    give_up = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < give_up, "It never happened."
        time.sleep(0.01)
