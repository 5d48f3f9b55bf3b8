"""The MCP tool that makes a table. Like `ask`, it reads no file that the user has not indexed."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import aclosing
from typing import Annotated

import pydantic
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from surefoot.corpus import files as indexed
from surefoot.corpus.database import connect
from surefoot.corpus.index import Corpus
from surefoot.corpus.scope import filter_of
from surefoot.errors import SurefootError, UsageError
from surefoot.extraction.files import Listed, listed, named_apart
from surefoot.extraction.live import Rows, in_order
from surefoot.results import Attachment, Document, Effort
from surefoot.results.fields import FileRow
from surefoot.service.extraction_requests import Counts, GivenFields, rows_of
from surefoot.service.lazy import LazyAgent
from surefoot.service.schemas import Locale
from surefoot.service.workers import Workers
from surefoot.settings import Settings

MAX_FILES = 200
"""The whole table goes into the calling model's context."""


class Table(Counts):
    rows: list[FileRow]


def add_extract(server: MCPServer, settings: Settings, agent: LazyAgent, workers: Workers) -> None:
    @server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
    async def extract(
        context: Context,
        fields: Annotated[
            GivenFields, pydantic.Field(description="By column name, what to ask of each file.")
        ],
        documents: Annotated[
            list[str | Document] | None,
            pydantic.Field(description="A row each. Without them, the corpus's files are used."),
        ] = None,
        under: Annotated[
            list[str] | None,
            pydantic.Field(description="Only the corpus's files in these folders."),
        ] = None,
        corpus: Annotated[
            str | None,
            pydantic.Field(description="One of the user's corpora, if not the usual one."),
        ] = None,
        effort: Annotated[
            Effort, pydantic.Field(description="`high` reads all of a file before `not_found`.")
        ] = "normal",
        locale: Annotated[
            Locale | None, pydantic.Field(description="How dates are written, such as en_GB.")
        ] = None,
    ) -> Annotated[CallToolResult, Table]:
        """Put the same questions to each of many documents, and get a row for each.

        A cell has a `value` only if its `status` is `found`. The `guess` of an `unsure` cell is
        unverified. Each file takes several model calls, so name the folder that is meant.
        """
        try:
            if documents is not None and (under or corpus):
                raise UsageError("Give `documents`, or `under` and `corpus`, but not both.")
            if documents is None:
                files = await asyncio.to_thread(_indexed, settings, corpus, under or ())
            else:
                files = listed(_attachment(n, it) for n, it in enumerate(documents, 1))
            if len(files) > MAX_FILES:
                raise UsageError(
                    f"There are {len(files):,} files, and the limit is {MAX_FILES}. Name a folder"
                    " in `under`, or have the user run: surefoot extract"
                )
            rows: list[FileRow] = []
            work = rows_of(
                agent, workers, files, fields, effort, Rows(fields, locale or settings.locale)
            )
            with workers.place():
                async with aclosing(work):
                    ticks = 0
                    while not isinstance(event := await anext(work), Counts):
                        rows += filter(None, [event])
                        ticks += 1
                        done = f"{len(rows)} of {len(files)} files"
                        await context.report_progress(ticks, message=done)
        except SurefootError as error:
            raise ToolError(str(error)) from error
        table = Table(**dict(event), rows=list(map(_brief, in_order(rows, files))))
        text = json.dumps(table.model_dump(), ensure_ascii=False).encode(errors="replace").decode()
        return CallToolResult(
            content=[TextContent(type="text", text=text)],
            structured_content=json.loads(text),
            is_error=event.counts["failed"] == len(files) * len(fields),
        )


def _attachment(number: int, given: str | Document) -> Attachment:
    document = Document(text=given) if isinstance(given, str) else given
    name = document.title.replace("/", "-") or f"Document {number}"
    name += "" if name.lower().endswith((".txt", ".md")) else ".txt"
    return Attachment(name, document.text.encode("utf-8-sig", errors="replace"))


def _indexed(settings: Settings, name: str | None, under: Sequence[str]) -> list[Listed]:
    corpus = Corpus(settings, name)
    if corpus.is_empty():
        raise UsageError("The corpus is empty. Give `documents`, or run: surefoot index FOLDER")
    with connect(corpus.path) as db:
        is_wanted = filter_of(db, under)
        files = [it for it in indexed.known(db, "1 ORDER BY path") if is_wanted(it.path, it.name)]
    return named_apart([Listed(it.name, it.path) for it in files])


def _brief(row: FileRow) -> FileRow:
    """Each quotation without the passage around it, which would multiply the table's length."""
    bare = {"before": "", "after": "", "passage": ""}
    cells = {
        name: cell.model_copy(
            update={"evidence": [it.model_copy(update=bare) for it in cell.evidence]}
        )
        for name, cell in row.cells.items()
    }
    return FileRow(file=row.file, cells=cells)
