"""What the environment says about connections: the proxy, the certificates and telemetry."""

import ipaddress
import os
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

from surefoot.errors import UsageError

_SCHEMES = ("http", "https", "socks5", "socks5h")
_BUNDLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def proxy_for(url: str) -> str | None:
    """A proxy serves other machines only: it must not see what is meant for this one."""
    target = urlsplit(url)
    proxies = urllib.request.getproxies()
    proxy = proxies.get(target.scheme) or proxies.get("all")
    if (
        not proxy
        or is_loopback(url)
        or urllib.request.proxy_bypass(target.netloc.rpartition("@")[2])
    ):
        return None
    return _usable(proxy)


def ca_bundle() -> str | None:
    name = next((name for name in _BUNDLES if os.environ.get(name)), None)
    if name and not Path(os.environ[name]).is_file():
        raise UsageError(
            f"{name} names {os.environ[name]}, which is not a file. Correct or unset it."
        )
    return name and os.environ[name]


def share_with_libraries() -> None:
    """For those that connect by themselves, and know one spelling of each setting."""
    if bundle := ca_bundle():
        os.environ.update(dict.fromkeys(_BUNDLES, bundle))
    for name, value in list(os.environ.items()):
        if value and name.lower() in ("http_proxy", "https_proxy", "all_proxy"):
            os.environ[name] = _usable(value)


def silence_onnx_runtime() -> None:
    """It reports to its maker unless this is set before it is imported."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def _usable(proxy: str) -> str:
    scheme, _, rest = proxy.rpartition("://")
    # Desktop settings write `socks://`, which no library takes.
    scheme = {"": "http", "socks": "socks5h"}.get(scheme.lower(), scheme.lower())
    if scheme not in _SCHEMES:
        raise UsageError(
            f"The proxy in the environment is a {scheme}:// one. Name an HTTP or a SOCKS 5 proxy."
        )
    return f"{scheme}://{rest}"
