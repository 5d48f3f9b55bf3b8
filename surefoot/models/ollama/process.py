"""Finds a running Ollama, or starts one that ends when Surefoot does."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from surefoot.console import one_line, say
from surefoot.errors import ModelUnavailable
from surefoot.home import private_folder
from surefoot.models import address
from surefoot.models.ollama import install
from surefoot.models.ollama.api import OllamaApi
from surefoot.models.ollama.store import models_folder
from surefoot.models.ollama.versions import (
    INSTALLER,
    OLDEST_VERSION,
    how_to_update,
    is_older,
    require_version_for,
)
from surefoot.models.outages import wait_out
from surefoot.settings import Settings
from surefoot.stop import Stop

START_SECONDS = 90
LOGS_KEPT = 10
PROMPT_CACHE_MEGABYTES = 1024
_WATCHDOG = Path(__file__).with_name("watchdog.py")


@dataclass(frozen=True)
class RunningOllama:
    api: OllamaApi
    version: str
    log: Path | None = None
    """Set if Surefoot started this Ollama."""


def expected_url(settings: Settings) -> str:
    return address.ollama_url(settings.ollama_host or address.DEFAULT_OLLAMA)


def ollama_on_path() -> Path | None:
    """Leaves out the current folder, where Windows also looks and anyone's files may be."""
    found = shutil.which("ollama")
    return Path(found) if found and Path(found).is_absolute() else None


@contextmanager
def running_ollama(settings: Settings, tags: Sequence[str]) -> Iterator[RunningOllama]:
    """Installs a private copy only as a last resort, and only if it can load the models `tags`."""
    with closing(OllamaApi(expected_url(settings))) as api:
        version = wait_out(api.version, Stop())
        if settings.ollama_host:
            require_named_ollama(api, version, settings.ollama_host)
        if version and not is_older(version):
            if not api.is_local:
                say(f"Using {api.server}. Questions and documents are sent to that machine.")
            yield RunningOllama(api, version)
            return
    if version:
        say(_outdated(api.server, version))
    if program := ollama_on_path():
        with start(program, settings) as started:
            if not is_older(started.version):
                yield started
                return
        say(_outdated(str(program), started.version))
    if not install.installed_copy(settings.cache):
        for tag in tags:
            require_version_for(tag, install.VERSION, install.DESCRIPTION, here=True)
    with start(install.private_copy(settings.cache), settings) as started:
        yield started


def require_named_ollama(api: OllamaApi, version: str | None, host: str) -> None:
    """No other Ollama takes the place of the one that OLLAMA_HOST, which is `host`, names."""
    if not version:
        no_port = api.url.count(":") == 1 and "://" in host
        hint = " An address with a scheme and no port means port 80 or 443." if no_port else ""
        raise ModelUnavailable(
            f"No Ollama answers at {address.shown(api.url)}, which OLLAMA_HOST names.{hint}"
            " Start it there, or unset OLLAMA_HOST and Surefoot will start its own."
        )
    if is_older(version):
        raise ModelUnavailable(
            f"{_outdated(api.server, version)} {how_to_update(here=api.is_local)}"
        )


@contextmanager
def start(program: Path, settings: Settings) -> Iterator[RunningOllama]:
    """Starts Ollama on a port of its own, so that no other program comes to depend on it."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{probe.getsockname()[1]}"
    log = _new_log(settings.home)
    say(f"Starting {program} at {host}; it stops when Surefoot does. Its log is {log}.")
    with log.open("ab") as output:
        watchdog = subprocess.Popen(
            [sys.executable, "-P", str(_WATCHDOG), str(program), "serve"],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env=_environment(program, host, settings),
            # Ctrl-C, or a kill of the whole group, must leave the watchdog to clean up.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    # Leaving the block closes the watchdog's input, which makes it stop Ollama, and waits for that.
    with watchdog, closing(OllamaApi(f"http://{host}")) as api:
        deadline = time.monotonic() + START_SECONDS
        while not (version := api.version()):
            if watchdog.poll() is not None or time.monotonic() > deadline:
                lines = log.read_text("utf-8", "replace").strip().splitlines() or ["nothing"]
                raise ModelUnavailable(
                    f"{program} did not start. It said: {one_line(lines[-1], 300)}. See {log},"
                    f" or install Ollama afresh from {INSTALLER}."
                )
            time.sleep(0.05)
        yield RunningOllama(api, version, log)


def _environment(program: Path, host: str, settings: Settings) -> dict[str, str]:
    environment = dict(os.environ) | {
        "OLLAMA_HOST": host,
        "OLLAMA_MODELS": str(models_folder(settings.cache)),
        "OLLAMA_NO_CLOUD": "1",
        # Pruning at start-up would delete a download that another Surefoot has under way.
        "OLLAMA_NOPRUNE": "1",
    }
    # By default, Ollama keeps up to 8 GiB of prompts in memory.
    environment.setdefault("LLAMA_ARG_CACHE_RAM", str(PROMPT_CACHE_MEGABYTES))
    # OLLAMA_ORIGINS could let any web page use the server, and the others write prompts to disk.
    for name in ("OLLAMA_ORIGINS", "OLLAMA_DEBUG", "OLLAMA_DEBUG_LOG_REQUESTS"):
        environment.pop(name, None)
    prefix = install.private_prefix(settings.cache)
    if program.is_relative_to(prefix):
        # Windows finds a conda package's libraries through PATH.
        folders = [prefix, prefix / "Library" / "bin", environment.get("PATH", os.defpath)]
        environment["PATH"] = os.pathsep.join(map(str, folders))
    return environment


def _new_log(home: Path) -> Path:
    folder = private_folder(home, "logs")
    for old in sorted(folder.glob("ollama-*.log"))[: 1 - LOGS_KEPT]:
        # Windows refuses while another Surefoot's Ollama writes to it.
        with suppress(OSError):
            old.unlink()
    return folder / f"ollama-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"


def _outdated(which: str, version: str) -> str:
    return (
        f"{which} is version {one_line(version, 40)}, and ignores reply schemas."
        f" Surefoot needs {OLDEST_VERSION} or later."
    )
