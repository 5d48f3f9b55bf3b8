"""The `index` and `search` verbs."""

import dataclasses
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from surefoot import console
from surefoot.corpus import files, update
from surefoot.corpus.choose import corpus_search
from surefoot.corpus.contents import contents
from surefoot.corpus.forget import forgetting
from surefoot.corpus.hits import find_hits
from surefoot.corpus.names import all_names, checked_name, database_path, index_command
from surefoot.corpus.progress import ProgressLine
from surefoot.corpus.retrievers import open_retriever
from surefoot.errors import UsageError
from surefoot.settings import Settings

if TYPE_CHECKING:
    from surefoot.readers.perception import Perception

_PATHS_SHOWN = 10


def index(
    settings: Settings,
    name: str | None,
    paths: Sequence[Path],
    perception: "Perception",
    *,
    yes: bool,
    as_json: bool,
) -> bool:
    """Returns False if a path failed, or if the paths held nothing to index."""
    # Imported here, so that `search` starts without the readers.
    from surefoot.corpus.meaning import add_meaning
    from surefoot.corpus.reading import reader_for_many
    from surefoot.readers.formats import can_read

    progress = ProgressLine()
    read = reader_for_many(perception)
    roots = [update.existing(path, settings.home) for path in paths]
    with files.writing(database_path(settings, name)) as db:
        try:
            report = update.update(
                db, settings, roots, read=read, can_read=can_read, progress=progress
            )
        finally:
            progress.clear()
        if settings.corpus.by_meaning and report.passages:
            report.warnings = add_meaning(db, settings, yes=yes)
        [[report.by_meaning]] = db.execute("SELECT count(*) FROM signs")
    for warning in report.warnings:
        console.say(warning)
    remarks = {"skipped": report.skipped, "partial": report.partial, "failed": report.failed}
    if as_json:
        listed = {kind: [remark._asdict() for remark in some] for kind, some in remarks.items()}
        console.out_json(dataclasses.asdict(report) | listed)
    else:
        for heading, some in zip(
            ("Skipped", "Read in part", "Failed"), remarks.values(), strict=True
        ):
            _list(heading, some)
        console.out(
            f"Files: {report.added:,} added, {report.changed:,} changed,"
            f" {report.deleted:,} deleted, {report.unchanged:,} unchanged,"
            f" {len(report.skipped):,} skipped."
            f" Passages and tables in the corpus: {report.passages:,}."
        )
    if not (report.added or report.changed or report.deleted or report.unchanged or report.failed):
        console.say("Found nothing to index there. Name a folder of documents, or a file.")
        return False
    return not report.failed


def forget(settings: Settings, name: str | None, paths: Sequence[Path], *, as_json: bool) -> None:
    from surefoot.runs.quotations import erase_quotations

    with forgetting(database_path(settings, name), paths) as forgotten:
        erased = erase_quotations(settings, checked_name(settings, name), forgotten)
    deleted = len(forgotten.known)
    if as_json:
        console.out_json(
            {"deleted": deleted, "results_erased": erased.results, "traces_erased": erased.traces}
        )
        return
    console.out(f"Files taken out of the index: {deleted:,}.")
    if erased.results or erased.traces:
        console.out(
            f"Stored results erased: {erased.results:,}."
            f" Answers kept without their steps and prompts: {erased.traces:,}."
        )


def listing(settings: Settings, name: str | None, paths: Sequence[Path], *, as_json: bool) -> None:
    name = checked_name(settings, name)
    held = contents(database_path(settings, name), paths)
    others = [other for other in all_names(settings) if other != name]
    if as_json:
        console.out_json({"name": name, **dataclasses.asdict(held), "other_corpora": others})
        return
    for file in held.files:
        state = "" if file.state == "same" else f", {file.state} since"
        count = f"{file.passages:,} passage{'s' * (file.passages != 1)}"
        console.out(console.one_line(f"{file.path} ({count}{state})", 500))
    left_out = {"Skipped": held.skipped, "Read in part": held.partial, "Failed": held.failed}
    for heading, some in left_out.items():
        _list(heading, [update.Remark(**remark) for remark in some], len(some))
    console.out(
        f'Corpus "{name}". Files: {len(held.files):,}. Passages and tables: {held.passages:,},'
        f" of which {held.by_meaning:,} can be found by meaning."
    )
    if others:
        console.out(f"Other corpora, for --name: {', '.join(others)}.")
    if not held.files or any(file.state != "same" for file in held.files):
        console.say(f"To bring it up to date, run: {index_command(name, 'FOLDER')}")


def search(
    settings: Settings,
    name: str | None,
    query: str,
    *,
    under: Sequence[Path] = (),
    limit: int,
    as_json: bool,
) -> None:
    if not query.strip() or limit < 1:
        raise UsageError("Give some words to search for, and a limit of 1 or more.")
    corpus = corpus_search(settings, sample=False, name=name, under=under, warn=console.say)
    # A retriever cannot be limited to folders, so --under leaves it out.
    hits = find_hits([corpus, None if under else open_retriever(settings)], query, limit)
    if as_json:
        console.out_json([hit.model_dump() for hit in hits])
        return
    for rank, hit in enumerate(hits, 1):
        title = "" if hit.title in hit.locator else f" · {hit.title}"
        console.out(console.one_line(f"{rank}. {hit.locator}{title}", 500))
        console.out(textwrap.indent(hit.text, "   ") + "\n")
    if not hits:
        console.say("Nothing matches. Try the words that the text would use.")


def _list(heading: str, remarks: list[update.Remark], most: int = _PATHS_SHOWN) -> None:
    by_reason = defaultdict(list)
    for path, reason in remarks:
        by_reason[reason].append(path)
    for reason, paths in by_reason.items():
        console.out(f"{heading}: {console.one_line(reason, 500)}")
        for path in paths[:most]:
            console.out(f"  {console.one_line(path, 500)}")
        if len(paths) > most:
            console.out(f"  and {len(paths) - most:,} more, which --json lists")
