"""What the harness offers and costs, with no real model: python -m bench.harness"""

import argparse
import statistics
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from bench.suites import DEFAULT_DATA, Case, cases
from surefoot.evaluation.scorers import squad_words
from surefoot.readers.formats import read
from surefoot.results import Attachment
from surefoot.sources.lines import lines_of, row_text
from surefoot.sources.ranking import LineIndex, rank
from surefoot.sources.source import Passage, Source
from tests.standins.agent import command, scripted
from tests.standins.brains import Seen, saying, script
from tests.standins.media import perception_of
from tests.standins.web import FakeWeb

WORDS = 300


def gold_in_first_words(case: Case) -> bool:
    indexes = [
        LineIndex(str(n), d.title, lines_of(Source(title=d.title, blocks=[Passage(text=d.text)])))
        for n, d in enumerate(case.task.documents)
    ]
    refs = rank(indexes, case.task.question).refs
    words = " ".join(indexes[int(key)].lines[line].text for key, line in refs).split()
    shown = _padded(" ".join(words[:WORDS]))
    return any(_padded(answer) in shown for answer in case.answers)


def _padded(text: str) -> str:
    return f" {' '.join(squad_words(text))} "


def table_is_shown(case: Case, data: Path, agent, server) -> bool:
    """Whether the first reading has all of the answer's table, after a search for the question."""
    server.brain = script()
    server.requests.clear()
    agent.answer(replace(case.task, effort="low"))
    blind = perception_of(None)
    [source] = read(case.task.files[0] if case.task.files else _its_table(case, data), blind)
    rows = max(source.tables, key=lambda table: len(table.rows)).rows
    shown = next((it.text for it in map(Seen, server.requests) if it.job == "Read"), "")
    return all(row_text(row)[:200] in shown for row in rows)


def _its_table(case: Case, data: Path) -> Attachment:
    from bs4 import BeautifulSoup

    page = data / "pages" / "files" / case.page_url.rpartition("/")[2]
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
        for suite in ("passages", "multihop"):
            some = [c for c in cases(data, suite, web) if set(c.answers) - {"yes", "no"}]
            print(f"{suite}: gold shown, {sum(map(gold_in_first_words, some))} of {len(some)}")
        options = {"web": web.settings(), "home": home, "specialists": False}
        with scripted(None, context_length=16384, **options) as (agent, server):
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
