"""Indexing and search on made-up passages whose words are as uneven as those of English.

python -m bench.corpus [--passages 100000] [--files 1]

Search by meaning runs the real model on each query, against random vectors, and downloads the
model if it is not there. Indexing by meaning is timed on the sample corpus.
"""

import argparse
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from surefoot.corpus import vectors
from surefoot.corpus.database import connect
from surefoot.corpus.index import Corpus
from surefoot.corpus.passages import read_passages
from surefoot.corpus.scope import Scope
from surefoot.corpus.windows import windows_of
from surefoot.models.embedding import store
from surefoot.models.embedding.embedder import Embedder
from surefoot.settings import Settings
from surefoot.sources.source import Passage

RUNNER = Path(__file__).resolve().parent.parent / "runner.py"
STOP_WORDS = ["the", "of", "and", "in", "to", "a", "was", "is", "for", "as", "on", "by", "with"]
SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvz" for vowel in "aeiou"]
WORDS_IN_PASSAGE, WORDS_IN_QUESTION, VOCABULARY = 80, 6, 100_000


def make_passages(count: int, dice: random.Random) -> list[str]:
    """Two words in five are stop words. The rest follow Zipf's law from rank 50, as theirs do."""
    words = ["".join(dice.choices(SYLLABLES, k=dice.randint(3, 4))) for _ in range(VOCABULARY)]
    weights = [1 / (rank + 50) for rank in range(VOCABULARY)]
    weights += [sum(weights) * 2 / 3 / len(STOP_WORDS)] * len(STOP_WORDS)
    words, cumulative = words + STOP_WORDS, list(itertools.accumulate(weights))

    def sentence() -> str:
        drawn = dice.choices(words, cum_weights=cumulative, k=WORDS_IN_PASSAGE // 4)
        return " ".join(drawn).capitalize() + "."

    return [" ".join(sentence() for _ in range(4)) for _ in range(count)]


def write_files(passages: list[str], folder: Path, files: int) -> None:
    folder.mkdir()
    for number in range(files):
        lines = [json.dumps({"text": text}) for text in passages[number::files]]
        (folder / f"{number}.jsonl").write_text("\n".join(lines), encoding="utf-8")


def environment(home: Path, *, by_meaning: bool) -> dict[str, str]:
    return os.environ | {
        "SUREFOOT_HOME": str(home),
        "SUREFOOT_SETTINGS_FOLDER": str(home),
        "SUREFOOT_CORPUS__BY_MEANING": str(by_meaning),
    }


def time_command(home: Path, *arguments: object, by_meaning: bool = False) -> tuple[float, Any]:
    """The whole command, its start included."""
    command = [sys.executable, str(RUNNER), *map(str, arguments), "--json"]
    variables = environment(home, by_meaning=by_meaning)
    started = time.perf_counter()
    done = subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True, timeout=600)
    return time.perf_counter() - started, json.loads(done.stdout)


class RandomVectors:
    def __init__(self, real: Embedder) -> None:
        self.identity, self._width = real.identity, real.embed([""]).shape[1]
        self._dice = np.random.default_rng(0)

    def embed(self, texts: list[str]) -> np.ndarray:
        return self._dice.random((len(texts), self._width), np.float32) - 0.5


def time_meaning(corpus: Corpus, settings: Settings) -> tuple[float, int]:
    """Gives every passage random vectors. The model's windows a second, and how many there are."""
    store.install(settings, yes=True)
    real = store.load(settings)
    # Made-up words are cut into more tokens than real ones, so the model is timed on the sample.
    sample = (RUNNER.parent / "surefoot" / "corpus" / "kb.jsonl").read_bytes()
    texts = [it for source in read_passages(sample, "", []) for it in windows_of(source)] * 10
    started = time.perf_counter()
    real.embed(texts)
    rate = len(texts) / (time.perf_counter() - started)
    with connect(corpus.path) as db:
        vectors.adopt(db, real)
        vectors.fill(db, RandomVectors(real), vectors.without_vectors(db, Scope()))
        return rate, db.execute("SELECT count(*) FROM vectors").fetchone()[0]


def time_searches(
    corpus: Corpus, passages: list[str], dice: random.Random
) -> tuple[list[float], float]:
    """Each search's milliseconds, and the share that found the passage that it was drawn from."""
    milliseconds, found = [], []
    for text in dice.choices(passages, k=200):
        words = [word for word in text.lower().split() if word.strip(".") not in STOP_WORDS]
        question = f"What is the {' '.join(dice.sample(words, WORDS_IN_QUESTION))}?"
        started = time.perf_counter()
        sources = corpus.search(question, 10)
        milliseconds.append((time.perf_counter() - started) * 1000)
        blocks = [block for source in sources for block in source.blocks]
        found.append(any(isinstance(block, Passage) and block.text == text for block in blocks))
    return milliseconds, statistics.mean(found)


def megabytes(folder: Path) -> int:
    return round(sum(path.stat().st_size for path in folder.iterdir()) / 1e6)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=100_000)
    parser.add_argument("--files", type=int, default=1, help="how many files they are spread over")
    options = parser.parse_args()
    dice = random.Random(0)
    passages = make_passages(options.passages, dice)
    with tempfile.TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "documents"), Path(scratch, "home")
        write_files(passages, folder, options.files)
        index_seconds, first = time_command(home, "index", folder)
        again_seconds, second = time_command(home, "index", folder)
        by_words = Corpus(Settings(home=home, corpus={"by_meaning": False}))
        milliseconds, found = time_searches(by_words, passages, dice)
        size = megabytes(home / "corpus")
        settings = Settings(home=home, corpus={"by_meaning": True})
        corpus = Corpus(settings, warn=sys.exit)
        rate, count = time_meaning(corpus, settings)
        corpus.search("warming up", 1)
        fused, fused_found = time_searches(corpus, passages, dice)
        fused_size = megabytes(home / "corpus")
        words_once, fused_once = (
            min(time_command(home, "search", passages[0][:50], by_meaning=on)[0] for _ in range(3))
            for on in (False, True)
        )
    median = statistics.median(milliseconds)
    targets = {
        "all_indexed": first["passages"] == options.passages,
        "indexed_in_30_s": index_seconds <= 30,
        "unchanged_in_2_s": again_seconds <= 2 and second["unchanged"] == options.files,
        "median_search_in_20_ms": median <= 20,
        "median_search_with_meaning_in_100_ms": statistics.median(fused) <= 100,
    }
    figures = {
        "passages": first["passages"],
        "files": options.files,
        "index_seconds": round(index_seconds, 2),
        "unchanged_seconds": round(again_seconds, 2),
        "search_median_ms": round(median, 1),
        "search_p95_ms": round(statistics.quantiles(milliseconds, n=20)[-1], 1),
        "found_in_top_10": round(found, 3),
        "index_mb": size,
        "search_command_seconds": round(words_once, 2),
        "with_meaning": {
            "vectors": count,
            "vectors_a_second": round(rate),
            "search_median_ms": round(statistics.median(fused), 1),
            "search_p95_ms": round(statistics.quantiles(fused, n=20)[-1], 1),
            "found_in_top_10": round(fused_found, 3),
            "index_mb": fused_size,
            "search_command_seconds": round(fused_once, 2),
        },
    }
    print(json.dumps(figures | {"targets": targets}, indent=2))
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
