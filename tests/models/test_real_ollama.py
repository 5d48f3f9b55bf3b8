"""What the stand-in assumes, checked on a real Ollama and a real model."""

from typing import Literal

import httpx
import ollama
import pytest
from pydantic import BaseModel

from surefoot.errors import PromptTooLong
from surefoot.models.backend import Request
from surefoot.models.connect import connect
from surefoot.models.ollama.hub_import import ollama_tag
from surefoot.models.session import Prompt, Session
from surefoot.settings import Settings
from surefoot.stop import Stop
from tests.standins.agent import ROOT, surefoot
from tests.standins.real import needs_real_model, real_ollama

pytestmark = needs_real_model
PROMPT = Prompt("Answer from the text.", "Lima is the capital of Peru. What is Peru's capital?")


class Capital(BaseModel):
    city: Literal["Quito", "Lima"]


@pytest.fixture(scope="module")
def real():
    with real_ollama() as started:
        yield started


@pytest.fixture(scope="module")
def tiny(real):
    with connect(Settings(model=real.model, ollama_host=real.url, num_ctx=2048)) as models:
        yield models


def assert_answers(models):
    session = Session(models, 300, Stop())
    reply = session.ask("plan", PROMPT, Capital, 30)
    assert reply.value.city == "Lima"
    assert 0.001 < reply.confidence("city") < 1
    assert 20 < session.take_usage().prompt_tokens <= PROMPT.tokens()


def test_the_imported_template_gives_the_prompt_that_the_model_was_trained_on(real, tiny):
    turns = [("system", "S"), ("user", "U"), ("assistant", "A"), ("user", "V")]
    body = {
        "model": ollama_tag(real.model),
        "messages": [{"role": role, "content": text} for role, text in turns],
        "options": {"num_ctx": 2048},
        "_debug_render_only": True,
    }
    reply = httpx.post(f"{real.url}/api/chat", json=body, timeout=120, trust_env=False).json()
    chatml = "".join(f"<|im_start|>{role}\n{text}<|im_end|>\n" for role, text in turns)
    assert reply["_debug_info"]["rendered_template"] == f"{chatml}<|im_start|>assistant\n"


def test_a_reply_keeps_to_its_schema_and_has_logprobs(tiny):
    assert_answers(tiny)


def test_a_verdict_comes_with_the_likeliest_tokens(tiny):
    prompt = Prompt("Reply with Yes or No.", "Is Lima the capital of Peru?")
    reply = tiny["plan"].complete(Request(prompt.messages(), 3, logprobs=True), Stop())
    assert len(reply.top_logprobs[0]) == 5 and reply.logprobs[0] in reply.top_logprobs[0]
    assert 0.1 < Session(tiny, 300, Stop()).chance_of_yes("validate", prompt) < 1


def test_an_overlong_prompt_is_refused(tiny):
    with pytest.raises(PromptTooLong):
        tiny["plan"].complete(Request([("user", "word " * 3000)], 5), Stop())


def test_ollamas_own_v1_works_within_the_window_that_it_really_has(real):
    model = {"name": ollama_tag(real.model), "provider": "openai", "base_url": f"{real.url}/v1"}
    with connect(Settings(model=model)) as models:
        assert models["plan"].window in {4096, 8192}
        assert_answers(models)


def test_ollama_counts_as_many_tokens_as_the_models_own_tokenizer(real):
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    text = """Al's dog won't bark. {"answer": "1984", "lines": [1]} WHERE party = 'D'"""
    reply = ollama.Client(real.url).generate(
        ollama_tag(real.model), text, raw=True, options={"num_predict": 1}
    )
    file = hf_hub_download(real.model.removeprefix("hf:"), "tokenizer.json", local_files_only=True)
    assert reply.prompt_eval_count == len(Tokenizer.from_file(file).encode(text).ids)


def test_the_readmes_first_command_answers(real, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", real.url)
    file = ROOT / "examples" / "lighthouse.md"
    ran = surefoot(
        "ask", "Who designed the lighthouse?", "--file", file, "--model", real.model, timeout=600
    )
    assert ran.stdout.startswith("Ingrid Halvorsen\n"), ran.stderr
