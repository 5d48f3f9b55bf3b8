"""What the harness offers and costs, with no real model: python -m bench.harness"""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from bench.suites import DEFAULT_DATA, Case, cases, tasks_file
from surefoot.readers.formats import read
from surefoot.results import Attachment
from surefoot.sources.lines import row_text
from surefoot.values.terms import fold
from tests.standins.agent import command, scripted
from tests.standins.brains import Seen, saying, script
from tests.standins.media import perception_of
from tests.standins.web import FakeWeb


def first_prompt(case: Case, agent, server) -> str:
    """That of the first route which reads, with no plan to help it."""
    server.brain = script()
    server.requests.clear()
    agent.answer(replace(case.task, effort="low"))
    return next(
        (it.evidence for it in map(Seen, server.requests) if it.job in ("Skim", "Read")), ""
    )


def evidence_is_shown(case: Case, prompt: str) -> bool:
    """A line of a labelled page, or where no page is labelled, the label's own words."""
    if case.pages:
        return bool(set(case.pages) & set(map(int, re.findall(r"(?m)^#.*page (\d+)", prompt))))
    return any(_letters(answer) in _letters(prompt) for answer in case.answers)


def _letters(text: str) -> str:
    return re.sub(r"\W", "", fold(text))


def table_is_shown(case: Case, data: Path, agent, server) -> bool:
    """Whether the first reading has all of the answer's table, after a search for the question."""
    first_prompt(case, agent, server)
    blind = perception_of(None)
    [source] = read(case.task.files[0] if case.task.files else _its_table(case, data), blind)
    rows = max(source.tables, key=lambda table: len(table.rows)).rows
    shown = next((it.text for it in map(Seen, server.requests) if it.job == "Read"), "")
    return all(row_text(row)[:200] in shown for row in rows)


def _its_table(case: Case, data: Path) -> Attachment:
    from bs4 import BeautifulSoup

    page = tasks_file(data, "pages").parent / "files" / case.page_url.rpartition("/")[2]
    table = BeautifulSoup(page.read_text("utf-8"), "lxml").find("table", class_="wikitable")
    return Attachment("table.html", f'<meta charset="utf-8">{table}'.encode())


def milliseconds_outside_the_model(case: Case, agent, server) -> float:
    """With checkpoints on disk, as in `run`, and a model that gives the label when it sees it."""

    def brain(body):
        seen = Seen(body)
        return saying(seen, next((a for a in case.answers if a in seen.text), ""))

    server.brain = brain
    started = time.perf_counter()
    result = agent.answer(case.task, thread=case.task_id)
    agent.forget(case.task_id)
    return 1000 * (time.perf_counter() - started - result.usage.model_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    data = parser.parse_args().data
    with FakeWeb() as web, tempfile.TemporaryDirectory() as home:
        options = {"web": web.settings(), "home": home, "specialists": False}
        with scripted(None, context_length=16384, **options) as (agent, server):
            for suite in ("manuals", "languages", "passages", "multihop"):
                some = [c for c in cases(data, suite, web) if set(c.answers) - {"yes", "no"}]
                shown = sum(evidence_is_shown(c, first_prompt(c, agent, server)) for c in some)
                print(f"{suite}: evidence in the first prompt, {shown} of {len(some)}")
            for suite in ("tables", "pages"):
                some = cases(data, suite, web)
                shown = sum(table_is_shown(c, data, agent, server) for c in some)
                print(f"{suite}: table shown whole, {shown} of {len(some)}")
            times = [
                milliseconds_outside_the_model(c, agent, server)
                for c in cases(data, "passages", web)
            ]
            print(f"ms outside the model: mean {statistics.mean(times):.0f}, most {max(times):.0f}")
    for verb in ("--help", "status"):
        print(f"{verb}: median {statistics.median(_seconds(verb) for _ in range(5)):.2f} s")


def _seconds(verb: str) -> float:
    started = time.perf_counter()
    subprocess.run(command(verb), capture_output=True, check=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
