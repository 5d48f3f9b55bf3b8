"""How long a sum over a folder of sheets takes, before and after the folder is indexed.

    python bench/tables.py [--sheets 1000] [--rows 1000] [--growth 10]

Each sum is a new process that runs `surefoot sql`, timed from its start to its end. The peer is
DuckDB reading the same files itself, which types nothing and checks nothing. To keep the run
short, the index gets the tables' columns but not their words; `--index` runs all of `index`.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from surefoot.cli.perception import lazy_perception
from surefoot.corpus import files
from surefoot.corpus.names import database_path
from surefoot.readers.files import load_attachment
from surefoot.readers.formats import read
from surefoot.settings import Settings
from surefoot.tables import store

RUNNER = [sys.executable, str(Path(__file__).parents[1] / "runner.py")]
TARGET_SECONDS = 2
KINDS = 20
"""Of sheet. The others differ from one of these in a column that names the sheet."""
PEER = "import duckdb, sys; print(duckdb.read_csv(sys.argv[1]).sum('amount').fetchall())"


def write_folder(folder: Path, sheets: int, rows: int) -> int:
    """Returns the right sum."""
    chance, kinds = random.Random(0), []
    for _ in range(KINDS):
        amounts = [chance.randrange(1, 10_000) for _ in range(rows)]
        lines = [
            f"2024-{n % 12 + 1:02}-{n % 28 + 1:02},{chance.choice(['North', 'South'])},{amount}"
            for n, amount in enumerate(amounts)
        ]
        kinds.append((lines, sum(amounts)))
    folder.mkdir()
    for n in range(sheets):
        rows_written = "".join(f"{line},shop {n}\n" for line in kinds[n % KINDS][0])
        (folder / f"{n:05}.csv").write_text(f"day,region,amount,shop\n{rows_written}")
    return sum(kinds[n % KINDS][1] for n in range(sheets))


def index_columns(folder: Path, home: Path) -> None:
    settings = Settings(home=home)
    with (
        lazy_perception(settings, yes=False) as perception,
        files.writing(database_path(settings, None)) as db,
    ):
        for path in sorted(folder.iterdir()):
            name = f"{folder.name}/{path.name}"
            files.put(db, str(path), name, files.stamp_of(path.stat()), "", [], [])
            [known] = files.known(db, "path = ?", [os.fsencode(path)])
            [source] = read(load_attachment(path), perception)
            store.keep(db, known.id, [source.model_copy(update={"origin": name})])


def timed(command: list[str], home: Path) -> tuple[str, float]:
    environment = os.environ | {"SUREFOOT_HOME": str(home)}
    started = time.perf_counter()
    done = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True)
    return done.stdout, time.perf_counter() - started


def summed(folder: Path, home: Path, expected: int) -> float:
    command = [*RUNNER, "sql", "SELECT sum(amount) FROM t1", "--file", str(folder), "--json"]
    printed, seconds = timed(command, home)
    if json.loads(printed) != {
        "columns": ["sum(amount)"],
        "rows": [[str(expected)]],
        "warnings": [],
    }:
        sys.exit(f"Expected {expected}, got {printed}")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sheets", type=int, default=1000)
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--growth", type=int, default=10)
    parser.add_argument("--index", action="store_true")
    options = parser.parse_args()
    print("| Sheets | Rows | Not indexed, s | Indexed, s | DuckDB alone, s |\n" + "|---" * 5 + "|")
    seconds = []
    for sheets in dict.fromkeys([options.sheets, options.sheets * options.growth]):
        with tempfile.TemporaryDirectory() as scratch:
            folder, home = (Path(scratch).resolve() / name for name in ("sheets", "home"))
            total = write_folder(folder, sheets, options.rows)
            unindexed = "" if seconds else f"{summed(folder, home, total):.1f}"
            if options.index:
                timed([*RUNNER, "index", str(folder)], home)
            else:
                index_columns(folder, home)
            seconds.append(min(summed(folder, home, total) for _ in range(2)))
            _, peer = timed([sys.executable, "-c", PEER, str(folder / "*.csv")], home)
        rows = sheets * options.rows
        print(
            f"| {sheets:,} | {rows:,} | {unindexed} | {seconds[-1]:.2f} | {peer:.2f} |", flush=True
        )
    return int(seconds[0] > TARGET_SECONDS or seconds[-1] > seconds[0] * options.growth * 1.2)


if __name__ == "__main__":
    sys.exit(main())
