"""How often the corpus finds the right passage: by words, with meaning, and reranked.

python -m bench.retrieval [--half 2] [--suites NAME...] [--home FOLDER]

It downloads the two models if they are not there. `--home` keeps the vectors for a rerun.
The queries in the TSV files are model-labelled: for paragraphs drawn at random from the first
1,000 of `passages` and `multihop`, a query that avoids the paragraph's words, and one in another
language. Tune on half 1 only. `retrieval_tuning.tsv` adds to it, and `retrieval_fresh.tsv`
adds to half 2.
"""

import argparse
import csv
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from bench.corpus import RUNNER, environment
from bench.suites import DEFAULT_DATA
from surefoot.corpus.index import Corpus
from surefoot.corpus.words import words_of
from surefoot.settings import Settings
from surefoot.sources.source import Source

Paragraph = tuple[str, str]
Query = tuple[str, set[Paragraph | str]]
"""With the paragraphs, or the table's file, that must all be found."""
FIRST = 1000
DEPTHS = (1, 3, 10, 20)
WAYS = {"words": {"by_meaning": False}, "fused": {"rerank": False}, "reranked": {}}
Suite = tuple[list[Query], list[str]]
"""Queries, and the files that they are put to."""


def tasks_of(data: Path, suite: str) -> list[dict]:
    lines = (data / suite / "tasks.jsonl").read_text("utf-8").split("\n")
    return [json.loads(line) for line in lines if line]


def paragraphs_of(task: dict) -> list[Paragraph]:
    return [(document["title"], document["text"]) for document in task["documents"]]


def write_corpus(folder: Path, paragraphs: list[Paragraph], tables: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, some in {"first": paragraphs[:FIRST], "rest": paragraphs[FIRST:]}.items():
        lines = [json.dumps({"title": title, "text": text}) for title, text in some]
        (folder / f"{name}.jsonl").write_text("\n".join(lines), encoding="utf-8")
    shutil.copytree(tables, folder / "tables", dirs_exist_ok=True, copy_function=shutil.copyfile)


def rare_words(paragraphs: list[Paragraph]) -> list[Query]:
    """A word that one paragraph alone has, as when a name or a code is looked up."""
    words = [set(words_of(" ".join(paragraph))) for paragraph in paragraphs]
    counts = Counter(word for some in words for word in some)
    own = [(w, {p}) for p, some in zip(paragraphs, words, strict=True) for w in sorted(some)]
    return random.Random(0).sample([it for it in own if counts[it[0]] == 1], 100)


def written(name: str, paragraphs: list[Paragraph]) -> dict[str, Suite]:
    with Path(__file__).with_name(name).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {
        kind: (
            [(row[kind], {paragraphs[int(row["paragraph"])]}) for row in rows],
            ["docs/first.jsonl"],
        )
        for kind in rows[0]
        if kind != "paragraph"
    }


def halves(data: Path, paragraphs: list[Paragraph], half: int) -> dict[str, Suite]:
    chosen = {}
    for name, (queries, under) in suites(data, paragraphs).items():
        middle = len(queries) // 2
        chosen[name] = queries[:middle] if half == 1 else queries[middle:], under
    extra = "tuning" if half == 1 else "fresh"
    added = written(f"retrieval_{extra}.tsv", paragraphs)
    return chosen | {f"{extra}_{name}": suite for name, suite in added.items()}


def suites(data: Path, paragraphs: list[Paragraph]) -> dict[str, Suite]:
    first, prose = ["docs/first.jsonl"], ["docs/first.jsonl", "docs/rest.jsonl"]
    found = written("retrieval_queries.tsv", paragraphs)
    found["rare_word"] = rare_words(paragraphs[:FIRST]), first
    for suite in ("passages", "multihop"):
        queries = [
            (it["question"], {p for p in paragraphs_of(it) if p[0] in it.get("support_titles", ())})
            for it in tasks_of(data, suite)
        ]
        found[suite] = queries, prose
    tables = [(it["question"], {Path(it["file_name"]).name}) for it in tasks_of(data, "tables")]
    return found | {"tables": (tables, [])}


def depth_needed(hits: list[Source], wanted: set[Paragraph | str]) -> float:
    def holds(hit: Source, it: Paragraph | str) -> bool:
        if isinstance(it, str) or hit.tables:
            return hit.origin == f"docs/tables/{it}"
        return hit.title == it[0] and " ".join(hit.blocks[0].text.split()[:5]) in " ".join(
            it[1].split()
        )

    ranks = ([n for n, hit in enumerate(hits, 1) if holds(hit, it)] for it in wanted)
    return max(min(some, default=float("inf")) for some in ranks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--half", type=int, choices=[1, 2], default=2)
    parser.add_argument("--suites", nargs="+")
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    tasks = tasks_of(options.data, "passages") + tasks_of(options.data, "multihop")
    paragraphs = list(dict.fromkeys(it for task in tasks for it in paragraphs_of(task)))
    with tempfile.TemporaryDirectory() as scratch:
        place = options.home or Path(scratch)
        home, folder = place / "home", place / "docs"
        write_corpus(folder, paragraphs, options.data / "tables" / "files")
        command = [sys.executable, str(RUNNER), "index", str(folder), "--yes"]
        subprocess.run(command, env=environment(home, by_meaning=True), check=True)
        print(f"Found among the first {' / '.join(map(str, DEPTHS))}")
        for suite, (queries, under) in halves(options.data, paragraphs, options.half).items():
            if suite not in (options.suites or [suite]):
                continue
            answerable = [(query, wanted) for query, wanted in queries if wanted]
            line = f"{suite:20} of {len(answerable):3}"
            for way, chosen in WAYS.items():
                corpus = Corpus(Settings(home=home, corpus=chosen), under=under, warn=sys.exit)
                started = time.process_time()
                depths = [depth_needed(corpus.search(q, DEPTHS[-1]), w) for q, w in answerable]
                milliseconds = 1000 * (time.process_time() - started) / len(answerable)
                counts = (f"{sum(it <= depth for it in depths):2}" for depth in DEPTHS)
                line += f"   {way} {' / '.join(counts)} ({milliseconds:.0f} ms of CPU)"
            print(line, flush=True)


if __name__ == "__main__":
    main()
