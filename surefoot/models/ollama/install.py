"""A private copy of Ollama from conda-forge, for a machine that has none."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from surefoot.console import one_line, say
from surefoot.errors import ModelUnavailable
from surefoot.home import write_atomically
from surefoot.models.downloads import alone_in, size_text
from surefoot.models.ollama.versions import INSTALLER
from surefoot.network import share_with_libraries

CHANNEL = "conda-forge"
VERSION = "0.24"
"""The release that Surefoot has been tested on."""
DESCRIPTION = "the Ollama that Surefoot can install by itself"
# The CUDA builds are gigabytes. Whoever has a GPU is better served by Ollama's own installer.
SPEC = f"ollama {VERSION}.* cpu*"
_COMPLETE = "complete"
_PROGRAMS = ("bin/ollama", "bin/ollama.exe", "Library/bin/ollama.exe", "Scripts/ollama.exe")


def private_prefix(cache: Path) -> Path:
    return cache / "ollama-runtime-v1"


def installed_copy(cache: Path) -> Path | None:
    prefix = private_prefix(cache)
    if not (prefix / _COMPLETE).is_file():
        return None
    return next((prefix / name for name in _PROGRAMS if (prefix / name).is_file()), None)


def private_copy(cache: Path) -> Path:
    if not installed_copy(cache):
        with alone_in(cache):
            if not installed_copy(cache):
                _install(cache)
    if program := installed_copy(cache):
        return program
    raise ModelUnavailable(f"{CHANNEL}'s Ollama holds no program. Install one from {INSTALLER}.")


def _install(cache: Path) -> None:
    import rattler
    from rattler import exceptions

    prefix, packages = private_prefix(cache), cache / "conda"

    async def install() -> None:
        records = await rattler.solve(
            [CHANNEL],
            [SPEC],
            gateway=rattler.Gateway(cache_dir=packages / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        say(f"Ollama is a download of {size_text(sum(record.size or 0 for record in records))}.")
        await rattler.install(
            records, prefix, cache_dir=packages, execute_link_scripts=False, show_progress=False
        )

    share_with_libraries()
    say(f"Installing a private copy of Ollama from {CHANNEL} in {prefix}.")
    say(
        f"This copy is version {VERSION} and uses only the CPU. A current release is faster, and"
        f" can use a GPU: {INSTALLER}"
    )
    # An interrupted install may have left a part of the folder.
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        # A notebook already runs an event loop in this thread, so ours needs another.
        ThreadPoolExecutor(1).submit(asyncio.run, install()).result()
        write_atomically(prefix / _COMPLETE, b"")
    except (
        exceptions.GatewayError,
        exceptions.FetchRepoDataError,
        exceptions.SolverError,
        exceptions.InstallerError,
        exceptions.DetectVirtualPackageError,
        exceptions.IoError,
        OSError,
    ) as error:
        raise ModelUnavailable(
            f"Cannot install Ollama from {CHANNEL}: {one_line(str(error), 300)}. Check the"
            f" connection and run again, or install Ollama from {INSTALLER}."
        ) from error
