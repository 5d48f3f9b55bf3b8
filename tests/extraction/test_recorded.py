"""What SmolLM3-3B really replied about the invoices in examples/, mistakes included.

A change to a prompt needs new recordings. Serve the model with OpenAI's API, delete replies.jsonl,
and run this file in one process with SUREFOOT_TEST_RECORD=http://127.0.0.1:8090/v1.
"""

import os
from contextlib import ExitStack, nullcontext
from pathlib import Path

import pytest

from graph.agent import GraphAgent
from graph.assembly import Assembly
from surefoot.cli.extraction import Request, extract
from surefoot.models.backend import TEXT_ROLES
from surefoot.models.connect import connect
from surefoot.research.attachments import attachments_of
from surefoot.research.strategies import chat_strategy
from surefoot.results import Task
from surefoot.settings import Settings
from tests.standins.agent import ROOT
from tests.standins.recorded import Recorded

REPLIES = Path(__file__).with_name("replies.jsonl")
INVOICES = ROOT / "examples" / "invoices"


@pytest.fixture
def agent(settings):
    settings = settings.model_copy(update={"call_deadline": 3000})
    with ExitStack() as stack:
        real = None
        if url := os.environ.get("SUREFOOT_TEST_RECORD"):
            model = {"name": "smollm3", "provider": "openai", "base_url": url}
            real = stack.enter_context(connect(Settings(model=model)))["research"]
        backends = dict.fromkeys(TEXT_ROLES, Recorded(REPLIES, real))
        yield GraphAgent(Assembly(settings, backends, chat_strategy(backends, None), "mcp"))


def test_the_manuals_table_is_what_the_model_gives(agent, settings, tmp_path):
    out, fields = tmp_path / "invoices.csv", INVOICES.with_name("fields.yaml")
    request = Request([INVOICES], fields, [], out, "normal", False, 1, False)
    assert extract(settings, lambda: nullcontext(agent), request) == 0
    assert out.read_text("utf-8-sig") in (ROOT / "docs" / "extract.md").read_text("utf-8")


def test_a_count_covers_every_file(agent):
    asked = Task("How many were issued by Holm Timber?", files=attachments_of([INVOICES]))
    result = agent.answer(asked)
    assert (result.answer, result.reason) == ("2", "3 of 3 files read.")
