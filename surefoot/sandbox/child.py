"""A child process that answers requests, and is killed when it takes more than it may."""

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, Literal

from surefoot.stop import Stop

Message = dict[str, Any]
Cause = Literal["time", "memory", "output", "crash"]

MAX_REPLY_BYTES = 16_000_000
START_SECONDS = 120
"""The child's start has its own limit: on a busy laptop it can take longer than the request."""

_POLL_SECONDS = 0.02
_LAUNCH = (
    "import sys, runpy; sys.path[:] = sys.argv[2:]; runpy.run_module(sys.argv[1], None, '__main__')"
)
_INHERITED = (
    *("SYSTEMROOT", "WINDIR", "LD_LIBRARY_PATH", "TEMP", "TMP", "TMPDIR"),
    # On Windows, Python 3.11 knows the processor by these alone, and wasmtime asks it.
    *("PROCESSOR_ARCHITECTURE", "PROCESSOR_ARCHITEW6432"),
)


class ChildEnded(Exception):
    """The child process is gone. The message is the last line that it wrote to stderr."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(detail)
        self.cause = cause


class Child:
    """Runs a module that calls `serve`. It inherits none of the user's keys."""

    def __init__(self, module: str) -> None:
        paths = [*filter(None, sys.path), str(Path(__file__).parents[2])]
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-X", "utf8", "-c", _LAUNCH, module, *paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={name: os.environ[name] for name in _INHERITED if name in os.environ},
            # Ctrl-C is for the parent, which then decides what becomes of the child.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._worker: int | None = None
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._last_error: list[bytes] = [b""]
        _in_background(_read_replies, self._process.stdout, self._replies)
        self._listener = _in_background(_keep_last_line, self._process.stderr, self._last_error)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: Message, stop: Stop, seconds: float, megabytes: int) -> Message:
        """Sends a request and waits for the reply. Any exception also kills the child."""
        try:
            if self._worker is None:
                # On Windows the process that we started is only a launcher of the real one.
                self._worker = self._reply(stop, START_SECONDS, megabytes)["pid"]
            _in_background(_write, self._process.stdin, _encoded(request))
            return self._reply(stop, seconds, megabytes)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._worker not in (None, self._process.pid):
            import psutil

            # Windows lets its files be removed or renamed only once the real process is gone.
            with contextlib.suppress(psutil.Error):
                worker = psutil.Process(self._worker)
                worker.kill()
                worker.wait(5)
        self._worker = self._process.pid
        self._process.kill()
        self._process.wait()
        with contextlib.suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()

    def _reply(self, stop: Stop, seconds: float, megabytes: int) -> Message:
        deadline = time.monotonic() + seconds
        while True:
            stop.check()
            try:
                line = self._replies.get(timeout=_POLL_SECONDS)
                break
            except queue.Empty:
                if time.monotonic() > deadline:
                    raise ChildEnded("time") from None
                if self._worker and _resident_bytes(self._worker) > megabytes * 2**20:
                    raise ChildEnded("memory") from None
        if line.endswith(b"\n"):
            reply: Message = json.loads(line)
            return reply
        if len(line) == MAX_REPLY_BYTES:
            raise ChildEnded("output")
        self._listener.join(1)
        raise ChildEnded("crash", self._last_error[0].decode(errors="replace").strip())


def serve(answer: Callable[[Message], Message], orphaned: Callable[[], None] | None = None) -> None:
    """The child's side. It ends as soon as its parent does, even in the middle of a request."""
    if sys.platform != "win32":
        import resource

        # A core dump would put the user's data on disk.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # What a library prints must not be taken for a reply.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # On Windows, a library that touches standard input as it loads waits for any read that is
    # pending on the same pipe. So the requests move to a descriptor of their own.
    incoming = os.fdopen(os.dup(0), "rb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        try:
            for line in incoming:
                requests.put(line)
            if orphaned:
                orphaned()
        finally:
            os._exit(0)

    _in_background(listen)
    _write(replies, _encoded({"pid": os.getpid()}))
    while True:
        _write(replies, _encoded(answer(json.loads(requests.get()))))


def _in_background(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _encoded(message: Message) -> bytes:
    return json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"


def _write(pipe: IO[bytes], data: bytes) -> None:
    # A closed pipe means that the other side is gone, which its reader reports.
    with contextlib.suppress(OSError, ValueError):
        pipe.write(data)
        pipe.flush()


def _read_replies(pipe: IO[bytes], replies: queue.SimpleQueue[bytes]) -> None:
    with pipe:
        while (line := pipe.readline(MAX_REPLY_BYTES)).endswith(b"\n"):
            replies.put(line)
        replies.put(line)


def _keep_last_line(pipe: IO[bytes], last: list[bytes]) -> None:
    with pipe:
        while line := pipe.readline(500):
            if line.strip():
                last[0] = line


def _resident_bytes(pid: int) -> int:
    import psutil

    try:
        return psutil.Process(pid).memory_info().rss
    except psutil.NoSuchProcess:
        return 0
