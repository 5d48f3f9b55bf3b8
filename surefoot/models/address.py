"""Where a model's server is, and the route to it."""

import ssl

import httpx

from surefoot.errors import UsageError
from surefoot.network import ca_bundle, proxy_for

DEFAULT_OLLAMA = "http://127.0.0.1:11434"
CONNECT_SECONDS = 10
_BIND_ADDRESSES = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}


def ollama_url(host: str) -> str:
    """Reads OLLAMA_HOST as Ollama does: port 11434 without a scheme, the scheme's own with one."""
    text = host.strip().strip("\"'").strip()
    scheme, _, rest = text.rpartition("://")
    authority, slash, path = rest.partition("/")
    if authority.count(":") > 1 and not {"[", "@"} & set(authority):
        authority = f"[{authority}]"
    if not scheme and not authority.rpartition("]")[2].rpartition("@")[2].partition(":")[2]:
        authority = f"{authority.removesuffix(':')}:11434"
    if authority.startswith(":"):
        authority = f"127.0.0.1{authority}"
    url = checked_url(
        f"{scheme or 'http'}://{authority}{slash}{path}", "OLLAMA_HOST", DEFAULT_OLLAMA
    )
    # A server can listen on 0.0.0.0, but Windows cannot connect to it.
    return str(url.copy_with(host=_BIND_ADDRESSES.get(url.host, url.host))).rstrip("/")


def checked_url(text: str, setting: str, example: str) -> httpx.URL:
    problem = f"{setting} is not an address. Write it like {example}."
    try:
        url = httpx.URL(text)
        url.host.encode("idna")
    except (httpx.InvalidURL, UnicodeError) as error:
        raise UsageError(problem) from error
    wrong_port = url.port is not None and not 0 < url.port < 65536
    if url.scheme not in {"http", "https"} or not url.host or "%" in url.host or wrong_port:
        raise UsageError(problem)
    return url


def shown(url: str) -> str:
    """`url` for a message, without the password or query that it may hold."""
    return str(httpx.URL(url).copy_with(userinfo=b"", query=None))


def transport_to(url: str) -> httpx.HTTPTransport:
    # Loading the trusted certificates takes tens of milliseconds, which plain HTTP can spare.
    verify: ssl.SSLContext | bool = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=64)
    try:
        if url.startswith("https:"):
            verify = ssl.create_default_context(cafile=bundle) if (bundle := ca_bundle()) else True
        return httpx.HTTPTransport(verify=verify, proxy=proxy_for(url), limits=limits)
    except (ValueError, ssl.SSLError, httpx.InvalidURL) as error:
        raise UsageError(
            f"Cannot use the proxy or the certificates in the environment to reach {shown(url)}."
            f" Correct them, or add {httpx.URL(url).host} to NO_PROXY."
        ) from error
