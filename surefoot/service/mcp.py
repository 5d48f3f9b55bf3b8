"""The `mcp` verb: asking and corpus search, over stdio."""

import dataclasses
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing, closing
from functools import cache
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field, ValidationError

from surefoot.corpus.choose import corpus_search
from surefoot.corpus.hits import Hit, find_hits
from surefoot.corpus.retrievers import open_retriever
from surefoot.errors import SurefootError
from surefoot.results import Document, Effort, Result, Step
from surefoot.results.records import Record
from surefoot.service.extraction_tool import add_extract
from surefoot.service.lazy import LazyAgent, OpenAgent
from surefoot.service.refusals import refusal
from surefoot.service.schemas import AnswerRequest, Locale, Question
from surefoot.service.workers import Workers
from surefoot.settings import Settings

CorpusName = Annotated[
    str | None, Field(min_length=1, description="One of the user's corpora, if not the usual one.")
]
Folders = Annotated[
    list[Annotated[str, Field(min_length=1)]] | None,
    Field(description="Only the corpus's files in these folders."),
]


class Hits(Record):
    hits: list[Hit]
    """Best first."""
    warnings: list[str] = []
    """Files that had changed or gone, and whether the search went by words alone."""


class _Server(MCPServer):
    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        # The SDK drops an argument that it does not know. A misspelt `documents` would then send
        # a private question to the web, and a misspelt `under` would search every folder.
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known.keys())):
                choices = ", ".join(f'"{argument}"' for argument in known)
                raise ToolError(f'There is no argument "{unknown[0]}". There are {choices}.')
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            if isinstance(error.__cause__, ValidationError):
                raise ToolError(str(refusal(error.__cause__))) from None
            raise


def serve_mcp(settings: Settings, open_agent: OpenAgent) -> None:
    """The model starts with the first question. The SDK keeps stray output off the wire."""
    with closing(LazyAgent(open_agent)) as agent, closing(Workers(settings.service)) as workers:
        create_server(settings, agent, workers).run("stdio")


def create_server(settings: Settings, agent: LazyAgent, workers: Workers) -> MCPServer:
    server = _Server(
        "surefoot",
        instructions="Answers questions that have one short, exact answer, with checked evidence.",
        log_level="WARNING",
    )
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=settings.service.web)
    retriever = cache(lambda: open_retriever(settings))

    @server.tool(annotations=hints)
    async def ask(
        context: Context,
        question: Question,
        documents: Annotated[
            list[str | Document] | None,
            Field(description="What to answer from. Without them, the user's corpus is used."),
        ] = None,
        budget: Annotated[int | None, Field(description="A model call costs 2.")] = None,
        trace: Annotated[bool, Field(description="Also list every step.")] = False,
        effort: Annotated[Effort, Field(description="`high` makes more attempts.")] = "normal",
        locale: Annotated[
            Locale | None,
            Field(description="How tables write numbers and dates, such as de_DE."),
        ] = None,
        corpus: CorpusName = None,
        under: Folders = None,
    ) -> Annotated[CallToolResult, Result]:
        """Answer a question that has one short, exact answer, and cite the evidence.

        `answer` is null when the evidence is not there; `reason` then says why.
        `best_guess` is unverified. Pass any `warnings` on to the user. If `cause` is `ambiguous`,
        find out from the user how the file writes numbers and dates, and give `locale`.
        """
        fields = {"documents": documents, "budget": budget, "effort": effort, "locale": locale}
        try:
            request = AnswerRequest.model_validate(
                {"question": question, **fields}, context=settings.service
            )
            task = request.task(question, settings.service)
            if corpus or under:
                task = dataclasses.replace(
                    task, corpus=True, web=False, corpus_name=corpus, under=tuple(under or ())
                )
            with workers.place():
                result = await _with_progress(context, workers.follow(agent.get, task))
        except ValidationError as error:
            raise ToolError(str(refusal(error))) from None
        except SurefootError as error:
            raise ToolError(str(error)) from error
        shown = result if trace else result.model_copy(update={"trace": []})
        # A lone surrogate, from a file or a model, has no form in UTF-8.
        text = json.dumps(shown.model_dump(), ensure_ascii=False).encode(errors="replace").decode()
        structured = json.loads(text)
        warnings = [f"Warning: {warning}" for warning in structured["warnings"]]
        return CallToolResult(
            content=[TextContent(type="text", text=part) for part in (text, *warnings)],
            structured_content=structured,
            is_error=result.status == "failed",
        )

    @server.tool(annotations=hints)
    def search(
        query: Question,
        limit: Annotated[int, Field(ge=1, le=50)] = 5,
        corpus: CorpusName = None,
        under: Folders = None,
    ) -> Hits:
        """Find passages and tables in the user's corpus, by their words and their meaning."""
        warnings: list[str] = []
        try:
            ours = corpus_search(
                settings, sample=False, name=corpus, under=under or (), warn=warnings.append
            )
            # A retriever knows nothing of folders.
            hits = find_hits([ours, None if under else retriever()], query, limit)
            return Hits(hits=hits, warnings=warnings)
        except SurefootError as error:
            raise ToolError(str(error)) from error

    add_extract(server, settings, agent, workers)
    return server


async def _with_progress(
    context: Context, events: AsyncGenerator[Step | Result | None, None]
) -> Result:
    async with aclosing(events):
        count = 0
        while not isinstance(event := await anext(events), Result):
            count += 1
            doing = f"{event.operation}: {event.summary}" if event else "working"
            await context.report_progress(count, message=doing)
        return event
