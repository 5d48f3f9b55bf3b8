"""The comparison's table and chart, and whose fault each miss is."""

import re
from collections import Counter
from pathlib import Path

from bench.suites import Case
from bench.systems import ABLATIONS
from surefoot.evaluation.report import Outcome, Report, tally
from surefoot.evidence.matching import find
from surefoot.evidence.questions import asks_yes_or_no
from surefoot.results import Exchange, Result

Records = dict[tuple[str, str], list[dict]]
_COLUMNS = [
    *("Suite", "System", "Tasks", "Right", "Wrong", "Abstained", "Failed", "Precision (95%)"),
    *("Seconds", "Tokens sent", "Tokens new", "Misses: harness / model"),
]


def blame(case: Case, result: Result, exchanges: list[Exchange]) -> str | None:
    """A miss is the harness's if the fact or the tool that it needed was never on offer."""
    if not case.answers or Outcome(case.task_id, case.answers, result).mark() == "right":
        return None
    research = [e for e in exchanges if e.role == "research"]
    if not research:
        return None
    tools = "\n".join(e.messages[0][1] for e in research)
    shown = "\n".join(e.messages[-1][1] for e in research)
    if case.suite == "arithmetic":
        offered = "python_interpreter" in tools
    elif case.suite == "pages":
        # A model that never searched for the page, or never opened it, has itself to blame.
        opened = re.search(rf"^# .*{re.escape(case.page_url)}(?!, search result)", shown, re.M)
        offered = "web_search" in tools and (not opened or "\nTables:\n" in shown)
    elif case.suite == "tables":
        offered = "query_table" in tools and "\nTables:\n" in shown
    else:
        offered = "search_documents" in tools or _shows_the_facts(case, shown)
    return "model" if offered and result.cause != "bug" else "harness"


def _shows_the_facts(case: Case, shown: str) -> bool:
    """A line of each supporting document, and the answer in a line: the question may name it."""
    titles = re.findall(r"^# (.*)", shown, re.M)
    if not all(" ".join(title.split()) in titles for title in case.support_titles):
        return False
    if case.answers[0].lower() in ("yes", "no"):
        return asks_yes_or_no(case.task.question)
    lines = "\n".join(re.findall(r"^(?:\[\d+\]|#) (.*)", shown, re.M))
    return any(find(answer, lines) for answer in case.answers)


def table(records: Records) -> str:
    """Seconds and tokens are means over the tasks."""
    rows = [_COLUMNS, ["---"] * len(_COLUMNS)]
    for (suite, name), some in sorted(records.items(), key=lambda item: item[0][0]):
        report = _report(some)
        low, high = report.precision_interval or (0, 0)
        blamed = Counter(record["blame"] for record in some)
        rows.append(
            [
                suite,
                name,
                *(report.tasks, report.right, report.wrong, report.abstained, report.failed),
                f"{report.precision:.2f} ({low:.2f}–{high:.2f})" if report.answered else "",
                "" if name in ABLATIONS else f"{report.seconds / report.tasks:.2f}",
                report.prompt_tokens // report.tasks,
                sum(record["new_tokens"] for record in some) // report.tasks,
                f"{blamed['harness']} / {blamed['model']}" if name == "surefoot" else "",
            ]
        )
    reasons = [
        f"{suite}, {name}, no answer because: {_report(some).reasons}"
        for (suite, name), some in records.items()
        if name in ("surefoot", "reader")
    ]
    return "\n".join([*(f"| {' | '.join(map(str, row))} |" for row in rows), "", *reasons])


def draw(records: Records, path: Path) -> None:
    from matplotlib.figure import Figure

    suites = list(dict.fromkeys(suite for suite, _ in records))
    figure = Figure(figsize=(1 + 4.5 * len(suites), 4.2), layout="constrained")
    for axes, suite in zip(figure.subplots(1, len(suites), squeeze=False)[0], suites, strict=True):
        for (of_suite, name), some in records.items():
            if of_suite == suite:
                report = _report(some)
                point = (100 * report.wrong / report.tasks, 100 * report.right / report.tasks)
                axes.scatter(*point, label=f"{name} ({report.tasks} tasks)", s=60, clip_on=False)
        axes.set(title=suite, xlabel="wrong, % of tasks", ylabel="right, % of tasks")
        axes.set(xlim=(0, 100), ylim=(0, 100))
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(path, dpi=110)


def _report(some: list[dict]) -> Report:
    return tally([Outcome(r["task_id"], r["answers"], Result(**r["result"])) for r in some])
