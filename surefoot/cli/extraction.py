"""The `extract` verb."""

import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from surefoot.cli.asking import OpenAgent
from surefoot.cli.progress import duration
from surefoot.console import one_line, out, say
from surefoot.errors import ModelUnavailable, UsageError
from surefoot.extraction.cells import counted
from surefoot.extraction.columns import as_text
from surefoot.extraction.fields import read_fields, with_flags
from surefoot.extraction.files import listed
from surefoot.extraction.kept import complete
from surefoot.extraction.stored import Entry, StoredTable
from surefoot.extraction.working import Finished
from surefoot.extraction.writers import replacing, write_jsonl, writer_for
from surefoot.results import Effort
from surefoot.results.fields import Cell, FileRow, Status
from surefoot.settings import Settings

NAMED_FAILURES = 5


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path]
    fields_file: Path | None
    field_flags: Sequence[str]
    out: Path | None
    effort: Effort
    force: bool
    workers: int
    as_json: bool


def extract(settings: Settings, open_agent: OpenAgent, request: Request) -> int:
    """Returns the exit code: 1 if any cell failed."""
    if not (request.fields_file or request.field_flags):
        raise UsageError('Give --fields FILE, or --field "total:number:What is the total?".')
    in_file = read_fields(request.fields_file) if request.fields_file else {}
    fields, path = with_flags(in_file, request.field_flags), request.out
    write = writer_for(path, request.paths) if path else None
    own = [it for it in (path, request.fields_file) if it]
    files = listed(request.paths, but=own, ours=[settings.home, settings.cache])
    stored = StoredTable(
        settings.results(),
        files,
        fields,
        effort=request.effort,
        locale=settings.locale,
        force=request.force,
    )
    _work(stored, settings, open_agent, request.workers)
    summary = _Summary()
    if path and write:
        with replacing(path) as file:
            write(fields, summary.of(stored.rows()), file)
    if request.as_json:
        write_jsonl(fields, stored.rows() if path else summary.of(stored.rows()), sys.stdout.buffer)
        sys.stdout.flush()
    elif not path:
        _show(summary.of(stored.rows()))
    summary.report(len(files), path)
    return 1 if summary.counts["failed"] else 0


def _work(stored: StoredTable, settings: Settings, open_agent: OpenAgent, at_once: int) -> None:
    done = sum(bool(it.digest) and not it.to_do for it in stored.entries)
    say(f"Files: {len(stored.to_do):,} to do" + (f", {done:,} done before." if done else "."))
    with ExitStack() as stack:
        agent = cache(lambda: stack.enter_context(open_agent()))
        if stored.to_do and not settings.database_url:
            agent()  # It may ask about a download, which the bar would draw over.
        try:
            with _progress(stored) as finished:
                complete(stored, settings, agent, at_once, finished)
        except ModelUnavailable as error:
            raise ModelUnavailable(f"{error} The same command goes on from here.") from error


@contextmanager
def _progress(stored: StoredTable) -> Iterator[Finished]:
    """A bar on a terminal, and otherwise a line for each file."""
    total, started, is_live = len(stored.to_do), time.monotonic(), sys.stderr.isatty()
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=Console(stderr=True), transient=True, disable=not is_live)
    task, done = bar.add_task("files", total=total), 0

    def finished(entry: Entry) -> None:
        nonlocal done
        done += 1
        seconds = (time.monotonic() - started) / done * (total - done)
        left = f" (about {duration(seconds)} left)" if done < total else ""
        bar.update(task, completed=done, description=f"files{left}")
        if not is_live:
            say(f"[{done}/{total}] {one_line(entry.file.name, 200)}{left}")

    with bar if is_live else ExitStack():
        yield finished


def _show(rows: Iterable[FileRow]) -> None:
    for row in rows:
        out(one_line(row.file))
        for name, cell in row.cells.items():
            out(f"  {name}: {one_line(_in_words(cell), 300)}")


def _in_words(cell: Cell) -> str:
    if cell.status == "found":
        return f"{as_text(cell.value)} {cell.unit}"
    return f"({cell.status}, guess: {cell.guess})" if cell.guess else f"({cell.status})"


class _Summary:
    def __init__(self) -> None:
        self.counts: Counter[Status] = Counter()
        self._failures: list[str] = []

    def of(self, rows: Iterable[FileRow]) -> Iterator[FileRow]:
        """Counts the rows as they pass."""
        for row in rows:
            self.counts.update(cell.status for cell in row.cells.values())
            if reasons := [it.reason for it in row.cells.values() if it.status == "failed"]:
                named = row.file.rpartition("/")[2] in reasons[0]
                self._failures.append(reasons[0] if named else f"{row.file}: {reasons[0]}")
            yield row

    def report(self, files: int, path: Path | None) -> None:
        for failure in self._failures[:NAMED_FAILURES]:
            say(one_line(failure, 500))
        if more := len(self._failures[NAMED_FAILURES:]):
            say(f"{more:,} more files failed.")
        counts = ", ".join(f"{n:,} {status}" for status, n in counted(self.counts).items())
        wrote = f" Wrote {path}." if path else ""
        say(f"{files:,} file{'s' * (files != 1)}: {counts}.{wrote}")
