"""The one way to the agent, for the command line, Python, HTTP and MCP.

`graph`, `nodes` and `state` are common names, and a module beside the caller's script would be
found first. So ours are loaded from beside this package, under a name of their own.
"""

import builtins
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from surefoot.results import Agent
from surefoot.settings import Settings

Interface = Literal["command", "python", "http", "mcp", "worker"]
"""How questions come in. Only the command line keeps anything of a task on disk, and only HTTP
answers from the sample while the corpus is empty."""
_ROOT = "_surefoot_root"
_OURS = ("graph", "nodes", "state")


def open_agent(
    settings: Settings, *, yes: bool = False, interface: Interface
) -> AbstractContextManager[Agent]:
    opened: AbstractContextManager[Agent] = import_module(f"{_ROOT}.graph.agent").open_agent(
        settings, yes=yes, interface=interface
    )
    return opened


def forget(settings: Settings, thread: str) -> None:
    """As `Agent.forget`, with no model started."""
    import_module(f"{_ROOT}.graph.storage").forget_thread(settings, thread)


def _import(name: str, *rest: Any) -> ModuleType:
    return __import__(f"{_ROOT}.{name}" if name.partition(".")[0] in _OURS else name, *rest)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
        super().exec_module(module)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, *_: object) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(f"{_ROOT}.") else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


sys.modules[_ROOT] = module_from_spec(ModuleSpec(_ROOT, None, is_package=True))
sys.modules[_ROOT].__path__ = [str(Path(__file__).resolve().parents[1])]
sys.meta_path.insert(0, _Finder())
