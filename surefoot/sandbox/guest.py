"""The program inside the sandbox. It is imported once, by the build, which then takes a snapshot.

No library folder exists afterwards, so whatever code may import is imported here.
"""

import ast
import base64
import contextlib
import gc
import importlib
import io
import linecache
import os
import pickle
import pkgutil
import random
import struct
import sys
import traceback
import types
import warnings
from pathlib import Path
from typing import Any

import wit_world  # type: ignore[import-not-found]

CODE = "<code>"
_FRAMES = 4
_LEFT_OUT = {
    *("antigravity", "this", "test", "idlelib", "tkinter", "turtle", "turtledemo", "curses"),
    *("ensurepip", "venv", "pydoc_data", "_pyrepl", "__main__", "__hello__", "__phello__"),
}


def import_tree(name: str) -> None:
    if name.rpartition(".")[2] in _LEFT_OUT:
        return
    # What needs threads, processes or another system fails here, in many ways.
    with contextlib.suppress(ImportError, AttributeError, OSError, LookupError, ValueError):
        package, _, last = name.rpartition(".")
        namesake = vars(sys.modules[package]).get(last) if package else None
        module = importlib.import_module(name)
        if namesake is not None:
            # A module that is seldom imported must not hide a function of the same name.
            setattr(sys.modules[package], last, namesake)
        for part in pkgutil.iter_modules(getattr(module, "__path__", [])):
            import_tree(f"{name}.{part.name}")


def import_libraries() -> None:
    # sympy wants nothing of ctypes, which is missing here, but the size of a long.
    ctypes = sys.modules["ctypes"] = types.ModuleType("ctypes")
    vars(ctypes).update(c_long="l", sizeof=struct.calcsize)
    sys.path.append(folder := str(Path(__file__).with_name("libraries")))
    for library in pkgutil.iter_modules([folder]):
        # A library that does not load fails the build.
        importlib.import_module(library.name)
    del sys.modules["ctypes"]
    for library in pkgutil.iter_modules([folder]):
        import_tree(library.name)


def table(name: str) -> list[dict[str, Any]]:
    if not isinstance(name, str) or not (packed := wit_world.rows(name)):
        raise LookupError(f"There is no table {name!r}.")
    rows: list[dict[str, Any]] = pickle.loads(base64.b64decode(packed))
    return rows


class WitWorld(wit_world.WitWorld):  # type: ignore[misc]
    def run(self, code: str, folder: str) -> str:
        """Runs the code, and returns its error or an empty string."""
        _prepare(code, folder)
        unopened = {path.name for path in Path(folder).iterdir()}

        def watch(event: str, arguments: tuple[Any, ...]) -> None:
            if event == "open" and not isinstance(arguments[0], int):
                parent, name = os.path.split(os.path.realpath(os.fsdecode(arguments[0])))
                writing = arguments[2] & (os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
                if parent == folder and name in unopened and not writing:
                    unopened.remove(name)
                    wit_world.opened(name)

        sys.addaudithook(watch)
        try:
            _execute(code)
        except SystemExit as exit_:
            return "" if exit_.code in (None, 0) else f"SystemExit: {exit_.code}"
        except BaseException as error:  # noqa: BLE001
            # Quoting a file's line in a traceback is not the code opening it.
            unopened.clear()
            return _report(error, folder)
        finally:
            with contextlib.suppress(OSError, ValueError, AttributeError):
                sys.stdout.flush()
        return ""


def _prepare(code: str, folder: str) -> None:
    """Undoes what the snapshot froze."""
    os.chdir(folder)
    os.environ.clear()
    random.seed()
    if sympy_random := sys.modules.get("sympy.core.random"):
        sympy_random.seed()
    sys.path[:] = [folder]
    sys.argv[:] = [CODE]
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    sys.set_int_max_str_digits(0)
    sys.stdin = io.StringIO()
    # Unbuffered, so that what was printed survives a kill.
    sys.stdout = sys.stderr = io.TextIOWrapper(
        io.FileIO(1, "w", closefd=False), "utf-8", "backslashreplace", write_through=True
    )
    linecache.cache[CODE] = (len(code), None, code.splitlines(keepends=True), CODE)


def _execute(code: str) -> None:
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(exit=sys.exit, quit=sys.exit, table=table)
    tree = ast.parse(code, CODE)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, CODE, "exec"), vars(main))
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), CODE, "eval"), vars(main))
        # runpy returns the script's globals, which would bury what it printed.
        is_globals = isinstance(value, dict) and "__builtins__" in value
        # A comma after print(...) makes a tuple of its None.
        parts = value if isinstance(value, tuple) and value else (value,)
        if any(part is not None for part in parts) and not is_globals:
            print(repr(value))


def _report(error: BaseException, folder: str) -> str:
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename in (CODE, "<string>")
        or str(Path(folder, frame.filename).parent) == folder
        if not frame.filename.startswith("<frozen")
    ]
    lines = [
        f"{'' if frame.filename == CODE else Path(frame.filename).name + ', '}line {frame.lineno}"
        + (f": {frame.line[:200]}" if frame.line else "")
        for frame in frames[-_FRAMES:]
    ]
    message = "".join(traceback.format_exception_only(error)).rstrip()
    return "\n".join([*dict.fromkeys(lines), message[:800] + ("…" if message[800:] else "")])


with warnings.catch_warnings(action="ignore"):
    for _name in sorted(sys.stdlib_module_names):
        import_tree(_name)
    import_libraries()
# A collection would otherwise walk all of the snapshot, and so copy it.
gc.collect()
gc.freeze()
