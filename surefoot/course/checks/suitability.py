"""Whether the model suits Surefoot, judged by how the whole agent does on the sample tasks."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Literal

from surefoot import graph_loader
from surefoot.console import one_line, say
from surefoot.course.checks.findings import Finding
from surefoot.course.checks.sample_tasks import BY_KIND, SampleTask
from surefoot.errors import SurefootError
from surefoot.results import Result
from surefoot.settings import Settings

SUMMARY = "suitability"
"""The name of the last finding, which sums up those for the kinds of task."""
MOST_WRONG = 2
"""With more, a quarter of the tasks got a wrong answer past Surefoot's checks."""
_SCALES = {"thousand": 1e3, "million": 1e6}
_NUMBER = re.compile(rf"(-?\d[\d,]*(?:\.\d+)?)\s*({'|'.join(_SCALES)})?", re.IGNORECASE)


@dataclass(frozen=True)
class Trial:
    sample: SampleTask
    result: Result

    @property
    def outcome(self) -> Literal["right", "wrong", "missed", "broken"]:
        if self.result.status == "failed":
            return "broken"
        given, label = self.result.answer, self.sample.answer
        if given is None:
            return "right" if label is None else "missed"
        return "right" if label is not None and matches(given, label) else "wrong"


def suitability_findings(settings: Settings, yes: bool) -> Iterator[Finding]:
    """A finding for each kind of task as it ends, and then the summary."""
    say("Trying the model on sample tasks. On a CPU that takes minutes; --quick skips it.")
    trials: dict[str, list[Trial]] = {}
    with ExitStack() as stack:
        try:
            # As a Python caller's, these tasks leave nothing on disk.
            opened = graph_loader.open_agent(settings, yes=yes, interface="python")
            agent = stack.enter_context(opened)
        except SurefootError as error:
            yield Finding(SUMMARY, "failed", str(error))
            return
        for kind, samples in BY_KIND.items():
            for sample in samples:
                result = agent.answer(sample.task)
                if result.cause == "model_down":
                    yield Finding(SUMMARY, "failed", result.reason)
                    return
                trials.setdefault(kind, []).append(Trial(sample, result))
            yield _finding_for(kind, trials[kind])
    yield _summary(settings.profile, trials)


def matches(answer: str, label: str) -> bool:
    """A number may be written in any way and with a unit; a name, with or without "the"."""
    if label.isdecimal():
        found = _NUMBER.findall(answer)
        values = [float(n.replace(",", "")) * _SCALES.get(scale.lower(), 1) for n, scale in found]
        return len(values) == 1 and math.isclose(values[0], int(label))
    words = [word for word in re.findall(r"\w+", answer.lower()) if word != "the"]
    return words == label.lower().split()


def _finding_for(kind: str, trials: list[Trial]) -> Finding:
    problems = [_problem(trial) for trial in trials if trial.outcome != "right"]
    seconds = sum(trial.result.usage.seconds for trial in trials)
    tally = f"{len(trials) - len(problems)} of {len(trials)} right, in {seconds:.0f} s."
    if any(trial.outcome == "broken" for trial in trials):
        return Finding(kind, "failed", " ".join([tally, *problems]))
    return Finding(kind, "warning" if problems else "ok", " ".join([tally, *problems]))


def _problem(trial: Trial) -> str:
    question = f'"{one_line(trial.sample.task.question, 70)}"'
    if trial.outcome == "broken":
        return f"{question} could not be run. {trial.result.reason}"
    if trial.outcome == "missed":
        return f"{question} got no answer."
    expected = f"not {trial.sample.answer}" if trial.sample.answer else "but it has no answer"
    return f"{question} got {one_line(trial.result.answer or '', 40)}, {expected}."


def _summary(model: str, by_kind: dict[str, list[Trial]]) -> Finding:
    trials = [trial for group in by_kind.values() for trial in group]
    counts = Counter(trial.outcome for trial in trials)
    if counts["broken"]:
        return Finding(SUMMARY, "skipped", "Some sample tasks could not be run.")
    tally = f"{counts['right']} of {len(trials)} right, {counts['wrong']} wrong"
    tally += f" and {counts['missed']} unanswered."
    if weak := [kind for kind, group in by_kind.items() if {t.outcome for t in group} != {"right"}]:
        tally += f" Weak on: {', '.join(weak)}."
    # A model that always abstains gets the unanswerable tasks right, so they earn it nothing.
    answered = [trial.outcome == "right" for trial in trials if trial.sample.answer]
    if 2 * sum(answered) > len(answered) and counts["wrong"] <= MOST_WRONG:
        return Finding(SUMMARY, "ok", f"{model} suits Surefoot: {tally}")
    advice = "Choose a larger model with --model."
    return Finding(SUMMARY, "warning", f"{model} does not suit Surefoot: {tally} {advice}")
