"""A real Ollama with a small chat model imported, for the few tests that need one.

It is set up in a child process, since the first time that needs the network and tests have none.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from surefoot.settings import ALIASES, Settings
from tests.standins.served import is_served

MODELS = (ALIASES["tiny"], "hf:HuggingFaceTB/SmolLM2-135M-Instruct")
"""They share a tokenizer and a chat template. A mirror of the Hub may serve only one."""

needs_real_model = pytest.mark.skipif(
    os.environ.get("SUREFOOT_TEST_REAL") != "1", reason="set SUREFOOT_TEST_REAL=1 to run a model"
)


@contextmanager
def real_ollama():
    """Yields its `url` and `model`. The runtime and the model stay in the user's cache."""
    model = next(filter(is_served, MODELS), None)
    if not model:
        pytest.skip(f"Hugging Face answers 403 or 404 for each of {', '.join(MODELS)}")
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            [sys.executable, "-m", "tests.standins.real", model, home],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as child,
    ):
        url = child.stdout.readline().strip()
        assert url, "The real Ollama did not come up. Its reason is on stderr."
        yield SimpleNamespace(url=url, model=model)


def _serve_until_end_of_input(model, home):
    from surefoot.models.ollama.install import private_copy
    from surefoot.models.ollama.process import start
    from surefoot.models.ollama.provider import ready_backend

    settings = Settings(model=model, home=home)
    with start(private_copy(settings.cache), settings) as ollama:
        ready_backend(ollama, settings.model, settings, yes=True).close()
        print(ollama.api.url, flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    _serve_until_end_of_input(*sys.argv[1:])
