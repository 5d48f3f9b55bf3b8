"""The comparison's table and chart."""

import runpy
from os.path import commonprefix
from pathlib import Path

from bench.suites import OLDER
from surefoot.evaluation.report import Outcome, Report, tally
from surefoot.evaluation.scorers import Rule, squad_words
from surefoot.results import Result

Records = dict[tuple[str, str], list[dict]]
"""By suite and system."""
WORDS_OVER = 4
READ_A_SECOND, WRITTEN_A_SECOND = 70, 16
_COLUMNS = [
    *("Suite", "System", "Tasks", "Right", "Wrong", "No answer", "Precision (95%)"),
    *("Tokens sent", "Read anew", "Written", "Seconds"),
]


def near_match(answer: str, label: str) -> bool:
    """Equal, or one holds the other with a few words over. Labels are often longer than need be."""
    short, long = sorted((squad_words(answer), squad_words(label)), key=len)
    holds = f" {' '.join(short)} " in f" {' '.join(long)} "
    return holds and len(long) - len(short) <= WORDS_OVER


def rule_for(suite: str, data: Path) -> Rule:
    """The real files come with a scoring rule of their own."""
    if suite in (*OLDER, "pages", "web", "older"):
        return near_match
    return runpy.run_path(str(next(data.glob("*/score.py"))))["is_right"]


def tokens_read(records: list[dict]) -> int:
    """Servers count cached tokens as read. Those outside the longest prefix that a prompt shares
    with an earlier one are estimated from characters."""
    earlier, total = [""], 0.0
    for exchange in (it for record in records for it in record["exchanges"]):
        text = "".join(f"{role}\n{content}\n" for role, content in exchange["messages"])
        shared = max(len(commonprefix([text, other])) for other in earlier)  # noqa: RUF071
        earlier.append(f"{text}assistant\n{exchange['reply']}")
        total += exchange["usage"]["prompt_tokens"] * (1 - shared / len(text))
    return round(total)


def table(records: Records, data: Path) -> str:
    """Tokens and seconds are means over the tasks, and the seconds are worked out from tokens."""
    totals: Records = {}
    for (suite, name), some in records.items():
        if suite in OLDER:
            totals.setdefault(("older", name), []).extend(some)
    rows = [_COLUMNS, ["---"] * len(_COLUMNS)]
    by_suite = sorted(records.items(), key=lambda item: item[0][0])
    for (suite, name), some in [*by_suite, *totals.items()]:
        report = _report(some, rule_for(suite, data))
        low, high = report.precision_interval or (0, 0)
        read, written = tokens_read(some) / report.tasks, report.completion_tokens / report.tasks
        rows.append(
            [
                *(suite, name, report.tasks, report.right, report.wrong),
                f"{report.abstained}" + (f" + {report.failed} failed" if report.failed else ""),
                f"{report.precision:.2f} ({low:.2f}–{high:.2f})" if report.answered else "",
                *(round(report.prompt_tokens / report.tasks), round(read), round(written)),
                f"{read / READ_A_SECOND + written / WRITTEN_A_SECOND:.1f}",
            ]
        )
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def draw(records: Records, data: Path, path: Path) -> None:
    from matplotlib.figure import Figure

    suites = list(dict.fromkeys(suite for suite, _ in records))
    figure = Figure(figsize=(1 + 4.5 * len(suites), 4.2), layout="constrained")
    for axes, suite in zip(figure.subplots(1, len(suites), squeeze=False)[0], suites, strict=True):
        for (of_suite, name), some in records.items():
            if of_suite == suite:
                report = _report(some, rule_for(suite, data))
                point = (100 * report.wrong / report.tasks, 100 * report.right / report.tasks)
                axes.scatter(*point, label=f"{name} ({report.tasks} tasks)", s=60, clip_on=False)
        axes.set(title=suite, xlabel="wrong, % of tasks", ylabel="right, % of tasks")
        axes.set(xlim=(0, 100), ylim=(0, 100))
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(path, dpi=110)


def _report(some: list[dict], rule: Rule) -> Report:
    return tally([Outcome(r["task_id"], r["answers"], Result(**r["result"])) for r in some], rule)
