"""The real `serve` verb in a process of its own."""

import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

RUNNER = Path(__file__).resolve().parents[2] / "runner.py"


@dataclass
class Served:
    url: str
    process: subprocess.Popen
    output: list[str]
    """Complete once the context has ended."""


@contextmanager
def serving(home, ollama_url, **limits):
    ours = ("SUREFOOT_", "FGAO_", "OLLAMA_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    environment |= {f"SUREFOOT_SERVICE__{name.upper()}": str(n) for name, n in limits.items()}
    environment |= {
        "SUREFOOT_HOME": str(home),
        "SUREFOOT_SETTINGS_FOLDER": str(home),
        "SUREFOOT_SPECIALISTS": "false",
        "OLLAMA_HOST": ollama_url,
    }
    command = [sys.executable, str(RUNNER), "serve", "--port", "0"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment, encoding="utf-8", **pipes) as process:
        output = []
        rest = threading.Thread(target=output.extend, args=(process.stdout,))
        try:
            for line in process.stdout:
                output.append(line)
                if found := re.match(r"Surefoot is at (\S+)", line):
                    break
            else:
                raise RuntimeError(f"serve did not start:\n{''.join(output)}")
            rest.start()
            yield Served(found[1], process, output)
        finally:
            process.terminate()
            process.wait()
            if rest.ident:
                rest.join()
