"""The `serve` verb."""

import asyncio
import ipaddress
import os
import signal
import socket
import sys
from contextlib import closing

import uvicorn

from surefoot import console
from surefoot.corpus.choose import uses_sample
from surefoot.errors import ModelUnavailable, UsageError
from surefoot.service.access import Access
from surefoot.service.app import create_app
from surefoot.service.lazy import LazyAgent, OpenAgent
from surefoot.service.workers import Workers
from surefoot.settings import Settings

DRAIN_SECONDS = 5
"""On shutdown, how long questions in hand may go on. A container is given ten."""


def serve(settings: Settings, open_agent: OpenAgent, *, host: str, port: int, public: bool) -> None:
    family, address = _resolve(host, port)
    exposed = not ipaddress.ip_address(address).is_loopback
    if exposed and not settings.api_keys and not public:
        raise UsageError(
            f"On {host}, anyone who can reach this machine could use the model and read the corpus."
            " Set SUREFOOT_API_KEYS, or pass --public to allow that."
        )
    # A taken port should show now, not after the model has started.
    _listen(family, address, port).close()
    if uses_sample(settings):
        console.say("Answering from the sample corpus. For your own, run: surefoot index FOLDER")
    # uvicorn raises the signal again once it has stopped, and by default that skips all cleanup.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with closing(LazyAgent(open_agent)) as agent, closing(Workers(settings.service)) as workers:
        try:
            agent.get()
        except ModelUnavailable as error:
            console.say(f"{error}\nUntil the model is there, questions get a 502.")
        server = Server(settings, agent, workers, Access(settings, host, public))
        with _listen(family, address, port) as listener:
            shown = f"[{address}]" if family == socket.AF_INET6 else address
            console.say(f"Surefoot is at http://{shown}:{listener.getsockname()[1]}")
            if exposed and not settings.api_keys:
                console.say("There are no API keys, so anyone who can reach it may use it.")
            server.run([listener])


class Server(uvicorn.Server):
    def __init__(
        self, settings: Settings, agent: LazyAgent, workers: Workers, access: Access
    ) -> None:
        config = uvicorn.Config(
            create_app(settings, agent, workers, access),
            ws="none",
            lifespan="off",
            log_level="warning",
            access_log=False,
            server_header=False,
            # Longer than a load balancer's, or it would reuse a connection just as we close it.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=DRAIN_SECONDS + 3,
        )
        super().__init__(config)
        self._workers = workers

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(DRAIN_SECONDS, self._workers.interrupt)
        await super().shutdown(sockets)


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, str]:
    if not 0 <= port <= 65535:
        raise UsageError(f"{port} is not a port. Pass one from 1 to 65535, or 0 for any free one.")
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        pass
    else:
        return socket.AF_INET6 if ip.version == 6 else socket.AF_INET, host
    try:
        return socket.AF_INET, socket.gethostbyname(host)
    except (OSError, UnicodeError) as error:
        raise UsageError(f'"{host}" is not a name of this machine. Try 127.0.0.1.') from error


def _listen(family: socket.AddressFamily, address: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((address, port), family=family, backlog=2048)
    except OSError as error:
        raise UsageError(
            f"Cannot listen on {address}, port {port}: {os.strerror(error.errno or 0)}."
            " Pass another --port or --host."
        ) from error
    # asyncio does this only for sockets of its own making. Without it a reply can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
