"""Surefoot from Python."""

import asyncio
import os
import threading
from collections.abc import AsyncGenerator, Generator, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from contextvars import copy_context
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack

from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError, validate_call

from surefoot.console import one_line
from surefoot.errors import UsageError
from surefoot.graph_loader import open_agent
from surefoot.research.attachments import attachments_of
from surefoot.results import Agent, Attachment, Document, Effort, Result, Step, Task, Watcher
from surefoot.runs.tasks import GivenDocument, checked_question
from surefoot.settings import load_settings
from surefoot.stop import Stop

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

    from surefoot.extraction.columns import Row

Place = str | os.PathLike[str]
Files = Place | Attachment | Iterable[Place | Attachment]
GivenFields = Mapping[str, object] | type[BaseModel] | Place
_LISTS = ("files", "documents", "under")
TOOL_HELP = (
    "Answers a question that has one short, exact answer, with evidence that code has checked."
    " It says so when the evidence is not there."
)


class Options(TypedDict, total=False):
    files: Files
    """Files and folders."""
    documents: str | Iterable[str | Document | Mapping[str, str]]
    corpus: bool | str
    """True, or the name of a corpus."""
    under: Place | Iterable[Place]
    """Only the corpus's files in these folders."""
    web: bool | None
    """Default: on only if the call names no files, documents or corpus."""
    effort: Effort
    budget: int | None
    locale: str | None


class ExtractOptions(TypedDict, total=False):
    effort: Effort
    locale: str | None
    out: Place | None
    """An .xlsx, .csv or .jsonl file to write as well."""
    keep: bool
    """Store the cells as the command does, so that a later call does only what is new."""
    workers: int
    """Files worked on at once."""


class Client:
    """Keeps the model open from the first question until `close`. Threads may share one.

    Bad arguments and a model that cannot start raise `SurefootError`. Whatever breaks during a
    question comes back as a `failed` result.
    """

    def __init__(self, model: str | None = None, *, yes: bool = False, **settings: Any) -> None:
        """`yes` agrees to large downloads. `settings` come before those in the environment."""
        self._settings, self._yes = load_settings(model=model, **settings), yes
        self._stack, self._lock = ExitStack(), threading.Lock()
        self._agent: Agent | None = None
        # A question holds a thread for minutes. In the loop's default executor it would keep the
        # caller's own short jobs, such as name lookups, waiting.
        self._threads = ThreadPoolExecutor(thread_name_prefix="surefoot")

    def ask(self, question: str, **options: Unpack[Options]) -> Result:
        return self._answer(question, options, None, Stop())

    def stream(
        self, question: str, **options: Unpack[Options]
    ) -> Generator[Step | Result, None, None]:
        """Yields each step as it is taken, then the result. Closing the stream stops the work."""
        events: SimpleQueue[object] = SimpleQueue()
        stop = Stop()
        with ThreadPoolExecutor(1) as pool:
            work = pool.submit(self._answer, question, options, events.put, stop)
            work.add_done_callback(events.put)
            try:
                yield from (it for it in iter(events.get, work) if isinstance(it, Step))
                yield work.result()
            finally:
                stop.cancel()

    async def aask(self, question: str, **options: Unpack[Options]) -> Result:
        """`ask` for asyncio. Cancelling the call stops the work."""
        stop = Stop()
        try:
            return await self._start(question, options, None, stop)
        finally:
            stop.cancel()

    async def astream(
        self, question: str, **options: Unpack[Options]
    ) -> AsyncGenerator[Step | Result, None]:
        """`stream` for asyncio."""
        events: asyncio.Queue[object] = asyncio.Queue()
        loop, stop = asyncio.get_running_loop(), Stop()

        def watch(event: object) -> None:
            # The loop may close before a stopped question has taken its last step.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(events.put_nowait, event)

        work = self._start(question, options, watch, stop)
        work.add_done_callback(events.put_nowait)
        try:
            while (event := await events.get()) is not work:
                if isinstance(event, Step):
                    yield event
            yield work.result()
        finally:
            stop.cancel()
            work.cancel()

    def extract(
        self, files: Files, fields: GivenFields, **options: Unpack[ExtractOptions]
    ) -> "list[Row]":
        """Puts each field to each file, and returns a row for each file.

        `fields` maps names to `type` and `question`, or is a pydantic model whose descriptions
        are the questions, or is the path of a fields file.
        """
        from surefoot.extraction.from_python import extract_rows

        given = {**options, **_listed({"files": files})}
        try:
            agent = partial(self._opened, Stop())
            return extract_rows(self._settings, agent, fields, **given)
        except ValidationError as error:
            raise _refusal(error, ExtractOptions.__annotations__) from None

    def as_tool(
        self, name: str = "surefoot", description: str = TOOL_HELP, **options: Unpack[Options]
    ) -> "BaseTool":
        """A LangChain tool. The calling model gives the question alone, so it can neither name a
        file nor turn the web on. The whole `Result` is the tool message's artifact."""
        from langchain_core.tools import StructuredTool

        fixed: Any = _listed(options)

        def ask(question: str) -> tuple[str, Result]:
            return _tool_reply(self.ask(question, **fixed))

        async def aask(question: str) -> tuple[str, Result]:
            return _tool_reply(await self.aask(question, **fixed))

        return StructuredTool.from_function(
            ask, aask, name, description, response_format="content_and_artifact"
        )

    def close(self) -> None:
        with self._lock:
            self._agent = None
            self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    def _start(
        self, question: str, options: Options, watch: Watcher | None, stop: Stop
    ) -> asyncio.Future[Result]:
        work = self._threads.submit(
            copy_context().run, self._answer, question, options, watch, stop
        )
        return asyncio.wrap_future(work)

    def _answer(self, question: str, options: Options, watch: Watcher | None, stop: Stop) -> Result:
        try:
            task = _task(question=question, **_listed(options))
        except ValidationError as error:
            raise _refusal(error, Options.__annotations__) from None
        unclear = [name for name in _LISTS if options.get(name, ()) is None]
        if unclear and task.web and options.get("web") is None:
            raise UsageError(
                f"`{unclear[0]}` is None. The question may be private, so it was not sent to the"
                f" web. Leave `{unclear[0]}` out, or pass web=True or web=False."
            )
        return self._opened(stop).answer(task, watch=watch, stop=stop)

    def _opened(self, stop: Stop) -> Agent:
        with self._lock:
            # A question that was cancelled must not start the model again after `close`.
            stop.check()
            if self._agent is None:
                opening = open_agent(self._settings, yes=self._yes, interface="python")
                self._agent = self._stack.enter_context(opening)
            return self._agent


def ask(
    question: str, *, model: str | None = None, yes: bool = False, **options: Unpack[Options]
) -> Result:
    """Answers one question. For many, use a `Client`, which starts the model only once."""
    with Client(model, yes=yes) as client:
        return client.ask(question, **options)


def extract(
    files: Files,
    fields: GivenFields,
    *,
    model: str | None = None,
    yes: bool = False,
    **options: Unpack[ExtractOptions],
) -> "list[Row]":
    """Makes one table, as `Client.extract` does."""
    with Client(model, yes=yes) as client:
        return client.extract(files, fields, **options)


def _refusal(error: ValidationError, options: Iterable[str]) -> UsageError:
    first = error.errors()[0]
    advice = f" The options are {', '.join(options)}." if "keyword" in first["type"] else ""
    return UsageError(f"`{first['loc'][0]}`: {first['msg']}.{advice}")


def _listed(options: Mapping[str, Any]) -> dict[str, Any]:
    """One path or text stands for a list of one, and an iterator is read once."""
    lists = {
        name: list(value) if isinstance(value, Iterable) and not is_one else [value]
        for name in _LISTS
        if (value := options.get(name)) is not None
        for is_one in [isinstance(value, str | bytes | Mapping | Document)]
    }
    return {**options, **lists}


@validate_call(config=ConfigDict(hide_input_in_errors=True))
def _task(
    question: str,
    files: list[Path | Attachment] | None = None,
    documents: list[GivenDocument] | None = None,
    corpus: StrictBool | str = False,
    under: list[Path] | None = None,
    web: StrictBool | None = None,
    effort: Effort = "normal",
    budget: int | None = Field(None, ge=1),
    locale: str | None = None,
) -> Task:
    paths = [it for it in files or () if isinstance(it, Path)]
    in_corpus = corpus is not False or under is not None
    has_material = in_corpus or (files, documents) != (None, None)
    return Task(
        checked_question(question),
        tuple(documents or ()),
        files=(*attachments_of(paths), *(it for it in files or () if not isinstance(it, Path))),
        corpus=in_corpus,
        web=not has_material if web is None else web,
        budget=budget,
        effort=effort,
        corpus_name=corpus if isinstance(corpus, str) else None,
        under=tuple(str(it.absolute()) for it in under or ()),
        locale=locale,
    )


def _tool_reply(result: Result) -> tuple[str, Result]:
    lines = [result.answer or f"No answer. {result.reason}"]
    lines += [f"Evidence: {item.text} ({one_line(item.locator)})" for item in result.evidence]
    return "\n".join([*lines, *(f"Warning: {one_line(it)}" for it in result.warnings)]), result
