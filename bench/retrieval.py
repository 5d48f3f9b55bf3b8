"""How often the corpus finds the right passage, by words alone and with meaning.

python -m bench.retrieval [--half 2] [--home FOLDER]

It downloads the embedding model if that is not there. `--home` keeps the vectors for a rerun.
`retrieval_queries.tsv` is model-labelled: for 80 paragraphs drawn at random from the first 1,000
of `passages` and `multihop`, a query that avoids its words, and one in another language.
"""

import argparse
import csv
import json
import random
import shutil
import subprocess
import sys
import tempfile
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


def suites(data: Path, paragraphs: list[Paragraph]) -> dict[str, tuple[list[Query], list[str]]]:
    """Each suite's queries, and the files that they are put to."""
    with Path(__file__).with_name("retrieval_queries.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    first, prose = ["docs/first.jsonl"], ["docs/first.jsonl", "docs/rest.jsonl"]
    found = {
        kind: ([(row[kind], {paragraphs[int(row["paragraph"])]}) for row in rows], first)
        for kind in ("paraphrase", "other_language")
    }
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
        for suite, (queries, under) in suites(options.data, paragraphs).items():
            middle = len(queries) // 2
            half = queries[:middle] if options.half == 1 else queries[middle:]
            answerable = [(query, wanted) for query, wanted in half if wanted]
            line = f"{suite:15} of {len(answerable):3}"
            for way, by_meaning in {"words": False, "fused": True}.items():
                settings = Settings(home=home, corpus={"by_meaning": by_meaning})
                corpus = Corpus(settings, under=under, warn=sys.exit)
                depths = [depth_needed(corpus.search(q, DEPTHS[-1]), w) for q, w in answerable]
                counts = (f"{sum(it <= depth for it in depths):2}" for depth in DEPTHS)
                line += f"   {way} {' / '.join(counts)}"
            print(line)


if __name__ == "__main__":
    main()
