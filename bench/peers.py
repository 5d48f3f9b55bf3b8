"""What Surefoot is measured against. They get its readers and its browser."""

import math
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt

from surefoot.errors import BadReply, ToolError
from surefoot.home import private_folder
from surefoot.models.backend import Backend, Request
from surefoot.models.session import Session
from surefoot.models.specialists import CHECKER, RERANKER
from surefoot.readers.formats import read
from surefoot.readers.media.cache import FolderMemo
from surefoot.readers.perception import Perception
from surefoot.readers.render import render
from surefoot.results import Exchange, Result, Task, Usage
from surefoot.settings import Settings
from surefoot.sources.library import is_sheet
from surefoot.sources.lines import lines_of
from surefoot.sources.source import Source, Table
from surefoot.stop import Stop
from surefoot.tables.database import Database
from surefoot.values.terms import terms
from surefoot.web.browser import Browser

Watch = Callable[[Exchange], None]
SMOLAGENTS_STEPS = 4
DIRECT_PAGES = 5
CHUNKS = 5
ONE_QUERY = "Write one DuckDB query over t1 that gives the answer. Reply with a ```sql block alone."
DIRECT = (
    'First reason briefly. Then end with a line "FINAL ANSWER: ..." that gives the shortest exact'
    ' answer, or "unknown" if the material does not say.'
)
SHORTEN = (
    "Which answer does the text above give? Reply with that alone: a name, a number, yes or no, or"
    ' a few words, and no sentence. If it gives none, reply "unknown".'
)
PAGE_CHARACTERS = 8000
ANSWER_RULE = 'Give only the shortest exact answer, or "unknown" if the material does not say.'


def best_chunks(question: str, chunks: list[str], count: int) -> list[str]:
    """Plain BM25."""
    bags = [Counter(terms(chunk)) for chunk in chunks]
    average = sum(bag.total() for bag in bags) / max(1, len(bags)) or 1
    holding = {term: sum(term in bag for bag in bags) for term in terms(question)}

    def score(bag: Counter[str]) -> float:
        norm = 1.5 * (0.25 + 0.75 * bag.total() / average)
        return sum(
            math.log(1 + (len(bags) - n + 0.5) / (n + 0.5)) * bag[term] / (bag[term] + norm)
            for term, n in holding.items()
        )

    return [chunks[n] for n in sorted(range(len(bags)), key=lambda n: -score(bags[n]))[:count]]


def _result(answer: str) -> Result:
    answer = answer.strip()
    if not answer or re.fullmatch(r"\W*(?:unknown|none)\W*", answer, re.IGNORECASE):
        return Result(status="abstained", cause="no_evidence")
    return Result(status="answered", answer=answer)


class Peers:
    """They speak to the model through Surefoot's own backend, and so work on every provider."""

    def __init__(self, settings: Settings, backend: Backend) -> None:
        self._backend = backend
        self._browser = Browser(settings, keep=False)
        blind = Session({}, settings.call_deadline, Stop())
        memo = FolderMemo(private_folder(settings.home, "transcripts"))
        self._perception = Perception(settings, lambda: blind, memo, Stop())

    def direct(self, task: Task, watch: Watch) -> Result:
        """No agent: all the material in one prompt, brief reasoning, and a final answer."""
        material = self._material(task, 2 * self._backend.window)
        prompt = f"{material}\n\nQuestion: {task.question}\n\n{DIRECT}".strip()
        reply = self._chat([("user", prompt)], 500, watch)
        found = re.findall(r"final answer\W*?:[\s*]*(.+)", reply, re.IGNORECASE)
        last = found[-1] if found else reply.strip().rpartition("\n")[2]
        # A 3B model often ends on a sentence, which would score nothing although it is right.
        if len(last.split()) > 5:
            asked = f"{reply.strip()}\n\nQuestion: {task.question}\n\n{SHORTEN}"
            last = self._chat([("user", asked)], 30, watch).strip().partition("\n")[0]
        return _result(last.strip(' *"').removesuffix("."))

    def one_prompt(self, task: Task, watch: Watch) -> Result:
        """One query for a sheet, and else BM25's five best chunks."""
        sources = [*self._attached(task), *self._pages(task, 1)]
        if len(sources) == 1 and is_sheet(sources[0]):
            return self._one_query(task.question, sources[0].tables[0], watch)
        context = "\n\n".join(best_chunks(task.question, _chunks(task, sources), CHUNKS))
        # Without a schema and an example a small model answers in sentences, and scores nothing.
        messages = [
            ("system", f"Answer from the text, in JSON. {ANSWER_RULE}"),
            ("user", "The mill was built in 1821 by Anna Roos.\n\nQuestion: Who built the mill?"),
            ("assistant", '{"answer": "Anna Roos"}'),
            ("user", f"{context}\n\nQuestion: {task.question}".strip()),
        ]
        answer = {"answer": {"type": "string", "minLength": 1, "maxLength": 100}}
        schema = {"type": "object", "properties": answer, "required": ["answer"]}
        found = re.search(r'"answer":\s*"([^"]*)', self._chat(messages, 64, watch, schema))
        return _result(found[1] if found else "")

    def _one_query(self, question: str, table: Table, watch: Watch) -> Result:
        with closing(Database()) as database:
            database.add("t1", table)
            schema = database.describe("t1")[0]
            prompt = f"{schema}\n\nQuestion: {question}\n\n{ONE_QUERY}"
            reply = self._chat([("user", prompt)], 200, watch)
            sql = (re.findall(r"```\w*\n(.*?)```", reply, re.DOTALL) or [reply])[0]
            try:
                rows = database.query(sql, Stop()).rows
            except ToolError:
                rows = []
        return _result(rows[0][0].replace("NULL", "") if rows else "")

    def smolagents(self, task: Task, watch: Watch) -> Result:
        """Its CodeAgent with its own prompts, the material, pandas, and the web if that is on."""
        import pandas
        import smolagents

        chat = self._chat

        class Model(smolagents.Model):
            def generate(self, messages, stop_sequences=None, **_):
                clean = smolagents.get_clean_message_list(
                    messages, smolagents.tool_role_conversions, flatten_messages_as_text=True
                )
                reply = chat([(m["role"].value, m["content"]) for m in clean], 400, watch)
                for stop in stop_sequences or ():
                    reply = reply.partition(stop)[0]
                return smolagents.ChatMessage(role="assistant", content=reply)

        agent = smolagents.CodeAgent(
            [smolagents.tool(tool) for tool in self._web_tools()] if task.web else [],
            Model(),
            additional_authorized_imports=["pandas", "numpy"],
            max_steps=SMOLAGENTS_STEPS,
            verbosity_level=-1,
        )
        tables = [table for source in self._attached(task) for table in source.tables]
        frames = {
            f"df{n}": pandas.DataFrame(table.rows, columns=table.columns)
            for n, table in enumerate(tables, 1)
        }
        material = "" if frames or task.web else self._material(task, self._backend.window)
        # Told to give only the answer, a 3B model leaves the agent's format, and every step fails.
        rule = 'Call final_answer with the shortest exact answer, or "unknown" if there is none.'
        prompt = f"{material}\n\nQuestion: {task.question}\n{rule}".strip()
        return _result(str(agent.run(prompt, additional_args=frames)))

    def _web_tools(self) -> list[Callable]:
        def web_search(query: str) -> str:
            """Searches the web.

            Args:
                query: A few words.
            """
            hits = self._browser.search(query, Stop(), benchmark=False)
            return "\n".join(f"{hit.title}: {hit.url}\n{hit.snippet}" for hit in hits)

        def visit_webpage(url: str) -> str:
            """Reads a page.

            Args:
                url: Its address.
            """
            page = self._browser.visit(url, self._perception, benchmark=False)
            return render(page)[:PAGE_CHARACTERS]

        return [web_search, visit_webpage]

    def _material(self, task: Task, characters: int) -> str:
        parts = [f"{document.title}\n{document.text}".strip() for document in task.documents]
        sources = [*self._attached(task), *self._pages(task, DIRECT_PAGES)]
        parts += ["\n".join(line.text for line in lines_of(source)) for source in sources]
        return "\n\n".join(parts)[:characters]

    def _attached(self, task: Task) -> list[Source]:
        return [source for file in task.files for source in read(file, self._perception)]

    def _pages(self, task: Task, count: int) -> list[Source]:
        hits = self._browser.search(task.question, Stop(), benchmark=False) if task.web else []
        return [
            source
            for hit in hits[:count]
            for source in self._browser.visit(hit.url, self._perception, benchmark=False)
        ]

    def _chat(
        self,
        messages: list[tuple[str, str]],
        longest: int,
        watch: Watch,
        schema: dict | None = None,
    ) -> str:
        started = time.perf_counter()
        again = Retrying(stop=stop_after_attempt(3), retry=retry_if_exception_type(BadReply))
        reply = again(self._backend.complete, Request(messages, longest, schema), Stop())
        usage = Usage(
            calls=1,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
            model_seconds=time.perf_counter() - started,
        )
        name = self._backend.name
        watch(Exchange(role="peer", model=name, messages=messages, reply=reply.text, usage=usage))
        return reply.text


class Pipeline:
    """The simple baseline for `reader`: BM25, a reranker, an extractor, and a second reader that
    must agree."""

    def __init__(self) -> None:
        import transformers as t

        t.logging.set_verbosity_error()
        self._models = [
            (
                t.AutoTokenizer.from_pretrained(name),
                kind.from_pretrained(name).requires_grad_(False),
            )
            for name, kind in [
                (RERANKER, t.AutoModelForSequenceClassification),
                (
                    "distilbert/distilbert-base-cased-distilled-squad",
                    t.AutoModelForQuestionAnswering,
                ),
                (CHECKER, t.AutoModelForSeq2SeqLM),
            ]
        ]

    def __call__(self, task: Task, _: Watch) -> Result:
        from surefoot.evaluation.scorers import exact_match

        question, options = (
            task.question,
            {"padding": True, "truncation": True, "return_tensors": "pt"},
        )
        (rank_words, ranker), (span_words, extractor), (check_words, checker) = self._models
        chunks = best_chunks(question, _chunks(task, []), 5)
        if not chunks:
            return _result("")
        scores = ranker(**rank_words([question] * len(chunks), chunks, **options)).logits[:, 0]
        text = chunks[int(scores.argmax())]
        encoded = span_words(question, text, **options)
        output = extractor(**encoded)
        inside = [n for n, part in enumerate(encoded.sequence_ids(0)) if part == 1]
        starts, ends = output.start_logits[0].tolist(), output.end_logits[0].tolist()
        first, last = max(
            ((a, b) for a in inside for b in range(a, min(a + 15, inside[-1] + 1))),
            key=lambda pair: starts[pair[0]] + ends[pair[1]],
        )
        answer = text[encoded.token_to_chars(first).start : encoded.token_to_chars(last).end]
        second = checker.generate(
            **check_words(f"question: {question} context: {text}", **options), max_new_tokens=24
        )
        agreed = exact_match(answer, check_words.decode(second[0], skip_special_tokens=True))
        return _result(answer if agreed else "")


def _chunks(task: Task, sources: list[Source]) -> list[str]:
    """Each document, and each ten lines of a file or page under their table's header."""
    chunks = [f"{document.title}: {document.text}" for document in task.documents]
    for lines in map(lines_of, sources):
        headers = {line.block: line.text for line in lines if line.kind == "header"}
        lines = [line for line in lines if line.kind in ("text", "row")]
        for start in range(0, len(lines), 10):
            part = lines[start : start + 10]
            above = dict.fromkeys(headers[line.block] for line in part if line.block in headers)
            chunks.append("\n".join([*above, *(line.text for line in part)]))
    return chunks
