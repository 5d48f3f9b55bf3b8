"""Scores `extract` on a labelled folder, with the model in the settings.

    python -m bench.extraction WORK/contracts --replies replies.jsonl [--files 10] [--texts DIR]

The folder has `tasks.jsonl`, a line for each cell, and its parent has `score.py`. Replies are
recorded, so a rerun pays only for the prompts that changed. `--texts` writes each file's text for
`bench/extraction_langextract.py`, and asks no model.
"""

import argparse
import json
import runpy
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from graph.agent import GraphAgent
from graph.assembly import Assembly
from surefoot.cli.perception import lazy_perception
from surefoot.extraction.columns import as_text
from surefoot.extraction.live import Rows
from surefoot.models.backend import TEXT_ROLES
from surefoot.models.connect import connect
from surefoot.readers.files import load_attachment
from surefoot.readers.formats import read
from surefoot.readers.render import render
from surefoot.research.strategies import chat_strategy
from surefoot.results import Usage
from surefoot.results.agent import FileTask
from surefoot.results.fields import Field
from surefoot.settings import load_settings
from tests.standins.recorded import Recorded

READ_A_SECOND, WRITTEN_A_SECOND = 70, 16
"""Tokens, for the 3B model on two idle cores. Seconds on a shared machine would tell nothing."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("--replies", type=Path, default=Path("replies.jsonl"))
    parser.add_argument("--files", type=int, help="Only the first so many.")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--locale")
    parser.add_argument("--texts", type=Path)
    options, settings = parser.parse_args(), load_settings()
    tasks = map(json.loads, (options.suite / "tasks.jsonl").read_text("utf-8").splitlines())
    labels, fields = defaultdict(dict), {}
    for task in tasks:
        labels[task["file_name"]][task["field"]] = task["answers"]
        fields[task["field"]] = Field(type=task["type"], question=task["question"])
    names = list(labels)[: options.files]
    if options.texts:
        options.texts.mkdir(exist_ok=True)
        with lazy_perception(settings, yes=False) as perception:
            for name in names:
                text = render(read(load_attachment(options.suite / name), perception))
                (options.texts / f"{Path(name).name}.txt").write_text(text, "utf-8")
        return
    with connect(settings, yes=False) as real, ThreadPoolExecutor(options.workers) as pool:
        backends = dict.fromkeys(TEXT_ROLES, Recorded(options.replies, real["research"]))
        agent = GraphAgent(Assembly(settings, backends, chat_strategy(backends, None), "command"))
        work = (FileTask(load_attachment(options.suite / name), fields) for name in names)
        table, rows, usage = Rows(fields, options.locale), [], Usage()
        for name, results in zip(names, pool.map(agent.fill, work), strict=True):
            rows += filter(None, [table.add(name, results)])
            usage = sum((it.usage for it in results.values()), usage)
    holds = runpy.run_path(str(options.suite.parent / "score.py"))["holds"]
    counts = Counter()
    for row in [*rows, *table.held()]:
        for name, cell in row.cells.items():
            wanted, said = labels[row.file][name], f"{as_text(cell.value)} {cell.unit}".strip()
            mark = cell.status if not said else "right" if holds(said, wanted) else "wrong"
            counts.update([mark, "stated" if wanted else "absent"])
            print(f"{mark:9} {row.file} {name}: {said or cell.guess}, labelled {wanted}")
    seconds = usage.prompt_tokens / READ_A_SECOND + usage.completion_tokens / WRITTEN_A_SECOND
    print(f"{len(names)} files: {dict(counts)}")
    print(
        f"A file: {usage.prompt_tokens / len(names):.0f} tokens sent, {seconds / len(names):.0f} s"
    )


if __name__ == "__main__":
    main()
