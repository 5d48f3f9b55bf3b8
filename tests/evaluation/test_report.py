import pytest

from surefoot.evaluation.report import Outcome, describe, tally, wilson_interval
from surefoot.evaluation.scorers import gaia_match
from surefoot.results import Result, Usage

USAGE = Usage(calls=2, prompt_tokens=100, completion_tokens=10, seconds=1.5)


def answered(text):
    return Result(answer=text, status="answered", usage=USAGE)


def abstained(guess=None):
    return Result(status="abstained", cause="rejected", best_guess=guess, usage=USAGE)


def test_every_figure_of_a_mixed_run():
    cases = [
        (["Bergen", "Oslo"], answered("oslo")),
        (["harbour"], answered("the harbour")),
        (["Howard Melvin Fast"], answered("Howard Fast")),
        (["72.50"], answered("72.5")),
        ([], answered("Oslo")),
        ([], abstained("Oslo")),
        (["elm"], abstained("Elm")),
        ([], Result(status="failed", cause="file")),
        (["ash"], Result(status="pending")),
    ]
    report = tally([Outcome(str(n), *case) for n, case in enumerate(cases)])
    assert report.model_dump() == {
        "tasks": 9,
        "answerable": 6,
        "answered": 5,
        "right": 2,
        "wrong": 3,
        "abstained": 2,
        "rightly_abstained": 1,
        "failed": 1,
        "pending": 1,
        "coverage": 0.5556,
        "precision": 0.4,
        "precision_interval": (0.1176, 0.7693),
        "accuracy": 0.3333,
        "gaia_right": 2,
        "course_right": 1,
        "f1": 0.4667,
        "guesses": 2,
        "guesses_right": 1,
        "calls": 14,
        "prompt_tokens": 700,
        "completion_tokens": 70,
        "seconds": 10.5,
        "reasons": {"rejected": 2, "file": 1, "pending": 1},
    }
    assert dict(describe(report))["Precision"] == "40.0% (95% interval 11.8% to 76.9%)"


def test_the_rule_decides_what_is_right():
    outcomes = [Outcome("a", ["72.50"], answered("72.5")), Outcome("b", ["7"], abstained("7.0"))]
    assert (tally(outcomes).right, tally(outcomes).guesses_right) == (0, 0)
    assert (tally(outcomes, gaia_match).right, tally(outcomes, gaia_match).guesses_right) == (1, 1)


def test_no_answer_gives_no_precision_and_never_matches_the_label_none():
    report = tally([Outcome("a", ["None"], abstained())], gaia_match)
    assert (report.precision, report.precision_interval, report.gaia_right) == (None, None, 0)
    assert dict(describe(report))["Precision"] == "n/a"


@pytest.mark.parametrize(("successes", "trials"), [(1, 29), (15, 148), (81, 263)])
def test_each_bound_is_where_the_score_test_reaches_five_percent(successes, trials):
    for bound in wilson_interval(successes, trials):
        z = (successes / trials - bound) / (bound * (1 - bound) / trials) ** 0.5
        assert abs(z) == pytest.approx(1.96, abs=0.02)


def test_a_perfect_or_empty_record_is_not_taken_for_certainty():
    assert wilson_interval(20, 20) == (0.8389, 1)
    assert wilson_interval(0, 20) == (0, 0.1611)
