"""The benchmark must be able to blame the harness."""

import pytest

from bench.analysis import blame
from bench.suites import Case
from surefoot.results import Exchange, Result, Task, Usage

ROOS, DALE = "# Roos\n[1] Roos was born in 1790.", "# Dale\n[2] Dale was born in 1802."
FIRST = "Who was born first, Anna or Dale?"


@pytest.mark.parametrize(
    ("question", "label", "tools", "lines", "expected"),
    [
        (FIRST, "Roos", "", [ROOS, DALE], "model"),
        (FIRST, "Roos", "", [ROOS], "harness"),
        (FIRST, "Roos", "search_documents", [ROOS], "model"),
        (FIRST, "Anna", "", [ROOS, DALE], "harness"),
        ("Was Roos born before Dale?", "yes", "", [ROOS, DALE], "model"),
        ("Was Roos born before Dale?", "yes", "", [DALE], "harness"),
    ],
)
def test_a_miss_is_the_models_only_if_all_it_needed_was_on_offer(
    question, label, tools, lines, expected
):
    case = Case("multihop", "t", Task(question), [label], None, ["Roos", "Dale"])
    messages = [("system", tools), ("user", "\n".join([*lines, f"Question: {question}"]))]
    exchange = Exchange(role="research", model="m", messages=messages, reply="", usage=Usage())
    assert blame(case, Result(status="abstained"), [exchange]) == expected
