"""From labelled results to figures. Pure, and independent of any agent."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

from surefoot.evaluation.scorers import Rule, course_match, exact_match, gaia_match, token_f1
from surefoot.results import Result, Usage
from surefoot.results.records import Record

Mark = Literal["right", "wrong", "abstained", "failed", "pending"]


@dataclass(frozen=True)
class Outcome:
    task_id: str
    labels: Sequence[str]
    """Any one is right. None at all means that the task is unanswerable."""
    result: Result

    def accepts(self, text: str | None, rule: Rule) -> bool:
        return text is not None and any(rule(text, label) for label in self.labels)

    def mark(self, rule: Rule = exact_match) -> Mark:
        if self.result.status != "answered":
            return self.result.status
        return "right" if self.accepts(self.result.answer, rule) else "wrong"

    def f1(self) -> float:
        answer = self.result.answer or ""
        return max((token_f1(answer, label) for label in self.labels), default=0.0)


class Report(Record):
    """A share is null when there is nothing to divide by."""

    tasks: int
    answerable: int
    answered: int
    right: int
    wrong: int
    """Includes every answer to an unanswerable task."""
    abstained: int
    rightly_abstained: int
    """Abstentions on unanswerable tasks."""
    failed: int
    pending: int
    coverage: float | None
    """answered / tasks"""
    precision: float | None
    """right / answered"""
    precision_interval: tuple[float, float] | None
    """Wilson's, at 95%."""
    accuracy: float | None
    """right / answerable"""
    gaia_right: int
    course_right: int
    f1: float | None
    """The mean over answerable tasks. One with no answer scores 0."""
    guesses: int
    """Tasks with no answer but an unverified guess."""
    guesses_right: int
    calls: int
    prompt_tokens: int
    completion_tokens: int
    seconds: float
    """Summed over tasks, so it depends on neither the workers nor a resumption."""
    reasons: dict[str, int]
    """Tasks with no answer, by cause, commonest first."""


def tally(outcomes: Sequence[Outcome], rule: Rule = exact_match) -> Report:
    """`rule` decides `right`, `wrong` and `guesses_right`."""
    marks = Counter(outcome.mark(rule) for outcome in outcomes)
    answered = marks["right"] + marks["wrong"]
    answerable = [outcome for outcome in outcomes if outcome.labels]
    unanswered = [outcome for outcome in outcomes if outcome.result.answer is None]
    usage = sum((outcome.result.usage for outcome in outcomes), Usage())
    return Report(
        tasks=len(outcomes),
        answerable=len(answerable),
        answered=answered,
        right=marks["right"],
        wrong=marks["wrong"],
        abstained=marks["abstained"],
        rightly_abstained=sum(o.result.status == "abstained" and not o.labels for o in outcomes),
        failed=marks["failed"],
        pending=marks["pending"],
        coverage=_share(answered, len(outcomes)),
        precision=_share(marks["right"], answered),
        precision_interval=wilson_interval(marks["right"], answered),
        accuracy=_share(marks["right"], len(answerable)),
        gaia_right=sum(o.accepts(o.result.answer, gaia_match) for o in outcomes),
        course_right=sum(o.accepts(o.result.answer, course_match) for o in outcomes),
        f1=_share(sum(outcome.f1() for outcome in answerable), len(answerable)),
        guesses=sum(bool(outcome.result.best_guess) for outcome in unanswered),
        guesses_right=sum(o.accepts(o.result.best_guess, rule) for o in unanswered),
        calls=usage.calls,
        prompt_tokens=usage.prompt_tokens,
        completion_tokens=usage.completion_tokens,
        seconds=round(usage.seconds, 3),
        reasons=dict(Counter(o.result.cause or o.result.status for o in unanswered).most_common()),
    )


def wilson_interval(successes: int, trials: int) -> tuple[float, float] | None:
    if not trials:
        return None
    z = NormalDist().inv_cdf(0.975)
    centre = successes + z**2 / 2
    spread = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4)
    low, high = ((centre + side * spread) / (trials + z**2) for side in (-1, 1))
    return round(abs(low), 4), round(high, 4)


def describe(report: Report) -> list[tuple[str, str]]:
    """(heading, figures) for people, the same in the terminal and on the page."""
    r = report
    low, high = r.precision_interval or (None, None)
    interval = f" (95% interval {low:.1%} to {high:.1%})" if r.precision_interval else ""
    unanswerable = r.tasks - r.answerable
    rightly = f" ({r.rightly_abstained} of the {unanswerable} unanswerable)" if unanswerable else ""
    pending = f", {r.pending} pending" if r.pending else ""
    return [
        ("Tasks", f"{r.tasks}, of which {r.answerable} answerable"),
        ("Answered", f"{r.answered}: {r.right} right, {r.wrong} wrong"),
        ("No answer", f"{r.abstained} abstained{rightly}, {r.failed} failed{pending}"),
        ("Coverage", _percent(r.coverage)),
        ("Precision", _percent(r.precision) + interval),
        ("Accuracy", f"{_percent(r.accuracy)} of the answerable tasks"),
        ("GAIA rule", f"{r.gaia_right} right"),
        ("Course rule", f"{r.course_right} right"),
        ("Token F1", _percent(r.f1)),
        ("Guesses", f"{r.guesses} unverified, of which {r.guesses_right} would have been right"),
        ("Tokens", f"{r.prompt_tokens:,} read, {r.completion_tokens:,} written, {r.calls:,} calls"),
        ("Time", f"{r.seconds:,.1f} s"),
        ("Reasons", ", ".join(f"{cause} {count}" for cause, count in r.reasons.items()) or "none"),
    ]


def _share(part: float, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"
