import asyncio
import os
import sys
from contextlib import closing, nullcontext
from pathlib import Path

from mcp import Client, StdioServerParameters

from surefoot.cli import corpus as commands
from surefoot.results import Result
from surefoot.service.lazy import LazyAgent
from surefoot.service.mcp import create_server
from surefoot.service.workers import Workers
from tests.service.echo import eventually
from tests.standins.media import perception_of

NOISY_SERVER = """
import contextlib, os, pathlib, sys
from surefoot.service.mcp import serve_mcp
from surefoot.settings import Settings
from tests.service.echo import Echo

@contextlib.contextmanager
def open_agent():
    print("Pulling the model", end="", flush=True)
    os.write(1, b"noise from a child")
    pathlib.Path(sys.argv[1]).write_text("started")
    yield Echo()

serve_mcp(Settings(), open_agent)
"""


def test_a_real_client_searches_and_asks_over_stdio(settings, tmp_path):
    (tmp_path / "goats.txt").write_text("Ibexes climb.")
    model = tmp_path / "model"
    server = StdioServerParameters(
        command=sys.executable,
        args=["-c", NOISY_SERVER, str(model)],
        env=dict(os.environ),
        cwd=Path(__file__).parents[2],
    )
    progress = []

    async def note(done, total, message):
        progress.append(message)

    async def talk():
        async with Client(server, read_timeout_seconds=60) as client:
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["ask", "search", "extract"]
            empty = await client.call_tool("search", {"query": "ibex"})
            assert empty.is_error
            assert "surefoot index" in empty.content[0].text
            commands.index(
                settings,
                None,
                [tmp_path / "goats.txt"],
                perception_of(settings),
                yes=False,
                as_json=False,
            )
            found = await client.call_tool("search", {"query": "ibex"})
            assert found.structured_content["hits"][0]["locator"] == "goats.txt, line 1"
            assert not model.exists()

            asked = await client.call_tool("ask", {"question": "Lima"}, progress_callback=note)
            assert Result.model_validate(asked.structured_content).answer == "Lima"
            assert progress[0] == "plan: Looking for a city"
            unsure = await client.call_tool("ask", {"question": "abstain", "documents": ["x"]})
            assert (unsure.is_error, unsure.structured_content["answer"]) == (False, None)
            failed = await client.call_tool("ask", {"question": "fail model_down"})
            assert (failed.is_error, failed.structured_content["cause"]) == (True, "model_down")
            slip = await client.call_tool("ask", {"question": "Lima", "document": "x"})
            assert slip.is_error and '"documents"' in slip.content[0].text
            greedy = await client.call_tool("ask", {"question": "Lima", "budget": 10**6})
            assert "limit on `budget`" in greedy.content[0].text

    asyncio.run(talk())


def test_a_cancelled_call_stops_its_work(settings, echo):
    async def talk(workers):
        server = create_server(settings, LazyAgent(lambda: nullcontext(echo)), workers)
        async with Client(server) as client:
            call = asyncio.create_task(client.call_tool("ask", {"question": "wait"}))
            await asyncio.to_thread(eventually, lambda: echo.tasks)
            call.cancel()
            await asyncio.to_thread(eventually, lambda: echo.stopped)

    with closing(Workers(settings.service)) as workers:
        asyncio.run(talk(workers))
    assert echo.stopped == ["cancelled"]


def test_a_call_may_choose_its_corpus_and_is_shown_warnings_and_plain_refusals(settings, echo):
    chosen = {"effort": "low", "locale": "de_DE", "corpus": "books", "under": ["2023"]}

    async def talk(workers):
        server = create_server(settings, LazyAgent(lambda: nullcontext(echo)), workers)
        async with Client(server) as client:
            return [
                [part.text for part in (await client.call_tool(tool, arguments)).content]
                for tool, arguments in [
                    ("ask", {"question": "total", **chosen}),
                    ("ask", {"question": ""}),
                    ("search", {"query": "ibex", "folder": "2023"}),
                ]
            ]

    with closing(Workers(settings.service)) as workers:
        (result, warning), blank, [misspelt] = asyncio.run(talk(workers))
    assert Result.model_validate_json(result).more_rows == 310
    assert warning == "Warning: A <b>totals</b> row in may.xlsx was left out."
    assert blank == ["`question` is empty."]
    assert misspelt.startswith('There is no argument "folder".')
    [task] = echo.tasks
    assert (task.effort, task.locale, task.corpus_name) == ("low", "de_DE", "books")
    assert (task.corpus, task.under) == (True, ("2023",))


def test_a_search_keeps_to_its_corpus_and_folder_and_warns_of_a_lost_file(settings, tmp_path):
    books = tmp_path / "books"
    for name in ("alps/a.txt", "alps/gone.txt", "urals/b.txt"):
        (books / name).parent.mkdir(parents=True, exist_ok=True)
        (books / name).write_text(f"Ibexes climb in {name}.")
    commands.index(settings, "books", [books], perception_of(settings), yes=False, as_json=False)
    (books / "alps/gone.txt").unlink()
    arguments = {"query": "ibex", "corpus": "books", "under": [str(books / "alps")]}

    async def talk(workers):
        async with Client(create_server(settings, LazyAgent(None), workers)) as client:
            return await client.call_tool("search", arguments)

    with closing(Workers(settings.service)) as workers:
        found = asyncio.run(talk(workers))
    assert [hit["text"] for hit in found.structured_content["hits"]] == [
        "Ibexes climb in alps/a.txt."
    ]
    assert "gone.txt" in found.content[0].text
