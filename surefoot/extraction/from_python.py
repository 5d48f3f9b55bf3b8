"""A table for a Python caller. Unless it is asked to, it keeps nothing on disk."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any

import pydantic
from pydantic import ConfigDict, SkipValidation, StrictBool, validate_call

from surefoot.extraction.columns import Row, flat
from surefoot.extraction.fields import fields_of
from surefoot.extraction.files import Listed, listed
from surefoot.extraction.kept import complete
from surefoot.extraction.live import Results, Rows, check_can_go_on, filled, in_order
from surefoot.extraction.stored import StoredTable
from surefoot.extraction.writers import replacing, writer_for
from surefoot.results import Agent, Attachment, Effort
from surefoot.results.agent import FileTask
from surefoot.results.fields import Fields, FileRow
from surefoot.settings import Settings
from surefoot.stop import Stop


@validate_call(config=ConfigDict(hide_input_in_errors=True))
def extract_rows(
    settings: SkipValidation[Settings],
    agent: Callable[[], Any],
    given: object,
    /,
    *,
    files: list[Path | Attachment],
    effort: Effort = "normal",
    locale: str | None = None,
    out: Path | None = None,
    keep: StrictBool = False,
    workers: Annotated[int, pydantic.Field(ge=1, le=64)] = 1,
) -> list[Row]:
    fields, locale = fields_of(given), locale or settings.locale
    write = writer_for(out, [it for it in files if isinstance(it, Path)]) if out else None
    own = [Path(it) for it in (out, given) if isinstance(it, str | Path)]
    every = listed(files, but=own, ours=[settings.home, settings.cache])
    if keep:
        stored = StoredTable(settings.results(), every, fields, effort=effort, locale=locale)
        complete(stored, settings, agent, workers, lambda _: None)
        rows = list(stored.rows())
    else:
        table = Rows(fields, locale)
        rows = _in_memory(agent(), every, fields, effort, table, workers)
    if out and write:
        with replacing(out) as file:
            write(fields, rows, file)
    return [flat(fields, row) for row in rows]


def _in_memory(
    agent: Agent, files: Sequence[Listed], fields: Fields, effort: Effort, table: Rows, at_once: int
) -> list[FileRow]:
    stop = Stop()

    def fill(file: Attachment) -> Results:
        return agent.fill(FileTask(file, fields, effort, table.locale), stop=stop)

    rows = []
    with ThreadPoolExecutor(at_once) as pool:
        try:
            every = pool.map(lambda file: filled(file, fields, fill), files)
            for file, results in zip(files, every, strict=True):
                check_can_go_on(results)
                rows.append(table.add(file.name, results))
        finally:
            stop.cancel()
            pool.shutdown(cancel_futures=True)
    return list(in_order([*rows, *table.held()], files))
