"""A real Ollama with `tiny` imported, for the few tests that need a model.

It is set up in a child process, since the first time that needs the network and tests have none.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

needs_real_model = pytest.mark.skipif(
    os.environ.get("SUREFOOT_TEST_REAL") != "1", reason="set SUREFOOT_TEST_REAL=1 to run a model"
)


@contextmanager
def real_ollama():
    """Yields the URL, for OLLAMA_HOST. The runtime and the model stay in the user's cache."""
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            [sys.executable, "-m", "tests.standins.real", home],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as child,
    ):
        url = child.stdout.readline().strip()
        assert url, "The real Ollama did not come up. Its reason is on stderr."
        yield url


def _serve_until_end_of_input(home):
    from surefoot.models.ollama_install import private_copy
    from surefoot.models.ollama_process import start
    from surefoot.models.ollama_setup import ready_backend
    from surefoot.settings import Settings

    settings = Settings(model="tiny", home=home)
    with start(private_copy(settings.cache), settings) as ollama:
        ready_backend(ollama, settings.model.name, settings, yes=True).close()
        print(ollama.api.url, flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    _serve_until_end_of_input(sys.argv[1])
