"""What SmolLM3-3B really replied to small invented tasks, mistakes included.

A change to a prompt needs new recordings. Serve the model with OpenAI's API, delete replies.jsonl,
and run this file in one process with SUREFOOT_TEST_RECORD=http://127.0.0.1:8090/v1.
"""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import get_args

import pytest

from graph.agent import GraphAgent
from graph.assembly import Assembly
from surefoot.models.connect import connect
from surefoot.research.strategies import chat_strategy
from surefoot.results import Attachment, Task
from surefoot.settings import Role, Settings
from tests.research.test_figures import REPORT
from tests.standins.agent import task
from tests.standins.recorded import Recorded

REPLIES = Path(__file__).with_name("replies.jsonl")
ORCHARD = Attachment(
    "orchard.csv",
    b"tree,kind,planted,kg\nA1,apple,1998,120\nA2,apple,2004,85\nP1,pear,1998,60\nP2,pear,2011,45\n"
    b"Q1,quince,2011,30\nA3,apple,2011,70\n",
)
OBSERVATORY = (
    "The Skarn observatory was opened in 1931 by Ilse Varga. Its dome was replaced in 1977.",
    "Ilse Varga was born in Pécs and studied in Vienna.",
)


@pytest.fixture
def agent(settings):
    with ExitStack() as stack:
        real = None
        if url := os.environ.get("SUREFOOT_TEST_RECORD"):
            model = {"name": "smollm3", "provider": "openai", "base_url": url}
            real = stack.enter_context(connect(Settings(model=model)))["research"]
        backends = dict.fromkeys(get_args(Role), Recorded(REPLIES, real))
        yield GraphAgent(Assembly(settings, backends, chat_strategy(backends, None), "mcp"))


@pytest.mark.parametrize(
    ("asked", "answer", "basis"),
    [
        (task("Who opened the Skarn observatory?", *OBSERVATORY), "Ilse Varga", "quoted"),
        (task("Where was the observatory's founder born?", *OBSERVATORY), "Pécs", "quoted"),
        (task("Who opened it? Give only the surname.", OBSERVATORY[0]), "Varga", "quoted"),
        (task("For how many years did the first dome stand?", OBSERVATORY[0]), "46", "computed"),
        (Task("How many kg do the apple trees give?", files=(ORCHARD,)), "275", "computed"),
        (Task("Which tree gives the least?", files=(ORCHARD,)), "Q1", "computed"),
        (Task("Ola has 7 dimes and 3 nickels. How many cents is that?"), "85", "computed"),
        (Task("Which of these is a fruit? Leek, plum, kale."), "plum", "derived"),
    ],
)
def test_it_answers(agent, asked, answer, basis):
    result = agent.answer(asked)
    assert ((result.answer or result.reason).lower(), result.basis) == (answer.lower(), basis)


@pytest.mark.parametrize(
    "asked",
    [
        task("When was the observatory's telescope replaced?", *OBSERVATORY),
        task("Who was Ilse Varga's teacher?", *OBSERVATORY),
        task("What does a ticket cost in yen?", "A ticket costs €12."),
        Task("Who founded the city of Lima?"),
    ],
)
def test_it_abstains(agent, asked):
    result = agent.answer(asked)
    assert result.status == "abstained", result.answer or result.reason


def test_a_figure_comes_from_its_statement_in_the_asked_scale(agent):
    question = "How much did the harbour owe its suppliers in 2020, in millions?"
    result = agent.answer(Task(question, files=(REPORT,)))
    assert result.status != "failed" and result.answer in (None, "15.5")
    ratio = "What is 2021's cost of dredging divided by 2021's harbour dues?"
    assert agent.answer(Task(ratio, files=(REPORT,))).answer == "0.125"
