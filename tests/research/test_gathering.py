"""The steps of web research that code takes alone."""

import threading

import pytest

from surefoot.results import Task
from tests.standins.agent import answer, operations, scripted
from tests.standins.brains import Seen, script, yes
from tests.standins.scholar import reading
from tests.standins.web import SEARCH, FakeWeb, Reply, document

QUESTION = "Which town is the Kestrel kite's maker from?"
FINDS_THE_TOWN = {"Skim": reading(r"grew up in (\w+)"), "Check": yes(1)}


@pytest.fixture
def web():
    with FakeWeb() as stand_in:
        yield stand_in


def test_a_link_in_the_best_line_is_followed_and_no_address_is_shown(web):
    url = web.page("/okoro", "Okoro", "<p>Okoro grew up in Tarn.</p>", listed=False)
    shop = web.page("/shop", "Shop", "<p>Closed.</p>", listed=False)
    body = (
        f'<p>The Kestrel kite was drawn by <a href="{url}">Okoro</a>.</p><a href="{shop}">Shop</a>'
    )
    web.page("/kite", "Kestrel kite", body)
    with scripted(script(**FINDS_THE_TOWN), web=web.settings()) as (agent, model):
        result = agent.answer(Task(QUESTION, web=True))
    assert (result.answer, operations(result)[2:4]) == ("Tarn", ["search", "skim"])
    assert "/shop" not in [seen.path for seen in web.requests]
    assert not any(web.host in Seen(body).text for body in model.requests)


def test_hits_are_fetched_together_and_a_dead_one_costs_only_itself(web):
    together = threading.Barrier(2, timeout=20)

    def page(_):
        together.wait()
        text = document("Kite", "<p>The kite's maker grew up in Tarn.</p>")
        return Reply(text, headers={"Content-Type": "text/html"})

    for path in ("/a", "/b"):
        web.list(web.add(path, page), "Kestrel kite", "")
    web.list(web.add("/gone", status=404), "Kestrel kite", "")
    assert answer(script(**FINDS_THE_TOWN), Task(QUESTION, web=True), web=web.settings()).answer


def test_a_benchmarks_question_is_never_sent_to_a_search_engine(web):
    brain = script(Searches={"searches": ["Kestrel kite", "kite maker"]})
    answer(brain, Task(QUESTION, web=True, benchmark=True), web=web.settings())
    queries = {seen.query["q"] for seen in web.requests if seen.path == SEARCH}
    assert {"Kestrel kite", "kite maker"} <= queries and QUESTION not in queries


@pytest.mark.parametrize(("asked", "keepers"), [("in 2020", "four"), ("now", "two")])
def test_a_past_date_counts_only_if_the_question_names_its_year(web, asked, keepers):
    text = "<p>The Velna Light is kept by {} keepers.</p>".format
    web.article("Velna Light", {"2019-02-01": text("four"), "2023-05-01": text("two")})
    planned = {"searches": ["Velna Light"], "when": "2020-12-31"}
    brain = script(Searches=planned, Skim=reading(r"kept by (\w+)"), Check=yes(1))
    question = Task(f"How many keep Velna Light {asked}?", web=True)
    assert answer(brain, question, web=web.settings()).answer == keepers


def test_a_reading_gets_the_whole_of_a_long_pages_table_although_no_row_matches(web):
    prose = "".join(f"<p>The Velna Games were talked of in year {n}.</p>" for n in range(200))
    rows = "".join(f"<tr><td>Land {n}</td><td>{n * 7 % 20}</td></tr>" for n in range(20))
    medals = f"<table><tr><th>Nation</th><th>Gold medals</th></tr>{rows}</table>"
    web.page("/games", "Velna Games", prose + medals)
    with scripted(script(), web=web.settings()) as (agent, server):
        agent.answer(Task("Which nation won most gold medals at the Velna Games?", web=True))
    first = next(it for it in map(Seen, server.requests) if it.job == "Read")
    assert all(f"Land {n} | {n * 7 % 20}" in first.text for n in range(20))
