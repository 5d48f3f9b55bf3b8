"""Surefoot beside its peers, on one model in one run: python -m bench.compare --help"""

import argparse
import hashlib
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.analysis import Records, draw, table
from bench.suites import DEFAULT_DATA, SUITES, Case, cases, closed_web, half_of
from bench.systems import NAMES, System, Systems
from surefoot.console import say
from surefoot.errors import RunOn, SurefootError
from surefoot.home import private_folder, write_atomically
from surefoot.results import Exchange, Result, Usage
from surefoot.settings import load_settings


def attempt(system: System, case: Case, path: Path) -> None:
    exchanges: list[Exchange] = []
    started = time.perf_counter()
    try:
        result = system(case.task, exchanges.append)
    except RunOn as error:
        result = Result.failure(error)
    if result.cause == "model_down":
        raise SurefootError(result.reason)
    seconds = time.perf_counter() - started
    usage = sum((e.usage for e in exchanges), Usage(seconds=seconds))
    record = {
        "task_id": case.task_id,
        "question": case.task.question,
        "answers": case.answers,
        "result": result.model_copy(update={"usage": usage}).model_dump(mode="json"),
        "exchanges": [exchange.model_dump() for exchange in exchanges],
    }
    write_atomically(path, json.dumps(record).encode())
    say(path.stem)


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--model", help="default: the one in the settings")
    add("--suites", nargs="+", default=SUITES, help="folders of --data, or tasks files")
    add("--systems", nargs="+", choices=NAMES, default=NAMES[:2])
    add("--effort", choices=("low", "normal", "high"), default="normal")
    add("--half", type=int, choices=(1, 2), help="1 to tune on, 2 to report")
    add("--limit", type=int, help="the first so many tasks of each suite, or of its half")
    add("--smolagents-limit", type=int, help="a lower limit for the slowest system")
    add("--last", type=int, help="the last so many instead")
    add("--workers", type=int, default=1, help="tasks at once, for a server that batches")
    add("--data", type=Path, default=DEFAULT_DATA)
    add("--name", default="run", help="a new name runs again; an old one resumes")
    add("--fresh", action="store_true", help="ask the model even what it was asked in other runs")
    add("--yes", action="store_true", help="agree to a large download")
    return parser.parse_args()


def main() -> None:
    chosen = options()
    records: Records = {}
    with closed_web() as web, ExitStack() as stack:
        settings = load_settings(model=chosen.model, web=web.settings())
        digest = hashlib.sha256(f"{settings.profile} {settings.num_ctx}".encode()).hexdigest()[:8]
        folder = private_folder(settings.home, "bench", digest, chosen.name)
        replies = (folder if chosen.fresh else folder.parent) / "replies.jsonl"
        systems = Systems(settings, replies, stack, yes=chosen.yes)
        suites = [half_of(cases(chosen.data, suite, web), chosen.half) for suite in chosen.suites]
        suites = [
            [
                replace(it, task=replace(it.task, effort=chosen.effort))
                for it in suite[-(chosen.last or 0) :]
            ]
            for suite in suites
        ]
        for name in chosen.systems:
            limit = (name == "smolagents" and chosen.smolagents_limit) or chosen.limit
            paths = [
                (case, folder / f"{name}.{case.task_id}.json")
                for suite in suites
                for case in suite[:limit]
            ]
            if to_do := [(case, path) for case, path in paths if not path.exists()]:
                system = systems.get(name)
                with ThreadPoolExecutor(chosen.workers) as pool:
                    list(pool.map(partial(attempt, system), *zip(*to_do, strict=True)))
            for case, path in paths:
                records.setdefault((case.suite, name), []).append(json.loads(path.read_text()))
    print(f"Model: {settings.profile}\n\n{table(records, chosen.data)}")
    draw(records, chosen.data, folder / "right-wrong.png")
    say(f"The chart, and each result with its prompts and replies, are in {folder}")


if __name__ == "__main__":
    try:
        main()
    except (SurefootError, OSError) as error:
        raise SystemExit(f"Error: {error}") from error
