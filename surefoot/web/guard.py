"""HTTP that reaches public addresses only, within bounds on size and time."""

import socket
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import requests
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection
from urllib3.exceptions import HTTPError

from surefoot.blocking import within
from surefoot.errors import ToolError
from surefoot.network import ca_bundle, proxy_for
from surefoot.stop import Stop
from surefoot.web.addresses import host_and_port, is_listed, is_public

MAX_BYTES = 50_000_000
"""Of one reply, as sent and again once decompressed."""
MAX_SECONDS = 90.0
"""For one request with all its redirects."""
MAX_REDIRECTS = 10
_CONNECT_SECONDS = 10
_READ_SECONDS = 45

T = TypeVar("T")
Headers = Callable[[str], dict[str, str]]
"""Those to set for an address."""


class Unreachable(ToolError):
    """The connection failed, so nothing is known about the page."""


def guarded(
    work: Callable[[requests.Session], T],
    allowed: Collection[str],
    stop: Stop,
    headers: Headers = lambda _: {},
) -> T:
    """Runs `work` on a new session, whose cookies end with it. `allowed` hosts may be private."""
    adapter = _Adapter(allowed, headers)
    with requests.Session() as session:
        # .netrc holds passwords. The adapter takes the proxy and the certificates itself.
        session.trust_env = False
        session.max_redirects = MAX_REDIRECTS
        session.mount("http://", adapter)
        session.mount("https://", adapter)
        try:
            return within(MAX_SECONDS, stop, lambda: work(session))
        except (TimeoutError, requests.Timeout) as error:
            raise Unreachable("The site took too long to answer.") from error
        except requests.TooManyRedirects as error:
            raise ToolError("The address redirects without end.") from error
        except requests.exceptions.ProxyError as error:
            raise Unreachable("The proxy could not be reached, or refused.") from error
        except requests.exceptions.SSLError as error:
            raise Unreachable("The site's certificate is not trusted here.") from error
        except (requests.exceptions.InvalidSchema, requests.exceptions.InvalidURL) as error:
            raise ToolError("The address, or one it redirects to, is not a web page.") from error
        except (requests.RequestException, HTTPError) as error:
            raise Unreachable("The site could not be reached, or broke off.") from error


class _Adapter(HTTPAdapter):
    def __init__(self, allowed: Collection[str], headers: Headers) -> None:
        super().__init__()
        self._allowed, self._headers = allowed, headers
        self._lock = threading.Lock()
        self._closed = False
        self._sockets: list[socket.socket] = []
        self.poolmanager.pool_classes_by_scheme = _pools_using(self._connect)

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        manager = super().proxy_manager_for(proxy, **options)
        if not proxy.startswith("socks"):
            # The user named the proxy, so it may well be private.
            manager.pool_classes_by_scheme = _pools_using(partial(self._connect, is_proxy=True))
        return manager

    def send(self, request: Any, *arguments: Any, **options: Any) -> requests.Response:
        """Reads the body here, because requests would read a redirect's with no limit."""
        options["timeout"] = (_CONNECT_SECONDS, _READ_SECONDS)
        request.headers.update(self._headers(request.url))
        options["verify"] = ca_bundle() or True
        try:
            if proxy := proxy_for(request.url):
                self._check_before_a_proxy(request.url)
            options["proxies"] = {"all": proxy} if proxy else {}
            response = super().send(request, *arguments, **options)
        except ValueError as error:
            raise requests.exceptions.InvalidURL from error
        if proxy and response.status_code == 407:
            response.close()
            raise Unreachable("The proxy wants a user name and a password in its address.")
        too_large = ToolError(f"The file is larger than the limit of {MAX_BYTES / 1e6:g} MB.")
        with response:
            if (response.raw.length_remaining or 0) > MAX_BYTES:
                raise too_large
            body = bytearray()
            for piece in response.iter_content(65536):
                body += piece
                if max(len(body), response.raw.tell()) > MAX_BYTES:
                    raise too_large
        response._content = bytes(body)
        return response

    def close(self) -> None:
        """Also wakes a thread that was given up on in the middle of a read."""
        with self._lock:
            self._closed = True
            while self._sockets:
                with self._sockets.pop() as twin, suppress(OSError):
                    twin.shutdown(socket.SHUT_RDWR)
        super().close()

    def _check_before_a_proxy(self, url: str) -> None:
        """The proxy looks the name up again, so this can only refuse what is private from here."""
        host, _, port = host_and_port(url).rpartition(":")
        try:
            found = socket.getaddrinfo(host.strip("[]"), int(port), type=socket.SOCK_STREAM)
        except OSError:
            # Behind a proxy, outside names often do not resolve. One with no dot is an inside name.
            self._check(host, int(port), public="." in host.rstrip("."))
        else:
            self._check(host, int(port), public=all(is_public(str(it[4][0])) for it in found))

    def _check(self, host: str, port: int, *, public: bool) -> None:
        if not public and not is_listed(host, port, self._allowed):
            raise ToolError(
                f"{host} is a private address, which is not visited"
                " unless SUREFOOT_WEB__ALLOW_HOSTS names it."
            )

    def _connect(self, host: str, port: int, *, is_proxy: bool = False) -> socket.socket:
        """One lookup serves the check and the connection, so a name cannot change in between."""
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        self._check(host, port, public=is_proxy or all(is_public(str(it[4][0])) for it in found))
        problem = OSError(f"{host} has no address")
        for family, kind, protocol, _, address in found:
            try:
                return self._open(socket.socket(family, kind, protocol), address)
            except OSError as error:
                problem = error
        raise problem

    def _open(self, new: socket.socket, address: Any) -> socket.socket:
        # TLS takes over the socket that it is given, so a twin is kept to hang up with.
        with new:
            new.settimeout(_CONNECT_SECONDS)
            new.connect(address)
            with self._lock:
                if self._closed:
                    raise ConnectionAbortedError
                self._sockets.append(new.dup())
            return new.dup()


def _pools_using(connect: Callable[[str, int], socket.socket]) -> dict[str, Any]:
    def new_connection(connection: HTTPConnection) -> socket.socket:
        return connect(connection.host.strip("[]"), connection.port)

    pools = {}
    for pool in (HTTPConnectionPool, HTTPSConnectionPool):
        connection = type("Guarded", (pool.ConnectionCls,), {"_new_conn": new_connection})
        pools[pool.scheme] = type("GuardedPool", (pool,), {"ConnectionCls": connection})
    return pools
