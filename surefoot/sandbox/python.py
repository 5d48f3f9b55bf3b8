"""Runs a model's Python."""

import base64
import pickle
import re
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from surefoot.errors import ServiceUnavailable
from surefoot.results import Attachment
from surefoot.sandbox.child import Child, ChildEnded, Message
from surefoot.sandbox.hints import Given, hint_for
from surefoot.sandbox.runtime import HOST, ensure_runtime
from surefoot.stop import Stop

_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\\/:*?"<>|]' if sys.platform == "win32" else r"[\x00/]")
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)")
_GRACE_SECONDS = 10
_HOST_MEGABYTES = 400

Tables = Mapping[str, Callable[[], list[dict[str, Any]]]]
"""What `table(name)` returns in the code. Values are of the standard library's types."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    megabytes: int = 1024
    output_bytes: int = 8000
    """Longer output loses its middle, and a line says so."""


@dataclass(frozen=True)
class Execution:
    output: str
    """What was printed, also before an error or a limit ended the code."""
    error: str | None
    opened: list[str]
    """The task's files that the code opened or imported."""
    tables: list[str] = field(default_factory=list)
    """The tables that it asked for."""


def run_python(
    code: str,
    files: Sequence[Attachment],
    cache: Path,
    stop: Stop,
    limits: Limits | None = None,
    tables: Tables | None = None,
) -> Execution:
    """Each call starts a fresh interpreter. What goes wrong in the code comes back as `error`."""
    limits, tables = limits or Limits(), tables or {}
    runtime = ensure_runtime(cache, stop)
    reply, names, columns = _run(code, files, tables, runtime, stop, limits)
    if reply.get("ended") == "stale":
        # The file is damaged, or was compiled for another processor.
        runtime.unlink(missing_ok=True)
        reply, names, columns = _run(code, files, tables, ensure_runtime(cache, stop), stop, limits)
    opened = list(dict.fromkeys(names[name] for name in reply.get("opened", [])))
    error = _error(reply, limits, Given(list(names), list(tables), columns))
    return Execution(reply.get("output", ""), error, opened, list(columns))


def _run(
    code: str,
    files: Sequence[Attachment],
    tables: Tables,
    runtime: Path,
    stop: Stop,
    limits: Limits,
) -> tuple[Message, dict[str, str], dict[str, list[str]]]:
    """The reply, each file's name by its name inside, and the columns of each table read."""
    # The child keeps to the limits itself. These wider ones hold if it does not.
    bounds = limits.seconds + _GRACE_SECONDS, limits.megabytes + _HOST_MEGABYTES
    names: dict[str, str] = {}
    columns: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory(prefix="surefoot-", ignore_cleanup_errors=True) as folder:
        child = Child(HOST)
        try:
            # From here on the child removes the folder, should this process be killed.
            child.ask({"guard": folder}, stop, *bounds)
            names = {_place(file, Path(folder)): file.name for file in files}
            request = {"code": code, "runtime": str(runtime), "folder": folder, "names": [*names]}
            reply = child.ask(request | {"tables": [*tables]} | asdict(limits), stop, *bounds)
            while "wants" in reply:
                rows = tables[reply["wants"]]()
                columns[reply["wants"]] = list(rows[0]) if rows else []
                # Pickles go in only. Nothing that comes out of the sandbox is unpickled.
                packed = base64.b64encode(pickle.dumps(rows)).decode()
                reply = child.ask({"rows": packed}, stop, *bounds)
        except ChildEnded as ended:
            reply = {"ended": ended.cause, "error": str(ended)}
        finally:
            child.close()
    return reply, names, columns


def _place(file: Attachment, folder: Path) -> str:
    """The name that the code finds the file under. A second `a.csv` is `2_a.csv`."""
    bare = (
        _NOT_IN_A_NAME.sub("_", file.name).encode(errors="replace")[-240:].decode(errors="ignore")
    )
    if sys.platform == "win32" and _DEVICE.match(bare):
        bare = f"_{bare}"  # `con.txt` would be the console.
    name, copies = bare, 1
    while (folder / name).exists():
        copies += 1
        name = f"{copies}_{bare}"
    try:
        (folder / name).write_bytes(file.data)
    except OSError as error:
        raise ServiceUnavailable(
            f"Cannot copy {file.name} to {folder.parent} for the sandbox: {error.strerror}."
            " Free some space there."
        ) from error
    return name


def _error(reply: Message, limits: Limits, given: Given) -> str | None:
    error: str = reply.get("error", "")[:3000]
    too_large = f"The code may use {limits.megabytes} MB of memory. Keep less at once."
    match reply.get("ended"):
        case "time":
            return (
                f"The code was stopped after {limits.seconds:g} s."
                " Look for an endless loop, or use a faster method."
            )
        case "memory":
            return too_large
        case "output":
            return "The code was stopped because it kept printing. Print only the result."
        case "stale":
            raise ServiceUnavailable(
                "The Python sandbox was built but does not load."
                " Set SUREFOOT_CACHE to a folder on a local disk."
            )
        case "trap" | "crash":
            return f"The interpreter ended abruptly ({error}). Use loops, not deep recursion."
    hint = too_large if error.endswith("MemoryError") else hint_for(error, given)
    return f"{error}\n{hint}".strip() or None
